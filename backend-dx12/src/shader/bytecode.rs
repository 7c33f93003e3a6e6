//! Changing single instructions of compiled bytecode.

// The numbers of `d3d12TokenizedProgramFormat.hpp`.
pub(super) const OPCODE_MASK: u32 = 0x7ff;
const CUSTOM_DATA: u32 = 53;

/// The place of the container's hash, in words. It covers all that follows it.
const HASH: std::ops::Range<usize> = 1..5;
const PART_COUNT: usize = 7;

/// `change` sees the words of each instruction, and keeps its length. None if the bytecode is malformed.
pub(super) fn edit(bytecode: &[u8], mut change: impl FnMut(&mut [u32])) -> Option<Vec<u8>> {
    let mut words: Vec<_> = bytecode.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let (instructions, mut at) = (instructions(&mut words)?, 0);
    while let Some(&token) = instructions.get(at) {
        let length = if token & OPCODE_MASK == CUSTOM_DATA { *instructions.get(at + 1)? } else { token >> 24 & 0x7f };
        let end = at + Some(length as usize).filter(|&length| length > 0)?;
        change(instructions.get_mut(at..end)?);
        at = end;
    }
    let hash = hash(&words[HASH.end..]);
    words[HASH].copy_from_slice(&hash);
    Some(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn instructions(words: &mut [u32]) -> Option<&mut [u32]> {
    let starts = words.get(PART_COUNT + 1..)?.iter().take(*words.get(PART_COUNT)? as usize);
    let is_code = |&start: &usize| words.get(start) == Some(&u32::from_le_bytes(*b"SHEX"));
    let start = starts.map(|&bytes| bytes as usize / 4).find(is_code)?;
    // The part's name and size come first, then the program's version and its length.
    let length = *words.get(start + 3)? as usize;
    words.get_mut(start + 4..start + 2 + length)
}

/// MD5 with the padding of a DXBC container, whose last block begins and ends with the length.
fn hash(words: &[u32]) -> [u32; 4] {
    let bits = (words.len() as u32).wrapping_mul(32);
    let (whole, rest) = words.split_at(words.len() & !15);
    let mut padded = whole.to_vec();
    if rest.len() < 14 {
        padded.extend([bits].iter().chain(rest).chain(&[0x80]));
    } else {
        padded.extend(rest.iter().chain(&[0x80]));
        padded.resize(whole.len() + 16, 0);
        padded.push(bits);
    }
    padded.resize(padded.len() | 15, 0);
    padded.push(bits >> 2 | 1);
    let bytes: Vec<_> = padded.into_iter().flat_map(u32::to_le_bytes).collect();
    let mut state = [0x6745_2301, 0xefcd_ab89, 0x98ba_dcfe, 0x1032_5476];
    md5::block_api::compress(&mut state, bytes.as_chunks().0);
    state
}
