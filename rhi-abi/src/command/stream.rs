//! Writing and reading the words of a stream.

use super::Command;
use bytemuck::Pod;
use std::{ptr, slice};

plain_struct! {
    /// The first word of a command.
    Header {
        /// Which command it is.
        opcode: u16,
        /// The words of the command's struct.
        payload_words: u16,
        /// The bytes of the tail, without padding.
        tail_bytes: u32,
    }
}

/// The struct of a command. A stream does not compile with one that is aligned to more than a word, nor with such a tail.
///
/// ```compile_fail,E0080
/// # use rhi_abi::command::{Payload, Stream};
/// rhi_abi::plain! { struct Wide { value: u128 } }
/// # impl Payload for Wide { const OPCODE: u16 = 63; type Tail = u8; }
/// Stream::default().push(Wide { value: 1 });
/// ```
pub trait Payload: Pod {
    /// The command's number.
    const OPCODE: u16;
    /// An element of its tail.
    type Tail: Pod;
}

#[inline(always)]
const fn assert_fits_words<C: Payload>() {
    const { assert!(align_of::<C>() <= 8 && align_of::<C::Tail>() <= 8, "a command is aligned to at most 8") }
}

/// A set of commands: bit N stands for opcode N.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CommandSet(pub u64);

impl CommandSet {
    /// The commands of ABI 1.0. Later ones never join this set.
    pub const CORE: Self = Self((1 << 33) - 2);

    /// This set and the command `C`.
    pub const fn with<C: Payload>(self) -> Self {
        Self(self.0 | 1 << C::OPCODE)
    }

    /// Whether the command `C` is in it.
    pub const fn has<C: Payload>(self) -> bool {
        self.0 >> C::OPCODE & 1 != 0
    }

    /// The lowest opcode that is in this set and not in `other`.
    pub fn first_outside(self, other: Self) -> Option<u16> {
        let outside = self.0 & !other.0;
        (outside != 0).then_some(outside.trailing_zeros() as u16)
    }
}

/// A stream being written.
#[derive(Clone, Debug, Default)]
pub struct Stream {
    words: Vec<u64>,
    used: CommandSet,
}

impl Stream {
    /// Appends a command without a tail.
    #[inline(always)]
    pub fn push<C: Payload>(&mut self, command: C) {
        self.push_with(command, &[]);
    }

    /// Appends a command and its tail, of which the first 4 GiB fit.
    #[inline(always)]
    pub fn push_with<C: Payload>(&mut self, command: C, tail: &[C::Tail]) {
        self.used = self.used.with::<C>();
        while !self.try_push(command, tail) {
            self.words.reserve(1 + size_of::<C>().div_ceil(8) + size_of_val(tail).div_ceil(8));
        }
    }

    /// As [`Self::push_with`] if the stream has room, and has had a `C` before. It says whether that was so, and calls no
    /// function.
    #[inline(always)]
    pub fn try_push<C: Payload>(&mut self, command: C, tail: &[C::Tail]) -> bool {
        assert_fits_words::<C>();
        let payload_words = size_of::<C>().div_ceil(8);
        let tail_bytes = size_of_val(tail).min(u32::MAX as usize);
        let (len, total) = (self.words.len(), 1 + payload_words + tail_bytes.div_ceil(8));
        if len + total > self.words.capacity() || self.used.with::<C>() != self.used {
            return false;
        }
        let header = Header { opcode: C::OPCODE, payload_words: payload_words as u16, tail_bytes: tail_bytes as u32 };
        // SAFETY: `total` words are reserved. A word that the payload or tail half fills is zeroed first, and
        // both have no padding and fit a word's alignment, so every byte of them ends up initialised.
        unsafe {
            let start = self.words.as_mut_ptr().add(len);
            fetch_ahead::<true>(start, total);
            if !size_of::<C>().is_multiple_of(8) {
                start.add(payload_words).write(0);
            }
            if !tail_bytes.is_multiple_of(8) {
                start.add(total - 1).write(0);
            }
            start.cast::<Header>().write(header);
            start.add(1).cast::<C>().write(command);
            ptr::copy_nonoverlapping(tail.as_ptr().cast::<u8>(), start.add(1 + payload_words).cast(), tail_bytes);
            self.words.set_len(len + total);
        }
        true
    }

    /// Appends words of another stream, which uses `commands`, and gives them for changing.
    #[inline]
    pub fn append(&mut self, words: &[u64], commands: CommandSet) -> &mut [u64] {
        let start = self.words.len();
        self.used.0 |= commands.0;
        self.words.extend_from_slice(words);
        &mut self.words[start..]
    }

