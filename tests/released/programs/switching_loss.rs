fn after_frame(device: &rhi::Device, drawn: rhi::Result<()>, refill: fn(&rhi::Texture)) -> rhi::Result<()> {
    if !device.is_lost() {
        return drawn;
    }
    device.recover()?.lost_textures.iter().for_each(refill); // And `lost_buffers`.
    Ok(())
}
