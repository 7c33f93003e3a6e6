//! A call as a record: its opcode, its result, and its arguments.

use super::{Bytes, Reader, Wire, Writer, corrupt};
use crate::Result;

/// The calls of one layer, as [`calls!`] declares them. No two layers share an opcode.
pub(crate) trait Call<'a>: Sized {
    const OPCODES: &'static [u16];

    fn opcode(&self) -> u16;

    fn put_arguments(&self, out: &mut Writer);

    /// `None` if the opcode is not one of these.
    fn take_arguments(opcode: u16, input: &mut Reader<'a>) -> Result<Option<Self>>;
}

/// One call, before its arguments are read.
pub(crate) struct Record<'a> {
    pub opcode: u16,
    /// The number of the object that it made, or the offset that it gave.
    pub result: u32,
    pub arguments: Reader<'a>,
}

impl<'a> Record<'a> {
    pub fn put(call: &impl Call<'a>, result: u32, out: &mut Writer) {
        (call.opcode(), result, 0u64).put(out);
        let start = out.bytes.len();
        call.put_arguments(out);
        let length = (out.bytes.len() - start) as u64;
        out.bytes[start - 8..start].copy_from_slice(&length.to_le_bytes());
    }

    pub fn take(input: &mut Reader<'a>) -> Result<Self> {
        let (opcode, result, Bytes(bytes)) = input.take()?;
        Ok(Self { opcode, result, arguments: Reader { bytes, ..*input } })
    }

    pub fn is<C: Call<'a>>(&self) -> bool {
        C::OPCODES.contains(&self.opcode)
    }

    pub fn call<C: Call<'a>>(&self) -> Result<C> {
        let (opcode, mut input) = (self.opcode, self.arguments);
        let call = C::take_arguments(opcode, &mut input)?;
        let call = call.ok_or_else(|| corrupt(format_args!("the opcode {opcode} is unknown, or out of place")))?;
        if input.bytes.is_empty() { Ok(call) } else { Err(corrupt("a call has bytes left over")) }
    }
}
