//! The ways in which a pass or a copy uses a resource.

use rhi_abi::command::State;

/// What a scope does with a subresource. It may do only one of these.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Use {
    Read,
    Sampled,
    StorageRead,
    StorageWrite,
    CopySource,
    CopyDestination,
    ColorTarget,
    DepthTarget,
    ResolveTarget,
}

impl Use {
    #[inline(always)]
    pub fn state(self) -> State {
        match self {
            Self::Read => State::Read,
            Self::Sampled => State::Sampled,
            Self::StorageRead | Self::StorageWrite => State::Storage,
            Self::CopySource => State::CopySource,
            Self::CopyDestination => State::CopyDestination,
            Self::ColorTarget => State::ColorTarget,
            Self::DepthTarget => State::DepthTarget,
            Self::ResolveTarget => State::ResolveTarget,
        }
    }

    pub fn is_exclusive(self) -> bool {
        matches!(self, Self::ColorTarget | Self::DepthTarget | Self::ResolveTarget)
    }
}
