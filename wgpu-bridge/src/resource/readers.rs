//! Putting off a step until the passes that are open have ended, so that their calls need no lock.

use parking_lot::Mutex;
use std::sync::{Arc, OnceLock};

type Step = Box<dyn FnOnce() + Send + Sync>;

/// The time between two steps. It lasts while a reader of it is left, or an earlier period.
#[derive(Default)]
pub(super) struct Period(OnceLock<(Step, Arc<Period>)>);

impl Drop for Period {
    fn drop(&mut self) {
        // A loop, since thousands of steps may have waited for one pass.
        while let Some((step, next)) = self.0.take() {
            step();
            self.0 = Arc::into_inner(next).map(|mut next| std::mem::take(&mut next.0)).unwrap_or_default();
        }
    }
}

#[derive(Default)]
pub(super) struct Readers(Mutex<Arc<Period>>);

impl Readers {
    /// The reader sees all that was done before the steps so far were given, and holds up the later ones.
    pub fn enter(&self) -> Arc<Period> {
        self.0.lock().clone()
    }

    /// Runs `step` once all who have entered have left, which may be now.
    pub fn afterwards(&self, step: impl FnOnce() + Send + Sync + 'static) {
        let next = Arc::<Period>::default();
        let ended = std::mem::replace(&mut *self.0.lock(), next.clone());
        ended.0.get_or_init(|| (Box::new(step), next));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

    #[test]
    fn a_step_waits_for_those_who_entered_before_it_and_for_no_others() {
        let (readers, count) = (Readers::default(), Arc::new(AtomicUsize::new(0)));
        let add_step = || {
            let count = count.clone();
            readers.afterwards(move || _ = count.fetch_add(1, Relaxed));
        };
        add_step();
        let first = readers.enter();
        (0..100_000).for_each(|_| add_step());
        let (second, third) = (readers.enter(), readers.enter());
        add_step();
        let _last = readers.enter();
        drop(second);
        assert_eq!(count.load(Relaxed), 1);
        drop(first);
        assert_eq!(count.load(Relaxed), 100_001);
        drop(third);
        assert_eq!(count.load(Relaxed), 100_002);
    }
}
