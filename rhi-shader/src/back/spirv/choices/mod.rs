//! Reading a long table as a choice among its numbers, by the bits of the index.
//!
//! lavapipe 22 fills a table with a store for each number, and takes the cube of their count to compile those: ten seconds
//! for a thousand. A thousand choices take it one second, but they are made for each read.

mod survey;

use super::words::*;
use naga::FastHashMap;
use spirv::Op;
use survey::{Index, Shape, Survey, Table};

/// The SPIR-V of a [`Stage`](crate::Stage) or a [`Program`](crate::Program), without the constant arrays that lavapipe 22
/// would take minutes to compile, or none if it has no such arrays. On any other driver the result is slower.
pub fn tables_as_choices(module: &[u32]) -> Option<Vec<u32>> {
    let survey = Survey::of(module)?;
    let mut writer = Writer {
        survey: &survey,
        out: Rewrite::of(module),
        head: Vec::new(),
        known: survey.declared.clone(),
        made: FastHashMap::default(),
    };
    let mut first_function = None;
    for (opcode, operands) in instructions(module) {
        match (opcode, operands) {
            (VARIABLE, &[ty, variable, class, _]) if survey.tables.contains_key(&variable) => {
                writer.out.write(opcode, &[ty, variable, class]);
            }
            (LOAD, &[ty, result, pointer, ..]) if let Some((table, path)) = survey.behind(pointer) => {
                writer.made.clear();
                let value = writer.whole(table, &mut path.to_vec(), survey.shapes.get(&ty)?)?;
                writer.out.write(COPY_OBJECT, &[ty, result, value]);
            }
            _ => {
                first_function = first_function.or((opcode == FUNCTION).then_some(writer.out.words.len()));
                writer.out.write(opcode, operands);
            }
        }
    }
    writer.out.words.splice(first_function?..first_function?, writer.head);
    Some(writer.out.words)
}

struct Writer<'a> {
    survey: &'a Survey<'a>,
    out: Rewrite,
    /// New types and constants, which go before the functions.
    head: Vec<u32>,
    known: FastHashMap<(Op, Vec<u32>), u32>,
    /// The instructions of the present read.
    made: FastHashMap<(Op, Vec<u32>), u32>,
}

impl Writer<'_> {
    /// A type's id comes first, and a constant's after its type.
    fn declare(&mut self, op: Op, operands: &[u32]) -> u32 {
        *self.known.entry((op, operands.to_vec())).or_insert_with(|| {
            let (id, (before, after)) = (self.out.new_id(), operands.split_at(usize::from(op as u32 >= CONSTANT)));
            append(&mut self.head, op as u32, &[before, &[id], after].concat());
            id
        })
    }

    fn make(&mut self, op: Op, ty: u32, operands: &[u32]) -> u32 {
        *self.made.entry((op, [&[ty], operands].concat())).or_insert_with(|| {
            let id = self.out.new_id();
            self.out.write(op as u32, &[&[ty, id], operands].concat());
            id
        })
    }

    /// The value of type `shape` that is at `path`.
    fn whole(&mut self, table: &Table, path: &mut Vec<Index>, shape: &Shape) -> Option<u32> {
        if shape.parts.is_empty() {
            return self.number(Some(table.value), &table.shape, path, shape.id);
        }
        let parts = (0..shape.count).map(|at| {
            path.push(Index::Fixed(at));
            let part = self.whole(table, path, shape.part(at)?);
            path.pop();
            part
        });
        let parts = parts.collect::<Option<Vec<_>>>()?;
        Some(self.make(Op::CompositeConstruct, shape.id, &parts))
    }

    /// The number of type `ty` that is at `path` in a constant, or in a zero.
    fn number(&mut self, constant: Option<u32>, shape: &Shape, path: &[Index], ty: u32) -> Option<u32> {
        let Some(constant) = constant else { return Some(self.declare(Op::ConstantNull, &[ty])) };
        let Some((&index, rest)) = path.split_first() else { return Some(constant) };
        let (_, parts) = *self.survey.composites.get(&constant)?;
        let mut inside = |at: u32| self.number(parts.get(at as usize).copied(), shape.part(at)?, rest, ty);
        match index {
            Index::Fixed(at) => inside(at),
            Index::Computed(index) => {
                let all = (0..shape.count).map(inside).collect::<Option<_>>()?;
                self.choose(all, index, ty)
            }
        }
    }

    /// Each bit of the index halves the numbers that are left.
    fn choose(&mut self, mut numbers: Vec<u32>, index: u32, ty: u32) -> Option<u32> {
        let (word, truth) = (self.declare(Op::TypeInt, &[32, 0]), self.declare(Op::TypeBool, &[]));
        let mut bit = 1;
        while numbers.len() > 1 {
            let mask = self.declare(Op::Constant, &[word, bit]);
            let masked = self.make(Op::BitwiseAnd, word, &[index, mask]);
            let is_set = self.make(Op::IEqual, truth, &[masked, mask]);
            let halved = numbers.chunks(2).map(|pair| match *pair {
                [even, odd] if even != odd => self.make(Op::Select, ty, &[is_set, odd, even]),
                _ => pair[0],
            });
            (numbers, bit) = (halved.collect(), bit << 1);
        }
        numbers.pop()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Module, Source, Stages};

    /// How many choices stand for a table of this many different numbers, if any do.
    fn choices(count: u32, body: &str) -> Option<usize> {
        let wgsl = format!(
            "var<private> table = array({}); fn read(i: u32) -> u32 {{ return table[i]; }}
            @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) u32 {{ {body} return read(i); }}",
            String::from_iter((0..count).map(|number| format!("{number}u,")))
        );
        let stage = Module::new(&Source::wgsl(wgsl)).unwrap().stage_alone(Stages::FRAGMENT, "main").unwrap();
        let words = tables_as_choices(&stage.spirv().unwrap())?;
        Some(instructions(&words).filter(|&(opcode, _)| opcode == Op::Select as u32).count())
    }

    #[test]
    fn only_a_long_table_that_is_never_written_and_not_read_too_often_goes() {
        assert_eq!(choices(1000, ""), Some(999));
        assert_eq!(choices(1000, &"_ = read(i);".repeat(9)), Some(999));
        assert_eq!(choices(1000, &"_ = read(i);".repeat(10)), None);
        assert_eq!(choices(1000, "table[i] = 1;"), None);
        assert_eq!(choices(512, ""), None);
    }
}
