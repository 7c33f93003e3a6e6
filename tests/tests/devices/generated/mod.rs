//! Seeded WGSL programs give, on every backend, what an evaluator on the CPU says that they must.
//!
//! `cargo xtask shaders` runs more seeds, through `RHI_TEST_SEEDS`.

mod evaluate;
mod expressions;
mod jumps;
mod memory;
mod operations;
mod phases;
mod shrink;
mod statements;
mod syntax;
mod types;

use crate::setup::{BACKENDS, open};
use evaluate::{Machine, Note};
use rhi::*;
use std::ops::Range;
use syntax::{Global, MOST_NOTES, Program, Role, Space};
use types::{Kind, Type, Value};

/// Direct3D's compiler takes long under Wine.
const QUICK_SEEDS: Range<u64> = if cfg!(windows) { 0..12 } else { 0..40 };
/// Above the largest error that WGSL allows any of the functions for the arguments that they get.
const TOLERANCE: f64 = 2e-3;
/// What lies between the scalars of a buffer, and must stay there.
const PADDING: u32 = 0x4640_e6b7;

fn words(ty: &Type, value: &Value) -> Vec<u32> {
    let mut words = vec![PADDING; ty.size() / 4];
    ty.leaves().iter().zip(value).for_each(|(leaf, &scalar)| words[leaf.offset / 4] = leaf.kind.bits(scalar));
    words
}

type Written = (Global, Vec<u32>);

/// Gives the notes, and the buffer that the program writes.
fn run(device: &Device, program: &Program) -> Result<(Vec<u32>, Vec<Written>)> {
    let shader = device.create_shader(ShaderDesc::wgsl(program.to_string()).label("generated"))?;
    let note_bytes = program.lanes() * (1 + MOST_NOTES) * 4;
    let notes = device.create_buffer(&BufferDesc::new(note_bytes as u64, BufferUsage::STORAGE))?;
    let (mut desc, mut immediates) = (ComputePipelineDesc::new(&shader), None);
    let (mut bindings, mut buffers) = (vec![Binding::storage(0, Access::ReadWrite)], Vec::new());
    for global @ Global { variable, given, .. } in &program.globals {
        let (Some(given), number) = (given, variable.number as u32 + 1) else { continue };
        match variable.role {
            Role::Memory(Space::Immediate) => immediates = Some(words(&variable.ty, given)),
            Role::Memory(space) => {
                let usage = BufferUsage::STORAGE | BufferUsage::UNIFORM;
                buffers.push((global, number, device.create_buffer_with("", usage, &words(&variable.ty, given))?));
                bindings.push(match space {
                    Space::Uniform => Binding::uniform(number),
                    Space::ReadStorage => Binding::storage(number, Access::Read),
                    _ => Binding::storage(number, Access::ReadWrite),
                });
            }
            _ => desc = desc.constant(variable.to_string(), given[0]),
        }
    }
    let layout = device.create_bind_group_layout(&bindings)?;
    let pipeline = device.create_compute_pipeline(&desc.layout(0, &layout))?;
    let group = BindGroupDesc::new(&layout).buffer(0, &notes);
    let group = buffers.iter().fold(group, |group, (_, number, buffer)| group.buffer(*number, buffer));
    let (group, mut list) = (device.create_bind_group(&group)?, device.record("generated"));
    list.compute(|pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        immediates.inspect(|words| {
            pass.set_immediate_bytes(&words.iter().flat_map(|it| it.to_le_bytes()).collect::<Vec<_>>())
        });
        pass.dispatch([1; 3]);
    });
    device.submit([list.finish()?])?;
    let written = buffers.iter().filter(|(global, ..)| global.variable.role == Role::Memory(Space::Storage));
    let written = written.map(|(global, _, buffer)| Ok(((*global).clone(), device.read_buffer(buffer)?.wait_as()?)));
    Ok((device.read_buffer(&notes)?.wait_as()?, written.collect::<Result<_>>()?))
}