    /// Replaces the struct of the command that was appended when the stream had `position` words.
    ///
    /// # Panics
    /// If the stream ends before that struct does.
    pub fn replace<C: Payload>(&mut self, position: usize, command: C) {
        let payload = &mut self.words[position + 1..][..size_of::<C>().div_ceil(8)];
        bytemuck::cast_slice_mut(payload)[..size_of::<C>()].copy_from_slice(bytemuck::bytes_of(&command));
    }

    /// Moves the commands from `later` on so that they come before those from `earlier` on.
    ///
    /// # Panics
    /// If the positions are out of order, or past the end.
    pub fn hoist(&mut self, earlier: usize, later: usize) {
        self.words[earlier..].rotate_left(later - earlier);
    }

    /// The words so far.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The commands that have been appended.
    pub fn used(&self) -> CommandSet {
        self.used
    }

    /// Empties the stream and keeps its memory.
    pub fn clear(&mut self) {
        self.words.clear();
        self.used = CommandSet::default();
    }
}

/// A long stream outgrows the core's cache, and the processor's own prefetching stops at each page. Memory that is
/// to be written was often last read by another core, which must give it up.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
fn fetch_ahead<const TO_WRITE: bool>(position: *const u64, words: usize) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..words.div_ceil(8).min(2) {
        use std::arch::{asm, x86_64::*};
        let place = position.wrapping_add(8 * line);
        // SAFETY: a prefetch of any address is only a hint. Every x86-64 since 2006 takes `prefetchw`, if only as a no-op.
        unsafe {
            match TO_WRITE {
                true => asm!("prefetchw [{} + 2048]", in(reg) place, options(nostack, preserves_flags, readonly)),
                false => _mm_prefetch::<_MM_HINT_T0>(place.wrapping_byte_add(2048).cast()),
            }
        }
    }
}

/// The words of one command after its header.
#[derive(Clone, Copy)]
pub(super) struct Body<'a> {
    words: &'a [u64],
    tail_bytes: usize,
}

impl<'a> Body<'a> {
    #[inline(always)]
    pub fn payload<C: Payload>(self) -> Option<&'a C> {
        assert_fits_words::<C>();
        // SAFETY: the words are enough for a `C`, which is aligned to at most 8 and valid with any bits.
        (size_of_val(self.words) >= size_of::<C>()).then(|| unsafe { &*self.words.as_ptr().cast() })
    }

    #[inline(always)]
    pub fn tail<C: Payload>(self) -> Option<&'a [C::Tail]> {
        assert_fits_words::<C>();
        let words = self.words.get(size_of::<C>().div_ceil(8)..)?;
        let len = self.tail_bytes / size_of::<C::Tail>();
        // SAFETY: the words are enough for `len` elements, which are aligned to at most 8 and valid with any bits.
        (size_of_val(words) >= self.tail_bytes).then(|| unsafe { slice::from_raw_parts(words.as_ptr().cast(), len) })
    }
}

/// The commands of a stream, in order. Any words are safe to read: a broken stream ends with [`Command::Unknown`].
#[derive(Clone, Debug)]
pub struct Commands<'a>(&'a [u64]);

impl<'a> Commands<'a> {
    /// Reads `words` from the start.
    pub fn new(words: &'a [u64]) -> Self {
        Self(words)
    }

    /// Takes the next command with its tail, if it is a `C`. Asking for the few commands that every draw has, before
    /// [`Iterator::next`], halves the time of reading them.
    #[inline(always)]
    pub fn next_if<C: Payload>(&mut self) -> Option<(&'a C, &'a [C::Tail])> {
        assert_fits_words::<C>();
        let (header, rest) = self.header()?;
        let payload_words = size_of::<C>().div_ceil(8);
        if [header.opcode, header.payload_words] != [C::OPCODE, payload_words as u16] {
            return None;
        }
        let tail_bytes = header.tail_bytes as usize;
        if size_of::<C::Tail>() == 0 && tail_bytes != 0 {
            return None;
        }
        let (payload, rest) = rest.split_at_checked(payload_words)?;
        let (tail, rest) = rest.split_at_checked(tail_bytes.div_ceil(8))?;
        self.0 = rest;
        fetch_ahead::<false>(rest.as_ptr(), 1);
        let len = tail_bytes.checked_div(size_of::<C::Tail>()).unwrap_or(0);
        // SAFETY: the words are enough for both, which are aligned to at most 8 and valid with any bits.
        Some(unsafe { (&*payload.as_ptr().cast(), slice::from_raw_parts(tail.as_ptr().cast(), len)) })
    }

