//! The frame of [`crate::tables`].

use crate::{driver::Driver, tables};
use anyhow::Result;
use wgpu::*;

pub fn table_frames(
    driver: Driver,
    tables::Task { slots, changes, .. }: tables::Task,
) -> Result<impl FnMut() -> Result<()>> {
    let arrays =
        Features::TEXTURE_BINDING_ARRAY | Features::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING;
    let (device, queue) = super::open_with(driver, arrays)?;
    let desc = TextureDescriptor {
        label: None,
        size: Extent3d::default(),
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
        texture_binding_view_dimension: None,
    };
    let mut views: Vec<_> =
        (0..slots + 64).map(|_| device.create_texture(&desc).create_view(&Default::default())).collect();
    let red = device.create_buffer(&BufferDescriptor {
        label: None,
        size: 4,
        usage: BufferUsages::STORAGE,
        mapped_at_creation: false,
    });
    let source = ShaderSource::Wgsl(tables::SHADER.replace("<f32>>", &format!("<f32>, {slots}>")).into());
    let module = &device.create_shader_module(ShaderModuleDescriptor { label: None, source });
    let image = BindingType::Texture {
        sample_type: Default::default(),
        view_dimension: Default::default(),
        multisampled: false,
    };
    let output = BindingType::Buffer {
        ty: BufferBindingType::Storage { read_only: false },
        has_dynamic_offset: false,
        min_binding_size: None,
    };
    let entry = |binding, ty, count| BindGroupLayoutEntry { binding, visibility: ShaderStages::COMPUTE, ty, count };
    let entries = &[entry(0, image, slots.try_into().ok()), entry(1, output, None)];
    let bind_group_layouts =
        &[Some(&device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries }))];
    let layout =
        device.create_pipeline_layout(&PipelineLayoutDescriptor { label: None, bind_group_layouts, immediate_size: 4 });
    let (compilation_options, layout) = (Default::default(), Some(&layout));
    let desc =
        ComputePipelineDescriptor { label: None, layout, module, entry_point: None, compilation_options, cache: None };
    let pipeline = device.create_compute_pipeline(&desc);

    let (layout, mut group, last) = (pipeline.get_bind_group_layout(0), None, slots as usize - 1);
    Ok(move || {
        group.take_if(|_| changes);
        let group = group.get_or_insert_with(|| {
            views[last..].rotate_left(1);
            let views = Vec::from_iter(&views[..=last]);
            let resources = [BindingResource::TextureViewArray(&views), red.as_entire_binding()];
            let entries =
                &Vec::from_iter((0..).zip(resources).map(|(binding, resource)| BindGroupEntry { binding, resource }));
            device.create_bind_group(&BindGroupDescriptor { label: None, layout: &layout, entries })
        });
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &*group, &[]);
        pass.set_immediates(0, &(last as u32).to_ne_bytes());
        pass.dispatch_workgroups(1, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]);
        Ok(device.poll(PollType::wait_indefinitely()).map(drop)?)
    })
}
