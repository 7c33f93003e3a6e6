//! The scene through rhi's public API.

mod engine;

use super::{Chore, Renderer};
use crate::{
    driver::built_library,
    program::Program,
    scene::{Group, Item, OBJECT_BYTES, POST_PIPELINE, SHADOW_PIPELINE, Scene, Workload},
};
use anyhow::Result;
use engine::Extra;
use rhi::*;
use std::{any::Any, ops::Range};

const COLOR: Format = Format::Rgba8Unorm;
const DEPTH: Format = Format::Depth32Float;

/// A root with these backends' plugins, loaded as a game would load them.
pub fn load(backends: &[&str]) -> Result<Root> {
    let root = Root::new();
    for backend in backends {
        // SAFETY: the plugin is this workspace's own.
        unsafe { root.load(built_library(&format!("rhi_plugin_{backend}"))?) }?;
    }
    Ok(root)
}

pub fn device_desc(backend: &str) -> DeviceDesc {
    let mut limits = Limits::PORTABLE;
    limits.min_uniform_alignment = OBJECT_BYTES.into();
    DeviceDesc::new().backend(backend).limits(limits)
}

pub fn open(backend: &str) -> Result<Device> {
    Ok(load(&[backend])?.open(&device_desc(backend))?)
}

/// A device on which the feature is the driver's own, or the host's.
pub(crate) fn open_lowering(driver: crate::driver::Driver, feature: Features, is_emulated: bool) -> Result<Device> {
    let desc = device_desc(driver.backend()).features(feature).emulated_features(if is_emulated {
        feature
    } else {
        Features::empty()
    });
    let device = load(&[driver.backend()])?.open(&desc)?;
    anyhow::ensure!(
        is_emulated || device.adapter().support(feature) == Support::Native,
        "the driver lacks {feature:?}"
    );
    Ok(device)
}

pub struct Ours {
    device: Device,
    pipelines: Vec<RenderPipeline>,
    target: Texture,
    objects: Buffer,
    object_group: BindGroup,
    material_layout: BindGroupLayout,
    sampler: Sampler,
    textures: Vec<Texture>,
    materials: Vec<BindGroup>,
    game: Option<Game>,
    extra: Extra,
    upload_target: Option<Buffer>,
}

struct Game {
    meshes: Vec<(Buffer, Buffer)>,
    lights: Buffer,
    shadow_map: Texture,
    depth: Texture,
    color: Texture,
    frame_group: BindGroup,
    post_group: BindGroup,
}

impl Ours {
    pub fn new(device: &Device, scene: &Scene) -> Result<Self> {
        Self::with_group_size(device, scene, 1)
    }

    /// Each material's bind group holds `group_size` textures, of which the shaders read the first.
    pub fn with_group_size(device: &Device, scene: &Scene, group_size: u32) -> Result<Self> {
        let texture = |binding, kind| Binding::texture(binding, TextureKind::D2, kind).stages(Stages::FRAGMENT);
        let sampler = |binding, kind| Binding::sampler(binding, kind).stages(Stages::FRAGMENT);
        let texture_bindings = [0].into_iter().chain(2..=group_size);
        let mut bindings: Vec<_> =
            texture_bindings.clone().map(|binding| texture(binding, SampleType::Float)).collect();
        bindings.push(sampler(1, SamplerKind::Filtering));
        let material_layout = device.create_bind_group_layout(&bindings)?;
        let object = Binding::uniform(0).dynamic().min_size(OBJECT_BYTES.into()).stages(Stages::VERTEX);
        let object_layout = device.create_bind_group_layout(&[object])?;
        let frame_layout = device.create_bind_group_layout(&[
            Binding::uniform(0).min_size(size_of_val(&*scene.lights) as u64).stages(Stages::FRAGMENT),
            texture(1, SampleType::Depth),
            sampler(2, SamplerKind::Comparison),
        ])?;

        let shader = device.create_shader(ShaderDesc::wgsl(scene.wgsl()))?;
        let mut pipelines = Vec::new();
        for pipeline in &scene.pipelines {
            let mut desc = RenderPipelineDesc::new(&shader).vertex_entry(pipeline.vertex);
            desc = match pipeline.fragment {
                Some(entry) => desc.fragment_entry(entry).color(COLOR),
                None => desc.no_fragment(),
            };
            if pipeline.draws_meshes() {
                desc = desc.vertices(VertexLayout::packed(&[(0, VertexFormat::Float32x3)]));
            }
            if pipeline.tests_depth() {
                desc = desc.depth(DEPTH, Compare::Less);
            }
            for (index, group) in (0..).zip(pipeline.groups) {
                let layout = match group {
                    Group::Object => &object_layout,
                    Group::Material => &material_layout,
                    Group::Frame => &frame_layout,
                };
                desc = desc.layout(index, layout);
            }
            pipelines.push(device.create_render_pipeline(&desc)?);
        }

        let sampler = device.create_sampler(&SamplerDesc::nearest())?;
        let (mut textures, mut materials) = (Vec::new(), Vec::new());
        for texel in &scene.materials {
            let texture = device.create_texture(&TextureDesc::d2([1, 1], COLOR))?;
            device.write_texture(&texture, texel)?;
            textures.push(texture);
        }
        for first in 0..textures.len() {
            let members = texture_bindings.clone().zip(textures[first..].iter().chain(textures.iter().cycle()));
            let desc = BindGroupDesc::new(&material_layout).sampler(1, &sampler);
            let desc = members.fold(desc, |desc, (binding, texture)| desc.texture(binding, texture));
            materials.push(device.create_bind_group(&desc)?);
        }
        let objects = device.create_buffer_with("objects", BufferUsage::UNIFORM, &scene.first_objects())?;
        let object_desc = BindGroupDesc::new(&object_layout).buffer(0, objects.slice(..u64::from(OBJECT_BYTES)));
        let is_game = scene.desc.workload == Workload::Game;
        let this = Self {
            extra: Extra::Nothing,
            device: device.clone(),
            pipelines,
            target: device.create_texture(&TextureDesc::target([scene.side; 2], COLOR))?,
            object_group: device.create_bind_group(&object_desc)?,
            game: is_game.then(|| Game::new(device, scene, &frame_layout, &material_layout, &sampler)).transpose()?,
            objects: objects.clone(),
            material_layout,
            sampler,
            textures,
            materials,
            upload_target: None,
        };
        Ok(Self { extra: this.extra(scene, &shader)?, ..this })
    }