    /// Passes over the `C`s without a tail that come next, and gives their number.
    #[inline(always)]
    pub fn skip_all<C: Payload>(&mut self) -> usize {
        let payload_words = size_of::<C>().div_ceil(8);
        let header = Header { opcode: C::OPCODE, payload_words: payload_words as u16, tail_bytes: 0 };
        let (header, words, before) = (bytemuck::cast::<_, u64>(header), 1 + payload_words, self.0.len());
        let differs = |commands: &[u64]| commands.iter().step_by(words).fold(0, |bits, word| bits | word ^ header) != 0;
        // After the first, eight at a time, since a round of a loop is dear in WebAssembly.
        if self.0.first() == Some(&header) {
            for step in [8 * words, words] {
                while let Some((_, rest)) = self.0.split_at_checked(step).filter(|(next, _)| !differs(next)) {
                    self.0 = rest;
                }
            }
        }
        (before - self.0.len()) / words
    }

    #[inline(always)]
    fn header(&self) -> Option<(Header, &'a [u64])> {
        let (first, rest) = self.0.split_first()?;
        // SAFETY: a header is one word of plain integers.
        Some((unsafe { ptr::from_ref(first).cast::<Header>().read() }, rest))
    }
}

impl<'a> Iterator for Commands<'a> {
    type Item = Command<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Command<'a>> {
        let (header, rest) = self.header()?;
        let tail_bytes = header.tail_bytes as usize;
        let Some((words, rest)) = rest.split_at_checked(usize::from(header.payload_words) + tail_bytes.div_ceil(8))
        else {
            self.0 = &[];
            return Some(Command::Unknown(header.opcode));
        };
        self.0 = rest;
        Some(Command::decode(header.opcode, Body { words, tail_bytes }).unwrap_or(Command::Unknown(header.opcode)))
    }
}

#[cfg(test)]
mod tests {
    use super::{super::*, *};

    #[test]
    fn commands_come_back_as_they_were_written() {
        let bind = SetBindGroup { index: 1, group: ObjectId(2) };
        let draw = DrawIndexed { indices: 3, instances: 4, first_index: 5, base_vertex: -6, first_instance: 7 };
        let written = [
            Command::SetBindGroup(&bind, &[256, 512, 768]),
            Command::DrawIndexed(&draw),
            Command::DebugMarker(&DebugMarker {}, b"nine bytes"),
            Command::EndRenderPass(&EndRenderPass {}),
        ];
        let mut stream = Stream::default();
        written.iter().for_each(|command| command.encode(&mut stream));
        assert_eq!(Commands::new(stream.words()).collect::<Vec<_>>(), written);
        let mut commands = Commands::new(stream.words());
        assert_eq!(commands.next_if::<DrawIndexed>(), None);
        assert_eq!(commands.next_if(), Some((&bind, &[256, 512, 768][..])));
        assert_eq!(commands.next_if().map(|(draw, _)| draw), Some(&draw));
        assert_eq!(commands.next(), Some(written[2]));
        assert_eq!(stream.used().first_outside(CommandSet::CORE), None);
        assert_eq!(stream.used().first_outside(CommandSet::default()), Some(EndRenderPass::OPCODE));
    }

    #[test]
    fn a_run_is_skipped_up_to_another_command_or_a_cut() {
        let mut stream = Stream::default();
        (0..21).for_each(|_| stream.push(Draw::default()));
        stream.push(EndRenderPass {});
        (0..8).for_each(|_| stream.push(Draw::default()));
        let mut commands = Commands::new(stream.words());
        assert_eq!([commands.skip_all::<DrawIndexed>(), commands.skip_all::<Draw>()], [0, 21]);
        assert_eq!(commands.next(), Some(Command::EndRenderPass(&EndRenderPass {})));
        assert_eq!(Commands::new(&stream.words()[..8]).skip_all::<Draw>(), 2);
    }

    #[test]
    fn a_stream_that_is_cut_short_ends_with_an_unknown_command() {
        let mut stream = Stream::default();
        stream.push(Draw::default());
        assert_eq!(Commands::new(&stream.words()[..2]).collect::<Vec<_>>(), [Command::Unknown(Draw::OPCODE)]);
        assert_eq!(Commands::new(&stream.words()[..2]).next_if::<Draw>(), None);
    }
}
