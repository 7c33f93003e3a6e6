//! Bounds on a shader's shape. Every compiler on the way to the GPU recurses, so a shader that is too deep is refused
//! before they see it, and they run on a stack that the deepest of the rest fits.

mod chain;
mod flow;
mod ir;
mod live;
mod registers;
mod writes;

pub(crate) use chain::Height;
pub(crate) use flow::check_flow;
pub(crate) use ir::{check_structure, check_values};
#[cfg(feature = "hlsl-out")]
pub(crate) use registers::lacks_a_register_for_each_word;

use crate::Result;

/// Operators, brackets and branches on one path through a statement.
pub(crate) const MAX_CHAIN: usize = 2048;
/// Functions, types and globals, which may each depend on the next.
const MAX_DECLARATIONS: usize = 1 << 15;
/// The time of the WGSL front end grows with their square.
const MAX_FUNCTIONS_AND_TYPES: usize = 4096;
/// WGSL's own limit, which a shader must keep to when it is rewritten as WGSL for a backend.
const MAX_NESTING: usize = 127;
pub(crate) const MAX_TYPE_DEPTH: usize = 32;
const MAX_CALL_DEPTH: usize = 64;
/// With the next, it keeps what `pass::deep_flow` leaves within the 64 levels and 22 loops that Direct3D's compiler takes.
const MAX_BRANCHING_CALL_DEPTH: usize = 32;
const MAX_LOOP_DEPTH: usize = 16;
/// Drivers inline every call, so forty functions that each call the next twice would never compile.
const MAX_OPERATIONS: usize = 1 << 21;
/// Software drivers keep values on a thread's stack.
pub(crate) const MAX_VALUE_BYTES: u64 = 64 << 10;
/// Direct3D has 64 KiB of registers for all of a stage's variables, and as much for its tables.
pub(crate) const MAX_ARRAY_BYTES: u64 = 56 << 10;
/// With the values that are no arrays. The rest is for what the translation adds.
const MAX_HELD_BYTES: u64 = 60 << 10;
/// Up to this, each number of an array is sure to get a register of its own. Past it, a write of one may be a write of four.
const ROOMY_HELD_BYTES: u64 = 12 << 10;
/// The words of the arrays, and those that are written at computed places. Direct3D's compiler gives up at 16,384.
pub(crate) const MAX_ORDERED_WORDS: u64 = 16_000;

pub(crate) fn check_functions_and_types(count: usize) -> Result<()> {
    ensure!(count <= MAX_FUNCTIONS_AND_TYPES, Limit, "a shader may have {MAX_FUNCTIONS_AND_TYPES} functions and types");
    Ok(())
}

pub(crate) fn check_nesting(depth: usize) -> Result<()> {
    ensure!(
        depth <= MAX_NESTING,
        Limit,
        "statements may nest {MAX_NESTING} deep, counting each `else if`; use a `switch` or a function"
    );
    Ok(())
}

pub(crate) fn check_type_depth(depth: usize) -> Result<()> {
    ensure!(depth <= MAX_TYPE_DEPTH, Limit, "arrays and structs may nest {MAX_TYPE_DEPTH} deep");
    Ok(())
}

pub(crate) fn check_call_depth(depth: usize) -> Result<()> {
    ensure!(depth <= MAX_CALL_DEPTH, Limit, "calls may nest {MAX_CALL_DEPTH} deep");
    Ok(())
}

pub(crate) fn check_operations(count: usize) -> Result<()> {
    ensure!(count <= MAX_OPERATIONS, Limit, "with its calls inlined, a function may have {MAX_OPERATIONS} operations");
    Ok(())
}

pub(crate) fn check_value_size(bytes: u64, what: &str) -> Result<()> {
    ensure!(bytes <= MAX_VALUE_BYTES, Limit, "{what} may take {MAX_VALUE_BYTES} bytes, not {bytes}; use a buffer");
    Ok(())
}
