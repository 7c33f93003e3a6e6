//! A stack of its own for a compiler.

#[cfg(target_family = "wasm")]
use super::wasm::{Stack, on_stack};
use crate::Result;
#[cfg(not(target_family = "wasm"))]
use corosensei::{on_stack, stack::DefaultStack as Stack};
use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Mutex,
};

/// Only the pages that are touched take memory.
const STACK_BYTES: usize = 128 << 20;

/// Touching a new stack's pages takes as long as reading a small shader, so one is kept.
static SPARE_STACK: Mutex<Option<Stack>> = Mutex::new(None);

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
}

/// It is not generic, so that a program holds it only once.
pub(super) fn switch(compile: &mut dyn FnMut()) -> Result<()> {
    if IS_DEEP.get() {
        compile();
        return Ok(());
    }
    let spare = SPARE_STACK.lock().ok().and_then(|mut spare| spare.take());
    let stack = spare.map_or_else(|| Stack::new(STACK_BYTES), Ok);
    let mut stack =
        stack.map_err(|error| error!(OutOfMemory, "cannot make a stack to compile a shader on: {error}"))?;
    IS_DEEP.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| on_stack(&mut stack, compile)));
    IS_DEEP.set(false);
    if let Ok(mut spare) = SPARE_STACK.lock() {
        *spare = Some(stack);
    }
    outcome.map_err(|panic| panic::resume_unwind(panic))
}
