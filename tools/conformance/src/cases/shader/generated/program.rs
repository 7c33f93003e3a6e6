//! Programs with branches, loops and pointers, over one struct of a random layout in each address space.

use super::expression::{Expression, Generator, Kind, State, Type, Value};
use crate::cases::prelude::*;
use std::rc::Rc;

/// Each variable, and the address space of a pointer into it.
const VARIABLES: [(&str, &str); 4] =
    [("local", "function"), ("own", "private"), ("common_", "workgroup"), ("out[0]", "storage")];

/// A member of the struct, which is an array if it has a count.
#[derive(Clone, Copy)]
struct Member {
    ty: Type,
    count: Option<usize>,
    /// Its first cell in a variable, of which each element has one.
    cell: usize,
    /// In words.
    offset: usize,
    stride: usize,
}

#[derive(PartialEq)]
enum Flow {
    Next,
    Break,
    Continue,
}

struct Statement {
    text: String,
    run: Box<dyn Fn(&mut State) -> Flow>,
}

struct Program {
    generator: Generator,
    members: Vec<Member>,
    /// Of one variable.
    cells: usize,
    declarations: String,
    names: usize,
}

pub fn run(gpu: &Gpu, seed: u64) -> Outcome {
    let (program, body, words, state) = (0..)
        .map(|attempt| {
            let (mut program, words) = Program::new(seed << 16 | attempt);
            let body = program.block(14, 3, false);
            let zeroes = program.members.iter().flat_map(|it| vec![vec![0.0; it.ty.size]; it.count.unwrap_or(1)]);
            let mut state = State { cells: zeroes.cycle().take(4 * program.cells).collect(), ..State::default() };
            (body.run)(&mut state);
            (program, body.text, words, state)
        })
        .find(|(.., state)| !state.is_inexact)
        .ok_or_else(|| Stop::wrong("no program is exact"))?;
    let wgsl = format!(
        "@group(0) @binding(0) var<storage> input: array<u32>;
         @group(0) @binding(1) var<storage, read_write> out: array<S, 4>;
         var<private> own: S; var<workgroup> common_: S; {}
         @compute @workgroup_size(1) fn main() {{ var local: S; {}\n{body}\nout[1] = local; out[2] = own; out[3] = common_; }}",
        program.declarations,
        program.generator.declare_inputs("var"),
    );
    let out = gpu.output(4 * words)?;
    gpu.dispatch(&wgsl, &[&program.generator.input_buffer(gpu)?, &out], [1; 3])?;
    let found = gpu.read::<u32>(&out)?;
    for (variable, (name, _)) in VARIABLES.iter().enumerate() {
        for (index, &Member { ty, count, cell, offset, stride }) in program.members.iter().enumerate() {
            for element in 0..count.unwrap_or(1) {
                let expected =
                    state.cells[variable * program.cells + cell + element].iter().map(|&it| ty.kind.bits(it));
                let found = found[(variable + 1) % 4 * words + offset + element * stride..][..ty.size].iter();
                let found = found.map(|&word| if ty.kind == Kind::Float && word == 1 << 31 { 0 } else { word });
                let what = format!("{wgsl}\nelement {element} of {name}.m{index}");
                same(&what, &found.collect::<Vec<_>>(), &expected.collect::<Vec<_>>())?;
            }
        }
    }
    Ok(())
}

fn statement(text: String, run: impl Fn(&mut State) -> Flow + 'static) -> Statement {
    Statement { text, run: Box::new(run) }
}

