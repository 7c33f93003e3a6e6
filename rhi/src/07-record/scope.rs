//! What a list has begun and not ended, and the closures that do both.

use super::{CommandList, ComputePass, RenderPass, Target};
use crate::{Result, object::QuerySet};
use replace_with::replace_with_and_return;
use rhi_abi::command::{Commands, DebugMarker, PopDebugGroup, PushDebugGroup};
use std::{fmt, marker::PhantomData, mem::discriminant};

/// Longer names are cut, since debuggers and drivers have limits of their own.
const MAX_DEBUG_NAME: usize = 255;

#[derive(Clone, Copy)]
pub(super) enum Scope {
    Pass,
    Bundle,
    /// With the place of the command that holds its name.
    Group(usize),
    Query,
    Statistics,
}

/// Keeps a pass that is lent to a closure from being exchanged for another.
pub(super) type Lent<'a> = PhantomData<fn(&'a ()) -> &'a ()>;

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Pass => "a pass",
            Self::Bundle => "a bundle",
            Self::Group(_) => "a debug group",
            Self::Query => "an occlusion query",
            Self::Statistics => "a statistics query",
        })
    }
}

impl CommandList {
    pub(super) fn end_scope(&mut self, scope: Scope) -> Result<()> {
        note!(self, end {});
        match self.recording.open.pop() {
            Some(innermost) if discriminant(&innermost) == discriminant(&scope) => Ok(()),
            Some(Scope::Pass | Scope::Bundle) | None => {
                Err(invalid!(MissingState, "{scope} is ended that was not begun here"))
            }
            Some(innermost) => Err(invalid!(MissingState, "{scope} is ended while {innermost} in it is open")),
        }
    }

    /// The end of an error's place: the debug groups that are open, outermost first.
    pub(super) fn open_groups(&self) -> impl fmt::Display {
        fmt::from_fn(|f| {
            let mut separator = ", in debug group ";
            for scope in &self.recording.open {
                if let &Scope::Group(position) = scope
                    && let Some(words) = self.recording.stream.words().get(position..)
                    && let Some((_, name)) = Commands::new(words).next_if::<PushDebugGroup>()
                {
                    write!(f, "{}{:?}", std::mem::replace(&mut separator, " > "), String::from_utf8_lossy(name))?;
                }
            }
            Ok(())
        })
    }

    /// Records a render pass. Its viewport and scissor start as all of the targets.
    pub fn render<R>(&mut self, targets: &[Target], record: impl FnOnce(&mut RenderPass) -> R) -> R {
        self.lend(|list| {
            let mut pass = list.begin_render(targets);
            (record(&mut pass), pass.end())
        })
    }

    /// Records a compute pass.
    pub fn compute<R>(&mut self, record: impl FnOnce(&mut ComputePass) -> R) -> R {
        self.lend(|list| {
            let mut pass = list.begin_compute();
            (record(&mut pass), pass.end())
        })
    }

    /// If `record` panics, the list is gone, and one that cannot be finished takes its place.
    #[inline(always)]
    fn lend<R>(&mut self, record: impl FnOnce(Self) -> (R, Self)) -> R {
        let owner = self.owner.clone();
        let stand_in = move || {
            let mut list = Self::new(owner, "", None);
            list.fail("a pass", invalid!(MissingState, "a panic left it open"));
            list
        };
        replace_with_and_return(self, stand_in, record)
    }

    /// Begins a named group for debuggers such as RenderDoc. It is ended in the same pass, or outside any.
    pub fn begin_debug_group(&mut self, name: &str) {
        note!(self, debug_group { name });
        self.recording.open.push(Scope::Group(self.recording.stream.words().len()));
        self.recording.stream.push_with(PushDebugGroup {}, debug_name(name));
    }

    /// Ends the group that was begun last.
    pub fn end_debug_group(&mut self) {
        self.attempt("end_debug_group", |list| list.end_scope(Scope::Group(0)));
        self.recording.stream.push(PopDebugGroup {});
    }

    /// Names this place in debuggers.
    pub fn debug_marker(&mut self, name: &str) {
        note!(self, debug_marker { name });
        self.recording.stream.push_with(DebugMarker {}, debug_name(name));
    }
}

fn debug_name(name: &str) -> &[u8] {
    &name.as_bytes()[..name.floor_char_boundary(MAX_DEBUG_NAME)]
}

macro_rules! debug_group {
    ($($recorder:ty),*) => {$(
        impl $recorder {
            /// Shows what `record` records as a named group in debuggers such as RenderDoc.
            pub fn debug_group<R>(&mut self, name: &str, record: impl FnOnce(&mut Self) -> R) -> R {
                self.begin_debug_group(name);
                let result = record(self);
                self.end_debug_group();
                result
            }
        }
    )*};
}

debug_group!(CommandList, RenderPass<'_>, ComputePass<'_>);

macro_rules! statistics_query {
    ($($pass:ty),*) => {$(
        impl $pass {
            /// Runs [a statistics query](Self::begin_statistics_query) around what `record` records.
            pub fn statistics_query<R>(&mut self, set: &QuerySet, query: u32, record: impl FnOnce(&mut Self) -> R) -> R {
                self.begin_statistics_query(set, query);
                let result = record(self);
                self.end_statistics_query();
                result
            }
        }
    )*};
}

statistics_query!(RenderPass<'_>, ComputePass<'_>);

impl RenderPass<'_> {
    /// Runs [an occlusion query](Self::begin_occlusion_query) around what `record` draws.
    pub fn occlusion_query<R>(&mut self, set: &QuerySet, query: u32, record: impl FnOnce(&mut Self) -> R) -> R {
        self.begin_occlusion_query(set, query);
        let result = record(self);
        self.end_occlusion_query();
        result
    }
}
