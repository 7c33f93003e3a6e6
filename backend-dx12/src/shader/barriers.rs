//! Fences that are in the HLSL only for the compiler's sake, and are changed again in the bytecode.
//!
//! It refuses a barrier unless it can prove that the whole workgroup reaches it. The other APIs leave that to the author, and
//! many shaders return early from the workgroups past their data's end. So such a shader has a fence in each barrier's place.
//!
//! And each store to shared memory is followed by a fence, which only has to keep the compiler from reordering it.

use super::bytecode::{self, OPCODE_MASK};
use rhi_abi::sdk::{Error, Result};

/// No translated shader has an `AllMemoryBarrier` of its own.
pub(super) const AS_FENCES: &str = "#define GroupMemoryBarrierWithGroupSync AllMemoryBarrier
#define DeviceMemoryBarrierWithGroupSync AllMemoryBarrier
";

/// How the fence after a store ends.
pub(super) const STORE_FENCE: &str = "MemoryBarrier();";

// The numbers of `d3d12TokenizedProgramFormat.hpp`.
const NO_OPERATION: u32 = 58;
const SYNC: u32 = 190;
const SYNC_THREADS: u32 = 1 << 11;
const SYNC_ALL_MEMORY: u32 = 1 << 12 | 1 << 14;

pub(super) fn were_refused(error: &Error) -> bool {
    ["error X4026", "error X3663"].iter().any(|code| error.message.contains(code))
}

/// Takes the bytecode of a shader that began with [`AS_FENCES`].
pub(super) fn restore(bytecode: &[u8]) -> Result<Vec<u8>> {
    let mut count = 0;
    let restored = bytecode::edit(bytecode, |instruction| {
        let token = &mut instruction[0];
        if *token & (OPCODE_MASK | SYNC_ALL_MEMORY) == SYNC | SYNC_ALL_MEMORY {
            (*token, count) = (*token | SYNC_THREADS, count + 1);
        }
    });
    let unfound = || Error::failed("Direct3D's compiler gave bytecode whose barriers cannot be found");
    restored.filter(|_| count > 0).ok_or_else(unfound)
}

/// Any barrier has been restored by now.
pub(super) fn without_store_fences(bytecode: &[u8]) -> Result<Vec<u8>> {
    let edited = bytecode::edit(bytecode, |instruction| {
        let token = &mut instruction[0];
        if *token & (OPCODE_MASK | SYNC_THREADS) == SYNC {
            *token = NO_OPERATION | 1 << 24;
        }
    });
    edited.ok_or_else(|| Error::failed("Direct3D's compiler gave bytecode that cannot be read"))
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

    #[test]
    fn only_the_fences_after_stores_go() {
        let source = "RWByteAddressBuffer data; [numthreads(2, 1, 1)] void main(uint id: SV_GroupIndex) {
            data.Store(4 * id, 1); DeviceMemoryBarrier(); DeviceMemoryBarrierWithGroupSync();
            data.Store(8 + 4 * id, data.Load(4 - 4 * id)); DeviceMemoryBarrier();
        }";
        let count = |bytecode: &[u8], opcode| {
            let mut count = 0;
            bytecode::edit(bytecode, |instruction| count += usize::from(instruction[0] & OPCODE_MASK == opcode))
                .unwrap();
            count
        };
        let fenced = compile(source, "main", Stages::COMPUTE).unwrap();
        let plain = without_store_fences(&fenced).unwrap();
        assert_eq!([count(&fenced, SYNC), count(&plain, SYNC), count(&plain, NO_OPERATION)], [3, 1, 2]);
    }
}