    /// Records some of the draws of a workload that has one pass.
    pub fn record(&self, scene: &Scene, draws: Range<usize>) -> Result<FinishedList> {
        let mut list = self.device.record("");
        let target = if draws.start == 0 { Target::clear(&self.target, [0.0; 4]) } else { Target::load(&self.target) };
        list.render(&[target], |pass| match scene.desc.workload {
            Workload::DynamicOffset | Workload::BufferWrite => {
                pass.set_pipeline(&self.pipelines[0]);
                for index in draws {
                    pass.set_bind_group(0, &self.object_group, &[index as u32 * OBJECT_BYTES]);
                    pass.draw(0..3, 0..1);
                }
            }
            Workload::Immediates => {
                pass.set_pipeline(&self.pipelines[0]);
                for object in &scene.objects[draws] {
                    pass.set_immediates(&object.uniforms);
                    pass.draw(0..3, 0..1);
                }
            }
            _ => self.draw_textures(pass, scene, draws),
        });
        Ok(list.finish()?)
    }

    #[inline(always)]
    fn draw_textures(&self, pass: &mut RenderPass, scene: &Scene, draws: Range<usize>) {
        let mut last = Item::NONE;
        for (index, &item) in (draws.start as u32..).zip(&scene.items[draws]) {
            if item.pipeline != last.pipeline {
                pass.set_pipeline(&self.pipelines[usize::from(item.pipeline)]);
            }
            pass.set_bind_group(0, &self.materials[usize::from(item.material)], &[]);
            pass.draw(index * 3..index * 3 + 3, 0..1);
            last = item;
        }
    }

    fn record_game(&self, scene: &Scene, game: &Game) -> Result<FinishedList> {
        self.device.write_buffer(&self.objects, 0, &scene.objects)?;
        self.device.write_buffer(&game.lights, 0, &scene.lights)?;
        let mut list = self.device.record("");
        list.render(&[Target::clear_depth(&game.shadow_map, 1.0)], |pass| {
            pass.set_pipeline(&self.pipelines[SHADOW_PIPELINE]);
            let mut last = Item::NONE;
            for (index, &item) in (0..).zip(scene.shadow_casters()) {
                self.draw_mesh(pass, game, index, item, last);
                last = item;
            }
        });
        list.render(&[Target::clear(&game.color, [0.0; 4]), Target::clear_depth(&game.depth, 1.0).discard()], |pass| {
            pass.set_bind_group(2, &game.frame_group, &[]);
            let mut last = Item::NONE;
            for (index, &item) in (0..).zip(&scene.items) {
                if item.pipeline != last.pipeline {
                    pass.set_pipeline(&self.pipelines[usize::from(item.pipeline)]);
                }
                if item.material != last.material {
                    pass.set_bind_group(1, &self.materials[usize::from(item.material)], &[]);
                }
                self.draw_mesh(pass, game, index, item, last);
                last = item;
            }
        });
        list.render(&[Target::clear(&self.target, [0.0; 4])], |pass| {
            pass.set_pipeline(&self.pipelines[POST_PIPELINE]);
            pass.set_bind_group(0, &game.post_group, &[]);
            pass.draw(0..3, 0..1);
        });
        Ok(list.finish()?)
    }

