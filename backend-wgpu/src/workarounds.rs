//! The ways around faults that a user can turn on and off.

rhi_abi::workarounds! {
    pub(crate) struct Workarounds for |adapter: &wgpu::Adapter| {
        /// wgpu 31 over Vulkan: it writes SPIR-V that Vulkan forbids, which the validation layer reports. Without this,
        /// shaders take the path that they take on Metal.
        own_spirv: takes_spirv(adapter),
        /// lavapipe 22: it takes minutes to hours over a constant array of thousands of numbers. It needs `own_spirv`.
        tables_as_choices: adapter.get_info().driver == "llvmpipe" && adapter.get_info().driver_info.contains("Mesa 22."),
        /// SwiftShader: it ends the process over a stage that needs more than 512 KiB of stack, so such a stage is refused.
        /// It needs `own_spirv`.
        refuse_large_stages: adapter.get_info().name.contains("SwiftShader"),
    }
}

/// Whether wgpu is given finished SPIR-V.
pub(crate) fn passes_spirv(adapter: &wgpu::Adapter) -> bool {
    takes_spirv(adapter) && Workarounds::for_driver(adapter).own_spirv
}

fn takes_spirv(adapter: &wgpu::Adapter) -> bool {
    let takes_spirv = adapter.get_info().backend == wgpu::Backend::Vulkan;
    #[cfg(any(windows, target_os = "linux"))]
    let takes_spirv = takes_spirv && crate::vulkan::takes_spirv_1_4(adapter);
    takes_spirv
}
