//! Where scopes can be recorded.

use rhi::{CommandList, ComputePass, Features, QuerySet, RenderPass};

/// A list or a pass.
pub trait Recorder: sealed::Recorder {}

/// A render pass or a compute pass.
pub trait Pass: Recorder + sealed::Pass {}

pub(crate) mod sealed {
    use rhi::{Features, QuerySet};

    pub trait Recorder {
        fn takes_timestamps(&self, features: Features) -> bool;
        fn stamp(&mut self, set: &QuerySet, query: u32);
        fn group<R>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> R) -> R;
    }

    pub trait Pass {
        fn takes_statistics(&self) -> bool;
        fn count<R>(&mut self, set: &QuerySet, query: u32, record: impl FnOnce(&mut Self) -> R) -> R;
    }
}

macro_rules! recorder {
    ($recorder:ty, |$this:pat_param, $features:pat_param| $takes_timestamps:expr $(, |$pass:ident| $takes_statistics:expr)?) => {
        impl Recorder for $recorder {}

        impl sealed::Recorder for $recorder {
            fn takes_timestamps(&self, $features: Features) -> bool {
                let $this = self;
                $takes_timestamps
            }

            fn stamp(&mut self, set: &QuerySet, query: u32) {
                self.write_timestamp(set, query);
            }

            fn group<R>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> R) -> R {
                self.debug_group(name, record)
            }
        }

        $(
            impl Pass for $recorder {}

            impl sealed::Pass for $recorder {
                fn takes_statistics(&self) -> bool {
                    let $pass = self;
                    $takes_statistics
                }

                fn count<R>(&mut self, set: &QuerySet, query: u32, record: impl FnOnce(&mut Self) -> R) -> R {
                    self.statistics_query(set, query, record)
                }
            }
        )?
    };
}

recorder!(CommandList, |_, _| true);
recorder!(ComputePass<'_>, |pass, _| !pass.is_counting(), |pass| !pass.is_counting());
recorder!(
    RenderPass<'_>,
    |pass, features| pass.takes_queries() && features.contains(Features::PASS_TIMESTAMPS),
    |pass| pass.takes_queries() && !pass.is_counting()
);
