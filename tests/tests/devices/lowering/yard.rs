//! A frame of four pixels that needs tables, rays and a mesh stage.

use crate::setup;
use rhi::*;

pub const FEATURES: Features = Features::BINDLESS.union(Features::RAY_QUERY).union(Features::MESH_SHADERS);

pub fn desc(backend: &str) -> DeviceDesc {
    setup::desc(backend).features(FEATURES)
}

pub struct Yard {
    pub device: Device,
    pub images: ResourceTable,
    pub words: ResourceTable,
    pub wall: AccelerationStructure,
    pub scene: AccelerationStructure,
    pub pipeline: RenderPipeline,
    pub group: BindGroup,
    pub target: Texture,
}

impl Yard {
    /// It shows `Self::expected(0)`.
    pub fn new(device: &Device, contents: Contents) -> Result<Self> {
        let shader = device.create_shader(include_wgsl!("yard.wgsl"))?;
        let pipeline = device.create_render_pipeline(&RenderPipelineDesc::new(&shader).color(Format::Rgba8Uint))?;
        let [images, samplers, words] =
            [TableDesc::textures(4).label("images"), TableDesc::samplers(1), TableDesc::buffers(4)]
                .map(|it| device.create_table(&it));
        let (images, samplers, words) = (images?, samplers?, words?);
        device.set_slot(&samplers, 0, &device.create_sampler(&SamplerDesc::linear())?)?;
        let wall = device.create_acceleration_structure(
            &AccelerationDesc::triangles(1).label("wall").refits(true).contents(contents),
        )?;
        let scene =
            device.create_acceleration_structure(&AccelerationDesc::instances(4).label("scene").contents(contents))?;
        let layout = pipeline.bind_group_layout(0)?;
        let group = BindGroupDesc::new(&layout).table(0, &images).table(1, &samplers).table(2, &words);
        let group = device.create_bind_group(&group.acceleration_structure(3, &scene))?;
        let target = device.create_texture(&TextureDesc::target([4, 1], Format::Rgba8Uint))?;
        let yard = Self { device: device.clone(), images, words, wall, scene, pipeline, group, target };
        yard.place_walls()?;
        yard.change(0).map(|()| yard)
    }

    pub fn place_walls(&self) -> Result<()> {
        let place = |x: f32| {
            RayInstance::new(0).transform([[1.0, 0.0, 0.0, x * 10.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, x]])
        };
        let instances = self.device.create_buffer_with("", BufferUsage::STORAGE, &[0.0, 1.0, 2.0, 3.0].map(place))?;
        self.run(|list| list.build_instances(&self.scene, &[&self.wall], &instances))
    }

    /// Gives the slots new resources and moves the wall. Only the tables and the structure keep what they are given.
    pub fn change(&self, step: u8) -> Result<()> {
        for slot in 0..4 {
            let image =
                self.device.create_texture(&TextureDesc::d2([1, 1], Format::R8Unorm).contents(Contents::Shadow))?;
            self.device.write_texture(&image, &[10 + step + slot])?;
            self.device.set_slot(&self.images, slot.into(), &image)?;
            let word =
                self.device.create_buffer(&BufferDesc::new(4, BufferUsage::STORAGE).contents(Contents::Shadow))?;
            self.device.write_buffer(&word, 0, &[u32::from(100 + step + slot)])?;
            self.device.set_slot(&self.words, slot.into(), &word)?;
        }
        self.device.clear_slot(&self.images, u32::from(step % 4))?;
        let z = f32::from(step + 1);
        let corners =
            self.device.create_buffer_with("", BufferUsage::STORAGE, &[-2.0, -2.0, z, 2.0, -2.0, z, 0.0, 2.0, z])?;
        self.run(|list| {
            list.refit_structure(&self.wall, &[RayGeometry::triangles(&corners, 12)]);
            list.clear_buffer(&corners);
        })
    }

    pub fn expected(step: u8) -> Vec<[u8; 4]> {
        (0..4).map(|x| [if x == step % 4 { 0 } else { 10 + step + x }, 100 + step + x, step + 1 + x, 1]).collect()
    }

    pub fn run(&self, record: impl FnOnce(&mut CommandList)) -> Result<()> {
        let mut list = self.device.record("yard");
        record(&mut list);
        self.device.submit([list.finish()?])
    }

    pub fn record(&self, list: &mut CommandList, draw: impl FnOnce(&mut RenderPass)) {
        list.render(&[Target::clear(&self.target, Color::TRANSPARENT)], |pass| {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, &self.group, &[]);
            draw(pass);
        });
    }

    pub fn frame(&self) -> Result<Vec<[u8; 4]>> {
        self.run(|list| self.record(list, |pass| pass.draw_mesh([4, 1, 1])))?;
        self.device.end_frame(&self.target)?;
        self.picture()
    }

    pub fn picture(&self) -> Result<Vec<[u8; 4]>> {
        self.device.read_texture(&self.target)?.wait_as()
    }
}
