//! How an argument of a call is written to a capture, read from one, and shown in the log.

use super::{Mention, Table};
use crate::{Error, ErrorKind, Result};
use std::{
    borrow::Cow,
    fmt::{self, Formatter},
    ops::Range,
};

/// The most elements of any array but one of bytes.
const MAX_ELEMENTS: usize = 1 << 16;
const WORDS_SHOWN: usize = 8;

pub(crate) trait Wire<'a>: Sized {
    fn put(&self, out: &mut Writer);

    /// Gives only values that safe code could have built through the public API.
    fn take(input: &mut Reader<'a>) -> Result<Self>;

    fn show(&self, f: &mut Formatter) -> fmt::Result;

    /// Whether the log may leave it out.
    fn is_blank(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub(crate) struct Writer {
    pub bytes: Vec<u8>,
    /// The objects that the bytes refer to.
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Copy)]
pub(crate) struct Reader<'a> {
    pub bytes: &'a [u8],
    pub table: &'a Table,
    /// Of the capture format, in which the bytes were written.
    pub version: u32,
}

pub(crate) fn corrupt(cause: impl fmt::Display) -> Error {
    Error::new(ErrorKind::Capture, format_args!("the capture is corrupt: {cause}"))
}

impl<'a> Reader<'a> {
    pub fn take_bytes(&mut self, count: usize) -> Result<&'a [u8]> {
        self.bytes.split_off(..count).ok_or_else(|| corrupt("a call ends early"))
    }

    pub fn take<T: Wire<'a>>(&mut self) -> Result<T> {
        T::take(self)
    }
}

/// Shows `name=value` for each value that is not blank.
pub(crate) struct Fields<'f, 'b> {
    f: &'f mut Formatter<'b>,
    separator: &'static str,
}

impl<'f, 'b> Fields<'f, 'b> {
    pub fn new(f: &'f mut Formatter<'b>) -> Self {
        Self { f, separator: "" }
    }

    pub fn add<'a>(&mut self, name: &str, value: &impl Wire<'a>) -> fmt::Result {
        if value.is_blank() { Ok(()) } else { self.name(name).and(value.show(self.f)) }
    }

    /// Apart from `add`, of which each type has a copy.
    #[inline(never)]
    fn name(&mut self, name: &str) -> fmt::Result {
        write!(self.f, "{}{name}=", std::mem::replace(&mut self.separator, ", "))
    }
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Wire<'_> for $type {
            fn put(&self, out: &mut Writer) {
                out.bytes.extend(self.to_le_bytes());
            }

            fn take(input: &mut Reader) -> Result<Self> {
                input.take_bytes(size_of::<Self>()).map(|bytes| Self::from_le_bytes(bytemuck::pod_read_unaligned(bytes)))
            }

            fn show(&self, f: &mut Formatter) -> fmt::Result {
                write!(f, "{self}")
            }
        }
    )*};
}

numbers!(u8, u16, u32, u64, i32, f32, f64);

impl Wire<'_> for bool {
    fn put(&self, out: &mut Writer) {
        u8::from(*self).put(out);
    }

    fn take(input: &mut Reader) -> Result<Self> {
        input.take::<u8>()?.try_into().map_err(|_| corrupt("a flag is neither 0 nor 1"))
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{self}")
    }

    fn is_blank(&self) -> bool {
        !self
    }
}

/// Data, which the log shows as its size and its first words.
#[derive(Clone, Copy)]
pub(crate) struct Bytes<'a>(pub &'a [u8]);

impl<'a> Wire<'a> for Bytes<'a> {
    fn put(&self, out: &mut Writer) {
        (self.0.len() as u64).put(out);
        out.bytes.extend_from_slice(self.0);
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        let count = input.take::<u64>()?.try_into().unwrap_or(usize::MAX);
        input.take_bytes(count).map(Self)
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "<{} bytes", self.0.len())?;
        for word in self.0.chunks(4).take(WORDS_SHOWN) {
            f.write_str(" ")?;
            word.iter().rev().try_for_each(|byte| write!(f, "{byte:02x}"))?;
        }
        f.write_str(if self.0.len() > WORDS_SHOWN * 4 { " ...>" } else { ">" })
    }
}

impl<'a> Wire<'a> for &'a str {
    fn put(&self, out: &mut Writer) {
        Bytes(self.as_bytes()).put(out);
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        str::from_utf8(input.take::<Bytes>()?.0).map_err(|_| corrupt("a text is not UTF-8"))
    }

    /// Quoted and escaped, so that it cannot end the line or steer a terminal.
    fn show(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{self:?}")
    }

    fn is_blank(&self) -> bool {
        self.is_empty()
    }
}

