//! The scene through wgpu.

use super::{BLOCK_BYTES, MATERIALS, SHADER, SIDE, Workload, blocks, places};
use anyhow::Result;
use std::{future::poll_fn, sync::mpsc, task::Poll, time::Duration};
use web_time::Instant;
use wgpu::{util::*, *};

const PITCH: u32 = 256;

pub struct Scene {
    device: Device,
    queue: Queue,
    pipeline: RenderPipeline,
    groups: Vec<BindGroup>,
    vertices: [Buffer; 2],
    view: TextureView,
}

impl Scene {
    pub async fn new() -> Result<Self> {
        let adapter = Instance::default().request_adapter(&Default::default()).await?;
        let (device, queue) = adapter.request_device(&Default::default()).await?;
        let ty =
            BindingType::Buffer { ty: BufferBindingType::Uniform, has_dynamic_offset: true, min_binding_size: None };
        let entries = &[BindGroupLayoutEntry { binding: 0, visibility: ShaderStages::FRAGMENT, ty, count: None }];
        let layout = &device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries });
        let buffer = |usage, floats: Vec<f32>| {
            let contents = &Vec::from_iter(floats.into_iter().flat_map(f32::to_le_bytes));
            device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
        };
        let blocks = &buffer(BufferUsages::UNIFORM, blocks());
        let group = |material: u32| {
            let block =
                BufferBinding { buffer: blocks, offset: (material * BLOCK_BYTES).into(), size: BufferSize::new(16) };
            let entries = &[BindGroupEntry { binding: 0, resource: BindingResource::Buffer(block) }];
            device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries })
        };
        let (groups, vertices) =
            ((0..MATERIALS).map(group).collect(), [(); 2].map(|()| buffer(BufferUsages::VERTEX, places())));
        let target = device.create_texture(&TextureDescriptor {
            label: None,
            size: Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba8Unorm,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let (pipeline, view) = (pipeline(&device, layout), target.create_view(&Default::default()));
        Ok(Self { device, queue, pipeline, groups, vertices, view })
    }

    /// The time of recording and submitting, and the picture.
    pub async fn frame(&self, workload: Workload, draws: u32) -> Result<(Duration, Vec<u8>)> {
        let (start, mut encoder) = (Instant::now(), self.device.create_command_encoder(&Default::default()));
        let ops = Operations { load: LoadOp::Clear(Color::TRANSPARENT), store: StoreOp::Store };
        let color_attachments =
            &[Some(RenderPassColorAttachment { view: &self.view, depth_slice: None, resolve_target: None, ops })];
        let mut pass = encoder.begin_render_pass(&RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.groups[0], &[0]);
        pass.set_vertex_buffer(0, self.vertices[0].slice(..));
        for draw in 0..draws {
            let (material, point) = (draw % MATERIALS, draw % (SIDE * SIDE));
            match workload {
                Workload::Nothing => {}
                Workload::Offset => pass.set_bind_group(0, &self.groups[0], &[material * BLOCK_BYTES]),
                _ => pass.set_bind_group(0, &self.groups[material as usize], &[0]),
            }
            if workload == Workload::GroupAndVertices {
                pass.set_vertex_buffer(0, self.vertices[draw as usize % 2].slice(..));
            }
            pass.draw(point..point + 1, 0..1);
        }
        drop(pass);
        self.queue.submit([encoder.finish()]);
        Ok((start.elapsed(), self.picture().await?))
    }

    async fn picture(&self) -> Result<Vec<u8>> {
        let (size, usage) = ((SIDE * PITCH).into(), BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let buffer =
            &self.device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let (texture, mut encoder) = (self.view.texture(), self.device.create_command_encoder(&Default::default()));
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(PITCH), ..Default::default() };
        encoder.copy_texture_to_buffer(texture.as_image_copy(), TexelCopyBufferInfo { buffer, layout }, texture.size());
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = mpsc::channel();
        let mut sender = Some(sender);
        poll_fn(|context| {
            if let Some((sender, waker)) = sender.take().zip(Some(context.waker().clone())) {
                buffer.map_async(MapMode::Read, .., move |outcome| sender.send(outcome).map_or((), |()| waker.wake()));
            }
            mapped.try_recv().map_or(Poll::Pending, Poll::Ready)
        })
        .await?;
        let rows = buffer.get_mapped_range(..)?;
        Ok(rows.chunks(PITCH as usize).flat_map(|row| &row[..SIDE as usize * 4]).copied().collect())
    }
}

fn pipeline(device: &Device, group: &BindGroupLayout) -> RenderPipeline {
    let module =
        &device.create_shader_module(ShaderModuleDescriptor { label: None, source: ShaderSource::Wgsl(SHADER.into()) });
    let layout = PipelineLayoutDescriptor { label: None, bind_group_layouts: &[Some(group)], immediate_size: 0 };
    let attributes = &vertex_attr_array![0 => Float32x2];
    let buffers = &[Some(VertexBufferLayout { array_stride: 8, step_mode: VertexStepMode::Vertex, attributes })];
    let targets = &[Some(TextureFormat::Rgba8Unorm.into())];
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: PrimitiveState { topology: PrimitiveTopology::PointList, ..Default::default() },
        depth_stencil: None,
        multisample: Default::default(),
        fragment: Some(FragmentState { module, entry_point: None, compilation_options: Default::default(), targets }),
        multiview_mask: None,
        cache: None,
    })
}
