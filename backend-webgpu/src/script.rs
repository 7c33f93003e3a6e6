//! A list in the form that `commands.js` runs.

use crate::{
    js::{self, Gpu, Object},
    resource::Buffer,
};
use rhi_abi::{
    command::{Commands, Payload},
    sdk::Result,
};
use serde_json::Value;

/// What is frequent enough to be words. Each is followed by the arguments of WebGPU's call.
#[derive(Clone, Copy)]
pub(crate) enum Op {
    /// The next of the calls that are in JSON.
    Call = 0,
    SetPipeline = 1,
    SetBindGroup = 2,
    /// The offsets follow their count.
    SetDynamicBindGroup = 3,
    /// The words follow their count.
    SetImmediates = 4,
    SetVertexBuffer = 5,
    /// Its format is the bytes of an index.
    SetIndexBuffer = 6,
    /// This and the next have the arguments of [`Script::push_run`].
    Draws = 7,
    IndexedDraws = 8,
    DrawIndirect = 9,
    DrawIndexedIndirect = 10,
    SetViewport = 11,
    SetScissor = 12,
    SetStencilReference = 13,
    Dispatch = 14,
    DispatchIndirect = 15,
    CopyBuffer = 16,
    /// Its words are those of [`crate::pass::begin`].
    BeginRenderPass = 17,
    BeginComputePass = 18,
    EndPass = 19,
}

#[derive(Default)]
pub(crate) struct Script {
    pub words: Vec<u32>,
    calls: Vec<Value>,
    /// The blocks of the immediates that a buffer carries.
    pub immediates: Vec<u32>,
    /// Objects that serve only this script.
    pub temporaries: Vec<Object>,
    /// The readback buffers that it writes.
    pub readbacks: Vec<u32>,
}

impl Script {
    pub fn clear(&mut self) {
        self.words.clear();
        self.calls.clear();
        self.immediates.clear();
        self.temporaries.clear();
        self.readbacks.clear();
    }

    #[inline(always)]
    pub fn push<const N: usize>(&mut self, op: Op, arguments: [u32; N]) {
        self.words.extend(std::iter::once(op as u32).chain(arguments));
    }

    /// Takes `first` and the commands of its kind that follow it, as their place in memory and their count. They are read
    /// from the list itself, which must last until the script has been submitted.
    #[inline(always)]
    pub fn push_run<C: Payload>(&mut self, op: Op, first: &C, rest: &mut Commands) {
        let count = 1 + rest.skip_all::<C>();
        self.push(op, [std::ptr::from_ref(first).expose_provenance() as u32 / 4, count as u32]);
    }

    /// Calls a method of the pass or encoder. `call` is an array of its name and its arguments.
    pub fn call(&mut self, call: Value) {
        self.push(Op::Call, []);
        self.calls.push(call);
    }

    /// Gives the object of a buffer that the next command writes.
    pub fn writing<'a>(&mut self, buffer: &'a Buffer) -> &'a Object {
        self.readbacks.extend(buffer.is_readback.then_some(buffer.raw.number));
        &buffer.raw
    }

    pub fn submit(&mut self, gpu: &Gpu, label: &str) -> Result<()> {
        self.readbacks.iter().for_each(|&buffer| gpu.unmap(buffer));
        let calls = (!self.calls.is_empty()).then(|| Value::Array(std::mem::take(&mut self.calls)).to_string());
        // Even an empty string is decoded by the browser.
        Ok(js::run(gpu, Some(label).filter(|label| !label.is_empty()), &self.words, calls.as_deref())?)
    }
}
