//! Making a capture's calls again, through the public API and so through its validation.

use crate::{
    shader::ShaderCode,
    trace::{Call, Item, Reader, Record, corrupt},
    *,
};
use std::{borrow::Cow, collections::BTreeMap};

const MAX_DEPTH: usize = 256;

/// What a call is made on.
pub(crate) enum Scope<'s, 'p> {
    Device(&'s Device),
    List(&'s mut CommandList),
    Render(&'s mut RenderPass<'p>),
    Compute(&'s mut ComputePass<'p>),
}

impl<'s> From<&'s mut CommandList> for Scope<'s, '_> {
    fn from(list: &'s mut CommandList) -> Self {
        Self::List(list)
    }
}

impl<'s, 'p> From<&'s mut RenderPass<'p>> for Scope<'s, 'p> {
    fn from(pass: &'s mut RenderPass<'p>) -> Self {
        Self::Render(pass)
    }
}

impl<'s, 'p> From<&'s mut ComputePass<'p>> for Scope<'s, 'p> {
    fn from(pass: &'s mut ComputePass<'p>) -> Self {
        Self::Compute(pass)
    }
}

/// What is left to do after a call.
pub(crate) enum Outcome {
    Nothing,
    Made(Item),
    Drop(u32),
    Offset(u32),
    List(String, Vec<u8>),
    Frame(Texture),
    End,
}

impl From<()> for Outcome {
    fn from((): ()) -> Self {
        Self::Nothing
    }
}

impl From<Item> for Outcome {
    fn from(item: Item) -> Self {
        Self::Made(item)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NativeShaders {
    Refused,
    Skipped,
    Run,
}

/// What the user lets a capture do.
#[derive(Clone, Copy)]
pub(super) struct Allowance {
    pub native_shaders: NativeShaders,
    pub memory_limit: u64,
    pub memory_used: u64,
}

pub(crate) struct Player<'a> {
    calls: Reader<'a>,
    allowance: Allowance,
    /// The steps that are still to be run, if the list stops early.
    steps_left: Option<usize>,
    depth: usize,
    /// Where each uniform block was in the transient data, and the offset that it has now.
    offsets: BTreeMap<u32, u32>,
}

impl<'a> Player<'a> {
    pub(super) fn new(calls: Reader<'a>, allowance: Allowance, steps: Option<usize>) -> Self {
        Self { calls, allowance, steps_left: steps, depth: 0, offsets: BTreeMap::new() }
    }

    pub(super) fn play_list(mut self, list: &mut CommandList) -> Result<()> {
        // Format 1 may point at transient data that is no uniform block.
        self.offsets.insert(0, list.transient_origin());
        self.play(list.into())
    }

    /// Makes the calls of a list, a pass, a group or a query.
    pub fn play(&mut self, mut scope: Scope) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(Error::new(ErrorKind::Capture, format_args!("groups may nest {MAX_DEPTH} deep in a capture")));
        }
        while self.steps_left != Some(0) && !(self.depth == 1 && self.calls.bytes.is_empty()) {
            let record = Record::take(&mut self.calls)?;
            if let (Some(steps), Some(_)) = (&mut self.steps_left, Call::step_kind(record.opcode)) {
                *steps -= 1;
            }
            match record.call()?.replay(&mut scope, self)? {
                Outcome::End if self.depth == 1 => return Err(corrupt("a list ends what it has not begun")),
                Outcome::End => break,
                Outcome::Offset(offset) => drop(self.offsets.insert(record.result, offset)),
                _ => {}
            }
        }
        self.depth -= 1;
        Ok(())
    }

    /// Transient data may lie elsewhere on another device, or in another release.
    pub fn offsets(&self, group: &BindGroup, mut offsets: Cow<'a, [u32]>) -> Cow<'a, [u32]> {
        for (offset, dynamic) in offsets.to_mut().iter_mut().zip(&group.0.dynamic) {
            if let (None, Some((was, is))) = (dynamic.available, self.offsets.range(..=*offset).next_back()) {
                *offset = is.wrapping_add(*offset - was);
            }
        }
        offsets
    }

    /// A list that stops early discards nothing, so that all of its targets can be looked at.
    pub fn targets(&self, targets: Cow<'a, [Target<'a>]>) -> Cow<'a, [Target<'a>]> {
        if self.steps_left.is_some() { targets.iter().map(|target| target.kept()).collect() } else { targets }
    }

    /// Format 1 may have more bytes than tightly packed rows take, and those are left out.
    pub fn write_texture(&self, device: &Device, region: TextureRegion, rows: Rows, mut data: &[u8]) -> Result<()> {
        if rows == Rows::TIGHT {
            let bytes = region.resolve(&device.0.registry)?.footprint(true)?.bytes();
            data = &data[..bytes.min(data.len() as u64) as usize];
        }
        device.write_texture_rows(region, data, rows)
    }

    pub fn create_buffer(&self, device: &Device, desc: &BufferDesc) -> Result<Buffer> {
        self.check_memory(desc.size)?;
        device.create_buffer(&desc.clone().contents(Contents::Preserve))
    }

    pub fn create_texture(&self, device: &Device, desc: &TextureDesc) -> Result<Texture> {
        self.check_memory(desc.checked_bytes(device)?)?;
        device.create_texture(&desc.clone().contents(Contents::Preserve))
    }

    fn check_memory(&self, bytes: u64) -> Result<()> {
        let Allowance { memory_limit, memory_used, .. } = self.allowance;
        let total = memory_used.saturating_add(bytes);
        if total <= memory_limit {
            return Ok(());
        }
        let message = format_args!("the capture asks for {total} bytes, above the memory limit of {memory_limit}");
        Err(Error::new(ErrorKind::Capture, message))
    }

    pub fn create_shader(&self, device: &Device, label: &str, code: ShaderCode) -> Result<Shader> {
        let desc = code.desc().label(label);
        let native = code.native.filter(|_| self.allowance.native_shaders != NativeShaders::Skipped);
        let Some((language, native)) = native else { return device.create_shader(desc) };
        if self.allowance.native_shaders == NativeShaders::Refused {
            let message = format_args!(
                "shader {label:?} is native {language:?}, which cannot be checked; allow native shaders only if you \
                 trust the capture"
            );
            return Err(Error::new(ErrorKind::Capture, message));
        }
        // SAFETY: promised to `Capture::allow_native_shaders`.
        unsafe { device.create_native_shader(language, native.0, desc) }
    }
}
