//! The array that the HLSL declares short, for the compiler's sake, gets its true length in the bytecode.

use super::bytecode::{self, OPCODE_MASK};
use rhi_abi::sdk::{Error, Result};
use rhi_shader::hlsl::UNDERSTATED_LENGTH;

/// The number of `d3d12TokenizedProgramFormat.hpp`.
const DECLARE_INDEXABLE_TEMP: u32 = 105;

pub(super) fn lengthen(bytecode: &[u8], true_length: u32) -> Result<Vec<u8>> {
    let mut count = 0;
    let edited = bytecode::edit(bytecode, |instruction| {
        if let [token, _register, length @ UNDERSTATED_LENGTH, _components] = instruction
            && *token & OPCODE_MASK == DECLARE_INDEXABLE_TEMP
        {
            (*length, count) = (true_length, count + 1);
        }
    });
    let unfound = || Error::failed("Direct3D's compiler gave bytecode whose array cannot be found");
    edited.filter(|_| count == 1).ok_or_else(unfound)
}

#[cfg(test)]
mod tests {
    use super::{super::compiler::compile, *};
    use rhi_abi::Stages;

    #[test]
    fn only_one_array_of_the_understated_length_is_lengthened() {
        let lengths = |first: u32, second: u32| {
            let source = format!(
                "static uint4 a[{first}]; static uint b[{second}];
                uint4 main(uint4 i: AT): SV_Target {{ a[i.x] = i; b[i.y] = i.x; return a[i.z] + b[i.w]; }}"
            );
            let edited = lengthen(&compile(&source, "main", Stages::FRAGMENT).unwrap(), 3000).ok()?;
            let mut lengths = Vec::new();
            bytecode::edit(&edited, |it| {
                lengths.extend((it[0] & OPCODE_MASK == DECLARE_INDEXABLE_TEMP).then(|| it[2]))
            });
            Some(lengths)
        };
        assert_eq!([lengths(13, 4), lengths(13, 13), lengths(12, 4)], [Some(vec![3000, 4]), None, None]);
    }
}
