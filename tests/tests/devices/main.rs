//! Tests of the host that need real backends.

mod alone;
mod bad_use;
mod cache;
mod call_log;
mod capture;
mod churn;
mod damaged_captures;
mod decoding;
mod generated;
mod held_passes;
mod hlsl;
mod interop;
mod materials;
mod native_shaders;
mod out_of_memory;
mod random;
mod recovery;
mod release;
mod setup;
mod shader_limits;
mod soak;
mod spy;
mod switching;
mod tour;
mod window;
mod world;
