//! Running compilers so that neither their depth nor their panics reach the caller.

mod stack;
#[cfg(target_family = "wasm")]
mod wasm;

use crate::Result;
use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
    thread,
};

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `compile` on a stack that fits the deepest shader within the limits, as a driver's compiler needs too.
///
/// # Errors
/// If there is no memory for the stack.
pub fn on_deep_stack<T>(compile: impl FnOnce() -> T) -> Result<T> {
    let (mut compile, mut outcome) = (Some(compile), None);
    stack::switch(&mut || outcome = compile.take().map(|compile| compile()))?;
    outcome.ok_or_else(|| error!(Invalid, "the compiler did not run"))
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
