//! Corrections to the words that naga wrote, where they are not valid:
//!
//! - A sample mask must be an array, and is written as a plain integer, which is only ever loaded and stored whole.
//! - The vector of ones with which unsigned texel coordinates are kept in range is made of signed ones.
//! - The layers of a storage texture are asked for with a level.
//! - A subgroup barrier orders no kind of memory that Vulkan knows.

use super::words::*;
use std::collections::{HashMap, HashSet};

const BUILT_IN: u32 = 11;
const SAMPLE_MASK: u32 = 20;
const NOT_SAMPLED: u32 = 2;
const SUBGROUP_SEMANTICS: u32 = 0x88;
const BUFFER_AND_WORKGROUP_MEMORY: u32 = 0x140;

pub(super) fn may_be_needed(module: &[u32]) -> bool {
    instructions(module).any(|instruction| {
        matches!(
            instruction,
            (DECORATE, [_, BUILT_IN, SAMPLE_MASK])
                | (IMAGE_QUERY_SIZE | IMAGE_QUERY_SIZE_LOD, _)
                | (CONSTANT, [_, _, SUBGROUP_SEMANTICS])
        )
    })
}

pub(super) fn apply(module: &[u32]) -> Vec<u32> {
    let mask = |instruction: (u32, &[u32])| match instruction {
        (DECORATE, &[variable, BUILT_IN, SAMPLE_MASK]) => Some(variable),
        _ => None,
    };
    let masks: Vec<_> = instructions(module).filter_map(mask).collect();
    let mut out = Rewrite::of(module);
    let [mut pointees, mut components, mut arrays, mut widened] = [(); 4].map(|()| HashMap::new());
    let (mut constants, mut storage_images) = (HashMap::new(), HashSet::new());
    for instruction in instructions(module) {
        match instruction {
            (TYPE_POINTER, operands @ &[pointer, _, pointee]) => {
                pointees.insert(pointer, pointee);
                out.write(TYPE_POINTER, operands);
            }
            (TYPE_VECTOR, operands @ &[vector, component, _]) => {
                components.insert(vector, component);
                out.write(TYPE_VECTOR, operands);
            }
            (CONSTANT, operands @ &[ty, constant, value]) => {
                constants.insert(constant, (ty, value));
                out.write(CONSTANT, operands);
                if value == SUBGROUP_SEMANTICS
                    && instructions(module).any(|it| matches!(it, (CONTROL_BARRIER, &[_, _, id]) if id == constant))
                {
                    let wider = out.new_id();
                    out.write(CONSTANT, &[ty, wider, value | BUFFER_AND_WORKGROUP_MEMORY]);
                    widened.insert(constant, wider);
                }
            }
            (CONTROL_BARRIER, &[execution, memory, semantics]) => {
                out.write(CONTROL_BARRIER, &[execution, memory, *widened.get(&semantics).unwrap_or(&semantics)]);
            }
            (CONSTANT_COMPOSITE, operands @ &[vector, ..]) if components.contains_key(&vector) => {
                let (component, mut operands) = (components[&vector], operands.to_vec());
                for part in &mut operands[2..] {
                    if let Some(&(_, value)) = constants.get(part).filter(|(ty, _)| *ty != component) {
                        *part = out.new_id();
                        out.write(CONSTANT, &[component, *part, value]);
                    }
                }
                out.write(CONSTANT_COMPOSITE, &operands);
            }
            (VARIABLE, &[pointer, variable, class, ..]) if masks.contains(&variable) => {
                let (integer, [one, array, pointer]) = (pointees[&pointer], [(); 3].map(|()| out.new_id()));
                out.write(CONSTANT, &[integer, one, 1]);
                out.write(TYPE_ARRAY, &[array, integer, one]);
                out.write(TYPE_POINTER, &[pointer, class, array]);
                out.write(VARIABLE, &[pointer, variable, class]);
                arrays.insert(variable, array);
            }
            (LOAD, &[integer, result, variable]) if masks.contains(&variable) => {
                let whole = out.new_id();
                out.write(LOAD, &[arrays[&variable], whole, variable]);
                out.write(COMPOSITE_EXTRACT, &[integer, result, whole, 0]);
            }
            (STORE, &[variable, value]) if masks.contains(&variable) => {
                let whole = out.new_id();
                out.write(COMPOSITE_CONSTRUCT, &[arrays[&variable], whole, value]);
                out.write(STORE, &[variable, whole]);
            }
            (TYPE_IMAGE, operands @ &[ty, _, _, _, _, _, NOT_SAMPLED, ..]) => {
                storage_images.insert(ty);
                out.write(TYPE_IMAGE, operands);
            }
            (opcode @ (LOAD | FUNCTION_PARAMETER), operands @ &[ty, image, ..]) if storage_images.contains(&ty) => {
                storage_images.insert(image);
                out.write(opcode, operands);
            }
            (IMAGE_QUERY_SIZE_LOD, &[ty, size, image, _]) if storage_images.contains(&image) => {
                out.write(IMAGE_QUERY_SIZE, &[ty, size, image]);
            }
            (opcode, operands) => out.write(opcode, operands),
        }
    }
    out.words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Module, Source, Stages};

    fn words_of(text: &str) -> Vec<u32> {
        Module::new(&Source::wgsl(text)).unwrap().stage_alone(Stages::COMPUTE, "main").unwrap().spirv().unwrap()
    }

    #[test]
    fn a_subgroup_barrier_orders_buffers_and_workgroup_memory() {
        let words = words_of("@compute @workgroup_size(8) fn main() { subgroupBarrier(); }");
        let (_, barrier) = instructions(&words).find(|(opcode, _)| *opcode == CONTROL_BARRIER).unwrap();
        assert!(instructions(&words).any(|it| matches!(it, (CONSTANT, &[_, id, 0x1c8]) if id == barrier[2])));
    }

    #[test]
    fn only_a_sampled_texture_is_measured_at_a_level() {
        let text = "@group(0) @binding(0) var stored: texture_storage_2d_array<r32uint, write>;
            @group(0) @binding(1) var sampled: texture_2d_array<f32>;
            @compute @workgroup_size(1) fn main() {
                textureStore(stored, vec2u(), textureNumLayers(sampled), vec4u(textureNumLayers(stored)));
            }";
        let words = words_of(text);
        let count = |wanted| instructions(&words).filter(|(opcode, _)| *opcode == wanted).count();
        assert_eq!([count(IMAGE_QUERY_SIZE_LOD), count(IMAGE_QUERY_SIZE)], [1, 1]);
    }
}
