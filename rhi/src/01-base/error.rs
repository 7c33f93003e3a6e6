//! What goes wrong, and the rules by which calls are refused.

use std::{fmt, ops::Range};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure. Its message names the cause, the objects by label, and the remedy.
#[derive(Clone, thiserror::Error)]
#[error("{}{}", .0.message, .0.kind.suffix())]
pub struct Error(Box<Failure>);

#[derive(Clone)]
struct Failure {
    kind: ErrorKind,
    message: String,
    span: Option<Range<usize>>,
    is_injected: bool,
}

/// What kind of failure an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The call breaks a rule, and is refused in the same way on every backend.
    Invalid(Rule),
    /// A shader cannot be read or is not valid.
    Shader,
    /// A plugin cannot be loaded or started.
    Plugin,
    /// A configuration file cannot be read, or has a mistake.
    Config,
    /// A capture cannot be written or read, or asks for more than it may.
    Capture,
    /// The folder of a cache cannot be made or read.
    Cache,
    /// No backend has that name.
    UnknownBackend,
    /// The backend cannot start here, or has no adapter that fits.
    Unavailable,
    /// The backend cannot do this.
    Unsupported,
    /// Memory ran out. The device goes on working.
    OutOfMemory,
    /// The device is gone, or its plugin met a bug.
    DeviceLost,
    /// The window cannot be drawn to any more.
    SurfaceLost,
    /// In a web page, the call would have to wait. The message names its form that can be awaited, if it has one.
    WouldBlock,
    /// The backend or its driver failed in some other way.
    Backend,
}

/// The rule that a call broke.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rule {
    /// An object is used only in the ways that it was made for.
    Usage,
    /// Offsets, sizes and indices lie inside what they refer to.
    Range,
    /// Offsets and sizes are multiples of what the use calls for.
    Alignment,
    /// Sizes and counts stay within the device's limits.
    Limit,
    /// An optional feature is used only if the device asked for it.
    Feature,
    /// A format is used only for what it supports.
    Format,
    /// The fields of a descriptor make sense together.
    Descriptor,
    /// Bind groups, layouts and shaders agree.
    Layout,
    /// A shader's inputs and outputs agree with its pipeline.
    Interface,
    /// A pass's targets agree with each other and with its pipelines.
    Target,
    /// Nothing is both written and used in another way in one pass, dispatch or copy.
    Hazard,
    /// An object is used only with the device that made it.
    ForeignObject,
    /// All that a draw or dispatch needs has been set.
    MissingState,
    /// A list does not read what it has discarded.
    Discarded,
    /// A query is of the right kind, and is begun once in a pass and not inside another.
    Query,
    /// A transient binding takes an offset that the same list's `push_uniform` gave.
    ForeignOffset,
}

impl ErrorKind {
    fn suffix(self) -> String {
        if let Self::Invalid(rule) = self { format!(" [rule: {rule:?}]") } else { String::new() }
    }
}

impl Error {
    #[cold]
    #[inline(never)]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new(Failure { kind, message: message.to_string(), span: None, is_injected: false }))
    }

    /// What kind of failure this is.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The rule that was broken, if the call was invalid.
    pub fn rule(&self) -> Option<Rule> {
        if let ErrorKind::Invalid(rule) = self.0.kind { Some(rule) } else { None }
    }

    /// For a mistake in a shader's text, the bytes at fault, counted after any byte-order mark.
    pub fn span(&self) -> Option<Range<usize>> {
        self.0.span.clone()
    }

    pub(crate) fn at(mut self, span: Option<Range<usize>>) -> Self {
        self.0.span = span;
        self
    }

    /// Marks a failure that the program has asked to see.
    pub(crate) fn injected(mut self) -> Self {
        self.0.is_injected = true;
        self
    }

    pub(crate) fn waiting_may_help(&self) -> bool {
        self.0.kind == ErrorKind::OutOfMemory && !self.0.is_injected
    }

    /// Names what a page does in place of a call that would block.
    pub(crate) fn or_else_await(mut self, other_form: &str) -> Self {
        if self.0.kind == ErrorKind::WouldBlock {
            self.0.message += &format!("; use `{other_form}`");
        }
        self
    }

    /// Says what was being done.
    #[cold]
    pub(crate) fn during(mut self, action: impl fmt::Display) -> Self {
        self.0.message = format!("{action}: {}", self.0.message);
        self
    }
}

// `main` and `unwrap` print this form, and a shader's excerpt needs its line breaks.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
