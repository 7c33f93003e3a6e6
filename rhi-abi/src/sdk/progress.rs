//! How a backend in a web page wakes the host's futures. A page has one thread, and links its backends.

use std::{cell::RefCell, task::Waker};

thread_local! {
    static WAITING: RefCell<Vec<Waker>> = const { RefCell::new(Vec::new()) };
}

/// A backend in a page calls this when a serial completes, a device is lost, or something that was pending is not.
pub fn note_progress() {
    WAITING.take().into_iter().for_each(Waker::wake);
}

#[doc(hidden)]
pub fn wake_on_progress(waker: &Waker) {
    WAITING.with_borrow_mut(|waiting| {
        if !waiting.iter().any(|known| known.will_wake(waker)) {
            waiting.push(waker.clone());
        }
    });
}
