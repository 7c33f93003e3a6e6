//! Following one list's calls as it is submitted.

use super::{
    Model, Parameter, Verdict,
    call::{Call, Id, Location, Part, Shown, Use},
    copy::{self, End},
};
use std::collections::HashMap;
use windows::Win32::Graphics::Direct3D12::*;

/// A root signature and its arguments.
#[derive(Default)]
struct Root {
    signature: Id,
    arguments: HashMap<u32, u64>,
}

pub(super) struct Replay<'a> {
    model: &'a mut Model,
    heap: u64,
    /// For graphics and for compute.
    roots: [Root; 2],
    color_views: HashMap<u32, Option<Use>>,
    depth_view: Option<Use>,
    targets: Vec<Use>,
}

impl<'a> Replay<'a> {
    pub fn new(model: &'a mut Model) -> Self {
        Self {
            model,
            heap: 0,
            roots: Default::default(),
            color_views: HashMap::new(),
            depth_view: None,
            targets: Vec::new(),
        }
    }

    pub fn follow(&mut self, call: Call) -> Verdict {
        let during = |call: &'static str| move |fault| format!("{call}: {fault}");
        match call {
            Call::Transition { resource, part, before, after } => {
                self.model
                    .touch(resource)
                    .and_then(|it| it.transition(&part, before, after))
                    .map_err(during("ResourceBarrier"))?;
            }
            Call::Order(resource) => self.model.touch(resource).map_err(during("ResourceBarrier"))?.writer = None,
            Call::Activate(resource) => self.model.activate(resource).map_err(during("ResourceBarrier"))?,
            Call::Discard { resource, part } => {
                self.model.touch(resource).and_then(|it| it.overwrite(&part)).map_err(during("DiscardResource"))?;
            }
            Call::Uses(call, uses) => uses.iter().try_for_each(|it| self.model.require(it)).map_err(during(call))?,
            Call::CopyBuffer { to, from, size } => {
                self.copy_buffer(to, from, size).map_err(during("CopyBufferRegion"))?
            }
            Call::CopyTexture { to, at, from, region } => {
                self.copy_texture(to, at, from, region).map_err(during("CopyTextureRegion"))?;
            }
            Call::ColorView(slot, view) => drop(self.color_views.insert(slot, view)),
            Call::DepthView(view) => self.depth_view = Some(view),
            Call::Targets { colors, has_depth } => {
                self.model.work += 1;
                self.targets = colors.filter_map(|slot| self.color_views.get(&slot)?.clone()).collect();
                self.targets.extend(self.depth_view.clone().filter(|_| has_depth));
            }
            Call::ClearColor(slot) => {
                self.clear(self.color_views.get(&slot).cloned().flatten()).map_err(during("ClearRenderTargetView"))?;
            }
            Call::ClearDepth => self.clear(self.depth_view.clone()).map_err(during("ClearDepthStencilView"))?,
            Call::Heap(start) => self.heap = start,
            Call::Signature { compute, signature } => {
                self.roots[usize::from(compute)] = Root { signature, arguments: HashMap::new() };
            }
            Call::Argument { compute, parameter, value } => {
                self.roots[usize::from(compute)].arguments.insert(parameter, value);
            }
            Call::Input { address, size, state } => {
                self.model.require_address(address, size.into(), state).map_err(during("a vertex or index buffer"))?;
            }
            Call::Arguments { buffer, size } => {
                let state = D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT;
                self.model.require_bytes(buffer, size, state).map_err(during("ExecuteIndirect"))?;
            }
            Call::Run { compute } => {
                self.run(compute).map_err(during(if compute { "a dispatch" } else { "a draw" }))?
            }
        }
        Ok(())
    }

    fn clear(&mut self, view: Option<Use>) -> Verdict {
        let view = view.ok_or("the view is null")?;
        self.model.touch(view.resource)?.overwrite(&view.part)
    }

    fn copy_buffer(&mut self, to: (Id, u64), from: (Id, u64), size: u64) -> Verdict {
        self.model.require_bytes(to, size, D3D12_RESOURCE_STATE_COPY_DEST)?;
        self.model.require_bytes(from, size, D3D12_RESOURCE_STATE_COPY_SOURCE)
    }

