//! How much stack SwiftShader takes for a stage. It inlines every call into one frame, in which few places are used twice,
//! and ends the process if that passes 512 KiB.
//!
//! The costs were read from the code that it generates. Its optimiser has the last word, so the sum is an estimate.

use super::words::*;
use crate::Result;
use naga::{FastHashMap, FastHashSet};
use spirv::{Op, StorageClass};

const MAX_BYTES: u64 = 512 << 10;

/// For each word: of an array, in its four lanes; read or written at a computed place or in a buffer; and changed by a
/// branch or a loop that it outlives.
const HELD: u64 = 17;
const READ: u64 = 56;
const WRITTEN: u64 = 20;
const MERGED: u64 = 32;
/// For each of these.
const TEXTURE_READ: u64 = 460;
const BRANCH: u64 = 32;
const INSTRUCTIONS_IN_A_BYTE: u64 = 4;

/// Refuses the SPIR-V of a [`Stage`](crate::Stage) or a [`Program`](crate::Program) if it is likely to overflow
/// SwiftShader's stack.
///
/// # Errors
/// If it is.
pub fn check_for_swiftshader(module: &[u32]) -> Result<()> {
    let bytes = estimate(module);
    ensure!(
        bytes <= MAX_BYTES,
        Limit,
        "SwiftShader has {} KiB of stack for a stage, and with its calls inlined this one needs about {}; repeat calls, \
        texture reads and array accesses in a loop, or use another adapter",
        MAX_BYTES >> 10,
        bytes.div_ceil(1 << 10)
    );
    Ok(())
}

fn estimate(module: &[u32]) -> u64 {
    let mut counter = Counter::default();
    for (opcode, operands) in instructions(module) {
        Op::from_u32(opcode).into_iter().for_each(|op| counter.add(op, operands));
    }
    counter.last_function.saturating_add(counter.private_bytes)
}

#[derive(Clone, Copy)]
struct Size {
    words: u64,
    holds_array: bool,
}

#[derive(Clone, Copy)]
struct Pointer {
    variable: u32,
    size: Size,
    is_in_memory: bool,
}

/// A variable that becomes values, and the numbers of the instructions that use it.
#[derive(Default)]
struct Plain {
    words: u64,
    first_use: Option<u64>,
    last_use: u64,
    /// With the innermost construct around each.
    stores: Vec<usize>,
}

/// A branch or a loop.
struct Construct {
    outer: Option<usize>,
    merge_label: u32,
    instructions: std::ops::Range<u64>,
}

#[derive(Default)]
struct Body {
    id: u32,
    bytes: u64,
    instructions: u64,
    plain: FastHashMap<u32, Plain>,
    constructs: Vec<Construct>,
    open: Option<usize>,
}

#[derive(Default)]
struct Counter {
    sizes: FastHashMap<u32, Size>,
    /// For each type of pointer: what it points at, and whether that is outside the invocation.
    pointees: FastHashMap<u32, (Size, bool)>,
    constants: FastHashMap<u32, u32>,
    pointers: FastHashMap<u32, Pointer>,
    private_bytes: u64,
    /// With their calls inlined. naga writes a function before its callers.
    functions: FastHashMap<u32, u64>,
    /// It writes the entry point last, after some that may not be used.
    last_function: u64,
    body: Option<Body>,
}

impl Counter {
    fn size(&self, ty: u32) -> Size {
        self.sizes.get(&ty).copied().unwrap_or(Size { words: 1, holds_array: false })
    }

    fn add(&mut self, op: Op, operands: &[u32]) {
        let times = |part: Size, count: u32| Size { words: (part.words * u64::from(count)).min(MAX_BYTES), ..part };
        match (op, operands) {
            (Op::Constant, &[_, constant, value, ..]) => _ = self.constants.insert(constant, value),
            (Op::TypeVector | Op::TypeMatrix, &[ty, part, count]) => {
                _ = self.sizes.insert(ty, times(self.size(part), count))
            }
            (Op::TypeArray, &[ty, part, length]) => {
                let all = times(self.size(part), self.constants.get(&length).copied().unwrap_or(1));
                self.sizes.insert(ty, Size { holds_array: true, ..all });
            }
            (Op::TypeStruct, &[ty, ref members @ ..]) => {
                let parts = || members.iter().map(|&member| self.size(member));
                let words = parts().map(|part| part.words).sum::<u64>().min(MAX_BYTES);
                let size = Size { words, holds_array: parts().any(|part| part.holds_array) };
                self.sizes.insert(ty, size);
            }
            (Op::TypePointer, &[ty, class, pointee]) => {
                use StorageClass::{PushConstant, StorageBuffer, Uniform, Workgroup};
                let is_shared =
                    matches!(StorageClass::from_u32(class), Some(PushConstant | StorageBuffer | Uniform | Workgroup));
                self.pointees.insert(ty, (self.size(pointee), is_shared));
            }
            (Op::Variable | Op::FunctionParameter, &[ty, variable, ..])
                if let Some(&(size, is_in_memory)) = self.pointees.get(&ty) =>
            {
                self.pointers.insert(variable, Pointer { variable, size, is_in_memory });
                if op == Op::Variable && size.holds_array && !is_in_memory {
                    let bytes = self.body.as_mut().map_or(&mut self.private_bytes, |body| &mut body.bytes);
                    *bytes = bytes.saturating_add(HELD * size.words);
                } else if let Some(body) = &mut self.body
                    && !size.holds_array
                {
                    body.plain.insert(variable, Plain { words: size.words, ..Plain::default() });
                }
            }
            (Op::AccessChain, &[ty, pointer, base, ref indices @ ..])
                if let (Some(&base), Some(&(size, _))) = (self.pointers.get(&base), self.pointees.get(&ty)) =>
            {
                let is_in_memory = base.is_in_memory || indices.iter().any(|index| !self.constants.contains_key(index));
                self.pointers.insert(pointer, Pointer { size, is_in_memory, ..base });
            }
            (Op::Function, &[_, id, ..]) => self.body = Some(Body { id, ..Body::default() }),
            (Op::FunctionEnd, _) if let Some(body) = self.body.take() => {
                self.last_function = body.total();
                self.functions.insert(body.id, self.last_function);
            }
            _ if let Some(body) = &mut self.body => body.add(op, operands, &self.pointers, &self.functions),
            _ => {}
        }
    }
}

