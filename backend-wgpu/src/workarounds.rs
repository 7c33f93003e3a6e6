//! The ways around faults that a user can turn on and off.

rhi_abi::workarounds! {
    pub(crate) struct Workarounds for |takes_spirv: bool| {
        /// wgpu 31 over Vulkan: it writes SPIR-V that Vulkan forbids, which the validation layer reports. Without this,
        /// shaders take the path that they take on Metal.
        own_spirv: takes_spirv,
    }
}

/// Whether wgpu is given finished SPIR-V.
pub(crate) fn passes_spirv(adapter: &wgpu::Adapter) -> bool {
    let takes_spirv = adapter.get_info().backend == wgpu::Backend::Vulkan;
    #[cfg(any(windows, target_os = "linux"))]
    let takes_spirv = takes_spirv && crate::vulkan::takes_spirv_1_4(adapter);
    takes_spirv && Workarounds::for_driver(takes_spirv).own_spirv
}
