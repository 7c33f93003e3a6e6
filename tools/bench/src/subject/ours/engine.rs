//! The workloads beyond plain draws.

use super::Ours;
use crate::scene::{OBJECT_BYTES, Scene, Workload};
use anyhow::Result;
use rhi::*;

/// What only one workload needs.
#[derive(Default)]
pub(super) enum Extra {
    #[default]
    Nothing,
    Arguments(Buffer),
    Own(Vec<(Buffer, Buffer, BindGroup)>),
    Bundle(Bundle),
    /// The groups of the first, the odd and the even dispatches, and the last one's result.
    Chain(ComputePipeline, [BindGroup; 3], Buffer),
}

impl Ours {
    pub(super) fn extra(&self, scene: &Scene, shader: &Shader) -> Result<Extra> {
        let device = &self.device;
        Ok(match scene.desc.workload {
            Workload::Indirect => {
                Extra::Arguments(device.create_buffer_with("", BufferUsage::INDIRECT, &scene.arguments())?)
            }
            Workload::OwnResources => {
                let (layout, mut all) = (self.pipelines[0].bind_group_layout(0)?, Vec::new());
                for (object, mesh) in scene.objects.iter().zip(&scene.meshes) {
                    let uniforms = device.create_buffer_with("", BufferUsage::UNIFORM, &[*object])?;
                    all.push((
                        device.create_buffer_with("", BufferUsage::VERTEX, &mesh.vertices)?,
                        device.create_buffer_with("", BufferUsage::INDEX, &mesh.indices)?,
                        device.create_bind_group(&BindGroupDesc::new(&layout).buffer(0, &uniforms))?,
                    ));
                }
                Extra::Own(all)
            }
            Workload::Bundle => {
                Extra::Bundle(device.create_bundle("", |pass| self.draw_textures(pass, scene, 0..scene.items.len()))?)
            }
            Workload::Dispatch => {
                let pipeline = device.create_compute_pipeline(&ComputePipelineDesc::new(shader))?;
                let (layout, word) = (pipeline.bind_group_layout(0)?, || {
                    device.create_buffer(&BufferDesc::new(4, BufferUsage::STORAGE))
                });
                let (zero, one, other) = (word()?, word()?, word()?);
                let group =
                    |from, to| device.create_bind_group(&BindGroupDesc::new(&layout).buffer(0, from).buffer(1, to));
                let groups = [group(&zero, &one)?, group(&one, &other)?, group(&other, &one)?];
                Extra::Chain(pipeline, groups, other.clone())
            }
            _ => Extra::Nothing,
        })
    }

    /// Submits a frame.
    pub(super) fn engine_frame(&self, scene: &Scene) -> Result<()> {
        let (device, mut list) = (&self.device, self.device.record(""));
        let (clear, workload) = ([Target::clear(&self.target, [0.0; 4])], scene.desc.workload);
        match (&self.extra, workload) {
            (_, Workload::SmallPass | Workload::Submit) => {
                for (index, object) in scene.objects.iter().enumerate() {
                    if workload == Workload::Submit && index > 0 {
                        device.submit([list.finish()?])?;
                        list = device.record("");
                    }
                    list.render(&if index == 0 { clear } else { [Target::load(&self.target)] }, |pass| {
                        pass.set_pipeline(&self.pipelines[0]);
                        pass.set_immediates(&object.uniforms);
                        pass.draw(0..3, 0..1);
                    });
                }
            }
            (_, Workload::BufferWrite) => {
                for (index, object) in (0..).zip(&scene.objects) {
                    device.write_buffer(
                        &self.objects,
                        index * u64::from(OBJECT_BYTES),
                        std::slice::from_ref(object),
                    )?;
                }
            }
            (Extra::Chain(pipeline, groups, _), _) => list.compute(|pass| {
                pass.set_pipeline(pipeline);
                for link in scene.chain() {
                    pass.set_bind_group(0, &groups[link], &[]);
                    pass.dispatch([1; 3]);
                }
            }),
            (Extra::Bundle(bundle), _) => list.render(&clear, |pass| pass.run_bundle(bundle)),
            _ => list.render(&clear, |pass| self.draw_items(pass, scene))?,
        }
        Ok(device.submit([list.finish()?])?)
    }

    fn draw_items(&self, pass: &mut RenderPass, scene: &Scene) -> Result<()> {
        let items = (0..).zip(&scene.items).map(|(index, item)| (index, usize::from(item.material)));
        pass.set_pipeline(&self.pipelines[0]);
        match (&self.extra, scene.desc.workload) {
            (Extra::Own(all), _) => {
                for (vertices, indices, group) in all {
                    pass.set_vertex_buffer(0, vertices);
                    pass.set_index_buffer(indices, IndexFormat::Uint16);
                    pass.set_bind_group(0, group, &[0]);
                    pass.draw_indexed(0..3, 0, 0..1);
                }
            }
            (Extra::Arguments(arguments), _) => {
                for (index, material) in items {
                    pass.set_bind_group(0, &self.materials[material], &[]);
                    pass.draw_indirect(Indirect::new(arguments, u64::from(index) * 16));
                }
            }
            (_, Workload::Ui) => {
                for (index, material) in items {
                    pass.set_scissor(scene.pixel(index), [1, 1]);
                    pass.set_bind_group(0, &self.materials[material], &[]);
                    pass.draw(index * 3..index * 3 + 3, 0..1);
                }
            }
            _ => {
                for (index, material) in items {
                    let desc = BindGroupDesc::new(&self.material_layout).texture(0, &self.textures[material]);
                    pass.set_bind_group(0, &self.device.create_bind_group(&desc.sampler(1, &self.sampler))?, &[]);
                    pass.draw(index * 3..index * 3 + 3, 0..1);
                }
            }
        }
        Ok(())
    }
}
