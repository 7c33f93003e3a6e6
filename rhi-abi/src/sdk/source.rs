//! This crate's own text, which `rhi new-plugin` puts in each new crate. An installed program has no other source for it.

macro_rules! files {
    ($($path:literal,)*) => {
        &[$(($path, include_str!(concat!("../", $path)))),*]
    };
}

/// Each file's path under `src`, and its text.
#[doc(hidden)]
pub const SOURCE: &[(&str, &str)] = files![
    "aliasing.rs",
    "binding.rs",
    "bindless.rs",
    "budget.rs",
    "cache.rs",
    "capability.rs",
    "clock.rs",
    "command/commands.rs",
    "command/mod.rs",
    "command/operand.rs",
    "command/stream.rs",
    "format.rs",
    "interop.rs",
    "language.rs",
    "lib.rs",
    "macros.rs",
    "memory.rs",
    "pipeline.rs",
    "plugin.rs",
    "presenting.rs",
    "ray_query.rs",
    "resource.rs",
    "sdk/aliasing.rs",
    "sdk/bindless.rs",
    "sdk/budget.rs",
    "sdk/cache.rs",
    "sdk/checked.rs",
    "sdk/clock.rs",
    "sdk/component.rs",
    "sdk/device_table.rs",
    "sdk/error.rs",
    "sdk/extension.rs",
    "sdk/interface.rs",
    "sdk/interop.rs",
    "sdk/lifecycle.rs",
    "sdk/list.rs",
    "sdk/mapped.rs",
    "sdk/mod.rs",
    "sdk/presenting.rs",
    "sdk/progress.rs",
    "sdk/ray_query.rs",
    "sdk/source.rs",
    "sdk/system_table.rs",
    "sdk/traits.rs",
    "sdk/value.rs",
    "sdk/workaround.rs",
    "status.rs",
    "surface.rs",
    "table.rs",
    "vertex.rs",
];