/// `notes` has their count, and then their bits.
fn mistake(expected: &[Note], notes: &[u32]) -> Option<String> {
    for (index, (&Note { kind, value, is_exact }, &bits)) in expected.iter().zip(&notes[1..]).enumerate() {
        let allowed = if is_exact { 0.0 } else { TOLERANCE * value.abs().max(1.0) };
        let is_near = (kind.of_bits(bits) - value).abs() <= allowed;
        if !is_near {
            return Some(format!("note {index} is {}, not {value}", kind.of_bits(bits)));
        }
    }
    if notes[0] as usize != expected.len() {
        return Some(format!("there are {} notes, not {}", notes[0], expected.len()));
    }
    None
}

/// How the backend's result differs from the right one. The text before the first colon is the kind of failure.
fn failure(device: &Device, program: &Program) -> Option<String> {
    let machines = Machine::run(program)?;
    let (outcome, reports) = (run(device, program), device.take_debug_reports());
    let (notes, buffers) = match outcome {
        Ok(outcome) => outcome,
        Err(error) => {
            let cause =
                error.to_string().lines().take(2).collect::<String>().replace(|it: char| !it.is_alphabetic(), "");
            return Some(format!("refused ({cause:.90}): {error}"));
        }
    };
    for (lane, (machine, notes)) in machines.iter().zip(notes.chunks(1 + MOST_NOTES)).enumerate() {
        if let Some(mistake) = mistake(&machine.notes, notes) {
            return Some(format!("wrong: in invocation {lane}, {mistake}"));
        }
    }
    for (Global { variable, .. }, mut got) in buffers {
        let mut expected = words(&variable.ty, &machines[0].memory[&variable.number]);
        // The sign of a zero is not specified.
        for leaf in variable.ty.leaves().iter().filter(|leaf| leaf.kind == Kind::F32) {
            for word in [&mut got[leaf.offset / 4], &mut expected[leaf.offset / 4]] {
                *word = (f32::from_bits(*word) + 0.0).to_bits();
            }
        }
        if let Some(word) = (0..got.len()).find(|&word| got[word] != expected[word]) {
            return Some(format!("wrong: word {word} of {variable} is {:#x}, not {:#x}", got[word], expected[word]));
        }
    }
    reports.first().map(|report| format!("reported: {report}"))
}

fn check_seeds(make: fn(u64) -> Program) {
    let seeds = std::env::var("RHI_TEST_SEEDS").map_or(QUICK_SEEDS, |text| {
        let (first, end) = text.split_once("..").expect("RHI_TEST_SEEDS is a range");
        first.parse().unwrap()..end.parse().unwrap()
    });
    // It has a dialect of GLSL of its own.
    let backends = BACKENDS.iter().copied().chain(cfg!(target_os = "linux").then_some("gles"));
    let Some(devices) = backends.map(open).collect::<Option<Vec<_>>>() else { return };
    let (mut failed, mut notes) = (Vec::new(), 0);
    for seed in seeds.clone() {
        let program = make(seed);
        notes +=
            Machine::run(&program).expect("it has one right result").iter().map(|it| it.notes.len()).sum::<usize>();
        let Some((device, first)) = devices.iter().find_map(|device| Some((device, failure(device, &program)?))) else {
            continue;
        };
        let is_alike = |other: String| other.split(':').next() == first.split(':').next();
        let least = shrink::shrink(program, |smaller| failure(device, smaller).is_some_and(is_alike));
        let given =
            least.globals.iter().filter_map(|it| Some(format!("\n// {} = {:?}", it.variable, it.given.as_ref()?)));
        let why = failure(device, &least).unwrap_or(first);
        println!("==== seed {seed} on {device:?}: {why}\n{least}{}\n", given.collect::<String>());
        failed.push(seed);
        if failed.len() == 8 {
            break;
        }
    }
    println!("{notes} values from the seeds {seeds:?}");
    assert!(failed.is_empty() && notes > 0, "the seeds {failed:?} fail");
}

#[test]
fn an_expression_is_the_same_as_a_constant_as_an_override_and_at_run_time() {
    check_seeds(phases::program);
}

#[test]
fn control_flow_pointers_and_layouts_give_the_right_values() {
    check_seeds(statements::program);
}

#[test]
fn deep_control_flow_takes_the_right_way() {
    check_seeds(jumps::program);
}

#[test]
fn invocations_that_diverge_each_take_their_own_way() {
    check_seeds(jumps::diverging_program);
}

#[test]
fn loads_and_stores_keep_their_order() {
    check_seeds(memory::program);
}
