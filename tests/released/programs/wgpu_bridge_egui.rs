use rhi_wgpu_bridge::{Bridge, wgpu};

fn draw_ui(
    bridge: &Bridge,                 // from `Bridge::new(&device)`, once
    egui: &mut egui_wgpu::Renderer,  // from `Renderer::new(&bridge.device, wgpu::TextureFormat::Rgba8Unorm, ..)`
    shapes: &[egui::ClippedPrimitive],
    frame: &rhi::Texture,
) {
    // egui blends stored values, so it sees the sRGB frame as its plain twin.
    let format = Some(wgpu::TextureFormat::Rgba8Unorm);
    let view = &bridge.texture(frame).create_view(&wgpu::TextureViewDescriptor { format, ..Default::default() });
    let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
    let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: frame.size(), pixels_per_point: 1.0 };

    let mut encoder = bridge.device.create_command_encoder(&Default::default());
    egui.update_buffers(&bridge.device, &bridge.queue, &mut encoder, shapes, &screen);
    let pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })],
        ..Default::default()
    });
    egui.render(&mut pass.forget_lifetime(), shapes, &screen);
    bridge.queue.submit([encoder.finish()]);
}
