//! Draws a posed model: opaque parts first, then blended ones from far to near.

use super::{
    camera::Camera, environment::Environment, material::MaterialLoader, model::Part, primitive::Primitive, rig::Pose,
};
use crate::{common::ScreenTexture, harness::Frame};
use anyhow::Result;
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec4};
use rhi::*;
use std::collections::{HashMap, hash_map::Entry};

const DEPTH: Format = Format::Depth32Float;
const SAMPLES: u32 = 4;
const BACKGROUND: Color = Color::rgb(0.05, 0.055, 0.07);

pub struct Layouts {
    scene: BindGroupLayout,
    pub material: BindGroupLayout,
    pub deformation: BindGroupLayout,
}

pub struct Renderer {
    pub layouts: Layouts,
    environment: Environment,
    sampler: Sampler,
    /// The buffer of joint matrices and morph weights, with the group that binds it. It grows as needed.
    pose: Option<(Buffer, BindGroup)>,
    template: RenderPipelineDesc,
    pipelines: HashMap<Variant, RenderPipeline>,
    color: ScreenTexture,
    depth: ScreenTexture,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Variant {
    topology: Topology,
    is_blended: bool,
    is_double_sided: bool,
    is_mirrored: bool,
}

/// As in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Viewer {
    view_projection: Mat4,
    eye: Vec4,
}

/// As in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Instance {
    world: Mat4,
    first_joint: u32,
    first_weight: u32,
    influence_sets: u32,
    targets: u32,
    is_skinned: u32,
    has_normals: u32,
    has_surface: u32,
    padding: u32,
}

impl Renderer {
    pub fn new(device: &Device, format: Format) -> Result<Self> {
        let cube = |binding| Binding::texture(binding, TextureKind::Cube, SampleType::Float);
        let storage = |binding| Binding::storage(binding, Access::Read).stages(Stages::VERTEX);
        let scene =
            [Binding::uniform(0).dynamic(), storage(1), cube(2), cube(3), Binding::sampler(4, SamplerKind::Filtering)];
        let layouts = Layouts {
            scene: device.create_bind_group_layout(&scene)?,
            material: device.create_bind_group_layout(&MaterialLoader::bindings())?,
            deformation: device.create_bind_group_layout(&[storage(0)])?,
        };
        let shader = device.create_shader(shaders::gltf())?;
        let template = Primitive::describe_vertices(RenderPipelineDesc::new(&shader));
        let template = template.layout(0, &layouts.scene).layout(1, &layouts.material).layout(2, &layouts.deformation);
        Ok(Self {
            layouts,
            environment: Environment::new(device)?,
            sampler: device.create_sampler(&SamplerDesc::linear())?,
            pose: None,
            template: template.depth(DEPTH, Compare::GreaterEqual).samples(SAMPLES),
            pipelines: HashMap::new(),
            color: ScreenTexture::new("multisampled colour", format).samples(SAMPLES),
            depth: ScreenTexture::new("depth", DEPTH).samples(SAMPLES),
        })
    }

    pub fn draw<'a>(
        &mut self,
        frame: &Frame,
        parts: impl Iterator<Item = Part<'a>>,
        pose: &Pose,
        camera: &Camera,
    ) -> Result<()> {
        let mut numbers = Vec::new();
        let mut append = |values: &[f32]| {
            numbers.extend_from_slice(values);
            (numbers.len() - values.len()) as u32
        };
        let first_joints: Vec<_> = pose.joints.iter().map(|skin| append(bytemuck::cast_slice(skin))).collect();
        let first_weights: Vec<_> = pose.nodes.iter().map(|node| append(&node.weights)).collect();
        let group = self.upload_pose(frame.device, &numbers)?;

        let mut draws = Vec::new();
        for part in parts {
            let (primitive, world) = (part.primitive, pose.world[part.node]);
            let variant = Variant {
                topology: primitive.topology,
                is_blended: primitive.material.is_blended,
                is_double_sided: primitive.material.is_double_sided,
                is_mirrored: world.determinant() < 0.0,
            };
            let instance = Instance {
                world,
                first_joint: part.skin.map_or(0, |skin| first_joints[skin]),
                first_weight: first_weights[part.node],
                influence_sets: primitive.influence_sets,
                targets: primitive.targets,
                is_skinned: part.skin.is_some().into(),
                has_normals: primitive.has_normals.into(),
                has_surface: (primitive.topology == Topology::Triangles).into(),
                padding: 0,
            };
            let nearness = match variant.is_blended {
                true => camera.view.transform_point3(part.bounds(pose).center()).z,
                false => f32::NEG_INFINITY,
            };
            self.prepare(frame, variant)?;
            draws.push((nearness, variant, instance, primitive));
        }
        draws.sort_by(|a, b| a.0.total_cmp(&b.0));

        let screen = Vec2::from(frame.target.size().map(|side| side as f32));
        let viewport = camera.viewport(screen);
        let mut list = frame.device.record("frame");
        let viewer = Viewer { view_projection: camera.view_projection(viewport.x / viewport.y), eye: camera.eye() };
        let viewer = list.push_uniform(&viewer);
        let color = Target::clear(self.color.fit(frame)?, BACKGROUND).resolve(frame.target).discard();
        list.render(&[color, Target::clear_depth(self.depth.fit(frame)?, 0.0).discard()], |pass| {
            pass.set_viewport(((screen - viewport) / 2.0).floor().into(), viewport.into(), 0.0..1.0);
            pass.set_bind_group(0, &group, &[viewer]);
            for (_, variant, instance, primitive) in &draws {
                pass.set_pipeline(&self.pipelines[variant]);
                pass.set_immediates(instance);
                primitive.draw(pass);
            }
        });
        Ok(frame.device.submit([list.finish()?])?)
    }

    fn upload_pose(&mut self, device: &Device, numbers: &[f32]) -> Result<BindGroup> {
        let size = size_of_val(numbers).max(4) as u64;
        let (buffer, group) = match self.pose.take().filter(|(buffer, _)| buffer.size() >= size) {
            Some(fitting) => fitting,
            None => {
                let buffer = device.create_buffer(&BufferDesc::new(size, BufferUsage::STORAGE).label("pose"))?;
                let group =
                    BindGroupDesc::new(&self.layouts.scene).transient(0, size_of::<Viewer>()).buffer(1, &buffer);
                let group = group.texture(2, &self.environment.reflections).texture(3, &self.environment.diffuse);
                let group = device.create_bind_group(&group.sampler(4, &self.sampler))?;
                (buffer, group)
            }
        };
        device.write_buffer(&buffer, 0, numbers)?;
        Ok(self.pose.insert((buffer, group)).1.clone())
    }

    fn prepare(&mut self, frame: &Frame, variant: Variant) -> Result<()> {
        if let Entry::Vacant(entry) = self.pipelines.entry(variant) {
            let output = ColorOutput::new(frame.target.format());
            let desc = (self.template.clone())
                .topology(variant.topology)
                .color(if variant.is_blended { output.blend(Blend::ALPHA) } else { output })
                .depth_write(!variant.is_blended)
                .cull(if variant.is_double_sided { Cull::None } else { Cull::Back })
                .front_face(if variant.is_mirrored { FrontFace::Clockwise } else { FrontFace::CounterClockwise });
            entry.insert(frame.device.create_render_pipeline(&desc)?);
        }
        Ok(())
    }
}
