//! A stack in WebAssembly's memory. The page's own has 1 MiB, which twenty nested loops exhaust in a debug build.

use std::{collections::TryReserveError, mem::MaybeUninit};

#[repr(align(16))]
struct Row(#[expect(dead_code, reason = "it is only room")] [u8; 16]);

pub(super) struct Stack(Vec<Row>);

impl Stack {
    pub fn new(bytes: usize) -> Result<Self, TryReserveError> {
        let mut rows = Vec::new();
        rows.try_reserve_exact(bytes / size_of::<Row>()).map(|()| Self(rows))
    }
}

pub(super) fn on_stack(stack: &mut Stack, compile: &mut dyn FnMut()) {
    let room: &mut [MaybeUninit<Row>] = stack.0.spare_capacity_mut();
    // SAFETY: the room is aligned and ours alone, and the limits keep a compiler inside it. A panic aborts on this target.
    unsafe { psm::on_stack(room.as_mut_ptr().cast(), size_of_val(room), compile) }
}
