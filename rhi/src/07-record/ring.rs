//! Choosing where in the device's ring each list's transient data goes.
//!
//! The place is chosen as the list begins, so that its commands hold their final offsets. Its size is then only a guess,
//! and nothing here keeps two lists apart. The queue does that, with a barrier where they overlap.

use crate::object::Store;
use parking_lot::Mutex;

const LEAST_PAGE_BYTES: u64 = 4 << 10;
const MOST_PAGES: u64 = 1 << 14;
const LEAST_GUESS: u64 = 64 << 10;

pub(crate) struct Ring {
    /// Places start at its multiples.
    pub page_bytes: u64,
    /// From a later start, a full list would pass the end of the buffer.
    last_start: u64,
    cursor: Mutex<Cursor>,
}

#[derive(Default)]
struct Cursor {
    next: u64,
    /// The most that a recent list has had.
    recent_bytes: u64,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub start: u32,
    guessed_end: u64,
}

impl Ring {
    pub fn new(store: &Store) -> Self {
        let page_bytes = store.limits.min_uniform_alignment.max(store.transient.size / MOST_PAGES);
        Self {
            page_bytes: page_bytes.clamp(LEAST_PAGE_BYTES, 1 << 32).next_power_of_two(),
            last_start: store.transient.size - store.transient_capacity,
            cursor: Mutex::default(),
        }
    }

    pub(super) fn reserve(&self) -> Place {
        let mut cursor = self.cursor.lock();
        let start = if cursor.next <= self.last_start { cursor.next } else { 0 };
        let guess = (cursor.recent_bytes + cursor.recent_bytes / 4).max(LEAST_GUESS);
        cursor.next = start + guess.next_multiple_of(self.page_bytes);
        Place { start: start as u32, guessed_end: cursor.next }
    }

    /// Takes the true size of a list's data. Unless a later list has begun, the next one starts right after it.
    pub(super) fn settle(&self, place: Place, bytes: u64) {
        let mut cursor = self.cursor.lock();
        if cursor.next == place.guessed_end {
            cursor.next = u64::from(place.start) + bytes.next_multiple_of(self.page_bytes);
        }
        if bytes > 0 {
            cursor.recent_bytes = bytes.max(cursor.recent_bytes - cursor.recent_bytes / 64);
        }
    }
}
