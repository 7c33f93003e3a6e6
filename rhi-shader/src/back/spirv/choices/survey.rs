//! Finding the long tables that are never written, and not read from so many places that choices would take longer.

use crate::back::spirv::words::*;
use naga::FastHashMap;
use spirv::{Op, StorageClass};
use std::{ops::RangeInclusive, rc::Rc};

const LONG_WORDS: RangeInclusive<u64> = 513..=1 << 14;
/// The cube of a table's words that takes as long to compile as one choice.
const CUBE_OF_A_CHOICE: u64 = 100_000;

/// A type. A number has no parts.
pub(super) struct Shape {
    pub id: u32,
    /// A struct's members, or the one type of all `count` parts.
    pub parts: Vec<Rc<Shape>>,
    pub count: u32,
    words: u64,
}

impl Shape {
    pub fn part(&self, index: u32) -> Option<&Shape> {
        self.parts.get(index as usize).or(self.parts.first()).map(Rc::as_ref)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Index {
    Fixed(u32),
    /// The id of its value.
    Computed(u32),
}

pub(super) struct Table {
    pub shape: Rc<Shape>,
    pub value: u32,
    /// For all reads, with calls inlined.
    choices: u64,
}

#[derive(Default)]
pub(super) struct Survey<'a> {
    pub shapes: FastHashMap<u32, Rc<Shape>>,
    numbers: FastHashMap<u32, u32>,
    /// The type and the parts of each constant that has any. A zero lists none.
    pub composites: FastHashMap<u32, (u32, &'a [u32])>,
    /// The types that must not be declared twice, by their opcode and operands.
    pub declared: FastHashMap<(Op, Vec<u32>), u32>,
    /// By their variable.
    pub tables: FastHashMap<u32, Table>,
    /// Each pointer into a table, with its variable.
    paths: FastHashMap<u32, (u32, Vec<Index>)>,
}

impl<'a> Survey<'a> {
    /// None if no table is worth it.
    pub fn of(module: &'a [u32]) -> Option<Self> {
        let (mut survey, copies, mut function) = (Self::default(), inlined_copies(module), None);
        for (opcode, operands) in instructions(module) {
            match (opcode, operands) {
                (FUNCTION, _) if survey.tables.is_empty() => return None,
                (FUNCTION, [_, id, ..]) => function = Some(copies.get(id).copied().unwrap_or(0)),
                _ if let Some(copies) = function => survey.perform(opcode, operands, copies),
                _ => survey.declare(Op::from_u32(opcode)?, operands)?,
            }
        }
        survey.tables.retain(|_, table| table.choices <= table.shape.words.pow(3) / CUBE_OF_A_CHOICE);
        Some(survey).filter(|survey| !survey.tables.is_empty())
    }

    fn declare(&mut self, op: Op, operands: &'a [u32]) -> Option<()> {
        match (op, operands) {
            // An index is taken to have 32 bits.
            (Op::TypeInt, &[_, bits, _]) if bits != 32 => return None,
            (Op::TypeBool | Op::TypeInt | Op::TypeFloat, &[id, ref rest @ ..]) => {
                self.declared.insert((op, rest.to_vec()), id);
                self.shapes.insert(id, Shape { id, parts: Vec::new(), count: 0, words: 1 }.into());
            }
            (Op::TypeVector | Op::TypeMatrix, &[id, part, count]) => self.add_shape(id, &[part], count),
            (Op::TypeArray, &[id, part, length]) if let Some(&count) = self.numbers.get(&length) => {
                self.add_shape(id, &[part], count)
            }
            (Op::TypeStruct, &[id, ref members @ ..]) => self.add_shape(id, members, members.len() as u32),
            (Op::Constant, &[_, id, number]) => _ = self.numbers.insert(id, number),
            (Op::ConstantComposite | Op::ConstantNull, &[ty, id, ref parts @ ..]) => {
                _ = self.composites.insert(id, (ty, parts))
            }
            (Op::Variable, &[_, variable, class, value])
                if class == StorageClass::Private as u32
                    && let Some((ty, [_, ..])) = self.composites.get(&value)
                    && let Some(shape) = self.shapes.get(ty).filter(|shape| LONG_WORDS.contains(&shape.words)) =>
            {
                self.tables.insert(variable, Table { shape: shape.clone(), value, choices: 0 });
                self.paths.insert(variable, (variable, Vec::new()));
            }
            _ => {}
        }
        Some(())
    }

    fn add_shape(&mut self, id: u32, parts: &[u32], count: u32) {
        if let Some(parts) = parts.iter().map(|part| self.shapes.get(part).cloned()).collect::<Option<Vec<_>>>() {
            let words = parts.iter().fold(0u64, |sum, part| sum.saturating_add(part.words));
            let words = words.saturating_mul(if parts.len() == 1 { count.into() } else { 1 });
            self.shapes.insert(id, Shape { id, parts, count, words }.into());
        }
    }

    fn perform(&mut self, opcode: u32, operands: &[u32], copies: u64) {
        match (opcode, operands) {
            (ACCESS_CHAIN, &[_, pointer, base, ref indices @ ..]) => {
                if let Some((variable, mut path)) = self.paths.get(&base).cloned() {
                    path.extend(
                        indices
                            .iter()
                            .map(|id| self.numbers.get(id).map_or(Index::Computed(*id), |&it| Index::Fixed(it))),
                    );
                    self.paths.insert(pointer, (variable, path));
                }
            }
            (LOAD, [_, _, pointer, ..]) => {
                if let Some((variable, path)) = self.paths.get(pointer)
                    && let Some(table) = self.tables.get_mut(variable)
                {
                    table.choices = table.choices.saturating_add(copies.saturating_mul(reach(&table.shape, path)));
                }
            }
            _ => {
                // These are all else that Vulkan lets take a pointer to a private variable.
                let pointers = match Op::from_u32(opcode) {
                    Some(Op::Store) => operands.get(..1),
                    Some(Op::CopyMemory) => operands.get(..2),
                    Some(Op::CopyObject | Op::InBoundsAccessChain | Op::FunctionCall) => operands.get(2..),
                    Some(Op::ExtInst) => operands.get(4..),
                    _ => None,
                };
                for (variable, _) in pointers.into_iter().flatten().filter_map(|pointer| self.paths.get(pointer)) {
                    self.tables.remove(variable);
                }
            }
        }
    }

    pub fn behind(&self, pointer: u32) -> Option<(&Table, &[Index])> {
        let (variable, path) = self.paths.get(&pointer)?;
        Some((self.tables.get(variable)?, path))
    }
}

/// How many numbers a read may give.
fn reach(shape: &Shape, path: &[Index]) -> u64 {
    match *path {
        [Index::Fixed(at), ref rest @ ..] if let Some(part) = shape.part(at) => reach(part, rest),
        [Index::Computed(_), ref rest @ ..] if let Some(part) = shape.part(0) => {
            reach(part, rest) * u64::from(shape.count)
        }
        _ => shape.words,
    }
}

/// How often each function is inlined. naga writes a function before its callers, and the entry point last.
fn inlined_copies(module: &[u32]) -> FastHashMap<u32, u64> {
    let mut functions = Vec::<(u32, Vec<u32>)>::new();
    for instruction in instructions(module) {
        match (instruction, functions.last_mut()) {
            ((FUNCTION, &[_, id, ..]), _) => functions.push((id, Vec::new())),
            ((FUNCTION_CALL, &[_, _, callee, ..]), Some((_, callees))) => callees.push(callee),
            _ => {}
        }
    }
    let mut copies = FastHashMap::from_iter(functions.last().map(|&(entry, _)| (entry, 1u64)));
    for (caller, callees) in functions.into_iter().rev() {
        let own = copies.get(&caller).copied().unwrap_or(0);
        for callee in callees {
            let count = copies.entry(callee).or_insert(0);
            *count = count.saturating_add(own);
        }
    }
    copies
}
