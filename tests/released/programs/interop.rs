use rhi::{interop::*, *};

fn video_frame(device: &Device, decode: impl FnOnce(&VulkanDevice) -> u64 + Send) -> Result<Texture> {
    let image = device.with_native(&[], |vulkan: &VulkanDevice, _| decode(vulkan))?;
    let desc = TextureDesc::d2([1920, 1080], Format::Rgba8Unorm);
    // SAFETY: the decoder made such an image, left it in SHADER_READ_ONLY_OPTIMAL, and keeps it alive.
    unsafe { device.wrap_texture::<VulkanDevice>(&desc, image, ()) }
}
