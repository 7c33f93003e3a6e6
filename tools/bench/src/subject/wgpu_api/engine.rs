//! The workloads beyond plain draws.

use super::{
    super::api::{util::DeviceExt, *},
    COLOR, Wgpu, begin, begin_with, buffer, group, material,
};
use crate::scene::{OBJECT_BYTES, Scene, Workload};

/// As for rhi.
#[derive(Default)]
pub(super) enum Extra {
    #[default]
    Nothing,
    Arguments(Buffer),
    Own(Vec<(Buffer, Buffer, BindGroup)>),
    Bundle(RenderBundle),
    Chain(ComputePipeline, [BindGroup; 3], Buffer),
}

impl Wgpu {
    pub(super) fn extra(&self, scene: &Scene, module: &ShaderModule, object_layout: &BindGroupLayout) -> Extra {
        let device = &self.device;
        let filled = |contents: &[u8], usage| {
            device.create_buffer_init(&util::BufferInitDescriptor { label: None, contents, usage })
        };
        match scene.desc.workload {
            Workload::Indirect => {
                Extra::Arguments(filled(bytemuck::cast_slice(&scene.arguments()), BufferUsages::INDIRECT))
            }
            Workload::OwnResources => {
                let own = scene.objects.iter().zip(&scene.meshes).map(|(object, mesh)| {
                    let uniforms = filled(bytemuck::bytes_of(object), BufferUsages::UNIFORM);
                    (
                        filled(bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX),
                        filled(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX),
                        group(device, object_layout, [uniforms.as_entire_binding()]),
                    )
                });
                Extra::Own(own.collect())
            }
            Workload::Bundle => {
                let desc = RenderBundleEncoderDescriptor {
                    color_formats: &[Some(COLOR)],
                    sample_count: 1,
                    ..Default::default()
                };
                let mut encoder = device.create_render_bundle_encoder(&desc);
                self.draw_textures(&mut encoder, scene);
                Extra::Bundle(encoder.finish(&Default::default()))
            }
            Workload::Dispatch => {
                let pipeline = device.create_compute_pipeline(&ComputePipelineDescriptor {
                    label: None,
                    layout: None,
                    module,
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache: None,
                });
                let [zero, one, other] =
                    [(); 3].map(|()| buffer(device, 4, BufferUsages::STORAGE | BufferUsages::COPY_SRC));
                let link = |pair: [&Buffer; 2]| {
                    group(device, &pipeline.get_bind_group_layout(0), pair.map(Buffer::as_entire_binding))
                };
                let groups = [[&zero, &one], [&one, &other], [&other, &one]].map(link);
                Extra::Chain(pipeline, groups, other)
            }
            _ => Extra::Nothing,
        }
    }

    /// Records a frame, and submits all of it but for what is left in `encoder`.
    pub(super) fn record_engine(&self, encoder: &mut CommandEncoder, scene: &Scene) {
        match (&self.extra, scene.desc.workload) {
            (_, workload @ (Workload::SmallPass | Workload::Submit)) => {
                for (index, object) in scene.objects.iter().enumerate() {
                    if workload == Workload::Submit && index > 0 {
                        let full = std::mem::replace(encoder, self.device.create_command_encoder(&Default::default()));
                        self.queue.submit([full.finish()]);
                    }
                    let load = if index == 0 { LoadOp::Clear(Color::TRANSPARENT) } else { LoadOp::Load };
                    let mut pass = begin_with(encoder, load, Some(&self.target), None);
                    pass.set_pipeline(&self.pipelines[0]);
                    pass.set_immediates(0, bytemuck::bytes_of(&object.uniforms));
                    pass.draw(0..3, 0..1);
                }
            }
            (_, Workload::BufferWrite) => {
                for (index, object) in (0..).zip(&scene.objects) {
                    self.queue.write_buffer(&self.objects, index * u64::from(OBJECT_BYTES), bytemuck::bytes_of(object));
                }
            }
            (Extra::Chain(pipeline, groups, _), _) => {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                pass.set_pipeline(pipeline);
                for link in scene.chain() {
                    pass.set_bind_group(0, &groups[link], &[]);
                    pass.dispatch_workgroups(1, 1, 1);
                }
            }
            (Extra::Bundle(bundle), _) => begin(encoder, Some(&self.target), None).execute_bundles([bundle]),
            _ => self.draw_items(&mut begin(encoder, Some(&self.target), None), scene),
        }
    }

    fn draw_items(&self, pass: &mut RenderPass, scene: &Scene) {
        let items = (0..).zip(&scene.items).map(|(index, item)| (index, usize::from(item.material)));
        pass.set_pipeline(&self.pipelines[0]);
        match (&self.extra, scene.desc.workload) {
            (Extra::Own(all), _) => {
                for (vertices, indices, group) in all {
                    pass.set_vertex_buffer(0, vertices.slice(..));
                    pass.set_index_buffer(indices.slice(..), IndexFormat::Uint16);
                    pass.set_bind_group(0, group, &[0]);
                    pass.draw_indexed(0..3, 0, 0..1);
                }
            }
            (Extra::Arguments(arguments), _) => {
                for (index, material) in items {
                    pass.set_bind_group(0, &self.materials[material], &[]);
                    pass.draw_indirect(arguments, u64::from(index) * 16);
                }
            }
            (_, Workload::Ui) => {
                for (index, material) in items {
                    let [x, y] = scene.pixel(index);
                    pass.set_scissor_rect(x, y, 1, 1);
                    pass.set_bind_group(0, &self.materials[material], &[]);
                    pass.draw(index * 3..index * 3 + 3, 0..1);
                }
            }
            _ => {
                for (index, texture) in items {
                    let group = material(&self.device, &self.material_layout, &self.textures[texture], &self.sampler);
                    pass.set_bind_group(0, &group, &[]);
                    pass.draw(index * 3..index * 3 + 3, 0..1);
                }
            }
        }
    }
}
