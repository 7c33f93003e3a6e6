//! Reading and writing the instructions of a module.

const HEADER_WORDS: usize = 5;
/// The place in the header of the first unused id.
const BOUND: usize = 3;

pub const CAPABILITY: u32 = 17;
pub const TYPE_INT: u32 = 21;
pub const TYPE_VECTOR: u32 = 23;
pub const TYPE_MATRIX: u32 = 24;
pub const TYPE_IMAGE: u32 = 25;
pub const TYPE_ARRAY: u32 = 28;
pub const TYPE_STRUCT: u32 = 30;
pub const TYPE_POINTER: u32 = 32;
pub const TYPE_FUNCTION: u32 = 33;
pub const CONSTANT: u32 = 43;
pub const CONSTANT_COMPOSITE: u32 = 44;
pub const CONSTANT_NULL: u32 = 46;
pub const FUNCTION: u32 = 54;
pub const FUNCTION_PARAMETER: u32 = 55;
pub const FUNCTION_END: u32 = 56;
pub const FUNCTION_CALL: u32 = 57;
pub const VARIABLE: u32 = 59;
pub const LOAD: u32 = 61;
pub const STORE: u32 = 62;
pub const ACCESS_CHAIN: u32 = 65;
pub const ARRAY_LENGTH: u32 = 68;
pub const DECORATE: u32 = 71;
pub const COMPOSITE_CONSTRUCT: u32 = 80;
pub const COMPOSITE_EXTRACT: u32 = 81;
pub const COPY_OBJECT: u32 = 83;
pub const SAMPLED_IMAGE: u32 = 86;
pub const IMAGE_QUERY_SIZE_LOD: u32 = 103;
pub const IMAGE_QUERY_SIZE: u32 = 104;
pub const CONTROL_BARRIER: u32 = 224;
pub const LABEL: u32 = 248;
pub const RETURN_VALUE: u32 = 254;

/// The opcode and the operands of each instruction.
pub fn instructions(module: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = module.get(HEADER_WORDS..).unwrap_or_default();
    std::iter::from_fn(move || {
        let instruction = rest.split_off(..(*rest.first()? >> 16) as usize)?;
        instruction.split_first().map(|(head, operands)| (head & 0xffff, operands))
    })
}

pub fn append(words: &mut Vec<u32>, opcode: u32, operands: &[u32]) {
    words.push((operands.len() as u32 + 1) << 16 | opcode);
    words.extend(operands);
}

/// A module that is being written again, with room for new ids.
pub struct Rewrite {
    pub words: Vec<u32>,
}

impl Rewrite {
    pub fn of(module: &[u32]) -> Self {
        Self { words: module[..HEADER_WORDS].to_vec() }
    }

    pub fn new_id(&mut self) -> u32 {
        self.words[BOUND] += 1;
        self.words[BOUND] - 1
    }

    pub fn write(&mut self, opcode: u32, operands: &[u32]) {
        append(&mut self.words, opcode, operands);
    }
}
