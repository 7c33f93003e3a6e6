//! Every way in which this backend steps around a driver's fault.

use ash::vk::{DriverId, make_api_version};

pub(crate) struct Driver {
    pub id: DriverId,
    pub device: u32,
    pub version: u32,
}

impl Driver {
    fn is_mesa_before(&self, id: DriverId, major: u32, minor: u32) -> bool {
        self.id == id && self.version < make_api_version(0, major, minor, 0)
    }
}

/// The high bytes of the device ids of Tiger Lake, DG1, Rocket Lake, Alder Lake and Raptor Lake.
const INTEL_GEN_12: [u32; 5] = [0x9a, 0x49, 0x4c, 0x46, 0xa7];

rhi_abi::workarounds! {
    pub(crate) struct Workarounds for |driver: &Driver| {
        /// NVIDIA: `vkCmdFillBuffer` of 4 KiB or more fills the wrong range unless it starts at a multiple of 16.
        /// <https://github.com/gfx-rs/wgpu/issues/4122>
        align_large_fills: driver.id == DriverId::NVIDIA_PROPRIETARY,
        /// lavapipe and Qualcomm: a pass resolves into the first layer or mip of an image, whichever it is given.
        /// <https://crbug.com/dawn/1569>
        resolve_after_pass: matches!(driver.id, DriverId::MESA_LLVMPIPE | DriverId::QUALCOMM_PROPRIETARY),
        /// Mesa on Intel's Gen12: an image is corrupt in memory that another image has had.
        /// <https://crbug.com/dawn/1688>
        dedicated_images: driver.id == DriverId::INTEL_OPEN_SOURCE_MESA && INTEL_GEN_12.contains(&(driver.device >> 8)),
        /// Mesa before 23.2 on Intel: resolved queries are not written over what a shader has left in the buffer.
        /// <https://crbug.com/dawn/1823>
        clear_before_resolving_queries: driver.is_mesa_before(DriverId::INTEL_OPEN_SOURCE_MESA, 23, 2),
        /// Mesa before 25.3 on AMD: its optimiser gets the negation and the absolute value of floats wrong.
        /// <https://crbug.com/448294721>
        signs_as_bits: driver.is_mesa_before(DriverId::MESA_RADV, 25, 3),
        /// lavapipe before Mesa 23: it takes minutes to hours over a constant array of thousands of numbers.
        tables_as_choices: driver.is_mesa_before(DriverId::MESA_LLVMPIPE, 23, 0),
        /// SwiftShader: it decodes a compressed image once, and then ignores the format of a view. The host decodes in its
        /// place. The kit's `compressed/as-srgb` cases show it.
        hide_compressed_formats: driver.id == DriverId::GOOGLE_SWIFTSHADER,
        /// SwiftShader: it ends the process over a stage that needs more than 512 KiB of stack, so such a stage is refused.
        refuse_large_stages: driver.id == DriverId::GOOGLE_SWIFTSHADER,
    }
}
