//! Rewriting the negation and the absolute value of floats as operations on the sign bit, for `signs_as_bits`.

use std::{collections::HashMap, iter};

const HEADER_WORDS: usize = 5;
const ID_BOUND: usize = 3;
const SIGN: u32 = 1 << 31;

const EXT_INST_IMPORT: u32 = 11;
const EXT_INST: u32 = 12;
const TYPE_INT: u32 = 21;
const TYPE_FLOAT: u32 = 22;
const TYPE_VECTOR: u32 = 23;
const CONSTANT: u32 = 43;
const CONSTANT_COMPOSITE: u32 = 44;
const FUNCTION: u32 = 54;
const BITCAST: u32 = 124;
const F_NEGATE: u32 = 127;
const BITWISE_XOR: u32 = 198;
const BITWISE_AND: u32 = 199;
/// Of `GLSL.std.450`.
const F_ABS: u32 = 4;

fn emit(out: &mut Vec<u32>, opcode: u32, operands: &[u32]) {
    out.push((operands.len() as u32 + 1) << 16 | opcode);
    out.extend(operands);
}

/// All that comes before the functions.
struct Head {
    words: Vec<u32>,
    /// By the opcode and the operands without the result.
    declared: HashMap<(u32, Vec<u32>), u32>,
}

impl Head {
    fn new_id(&mut self) -> u32 {
        self.words[ID_BOUND] += 1;
        self.words[ID_BOUND] - 1
    }

    /// A type's result comes first, and a constant's after its type.
    fn declare(&mut self, opcode: u32, operands: Vec<u32>) -> u32 {
        if let Some(&id) = self.declared.get(&(opcode, operands.clone())) {
            return id;
        }
        let (id, (before, after)) = (self.new_id(), operands.split_at(usize::from(opcode >= CONSTANT)));
        emit(&mut self.words, opcode, &[before, &[id], after].concat());
        self.declared.insert((opcode, operands), id);
        id
    }

    /// The type of this many unsigned words, and its constant with `bits` in each.
    fn mask(&mut self, width: u32, bits: u32) -> (u32, u32) {
        let word = self.declare(TYPE_INT, vec![32, 0]);
        let one = self.declare(CONSTANT, vec![word, bits]);
        if width == 1 {
            return (word, one);
        }
        let vector = self.declare(TYPE_VECTOR, vec![word, width]);
        (
            vector,
            self.declare(CONSTANT_COMPOSITE, iter::once(vector).chain(iter::repeat_n(one, width as usize)).collect()),
        )
    }
}

/// `module` is valid SPIR-V.
pub(super) fn as_bits(module: &[u32]) -> Vec<u32> {
    let (header, mut rest) = module.split_at(HEADER_WORDS);
    let mut head = Head { words: header.to_vec(), declared: HashMap::new() };
    let (mut functions, mut float_widths, mut standard_set) = (Vec::new(), HashMap::new(), None);
    while let Some(&first) = rest.first() {
        let (instruction, opcode) = (rest.split_off(..(first >> 16) as usize).unwrap_or_default(), first & 0xffff);
        let change = match (opcode, &instruction[1..]) {
            (F_NEGATE, &[float, result, value]) => Some((float, result, value, BITWISE_XOR, SIGN)),
            (EXT_INST, &[float, result, set, F_ABS, value]) if Some(set) == standard_set => {
                Some((float, result, value, BITWISE_AND, !SIGN))
            }
            (EXT_INST_IMPORT, &[id, name, ..]) if name.to_le_bytes() == *b"GLSL" => {
                standard_set = Some(id);
                None
            }
            (TYPE_INT | TYPE_FLOAT | TYPE_VECTOR, &[id, ref operands @ ..]) => {
                head.declared.insert((opcode, operands.to_vec()), id);
                match (opcode, operands) {
                    (TYPE_FLOAT, [32]) => float_widths.insert(id, 1),
                    (TYPE_VECTOR, &[part, width]) if float_widths.contains_key(&part) => float_widths.insert(id, width),
                    _ => None,
                };
                None
            }
            _ => None,
        };
        match change.and_then(|change| Some((change, *float_widths.get(&change.0)?))) {
            Some(((float, result, value, operation, bits), width)) => {
                let ((words, mask), before, after) = (head.mask(width, bits), head.new_id(), head.new_id());
                emit(&mut functions, BITCAST, &[words, before, value]);
                emit(&mut functions, operation, &[words, after, before, mask]);
                emit(&mut functions, BITCAST, &[float, result, after]);
            }
            None if functions.is_empty() && opcode != FUNCTION => head.words.extend(instruction),
            None => functions.extend(instruction),
        }
    }
    [head.words, functions].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_s_negation_flips_its_sign_bits_with_the_types_that_exist() {
        let module = |bound, instructions: &[(u32, &[u32])]| {
            let mut words = vec![0x0723_0203, 0x1_0000, 0, bound, 0];
            instructions.iter().for_each(|(opcode, operands)| emit(&mut words, *opcode, operands));
            words
        };
        let types = [(TYPE_FLOAT, &[1, 32][..]), (TYPE_VECTOR, &[2, 1, 2]), (TYPE_INT, &[3, 32, 0])];
        let before = [(FUNCTION, &[][..]), (F_NEGATE, &[2, 5, 4])];
        let after = [
            (CONSTANT, &[3, 6, SIGN][..]),
            (TYPE_VECTOR, &[7, 3, 2]),
            (CONSTANT_COMPOSITE, &[7, 8, 6, 6]),
            (FUNCTION, &[]),
            (BITCAST, &[7, 9, 4]),
            (BITWISE_XOR, &[7, 10, 9, 8]),
            (BITCAST, &[2, 5, 10]),
        ];
        assert_eq!(as_bits(&module(6, &[&types[..], &before].concat())), module(11, &[&types[..], &after].concat()));
    }
}
