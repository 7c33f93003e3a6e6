//! Seeded, well-typed WGSL, whose results are worked out on the CPU.
//!
//! Floats stay small multiples of 1/64, so that every result is exact whatever the order of evaluation.

mod expression;
mod operations;
mod program;

use crate::cases::prelude::*;
use expression::{Generator, State, Type};

/// Says how many seeds to run, for a longer search than the usual one.
const SEEDS: &str = "RHI_CONFORM_SEEDS";
const EXPRESSIONS: usize = 16;

pub fn add(cases: &mut Cases) {
    for seed in 0..std::env::var(SEEDS).ok().and_then(|count| count.parse().ok()).unwrap_or(6) {
        cases.add(format!("expressions/{seed}"), move |gpu| expressions(gpu, seed));
        cases.add(format!("program/{seed}"), move |gpu| program::run(gpu, seed));
    }
}

/// Each expression has the same value of constants, of overrides, of `let`s and of what a buffer holds.
fn expressions(gpu: &Gpu, seed: u64) -> Outcome {
    let mut generator = Generator::new(seed);
    let mut chosen = Vec::new();
    while chosen.len() < EXPRESSIONS {
        let ty = generator.any_type();
        let (expression, mut state) = (generator.expression(ty, 3), State::default());
        let value = (expression.evaluate)(&mut state);
        if !state.is_inexact {
            chosen.push((expression.text, ty, value, state.is_refused_as_constant));
        }
    }
    let inputs = generator.input_buffer(gpu)?;
    for keyword in ["const", "override", "let", "var"] {
        let is_constant = matches!(keyword, "const" | "override");
        let chosen: Vec<_> = chosen.iter().filter(|(.., is_refused)| !(is_constant && *is_refused)).collect();
        let store =
            |(at, (text, ty, ..)): (usize, &&(String, Type, _, _))| format!("out[{at}] = {};\n", ty.as_words(text));
        let (declarations, stores) =
            (generator.declare_inputs(keyword), chosen.iter().enumerate().map(store).collect::<String>());
        let (outside, inside) = if is_constant { (&*declarations, "") } else { ("", &*declarations) };
        let wgsl = format!(
            "@group(0) @binding(0) var<storage> input: array<u32>;
             @group(0) @binding(1) var<storage, read_write> out: array<vec4u>;
             {outside} @compute @workgroup_size(1) fn main() {{ _ = input[0]; {inside}\n{stores} }}"
        );
        let out = gpu.output(4 * EXPRESSIONS)?;
        gpu.dispatch(&wgsl, &[&inputs, &out], [1; 3])?;
        for ((text, ty, value, _), found) in chosen.into_iter().zip(gpu.read::<[u32; 4]>(&out)?) {
            let expected: Vec<_> = value.iter().map(|&number| ty.word(number)).collect();
            same(&format!("with `{keyword}`, {}", generator.with_values(text)), &found[..ty.size], &expected)?;
        }
    }
    Ok(())
}
