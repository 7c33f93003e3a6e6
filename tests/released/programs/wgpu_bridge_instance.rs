use wgpu::rwh::HasDisplayHandle;

fn instance(
    root: &rhi::Root,
    window: &(impl HasDisplayHandle + Clone + Send + Sync + 'static),
) -> rhi::Result<wgpu::Instance> {
    rhi_wgpu_bridge::instance(root, &rhi::DeviceDesc::new().window(window))
}