impl Program {
    /// Gives the words of the struct too.
    fn new(seed: u64) -> (Self, usize) {
        let (mut generator, mut members, mut text) = (Generator::new(seed), Vec::new(), String::new());
        let (mut cells, mut end, mut widest) = (0, 0usize, 1);
        for index in 0..6 {
            let ty = generator
                .pick(&[Kind::Int, Kind::Uint, Kind::Int, Kind::Uint, Kind::Float])
                .of(generator.pick(&[1, 1, 2, 3, 4]));
            let (count, stride) = (generator.pick(&[None, None, Some(2), Some(3)]), ty.size.next_power_of_two());
            let (alignment, size) = (
                stride * generator.pick(&[1, 1, 1, 2]),
                count.map_or(ty.size, |count| count * stride) + generator.pick(&[0, 0, 0, 3]),
            );
            let declared = count.map_or(ty.to_string(), |count| format!("array<{ty}, {count}>"));
            text += &format!("@align({}) @size({}) m{index}: {declared}, ", 4 * alignment, 4 * size);
            members.push(Member { ty, count, cell: cells, offset: end.next_multiple_of(alignment), stride });
            (cells, end, widest) =
                (cells + count.unwrap_or(1), end.next_multiple_of(alignment) + size, widest.max(alignment));
        }
        let mut this = Self { generator, members, cells, declarations: format!("struct S {{ {text} }}\n"), names: 0 };
        for _ in 0..24 {
            let (ty, _, text, cell) = this.place(0);
            let read = Expression::new(text, move |state| {
                let cell = cell(state);
                state.cells[cell].clone()
            });
            this.generator.variables.push((ty, read));
        }
        (this, end.next_multiple_of(widest))
    }

    /// A scalar or vector in a variable: its type, its address space, its text, and what finds its cell.
    #[expect(clippy::type_complexity, reason = "each part is named above")]
    fn place(&mut self, depth: u32) -> (Type, &'static str, String, Rc<dyn Fn(&mut State) -> usize>) {
        let (variable, index) = (self.generator.rng.usize(..4), self.generator.rng.usize(..self.members.len()));
        let (Member { ty, count, cell, .. }, (name, space)) = (self.members[index], VARIABLES[variable]);
        let first = variable * self.cells + cell;
        let Some(count) = count else { return (ty, space, format!("{name}.m{index}"), Rc::new(move |_| first)) };
        let Expression { text, evaluate } = self.generator.expression(Kind::Uint.of(1), depth);
        (
            ty,
            space,
            format!("{name}.m{index}[{text} % {count}]"),
            Rc::new(move |state| first + evaluate(state)[0] as usize % count),
        )
    }

    fn block(&mut self, most: usize, depth: u32, in_loop: bool) -> Statement {
        let (count, known) = (self.generator.rng.usize(most / 2..=most), self.generator.variables.len());
        let all: Vec<_> = (0..count).map(|_| self.statement(depth, in_loop)).collect();
        self.generator.variables.truncate(known);
        let text = all.iter().map(|statement| format!("{}\n", statement.text)).collect();
        statement(text, move |state| {
            all.iter().map(|it| (it.run)(state)).find(|flow| *flow != Flow::Next).unwrap_or(Flow::Next)
        })
    }

    /// A name for a value, with a cell of its own, and what sets that.
    fn name(&mut self, ty: Type) -> (String, impl Fn(&mut State, Value) + use<>) {
        let (name, cell) = (format!("n{}", self.names), 4 * self.cells + self.names);
        self.names += 1;
        self.generator.variables.push((ty, Expression::new(name.clone(), move |state| state.cells[cell].clone())));
        (name, move |state: &mut State, value| {
            state.cells.resize(state.cells.len().max(cell + 1), Vec::new());
            state.cells[cell] = value;
        })
    }

