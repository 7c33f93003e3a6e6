//! Running compilers so that neither their depth nor their panics reach the caller.

use crate::Result;
use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
    thread,
};

/// Only the pages that are touched take memory.
const STACK_BYTES: usize = 128 << 20;

thread_local! {
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Runs `compile` on a stack that fits the deepest shader within the limits, as a driver's compiler needs too.
///
/// # Errors
/// If no thread can be started.
pub fn on_deep_stack<T: Send>(compile: impl FnOnce() -> T + Send) -> Result<T> {
    if IS_DEEP.get() {
        return Ok(compile());
    }
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("rhi-shader".into()).stack_size(STACK_BYTES);
        let thread = builder.spawn_scoped(scope, || {
            IS_DEEP.set(true);
            compile()
        });
        let thread =
            thread.map_err(|error| error!(OutOfMemory, "cannot start a thread to compile a shader: {error}"))?;
        Ok(thread.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    })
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
pub(crate) fn guarded<T: Send>(translate: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    on_deep_stack(|| contain(translate))?
}
