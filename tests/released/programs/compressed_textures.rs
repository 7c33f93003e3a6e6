use rhi::*;

fn load(root: &Root, blocks: &[u8]) -> Result<Texture> {
    let device = root.open(&DeviceDesc::new().features(Features::ASTC))?;
    let texture = device.create_texture(&TextureDesc::d2([1024, 1024], Format::Astc6x6UnormSrgb))?;
    device.write_texture(&texture, blocks)?;
    Ok(texture)
}
