//! Running compilers so that neither their depth nor their panics reach the caller.

use crate::Result;
use corosensei::stack::DefaultStack;
use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::{Mutex, Once},
    thread,
};

/// Only the pages that are touched take memory.
const STACK_BYTES: usize = 128 << 20;

/// Touching a new stack's pages takes as long as reading a small shader, so one is kept.
static SPARE_STACK: Mutex<Option<DefaultStack>> = Mutex::new(None);

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `compile` on a stack that fits the deepest shader within the limits, as a driver's compiler needs too.
///
/// # Errors
/// If there is no memory for the stack.
pub fn on_deep_stack<T>(compile: impl FnOnce() -> T) -> Result<T> {
    let (mut compile, mut outcome) = (Some(compile), None);
    switch_stacks(&mut || outcome = compile.take().map(|compile| compile()))?;
    outcome.ok_or_else(|| error!(Invalid, "the compiler did not run"))
}

/// It is not generic, so that a program holds it only once.
fn switch_stacks(compile: &mut dyn FnMut()) -> Result<()> {
    if IS_DEEP.get() {
        compile();
        return Ok(());
    }
    let spare = SPARE_STACK.lock().ok().and_then(|mut spare| spare.take());
    let stack = spare.map_or_else(|| DefaultStack::new(STACK_BYTES), Ok);
    let mut stack =
        stack.map_err(|error| error!(OutOfMemory, "cannot make a stack to compile a shader on: {error}"))?;
    IS_DEEP.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| corosensei::on_stack(&mut stack, compile)));
    IS_DEEP.set(false);
    if let Ok(mut spare) = SPARE_STACK.lock() {
        *spare = Some(stack);
    }
    outcome.map_err(|panic| panic::resume_unwind(panic))
}

/// naga panics on some malformed or unusual modules, which must be an error like any other, and print nothing.
pub(crate) fn contain<T>(translate: impl FnOnce() -> Result<T>) -> Result<T> {
    static HOOK: Once = Once::new();
    if !thread::panicking() {
        HOOK.call_once(|| {
            let others = panic::take_hook();
            panic::set_hook(Box::new(move |panic| {
                if !IS_CONTAINED.get() {
                    others(panic);
                }
            }));
        });
    }
    let outer = IS_CONTAINED.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(translate));
    IS_CONTAINED.set(outer);
    outcome.unwrap_or_else(|_| Err(error!(Invalid, "it is malformed, or holds something that cannot be translated")))
}

/// Both guards at once.
pub(crate) fn guarded<T>(translate: impl FnOnce() -> Result<T>) -> Result<T> {
    on_deep_stack(|| contain(translate))?
}
