//! Barriers that Direct3D's compiler refuses, because it cannot prove that the whole workgroup reaches them.
//!
//! The other APIs leave that to the author, and many shaders return early from the workgroups past their data's end. So
//! such a shader is compiled with a fence in each barrier's place, and the bytecode's fences are made barriers again.

use rhi_abi::sdk::{Error, Result};

/// No translated shader has an `AllMemoryBarrier` of its own.
pub(super) const AS_FENCES: &str = "#define GroupMemoryBarrierWithGroupSync AllMemoryBarrier
#define DeviceMemoryBarrierWithGroupSync AllMemoryBarrier
";

// The numbers of `d3d12TokenizedProgramFormat.hpp`.
const OPCODE_MASK: u32 = 0x7ff;
const CUSTOM_DATA: u32 = 53;
const SYNC: u32 = 190;
const SYNC_THREADS: u32 = 1 << 11;
const SYNC_ALL_MEMORY: u32 = 1 << 12 | 1 << 14;

/// The place of the container's hash, in words. It covers all that follows it.
const HASH: std::ops::Range<usize> = 1..5;
const PART_COUNT: usize = 7;

pub(super) fn were_refused(error: &Error) -> bool {
    ["error X4026", "error X3663"].iter().any(|code| error.message.contains(code))
}

/// Takes the bytecode of a shader that began with [`AS_FENCES`].
pub(super) fn restore(bytecode: &[u8]) -> Result<Vec<u8>> {
    let mut words: Vec<_> = bytecode.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
    let restored = instructions(&mut words).and_then(make_threads_wait).filter(|&count| count > 0);
    restored.ok_or_else(|| Error::failed("Direct3D's compiler gave bytecode whose barriers cannot be found"))?;
    let hash = hash(&words[HASH.end..]);
    words[HASH].copy_from_slice(&hash);
    Ok(words.into_iter().flat_map(u32::to_le_bytes).collect())
}

fn instructions(words: &mut [u32]) -> Option<&mut [u32]> {
    let starts = words.get(PART_COUNT + 1..)?.iter().take(*words.get(PART_COUNT)? as usize);
    let is_code = |&start: &usize| words.get(start) == Some(&u32::from_le_bytes(*b"SHEX"));
    let start = starts.map(|&bytes| bytes as usize / 4).find(is_code)?;
    // The part's name and size come first, then the program's version and its length.
    let length = *words.get(start + 3)? as usize;
    words.get_mut(start + 4..start + 2 + length)
}

/// Gives the number of barriers.
fn make_threads_wait(instructions: &mut [u32]) -> Option<usize> {
    let (mut at, mut count) = (0, 0);
    while let Some(&token) = instructions.get(at) {
        if token & (OPCODE_MASK | SYNC_ALL_MEMORY) == SYNC | SYNC_ALL_MEMORY {
            (instructions[at], count) = (token | SYNC_THREADS, count + 1);
        }
        let length = if token & OPCODE_MASK == CUSTOM_DATA { *instructions.get(at + 1)? } else { token >> 24 & 0x7f };
        at += Some(length as usize).filter(|&length| length > 0)?;
    }
    Some(count)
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

#[cfg(test)]
mod tests {
    use super::{super::compiler::compile, *};
    use rhi_abi::Stages;

    /// The bytecode holds the buffer's name, whose lengths give every kind of last block.
    #[test]
    fn restored_bytecode_is_what_the_compiler_gives_for_the_barriers_themselves() {
        let mut last_blocks = std::collections::HashSet::new();
        for steps in 0..16 {
            let source = format!(
                "#define data data{}
                RWByteAddressBuffer data; groupshared uint shared_word; static const uint table[3] = {{ 20670, 2, 7 }};
                [numthreads(2, 1, 1)] void main(uint id: SV_GroupIndex) {{
                    if (id == 0) shared_word = table[data.Load(0)];
                    GroupMemoryBarrier(); BARRIER(); data.Store(4 * id, shared_word);
                }}",
                "long".repeat(steps + 1)
            );
            let compiled = |barrier| compile(&source.replace("BARRIER", barrier), "main", Stages::COMPUTE).unwrap();
            let expected = compiled("AllMemoryBarrierWithGroupSync");
            assert_eq!(restore(&compiled("AllMemoryBarrier")).unwrap(), *expected);
            assert!(restore(&compiled("DeviceMemoryBarrier")).is_err());
            last_blocks.insert(expected.len() % 64);
        }
        assert_eq!(last_blocks.len(), 16);
    }
}
