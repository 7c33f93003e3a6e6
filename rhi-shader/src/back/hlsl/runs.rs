//! Direct3D's compiler gives up on a long run of loads from memory that can be written. This finds where to cut one.

use naga::{Function, Handle};

/// Follows the functions of a module in their order.
pub(super) struct Runs {
    most_words: u32,
    /// The words that each function so far loads, with its calls.
    loaded: Vec<u32>,
    since_cut: u32,
}

impl Runs {
    pub fn new(most_words: u32) -> Self {
        Self { most_words, loaded: Vec::new(), since_cut: 0 }
    }

    pub fn start_function(&mut self) {
        self.since_cut = 0;
        self.loaded.push(0);
    }

    /// Counts a load, and tells whether the run must be cut before it.
    pub fn load(&mut self, words: u32) -> bool {
        // A call has cuts of its own after so many.
        let words = words.min(self.most_words);
        let is_cut = self.since_cut + words > self.most_words;
        self.since_cut = if is_cut { words } else { self.since_cut + words };
        self.loaded.last_mut().into_iter().for_each(|loaded| *loaded = loaded.saturating_add(words));
        is_cut
    }

    pub fn call(&mut self, function: Handle<Function>) -> bool {
        self.load(self.loaded[function.index()])
    }
}
