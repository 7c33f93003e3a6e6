//! Why a call fails: `rhi` refused it, or it breaks a rule that only WebGPU has.

use std::fmt;

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub(crate) enum Failure {
    Invalid(String),
    NoHostMemory(u64),
    /// The use of an object that a loss of the device kept from being made, which is not the program's mistake.
    AfterLoss,
    Rhi(rhi::Error),
}

macro_rules! invalid {
    ($($message:tt)+) => { $crate::failure::Failure::Invalid(format!($($message)+)) };
}

/// Refuses the call unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(invalid!($($message)+));
        }
    };
}

/// The failure of something that wgpu has beyond core WebGPU.
pub(crate) fn outside_core(what: impl fmt::Display) -> Failure {
    invalid!("{what}: not part of core WebGPU, and not offered by the rhi bridge")
}

impl Failure {
    pub fn kind(&self) -> Option<rhi::ErrorKind> {
        match self {
            Self::Invalid(_) => None,
            Self::AfterLoss => Some(rhi::ErrorKind::DeviceLost),
            Self::NoHostMemory(_) => Some(rhi::ErrorKind::OutOfMemory),
            Self::Rhi(error) => Some(error.kind()),
        }
    }

    pub fn into_wgpu(self, call: &str) -> wgpu::Error {
        use rhi::ErrorKind::{Invalid, OutOfMemory, Shader};
        let (kind, description) = (self.kind(), format!("In {call}: {self}"));
        let source: wgpu::ErrorSource = match self {
            Self::Rhi(error) => error.into(),
            other => other.to_string().into(),
        };
        match kind {
            None | Some(Invalid(_) | Shader) => wgpu::Error::Validation { source, description },
            Some(OutOfMemory) => wgpu::Error::OutOfMemory { source },
            Some(_) => wgpu::Error::Internal { source, description },
        }
    }
}

impl From<rhi::Error> for Failure {
    fn from(error: rhi::Error) -> Self {
        Self::Rhi(error)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(message) => message.fmt(f),
            Self::NoHostMemory(bytes) => write!(f, "there is no memory for {bytes} bytes"),
            Self::AfterLoss => f.write_str("it uses something that was made while the device was lost"),
            Self::Rhi(error) => error.fmt(f),
        }
    }
}

/// The first call of an encoder or a pass that failed.
#[derive(Default)]
pub(crate) struct FirstFailure(Option<Failure>);

impl FirstFailure {
    #[inline(always)]
    pub fn note(&mut self, call: &str, outcome: Result<()>) {
        if let Err(failure) = outcome {
            self.keep(call, failure);
        }
    }

    #[cold]
    fn keep(&mut self, call: &str, failure: Failure) {
        self.0.get_or_insert_with(|| match failure {
            Failure::Invalid(message) => invalid!("{call}: {message}"),
            other => other,
        });
    }

    pub fn take(&mut self) -> Result<()> {
        self.0.take().map_or(Ok(()), Err)
    }
}