    #[inline(always)]
    fn draw_mesh(&self, pass: &mut RenderPass, game: &Game, index: u32, item: Item, last: Item) {
        if item.mesh != last.mesh {
            let (vertices, indices) = &game.meshes[usize::from(item.mesh)];
            pass.set_vertex_buffer(0, vertices);
            pass.set_index_buffer(indices, IndexFormat::Uint16);
        }
        pass.set_bind_group(0, &self.object_group, &[index * OBJECT_BYTES]);
        pass.draw_indexed(0..3, 0, 0..1);
    }
}

impl Game {
    fn new(
        device: &Device,
        scene: &Scene,
        frame_layout: &BindGroupLayout,
        material_layout: &BindGroupLayout,
        sampler: &Sampler,
    ) -> Result<Self> {
        let mut meshes = Vec::new();
        for mesh in &scene.meshes {
            let vertices = device.create_buffer_with("", BufferUsage::VERTEX, &mesh.vertices)?;
            meshes.push((vertices, device.create_buffer_with("", BufferUsage::INDEX, &mesh.indices)?));
        }
        let target = |format| device.create_texture(&TextureDesc::target([scene.side; 2], format));
        let (shadow_map, depth, color) = (target(DEPTH)?, target(DEPTH)?, target(COLOR)?);
        let lights =
            device.create_buffer(&BufferDesc::new(size_of_val(&*scene.lights) as u64, BufferUsage::UNIFORM))?;
        let comparing = device.create_sampler(&SamplerDesc::nearest().compare(Compare::LessEqual))?;
        let frame_group = device.create_bind_group(
            &BindGroupDesc::new(frame_layout).buffer(0, &lights).texture(1, &shadow_map).sampler(2, &comparing),
        )?;
        let post_group =
            device.create_bind_group(&BindGroupDesc::new(material_layout).texture(0, &color).sampler(1, sampler))?;
        Ok(Self { meshes, lights, shadow_map, depth, color, frame_group, post_group })
    }
}

impl Renderer for Ours {
    fn frame(&mut self, scene: &Scene) -> Result<()> {
        match &self.game {
            Some(game) => self.device.submit([self.record_game(scene, game)?])?,
            None if !Workload::DRAWS.contains(&scene.desc.workload) => self.engine_frame(scene)?,
            None => self.device.submit([self.record(scene, 0..scene.items.len())?])?,
        }
        Ok(self.device.wait_idle()?)
    }

    fn picture(&mut self, scene: &Scene) -> Result<Vec<u8>> {
        if let Extra::Chain(_, _, result) = &self.extra {
            return Ok(self.device.read_buffer(result)?.wait()?);
        }
        if scene.desc.workload == Workload::BufferWrite {
            self.device.submit([self.record(scene, 0..scene.items.len())?])?;
        }
        Ok(self.device.read_texture(&self.target)?.wait()?)
    }

    fn chore(&mut self, chore: Chore, data: &[u8]) -> Result<()> {
        fn make_and_drop<T>(chore: Chore, make: impl Fn(usize) -> rhi::Result<T>) -> rhi::Result<()> {
            (0..chore.repeats()).map(make).collect::<rhi::Result<Vec<_>>>().map(drop)
        }
        let device = &self.device;
        let buffer = |size| device.create_buffer(&BufferDesc::new(size, BufferUsage::VERTEX));
        match chore {
            Chore::Buffer => make_and_drop(chore, |_| buffer(Chore::BUFFER_BYTES))?,
            Chore::Texture => {
                make_and_drop(chore, |_| device.create_texture(&TextureDesc::d2([Chore::TEXTURE_SIDE; 2], COLOR)))?
            }
            Chore::BindGroup => make_and_drop(chore, |at| {
                let desc = BindGroupDesc::new(&self.material_layout);
                device.create_bind_group(&desc.texture(0, &self.textures[at]).sampler(1, &self.sampler))
            })?,
            Chore::SmallUpload | Chore::LargeUpload => {
                let target = self.upload_target.take().map_or_else(|| buffer(data.len() as u64), Ok)?;
                chore.writes(data).try_for_each(|(offset, bytes)| device.write_buffer(&target, offset, bytes))?;
                self.upload_target = Some(target);
            }
        }
        // An empty list, because only a submission's completion shows that a backend's thread has caught up.
        device.submit([device.record("").finish()?])?;
        Ok(device.wait_idle()?)
    }

    fn pipeline(&mut self, program: Program, wgsl: String) -> Result<Box<dyn Any>> {
        let shader = self.device.create_shader(ShaderDesc::wgsl(wgsl))?;
        if program == Program::Compute {
            return Ok(Box::new(self.device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?));
        }
        let desc = RenderPipelineDesc::new(&shader).color(COLOR);
        let desc = program.constants().iter().fold(desc, |desc, &(name, value)| desc.constant(name, value));
        Ok(Box::new(self.device.create_render_pipeline(&desc)?))
    }
}
