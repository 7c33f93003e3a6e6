//! Why a shader is refused.

use std::{fmt, ops::Range};

/// The result of anything that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal. Its message has the author's file and line, and an excerpt, where there is one.
#[derive(Clone, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct Error {
    /// What kind of refusal it is.
    pub kind: ErrorKind,
    /// The cause.
    pub message: String,
    /// The bytes at fault, if they are in the source itself and not in a file that it includes.
    pub span: Option<Range<usize>>,
}

/// What kind of refusal an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The shader cannot be read, or breaks a rule of its language.
    Invalid,
    /// It uses what not every backend can do.
    Unsupported,
    /// It is too large or too deep.
    Limit,
    /// The entry point, the constants or the other stage do not fit it.
    Interface,
    /// The compiler's thread cannot start.
    OutOfMemory,
}

macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+))
    };
}

macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(error!($kind, $($message)+));
        }
    };
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: message.to_string(), span: None }
    }

    /// What a backend answers its host with. As a `From`, it would upset the inference of `?` in the backend's own code.
    pub fn for_host(self) -> rhi_abi::sdk::Error {
        match self.kind {
            ErrorKind::Unsupported | ErrorKind::Limit => rhi_abi::sdk::Error::unsupported(self),
            _ => rhi_abi::sdk::Error::failed(self),
        }
    }

    /// The refusal of something that the source's language has, by its name there.
    pub(crate) fn not_portable(what: impl fmt::Display) -> Self {
        error!(Unsupported, "{what} cannot run on every backend")
    }

    pub(crate) fn only_in_wgsl(what: &str) -> Self {
        error!(Unsupported, "{what} can be written only in WGSL")
    }

    /// An error of a library, with its causes.
    pub(crate) fn untranslatable(error: &dyn std::error::Error) -> Self {
        let causes = std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string);
        error!(Unsupported, "it cannot be translated: {}", causes.collect::<Vec<_>>().join(": "))
    }

    /// Blames bytes of the text that is being read, unless others have been blamed.
    pub(crate) fn at(mut self, span: Range<usize>) -> Self {
        self.span.get_or_insert(span);
        self
    }

    pub(crate) fn during(mut self, action: impl fmt::Display) -> Self {
        self.message = format!("{action}: {}", self.message);
        self
    }
}

// `main` and `unwrap` print this form, and an excerpt needs its line breaks.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}
