//! Root signatures: the parameters through which a list binds a pipeline layout's resources.

use crate::{
    binding::{BindGroupLayout, SAMPLER_HEAP_SIZE},
    command::IndirectSignatures,
    gpu::Gpu,
    shader::compiler,
};
use rhi_abi::{
    sdk::{Error, Result},
    *,
};
use rhi_shader::hlsl::{MAX_GROUPS, Register, is_dynamic_storage};
use std::{
    marker::PhantomData,
    sync::{Arc, OnceLock},
};
use windows::Win32::Graphics::Direct3D12::*;

// Every layout within the limits fits. A constant or table costs one word, and a root descriptor two.
const _: () = {
    let limits = Limits::PORTABLE;
    let dynamic = 2 * limits.max_dynamic_uniform_buffers + limits.max_dynamic_storage_buffers;
    let (base, record, samplers) = (3, 2, 1);
    let words = limits.max_immediate_size / 4 + dynamic + MAX_GROUPS as u64 + base + record + samplers;
    assert!(words <= D3D12_MAX_ROOT_COST as u64);
};

/// A root signature, with the index of each of its parameters.
#[derive(Clone)]
pub(crate) struct Root {
    pub signature: ID3D12RootSignature,
    pub immediates: u32,
    pub groups: [GroupParameters; MAX_GROUPS],
    pub base: u32,
    pub record: u32,
    pub samplers: Option<u32>,
}

/// Those that a group does not need mean nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct GroupParameters {
    pub first_uniform: u32,
    pub storage_offsets: u32,
    pub table: u32,
}

pub(crate) struct PipelineLayout {
    pub root: Root,
    pub groups: Vec<Vec<LayoutEntry>>,
    pub immediate_size: u32,
    indirect: OnceLock<Arc<IndirectSignatures>>,
}

impl PipelineLayout {
    pub fn new(gpu: &Gpu, groups: &[&BindGroupLayout], desc: &PipelineLayoutDesc) -> Result<Self> {
        let tables = groups.iter().enumerate().map(|(index, group)| {
            let ranges = group.table(index)?.into_iter().scan(0, |next, (class, register, count)| {
                Some(range(class, register, count, std::mem::replace(next, *next + count)))
            });
            Ok(ranges.collect::<Vec<_>>())
        });
        let tables = tables.collect::<Result<Vec<_>>>()?;
        let heap = [Register::SAMPLERS, Register::COMPARISON_SAMPLERS]
            .map(|register| range(D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, register, SAMPLER_HEAP_SIZE, 0));

        // What changes most often goes first, where hardware with few fast registers keeps it.
        let mut parameters = Parameters::default();
        // The shader declares whole registers of four words.
        let immediates = parameters.constants(Register::IMMEDIATES, desc.immediate_size.next_multiple_of(16) / 4);
        let mut group_parameters = [GroupParameters::default(); MAX_GROUPS];
        for (index, (group, own)) in groups.iter().zip(&mut group_parameters).enumerate().rev() {
            own.first_uniform = parameters.next();
            for entry in group.entries.iter().filter(|entry| entry.dynamic && entry.kind == BindingKind::UniformBuffer)
            {
                parameters.descriptor(D3D12_ROOT_PARAMETER_TYPE_CBV, Register::binding(index, entry.binding));
            }
            let offsets = group.entries.iter().filter(|entry| is_dynamic_storage(entry)).count();
            own.storage_offsets = parameters.constants(Register::storage_offsets(index), offsets as u32);
            own.table = parameters.table(&tables[index]);
        }
        let base = parameters.constants(Register::BASE, 3);
        let record = parameters.descriptor(D3D12_ROOT_PARAMETER_TYPE_SRV, Register::RECORD);
        let samplers = groups.iter().any(|group| group.has_samplers()).then(|| parameters.table(&heap));

        let signature = parameters.finish(gpu, desc.stages.contains(Stages::VERTEX))?;
        Ok(Self {
            root: Root { signature, immediates, groups: group_parameters, base, record, samplers },
            groups: groups.iter().map(|group| group.entries.clone()).collect(),
            immediate_size: desc.immediate_size,
            indirect: OnceLock::new(),
        })
    }

