//! What naga leaves out where a lowered stage indexes the arrays of resources by any value.
//!
//! Vulkan wants the capabilities for that, and the mark on a sampled image as well as on its parts. naga's check of a
//! buffer's bounds goes: the stage has its own, and lavapipe gives all invocations the length of the first one's buffer.

use super::words::*;
use naga::back::spv::Capability;

const NON_UNIFORM: u32 = 5300;
const SHADER_NON_UNIFORM: u32 = Capability::ShaderNonUniform as u32;

pub(super) fn apply(module: &[u32]) -> Vec<u32> {
    let (mut out, mut last_element) = (Rewrite::of(module), None);
    let (longest, mut is_marked) = (out.new_id(), false);
    for instruction @ (opcode, operands) in instructions(module) {
        match instruction {
            (ARRAY_LENGTH, &[ty, length, buffer, _]) if last_element == Some(buffer) => {
                out.write(COPY_OBJECT, &[ty, length, longest]);
            }
            _ => out.write(opcode, operands),
        }
        match instruction {
            (CAPABILITY, [SHADER_NON_UNIFORM]) => {
                out.write(CAPABILITY, &[Capability::SampledImageArrayNonUniformIndexing as u32]);
                out.write(CAPABILITY, &[Capability::StorageBufferArrayNonUniformIndexing as u32]);
            }
            (DECORATE, [_, NON_UNIFORM]) if !std::mem::replace(&mut is_marked, true) => {
                for (_, operands) in instructions(module).filter(|(opcode, _)| *opcode == SAMPLED_IMAGE) {
                    out.write(DECORATE, &[operands[1], NON_UNIFORM]);
                }
            }
            (TYPE_INT, &[uint, 32, 0]) => out.write(CONSTANT, &[uint, longest, u32::MAX]),
            (ACCESS_CHAIN, &[_, element, ..]) => last_element = Some(element),
            _ => {}
        }
    }
    out.words
}
