//! The words of a module, and its instructions.

use super::malformed;
use crate::{Error, Result, source::Text};
use naga::FastHashMap;
use spirv::Op;

const HEADER_WORDS: usize = 5;

pub(super) type Id = u32;

pub(crate) struct Binary {
    pub words: Vec<u32>,
    pub glsl: Option<Glsl>,
}

/// What is known of a module that was compiled here. Its binding numbers are one too high, so that 0 is none.
pub(crate) struct Glsl {
    /// What its lines refer to.
    pub text: Text,
    /// Where each name is first written. A module's variables come in the order of their first use.
    pub order: FastHashMap<String, usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Instruction<'a> {
    pub op: Op,
    pub operands: &'a [u32],
}

impl Binary {
    pub fn new(bytes: &[u8]) -> Result<Self> {
        let (words, rest) = bytes.as_chunks();
        let read = [u32::from_le_bytes, u32::from_be_bytes]
            .into_iter()
            .find(|read| words.first().map(|&word| read(word)) == Some(spirv::MAGIC_NUMBER));
        let read = read.ok_or_else(|| malformed("it does not start with SPIR-V's magic number"))?;
        if !rest.is_empty() || words.len() <= HEADER_WORDS {
            return Err(malformed("it is cut short"));
        }
        Ok(Self { words: words.iter().copied().map(read).collect(), glsl: None })
    }

    /// Whether a texture or sampler has no binding, which in glslang's output means that the source does not have it.
    #[cfg(feature = "glsl-in")]
    pub fn has_unbound_resource(&self) -> bool {
        const BINDING: u32 = spirv::Decoration::Binding as u32;
        const RESOURCE: u32 = spirv::StorageClass::UniformConstant as u32;
        let mut bound = naga::FastHashSet::default();
        self.instructions().flatten().take_while(|it| it.op != Op::Function).any(|it| match (it.op, it.operands) {
            (Op::Decorate, &[id, BINDING, ..]) => {
                bound.insert(id);
                false
            }
            (Op::Variable, &[_, id, RESOURCE, ..]) => !bound.contains(&id),
            _ => false,
        })
    }

    pub(super) fn instructions(&self) -> impl Iterator<Item = Result<Instruction<'_>>> {
        let mut rest = self.words.get(HEADER_WORDS..).unwrap_or_default();
        std::iter::from_fn(move || {
            let head = *rest.first()?;
            let Some([_, operands @ ..]) = rest.split_off(..(head >> 16) as usize) else {
                rest = &[];
                return Some(Err(malformed("it is cut short")));
            };
            let unknown = || Error::not_portable(format_args!("the SPIR-V instruction {}", head & 0xffff));
            Some(Op::from_u32(head & 0xffff).map(|op| Instruction { op, operands }).ok_or_else(unknown))
        })
    }
}

impl<'a> Instruction<'a> {
    pub fn at(&self, index: usize) -> Result<u32> {
        self.operands.get(index).copied().ok_or_else(|| malformed(format_args!("an Op{:?} lacks an operand", self.op)))
    }

    pub fn from(&self, index: usize) -> &'a [u32] {
        self.operands.get(index..).unwrap_or_default()
    }

    /// The text that starts at an operand, and the operands after it.
    pub fn text(&self, index: usize) -> (String, &'a [u32]) {
        let bytes: Vec<_> =
            self.from(index).iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0).collect();
        (String::from_utf8_lossy(&bytes).into(), self.from(index + bytes.len() / 4 + 1))
    }
}