/// Source code, of which the log shows only the length.
#[derive(Clone, Copy)]
pub(crate) struct Text<'a>(pub &'a str);

impl<'a> Wire<'a> for Text<'a> {
    fn put(&self, out: &mut Writer) {
        self.0.put(out);
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        input.take().map(Self)
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "<{} lines>", self.0.lines().count())
    }
}

impl Wire<'_> for String {
    fn put(&self, out: &mut Writer) {
        self.as_str().put(out);
    }

    fn take(input: &mut Reader) -> Result<Self> {
        input.take::<&str>().map(Self::from)
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        self.as_str().show(f)
    }

    fn is_blank(&self) -> bool {
        self.is_empty()
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for Option<T> {
    fn put(&self, out: &mut Writer) {
        self.is_some().put(out);
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        input.take::<bool>()?.then(|| input.take()).transpose()
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Some(value) => value.show(f),
            None => f.write_str("none"),
        }
    }

    fn is_blank(&self) -> bool {
        self.is_none()
    }
}

impl<'a, A: Wire<'a>, B: Wire<'a>> Wire<'a> for (A, B) {
    fn put(&self, out: &mut Writer) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        Ok((input.take()?, input.take()?))
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        self.0.show(f)?;
        if self.1.is_blank() { Ok(()) } else { f.write_str(": ").and_then(|()| self.1.show(f)) }
    }
}

impl<'a, A: Wire<'a>, B: Wire<'a>, C: Wire<'a>> Wire<'a> for (A, B, C) {
    fn put(&self, out: &mut Writer) {
        self.0.put(out);
        self.1.put(out);
        self.2.put(out);
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        Ok((input.take()?, input.take()?, input.take()?))
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "({}, {}, {})", shown(&self.0), shown(&self.1), shown(&self.2))
    }
}

fn shown<'a>(value: &impl Wire<'a>) -> impl fmt::Display + fmt::Debug {
    fmt::from_fn(|f| value.show(f))
}

impl<'a, T: Wire<'a>> Wire<'a> for Range<T> {
    fn put(&self, out: &mut Writer) {
        self.start.put(out);
        self.end.put(out);
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        Ok(input.take()?..input.take()?)
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        self.start.show(f)?;
        f.write_str("..")?;
        self.end.show(f)
    }
}

impl<'a, T: Wire<'a> + Copy + Default, const N: usize> Wire<'a> for [T; N] {
    fn put(&self, out: &mut Writer) {
        self.iter().for_each(|value| value.put(out));
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        let mut values = [T::default(); N];
        values.iter_mut().try_for_each(|value| input.take().map(|taken| *value = taken)).map(|()| values)
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        show_all(self, f)
    }
}

fn show_all<'a>(values: &[impl Wire<'a>], f: &mut Formatter) -> fmt::Result {
    f.debug_list().entries(values.iter().map(shown)).finish()
}

macro_rules! arrays {
    ($([$($generics:tt)*] $type:ty;)*) => {$(
        impl<'a, T: Wire<'a> + Clone, $($generics)*> Wire<'a> for $type {
            fn put(&self, out: &mut Writer) {
                (self.len() as u32).put(out);
                self.iter().for_each(|value| value.put(out));
            }

            fn take(input: &mut Reader<'a>) -> Result<Self> {
                let count = input.take::<u32>()? as usize;
                if count > MAX_ELEMENTS {
                    return Err(corrupt(format_args!("an array has {count} elements, and may have {MAX_ELEMENTS}")));
                }
                (0..count).map(|_| input.take::<T>()).collect()
            }

            fn show(&self, f: &mut Formatter) -> fmt::Result {
                show_all(self, f)
            }

            fn is_blank(&self) -> bool {
                self.is_empty()
            }
        }
    )*};
}

arrays! {
    [] Vec<T>;
    [] Cow<'a, [T]>;
    [const N: usize] smallvec::SmallVec<[T; N]>;
}

/// An argument that is borrowed while it is written, and owned once it is read.
pub(crate) enum Arg<'a, T> {
    Borrowed(&'a T),
    Owned(Box<T>),
}

impl<T> std::ops::Deref for Arg<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Self::Borrowed(value) => value,
            Self::Owned(value) => value,
        }
    }
}

impl<'a, T> From<&'a T> for Arg<'a, T> {
    fn from(value: &'a T) -> Self {
        Self::Borrowed(value)
    }
}

impl<'a, T: Wire<'a>> Wire<'a> for Arg<'a, T> {
    fn put(&self, out: &mut Writer) {
        T::put(self, out);
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        input.take().map(|value| Self::Owned(Box::new(value)))
    }

    fn show(&self, f: &mut Formatter) -> fmt::Result {
        T::show(self, f)
    }
}