impl Body {
    fn add(
        &mut self,
        op: Op,
        operands: &[u32],
        pointers: &FastHashMap<u32, Pointer>,
        functions: &FastHashMap<u32, u64>,
    ) {
        const TEXTURE_READS: std::ops::RangeInclusive<u32> = Op::ImageSampleImplicitLod as u32..=Op::ImageWrite as u32;
        const ATOMICS: std::ops::RangeInclusive<u32> = Op::AtomicLoad as u32..=Op::AtomicXor as u32;
        self.instructions += 1;
        let bytes = match (op, operands) {
            (Op::Load, &[_, _, pointer, ..]) | (Op::Store, &[pointer, ..])
                if let Some(pointer) = pointers.get(&pointer) =>
            {
                if let Some(plain) = self.plain.get_mut(&pointer.variable) {
                    plain.first_use.get_or_insert(self.instructions);
                    plain.last_use = self.instructions;
                    plain.stores.extend(self.open.filter(|_| op == Op::Store));
                }
                u64::from(pointer.is_in_memory) * pointer.size.words * if op == Op::Load { READ } else { WRITTEN }
            }
            (Op::FunctionCall, [_, _, callee, ..]) => functions.get(callee).copied().unwrap_or(0),
            (Op::SelectionMerge | Op::LoopMerge, &[merge_label, ..]) => {
                let outer = self.open.replace(self.constructs.len());
                self.constructs.push(Construct { outer, merge_label, instructions: self.instructions..u64::MAX });
                BRANCH
            }
            (Op::Label, &[label])
                if let Some(open) = self.open.filter(|&at| self.constructs[at].merge_label == label) =>
            {
                self.constructs[open].instructions.end = self.instructions;
                self.open = self.constructs[open].outer;
                0
            }
            _ if TEXTURE_READS.contains(&(op as u32)) => TEXTURE_READ,
            _ if ATOMICS.contains(&(op as u32)) => READ + WRITTEN,
            _ => 0,
        };
        self.bytes = self.bytes.saturating_add(bytes);
    }

    fn total(&self) -> u64 {
        let merged = self.plain.values().map(|plain| {
            let mut counted = FastHashSet::default();
            for &innermost in &plain.stores {
                let outlives = |at: &usize| {
                    let inside = &self.constructs[*at].instructions;
                    plain.first_use.is_some_and(|first| first < inside.start) || plain.last_use >= inside.end
                };
                let around = std::iter::successors(Some(innermost), |&at| self.constructs[at].outer);
                around.take_while(outlives).take_while(|&at| counted.insert(at)).count();
            }
            counted.len() as u64 * plain.words
        });
        self.bytes.saturating_add(MERGED * merged.sum::<u64>() + self.instructions / INSTRUCTIONS_IN_A_BYTE)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Module, Source, Stages};

    /// What one more of a statement adds, beside its instructions.
    fn cost(statement: &str) -> u64 {
        let [one, two] = [1, 2].map(|count| {
            let wgsl = format!(
                "@group(0) @binding(0) var<storage, read_write> out: vec4f; @group(0) @binding(1) var t: texture_2d<f32>;
                var<private> far: array<vec4f, 8>;
                fn own() {{ var a: array<f32, 100>; }}
                @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {{
                    var v = far[0]; let is_first = i == 0; {} out = v;
                }}",
                statement.repeat(count)
            );
            let stage = Module::new(&Source::wgsl(wgsl)).unwrap().stage_alone(Stages::COMPUTE, "main").unwrap();
            estimate(&stage.spirv().unwrap())
        });
        two - one
    }

    #[test]
    fn each_kind_of_work_has_its_cost() {
        for (statement, bytes) in [
            ("v += far[1];", 0),
            ("v += far[i];", 4 * READ),
            ("far[i].x = 1;", WRITTEN),
            ("out = v;", 4 * WRITTEN),
            ("own();", 100 * HELD),
            ("v += textureLoad(t, vec2(i), 0);", TEXTURE_READ),
            ("if is_first { v.x = 1; v.y = 2; }", BRANCH + 4 * MERGED),
            ("if is_first { if is_first { v *= 2; } }", 2 * (BRANCH + 4 * MERGED)),
            ("if is_first { var inside = v; inside *= 2; }", BRANCH),
        ] {
            assert!((bytes..bytes + 6).contains(&cost(statement)), "{statement} costs {}", cost(statement));
        }
    }

    #[test]
    fn any_words_are_taken() {
        for words in [&[][..], &[0; 9], &[u32::MAX; 9], &[0, 0, 0, 0, 0, 1 << 16 | STORE, 1 << 16 | FUNCTION_END]] {
            assert_eq!(estimate(words), 0);
        }
    }
}