    /// What a pipeline's indirect calls need, if its shaders read the base and the driver can set that.
    pub fn indirect(&self, gpu: &Gpu, reads_base: bool) -> Result<Option<Arc<IndirectSignatures>>> {
        if !reads_base || gpu.workarounds.indirect_one_by_one {
            return Ok(None);
        }
        if self.indirect.get().is_none() {
            let made = IndirectSignatures::new(gpu, Some((&self.root.signature, self.root.base)))?;
            self.indirect.get_or_init(|| made.into());
        }
        Ok(self.indirect.get().cloned())
    }
}

pub(crate) fn range(
    class: D3D12_DESCRIPTOR_RANGE_TYPE,
    register: Register,
    count: u32,
    offset: u32,
) -> D3D12_DESCRIPTOR_RANGE {
    D3D12_DESCRIPTOR_RANGE {
        RangeType: class,
        NumDescriptors: count,
        BaseShaderRegister: register.index,
        RegisterSpace: register.space.into(),
        OffsetInDescriptorsFromTableStart: offset,
    }
}

/// A root signature in the making. Each method gives its parameter's index, and leaves an empty one out.
#[derive(Default)]
pub(crate) struct Parameters<'a> {
    list: Vec<D3D12_ROOT_PARAMETER>,
    ranges: PhantomData<&'a [D3D12_DESCRIPTOR_RANGE]>,
}

impl<'a> Parameters<'a> {
    fn next(&self) -> u32 {
        self.list.len() as u32
    }

    fn add(&mut self, needed: bool, kind: D3D12_ROOT_PARAMETER_TYPE, contents: D3D12_ROOT_PARAMETER_0) -> u32 {
        let index = self.next();
        if needed {
            let visibility = D3D12_SHADER_VISIBILITY_ALL;
            self.list.push(D3D12_ROOT_PARAMETER {
                ParameterType: kind,
                Anonymous: contents,
                ShaderVisibility: visibility,
            });
        }
        index
    }

    pub fn constants(&mut self, register: Register, words: u32) -> u32 {
        let constants = D3D12_ROOT_CONSTANTS {
            ShaderRegister: register.index,
            RegisterSpace: register.space.into(),
            Num32BitValues: words,
        };
        self.add(words > 0, D3D12_ROOT_PARAMETER_TYPE_32BIT_CONSTANTS, D3D12_ROOT_PARAMETER_0 { Constants: constants })
    }

    pub fn descriptor(&mut self, kind: D3D12_ROOT_PARAMETER_TYPE, register: Register) -> u32 {
        let descriptor = D3D12_ROOT_DESCRIPTOR { ShaderRegister: register.index, RegisterSpace: register.space.into() };
        self.add(true, kind, D3D12_ROOT_PARAMETER_0 { Descriptor: descriptor })
    }

    pub fn table(&mut self, ranges: &'a [D3D12_DESCRIPTOR_RANGE]) -> u32 {
        let table = D3D12_ROOT_DESCRIPTOR_TABLE {
            NumDescriptorRanges: ranges.len() as u32,
            pDescriptorRanges: ranges.as_ptr(),
        };
        let contents = D3D12_ROOT_PARAMETER_0 { DescriptorTable: table };
        self.add(!ranges.is_empty(), D3D12_ROOT_PARAMETER_TYPE_DESCRIPTOR_TABLE, contents)
    }

    /// Version 1.0 lets the data behind a descriptor change while it is bound, as it does between dispatches.
    pub fn finish(self, gpu: &Gpu, has_vertex_input: bool) -> Result<ID3D12RootSignature> {
        let mut desc = D3D12_ROOT_SIGNATURE_DESC {
            NumParameters: self.next(),
            pParameters: self.list.as_ptr(),
            ..Default::default()
        };
        if has_vertex_input {
            desc.Flags = D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT;
        }
        let (mut blob, mut messages) = (None, None);
        // SAFETY: the parameters, and the ranges that they borrow, outlive the calls.
        unsafe {
            D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &mut blob, Some(&mut messages))
                .map_err(|error| {
                    Error::failed(format_args!("the root signature is refused: {error} {}", compiler::text(&messages)))
                })?;
            let signature =
                gpu.outcome("CreateRootSignature", gpu.raw.CreateRootSignature(0, compiler::bytes(&blob)))?;
            if let Some(checker) = &gpu.checker {
                checker.signed(&signature, &self.list);
            }
            Ok(signature)
        }
    }
}