    fn statement(&mut self, depth: u32, in_loop: bool) -> Statement {
        let [condition, number] = [Kind::Bool, Kind::Uint].map(|kind| self.generator.expression(kind.of(1), 2));
        let holds = move |state: &mut State| (condition.evaluate)(state)[0] != 0.0;
        match self.generator.rng.u8(0..12) {
            0 | 1 if depth > 0 => {
                let [accept, reject] = [3, 2].map(|most| self.block(most, depth - 1, in_loop));
                let text = format!("if {} {{\n{}}} else {{\n{}}}", condition.text, accept.text, reject.text);
                statement(text, move |state| if holds(state) { (accept.run)(state) } else { (reject.run)(state) })
            }
            2 if depth > 0 => {
                let cases = [2, 1, 2].map(|most| self.block(most, depth - 1, in_loop));
                let [first, second, third] = cases.each_ref().map(|case| &case.text);
                let text = format!(
                    "switch {} % 4 {{ case 0, 2 {{\n{first}}} default {{\n{second}}} case 3 {{\n{third}}} }}",
                    number.text
                );
                statement(text, move |state| {
                    match (cases[[0, 1, 0, 2][(number.evaluate)(state)[0] as usize % 4]].run)(state) {
                        Flow::Break => Flow::Next,
                        other => other,
                    }
                })
            }
            3 | 4 if depth > 0 => self.repeat(depth),
            5 if in_loop => {
                let leaves = self.generator.rng.bool();
                let text = format!("if {} {{ {}; }}", condition.text, if leaves { "break" } else { "continue" });
                statement(text, move |state| match (holds(state), leaves) {
                    (false, _) => Flow::Next,
                    (true, true) => Flow::Break,
                    (true, false) => Flow::Continue,
                })
            }
            6 => self.declare(),
            _ => self.assign(),
        }
    }

    fn declare(&mut self) -> Statement {
        let ty = self.generator.any_type();
        let (value, (name, set)) = (self.generator.expression(ty, 2), self.name(ty));
        statement(format!("{} {name} = {};", self.generator.pick(&["let", "var"]), value.text), move |state| {
            let value = (value.evaluate)(state);
            set(state, value);
            Flow::Next
        })
    }

    /// Its `continuing` block may read what its body declares first.
    fn repeat(&mut self, depth: u32) -> Statement {
        let (known, turns) = (self.generator.variables.len(), self.generator.rng.u32(1..4));
        let ((counter, set), first) = (self.name(Kind::Uint.of(1)), self.declare());
        let (body, last) = (self.block(3, depth - 1, true), self.assign());
        self.generator.variables.truncate(known);
        let [a, b, c] = [&first, &body, &last].map(|part| &part.text);
        let text = format!(
            "var {counter} = 0u; loop {{ {a}\n{b}continuing {{ {c} {counter}++; break if {counter} >= {turns}; }} }}"
        );
        statement(text, move |state| {
            for turn in 0..turns {
                set(state, vec![turn.into()]);
                (first.run)(state);
                if (body.run)(state) == Flow::Break {
                    break;
                }
                (last.run)(state);
            }
            Flow::Next
        })
    }

    fn assign(&mut self) -> Statement {
        let ((ty, space, place, cell), form) = (self.place(1), self.generator.rng.u8(0..4));
        let is_part = form == 0 && ty.size > 1;
        let index = self.generator.expression(Kind::Uint.of(1), 0);
        let value = self.generator.expression(if is_part { ty.kind.of(1) } else { ty }, 2);
        let text = match form {
            _ if is_part => format!("{place}[{} % {}] = {};", index.text, ty.size, value.text),
            1 => format!("{place} += {};", value.text),
            2 => {
                let (name, access) =
                    (format!("add{}", self.declarations.len()), if space == "storage" { ", read_write" } else { "" });
                self.declarations +=
                    &format!("fn {name}(to: ptr<{space}, {ty}{access}>, value: {ty}) {{ *to += value; }}\n");
                format!("{name}(&{place}, {});", value.text)
            }
            _ => format!("{place} = {};", value.text),
        };
        statement(text, move |state| {
            let (cell, value) = (cell(state), (value.evaluate)(state));
            let first = if is_part { (index.evaluate)(state)[0] as usize % ty.size } else { 0 };
            for (at, number) in (first..).zip(value) {
                let old = if matches!(form, 1 | 2) { state.cells[cell][at] } else { 0.0 };
                state.cells[cell][at] = ty.kind.fit(old + number, state);
            }
            Flow::Next
        })
    }
}
