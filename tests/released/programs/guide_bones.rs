use rhi::*;

/// The pipeline's descriptor has `.dynamic_offset(1, 0)`.
fn bones_group(device: &Device, pipeline: &RenderPipeline) -> Result<BindGroup> {
    let layout = pipeline.bind_group_layout(1)?;
    device.create_bind_group(&BindGroupDesc::new(&layout).transient(0, size_of::<[[f32; 16]; 32]>()))
}

fn set_bones(pass: &mut RenderPass, group: &BindGroup, bones: &[[f32; 16]; 32]) {
    let offset = pass.push_uniform(bones);
    pass.set_bind_group(1, group, &[offset]);
}
