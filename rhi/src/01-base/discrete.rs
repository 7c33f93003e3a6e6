//! Asking Windows' drivers for a laptop's discrete GPU.

/// Sends OpenGL to the discrete GPU of a Windows laptop. Write it once, in the program's `main.rs`.
///
/// OpenGL has no way to choose a GPU, so NVIDIA's and AMD's drivers look for two numbers that the program itself
/// exports. The other backends choose by [`DeviceDesc::adapter`](crate::DeviceDesc::adapter). On other systems this
/// does nothing.
///
/// ```
/// rhi::prefer_discrete_gpu!();
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! prefer_discrete_gpu {
    () => {
        $crate::prefer_discrete_gpu!(@export "NvOptimusEnablement");
        $crate::prefer_discrete_gpu!(@export "AmdPowerXpressRequestHighPerformance");
    };
    // Rust exports nothing from a program, so this tells the linker as a C compiler would.
    (@export $name:literal) => {
        #[cfg(all(windows, target_pointer_width = "64"))]
        ::core::arch::global_asm!(
            ".data",
            ".balign 4",
            concat!(".globl ", $name),
            concat!($name, ": .long 1"),
            ".section .drectve",
            concat!(".ascii \" -export:", $name, ",data\""),
            ".text",
        );
    };
}
