//! naga gives every variable an initialiser, which a large one that is [zeroed in a loop](crate::pass::zero_variables) must
//! not have.

use super::words::*;
use crate::pass::zero_variables::SMALL_WORDS;
use naga::{FastHashMap, FastHashSet};

const PRIVATE: u32 = 6;
const LOCAL: u32 = 7;

/// It counts numbers, of which a type has no more than words, so it takes no variable for large that the pass does not.
pub(super) fn leave_out_large(module: &[u32]) -> Vec<u32> {
    let (mut out, mut large_zeroes) = (Rewrite::of(module), FastHashSet::default());
    // For each type with parts: its numbers, and whether it holds an array.
    let (mut sizes, mut constants) = (FastHashMap::<u32, (u32, bool)>::default(), FastHashMap::default());
    for (opcode, mut operands) in instructions(module) {
        let size = |ty: &u32| sizes.get(ty).copied().unwrap_or((1, false));
        match (opcode, operands) {
            (CONSTANT, &[_, constant, value]) => _ = constants.insert(constant, value),
            (TYPE_VECTOR | TYPE_MATRIX, &[ty, part, count]) => _ = sizes.insert(ty, (size(&part).0 * count, false)),
            (TYPE_ARRAY, &[ty, element, length]) => {
                let count = constants.get(&length).copied().unwrap_or(0);
                sizes.insert(ty, (size(&element).0.saturating_mul(count), true));
            }
            (TYPE_STRUCT, &[ty, ref members @ ..]) => {
                let add = |all: (u32, bool), part: (u32, bool)| (all.0.saturating_add(part.0), all.1 || part.1);
                sizes.insert(ty, members.iter().map(size).fold((0, false), add));
            }
            (CONSTANT_NULL, &[ty, zero]) if size(&ty).1 && size(&ty).0 > SMALL_WORDS => _ = large_zeroes.insert(zero),
            (VARIABLE, &[_, _, PRIVATE | LOCAL, first]) if large_zeroes.contains(&first) => operands = &operands[..3],
            _ => {}
        }
        out.write(opcode, operands);
    }
    out.words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Module, Source, Stages};

    #[test]
    fn only_large_zeroes_go() {
        let text = format!(
            "struct S {{ a: array<vec2f, 255>, b: vec3f }} var<private> large: S; var<private> small: array<f32, 512>;
            var<private> given = array({}); const zeroes = array<f32, 600>();
            @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) f32 {{
                return large.a[i].x + small[i] + given[i] + zeroes[i];
            }}",
            "1f,".repeat(600)
        );
        let words = Module::new(&Source::wgsl(text)).unwrap().stage_alone(Stages::FRAGMENT, "main").unwrap().spirv();
        let words = words.unwrap();
        let private = instructions(&words).filter(|it| matches!(it, (VARIABLE, [_, _, PRIVATE, ..])));
        assert_eq!(Vec::from_iter(private.map(|(_, operands)| operands.len() == 4)), [false, true, true, false]);
    }
}
