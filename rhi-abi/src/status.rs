//! How errors and log lines travel from a plugin to the host.

use crate::{Handle, Str};

abi_enum! {
    /// The outcome of a call. With anything but `Ok`, the plugin also writes the cause to the call's [`ErrorSink`].
    Status {
        /// The call did what was asked.
        Ok = 0,
        /// The call failed and changed nothing.
        Failed = 1,
        /// The plugin, its driver or this system cannot do this.
        Unsupported = 2,
        /// Host or GPU memory ran out. The device goes on working.
        OutOfMemory = 3,
        /// The device is gone. Its objects can only be destroyed.
        DeviceLost = 4,
        /// The window cannot be drawn to any more, or not by this API.
        SurfaceLost = 5,
        /// The plugin met a bug of its own. The host treats its device as lost.
        Panicked = 6,
        /// Since ABI 1.1, in a web page. The driver or device has been asked for, and the host may call again once there
        /// is [progress](crate::sdk::note_progress).
        Pending = 7,
    }
}

/// Takes the cause of one failed call. Valid until that call returns.
#[repr(C)]
#[derive(Debug)]
pub struct ErrorSink {
    /// The first argument of `write`.
    pub context: Handle,
    /// Copies the message.
    pub write: unsafe extern "C" fn(context: Handle, message: Str<'_>),
}

abi_enum! {
    /// What a log line is.
    LogKind {
        /// Detail for a plugin's author.
        Debug = 0,
        /// Something that a user may want to know.
        Info = 1,
        /// Something works, but not as well as it should.
        Warning = 2,
        /// A failure that no call could return.
        Error = 3,
        /// The API's own debug layer reports misuse. Tests fail on these.
        Validation = 4,
    }
}

/// Takes log lines, from any thread, for as long as the object that was given it lives.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct LogSink {
    /// The first argument of `write`.
    pub context: Handle,
    /// Copies the message.
    pub write: Option<unsafe extern "C" fn(context: Handle, kind: LogKind, message: Str<'_>)>,
}
