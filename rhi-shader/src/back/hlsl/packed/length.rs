//! For each computed index, Direct3D's compiler takes time and memory in proportion to the array's length, and it stores
//! each element's first value by itself. So a long array is declared short, and the caller mends that in the bytecode. No
//! index is then one that the compiler can know, and a loop zeroes the array.

use crate::{
    Result,
    ir::{self, Builder, Expr, Global, walk},
    limits::MAX_ORDERED_WORDS,
};
use naga::{AddressSpace, BinaryOperator as Op, Expression, Function, Module, Scalar, Statement, TypeInner};

/// The length that the text gives an array whose true one is [`Hlsl::array_length`](super::super::Hlsl::array_length).
pub const UNDERSTATED_LENGTH: u32 = 13;

/// Below this, there is little to gain.
const LEAST_WORDS: u32 = 512;

/// Tells whether the array may now be declared short.
pub(super) fn hide(module: &mut Module, array: Global, length: u32, element_words: u32) -> Result<bool> {
    // The host's limit does not count the writes to fixed places, which would no longer be such.
    if length * element_words < LEAST_WORDS || words_written(module, array, element_words) > MAX_ORDERED_WORDS {
        return Ok(false);
    }
    let word = ir::add_type(module, TypeInner::Scalar(Scalar::U32));
    let blank = ir::add_global(module, "blank", AddressSpace::Private, word, None);
    // `ranges` hides the operands of this from the compiler.
    let unknown = |b: &mut Builder, number: Expr| {
        let (blank, number) = (b.global(blank), b.convert(number, Scalar::U32));
        let zero = b.load(blank);
        b.binary(number, Op::ExclusiveOr, zero)
    };
    ir::rewrite_entry_point(module, |b, source| {
        let first = b.uint(0);
        let zero = unknown(b, first);
        let zeros =
            Builder::vector_size(element_words).map_or(zero, |size| b.add(Expression::Splat { size, value: zero }));
        b.repeat(first, 1, length, |b, index| {
            let array = b.global(array);
            let element = b.element(array, index);
            b.store(element, zeros);
            Ok(())
        })?;
        Ok(b.keep_arguments(source))
    })?;
    ir::rewrite_expressions(module, |b, expression| {
        let (base, index) = match expression {
            Expression::Access { base, index } if is(&b.function, base, array) => (base, index),
            Expression::AccessIndex { base, index } if is(&b.function, base, array) => (base, b.uint(index)),
            other => return Ok(b.add(other)),
        };
        let index = unknown(b, index);
        Ok(b.element(base, index))
    })?;
    Ok(true)
}

fn is(function: &Function, value: Expr, array: Global) -> bool {
    function.expressions[value] == Expression::GlobalVariable(array)
}

/// By the entry point, with its calls inlined.
fn words_written(module: &Module, array: Global, element_words: u32) -> u64 {
    ir::count_inlined(module, |function| {
        let mut words = 0;
        walk::statements(&function.body, &mut |statement| {
            let Statement::Store { pointer, .. } = *statement else { return };
            let (root, steps) = walk::path(function, pointer);
            if is(function, root, array) {
                words += if steps.len() == 1 { u64::from(element_words) } else { 1 };
            }
        });
        words
    })
}

/// The true length stays in the text, by which bytecode is cached.
pub(in super::super) fn understate(source: &str, length: u32) -> String {
    let stated = format!("[{length}]");
    let understated = |line: &str| match line.starts_with("static uint") && line.contains(&stated) {
        true => format!("/* {length} */ {}", line.replace(&stated, &format!("[{UNDERSTATED_LENGTH}]"))),
        false => line.into(),
    };
    source.split_inclusive('\n').map(understated).collect()
}

#[cfg(test)]
mod tests {
    use crate::{
        Module, Source, Stages,
        hlsl::{self, Target},
        testing::assert_has,
    };

    fn written(length: u32, body: &str, has_broken_down: bool) -> hlsl::Hlsl {
        let wgsl = format!(
            "var<private> a: array<f32, {length}>; fn fill(x: f32) {{ {} }}
            @fragment fn main(@location(0) x: f32) -> @location(0) f32 {{ {body} return a[u32(x)]; }}",
            String::from_iter((0..100).map(|at| format!("a[{at}] = x;")))
        );
        let stage = Module::new(&Source::wgsl(wgsl)).unwrap().stage_alone(Stages::FRAGMENT, "main").unwrap();
        let target = Target { lacks_registers: true, understates_array: true, has_broken_down, ..Target::default() };
        hlsl::write(stage.program().unwrap(), &target).unwrap()
    }

    #[test]
    fn a_long_array_is_declared_short_and_has_no_fixed_index() {
        for (words, length, declaration) in
            [(1000, 1004, "uint arrays[13] = (uint[13])0;"), (8000, 2001, "uint4 arrays[13] = (uint4[13])0;")]
        {
            let hlsl = written(words, &"fill(x);".repeat(160), false);
            assert_eq!(hlsl.array_length, Some(length));
            assert_has(&hlsl.source, &[declaration]);
            assert!(hlsl.source.split("arrays[").skip(2).all(|rest| rest.starts_with("min(")), "{}", hlsl.source);
        }
    }

    #[test]
    fn it_keeps_its_length_if_it_is_short_has_too_many_writes_or_loops_may_be_unrolled() {
        for (words, calls, unrolls) in [(200, 0, false), (1000, 161, false), (8000, 161, false), (8000, 0, true)] {
            assert_eq!(written(words, &"fill(x);".repeat(calls), unrolls).array_length, None, "{words}");
        }
    }
}