    fn copy_texture(&mut self, to: Location, at: [u32; 3], from: Location, region: Option<D3D12_BOX>) -> Verdict {
        let uses = [(to, D3D12_RESOURCE_STATE_COPY_DEST), (from, D3D12_RESOURCE_STATE_COPY_SOURCE)].map(
            |(location, state)| match location {
                Location::Subresource(resource, index) => Use { resource, part: Part::index(index), state },
                Location::Footprint(resource, _) => Use { resource, part: Part::All, state },
            },
        );
        uses.iter().try_for_each(|it| self.model.require(it))?;
        let [destination, source] = uses.map(|it| &self.model.resources[&it.resource]);
        copy::check(&End::new(destination, to)?, at, &End::new(source, from)?, region)
    }

    fn run(&mut self, compute: bool) -> Verdict {
        let readable = if compute {
            D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE
        } else {
            D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE
        };
        let (model, root) = (&mut *self.model, &self.roots[usize::from(compute)]);
        if compute {
            model.work += 1;
        } else {
            self.targets.iter().try_for_each(|target| model.require(target))?;
        }
        let parameters = model.signatures.get(&root.signature).ok_or("no root signature is set")?.clone();
        for (index, parameter) in (0..).zip(parameters.iter()) {
            match (parameter, root.arguments.get(&index)) {
                (Parameter::Views(classes), Some(&handle)) => {
                    let first = handle.checked_sub(self.heap).ok_or("a table is not in the heap that is set")?
                        / model.view_stride;
                    for (view, &class) in (first as u32..).zip(classes) {
                        model.require_view(view, class, readable)?;
                    }
                }
                (Parameter::Uniform, Some(&address)) => model.require_uniform(address, 1)?,
                (Parameter::Readable, Some(&address)) => model.require_address(address, 1, readable)?,
                (Parameter::Views(_) | Parameter::Samplers | Parameter::Uniform, None) => {
                    return Err(format!("root parameter {index} is not set"));
                }
                _ => {}
            }
        }
        Ok(())
    }
}

impl Model {
    fn require(&mut self, it: &Use) -> Verdict {
        self.touch(it.resource)?.require(&it.part, it.state)
    }

    fn require_address(&mut self, address: u64, size: u64, state: D3D12_RESOURCE_STATES) -> Verdict {
        let (&start, &resource) = self.addresses.range(..=address).next_back().ok_or("the address is in no buffer")?;
        self.require_bytes((resource, address - start), size, state)
    }

    fn require_bytes(&mut self, (resource, offset): (Id, u64), size: u64, state: D3D12_RESOURCE_STATES) -> Verdict {
        let buffer = self.touch(resource)?;
        ensure!(offset + size <= buffer.desc.Width, "{size} bytes from {offset} are outside {}", buffer.name);
        buffer.require(&Part::All, state)
    }

    fn require_uniform(&mut self, address: u64, size: u64) -> Verdict {
        ensure!(address.is_multiple_of(256), "a constant buffer's address is not a multiple of 256");
        self.require_address(address, size, D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER)
    }

    fn require_view(
        &mut self,
        index: u32,
        class: D3D12_DESCRIPTOR_RANGE_TYPE,
        readable: D3D12_RESOURCE_STATES,
    ) -> Verdict {
        match (class, self.views.get(&index).cloned()) {
            (D3D12_DESCRIPTOR_RANGE_TYPE_CBV, Some(Shown::Uniform(desc))) => {
                let size = desc.SizeInBytes;
                ensure!(size.is_multiple_of(256) && size <= 1 << 16, "a constant buffer view cannot have {size} bytes");
                self.require_uniform(desc.BufferLocation, size.into())
            }
            (D3D12_DESCRIPTOR_RANGE_TYPE_SRV, Some(Shown::Read(resource, part))) => {
                self.touch(resource)?.require(&part, readable)
            }
            (D3D12_DESCRIPTOR_RANGE_TYPE_UAV, Some(Shown::Write(resource, part))) => {
                let work = self.work;
                self.touch(resource)?.access_unordered(&part, work)
            }
            (_, shown) => Err(format!("descriptor {index} is {shown:?}, which is not what the root signature says")),
        }
    }
}
