//! The scene through wgpu's API. It is built twice, for the versions of wgpu that its two parents name `api`.

mod engine;

use super::{
    api::{util::DeviceExt, *},
    texture,
};
use crate::{
    program::Program,
    scene::{self, IMMEDIATE_BYTES, Item, OBJECT_BYTES, POST_PIPELINE, SHADOW_PIPELINE, Scene, VERTEX_BYTES, Workload},
    subject::{Chore, Renderer},
};
use anyhow::Result;
use engine::Extra;
use std::any::Any;

const COLOR: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

pub struct Wgpu {
    device: Device,
    queue: Queue,
    pipelines: Vec<RenderPipeline>,
    target: TextureView,
    objects: Buffer,
    object_group: BindGroup,
    material_layout: BindGroupLayout,
    sampler: Sampler,
    textures: Vec<TextureView>,
    materials: Vec<BindGroup>,
    game: Option<Game>,
    extra: Extra,
    upload_target: Option<Buffer>,
}

struct Game {
    meshes: Vec<(Buffer, Buffer)>,
    lights: Buffer,
    shadow_map: TextureView,
    depth: TextureView,
    color: TextureView,
    frame_group: BindGroup,
    post_group: BindGroup,
}

impl Wgpu {
    pub fn new((device, queue): (Device, Queue), scene: &Scene) -> Self {
        let layouts = layouts(&device, scene);
        let module = device.create_shader_module(ShaderModuleDescriptor {
            label: None,
            source: ShaderSource::Wgsl(scene.wgsl().into()),
        });
        let pipelines = scene.pipelines.iter().map(|desc| pipeline(&device, &module, &layouts, desc)).collect();
        let [object_layout, material_layout, frame_layout] = layouts;

        let sampler = device.create_sampler(&SamplerDescriptor::default());
        let filled = |texel: &[u8; 4]| {
            let view = texture(&device, 1, COLOR, TextureUsages::COPY_DST);
            queue.write_texture(view.texture().as_image_copy(), texel, Default::default(), view.texture().size());
            view
        };
        let textures: Vec<_> = scene.materials.iter().map(filled).collect();
        let filled = |contents: &[u8], usage| {
            device.create_buffer_init(&util::BufferInitDescriptor { label: None, contents, usage })
        };
        let uniform = BufferUsages::UNIFORM | BufferUsages::COPY_DST;
        let objects = filled(bytemuck::cast_slice(&scene.first_objects()), uniform);
        let one_object = BufferBinding { buffer: &objects, offset: 0, size: BufferSize::new(OBJECT_BYTES.into()) };
        let target = |format, usage| texture(&device, scene.side, format, TextureUsages::RENDER_ATTACHMENT | usage);

        let game = (scene.desc.workload == Workload::Game).then(|| {
            let [shadow_map, depth, color] = [DEPTH, DEPTH, COLOR].map(|format| target(format, TextureUsages::empty()));
            let lights = buffer(&device, size_of_val(&*scene.lights) as u64, uniform);
            let compare = Some(CompareFunction::LessEqual);
            let comparing = device.create_sampler(&SamplerDescriptor { compare, ..Default::default() });
            let mesh = |mesh: &scene::Mesh| {
                let vertices = filled(bytemuck::cast_slice(&mesh.vertices), BufferUsages::VERTEX);
                (vertices, filled(bytemuck::cast_slice(&mesh.indices), BufferUsages::INDEX))
            };
            let frame = [
                lights.as_entire_binding(),
                BindingResource::TextureView(&shadow_map),
                BindingResource::Sampler(&comparing),
            ];
            let frame_group = group(&device, &frame_layout, frame);
            let post_group = material(&device, &material_layout, &color, &sampler);
            let meshes = scene.meshes.iter().map(mesh).collect();
            Game { meshes, lights, shadow_map, depth, color, frame_group, post_group }
        });
        let this = Self {
            extra: Extra::Nothing,
            pipelines,
            target: target(COLOR, TextureUsages::COPY_SRC),
            object_group: group(&device, &object_layout, [BindingResource::Buffer(one_object)]),
            materials: textures.iter().map(|view| material(&device, &material_layout, view, &sampler)).collect(),
            objects,
            material_layout,
            sampler,
            textures,
            game,
            upload_target: None,
            device,
            queue,
        };
        Self { extra: this.extra(scene, &module, &object_layout), ..this }
    }

    fn record(&self, encoder: &mut CommandEncoder, scene: &Scene) {
        let mut pass = begin(encoder, Some(&self.target), None);
        match scene.desc.workload {
            Workload::DynamicOffset | Workload::BufferWrite => {
                pass.set_pipeline(&self.pipelines[0]);
                for index in 0..scene.objects.len() as u32 {
                    pass.set_bind_group(0, &self.object_group, &[index * OBJECT_BYTES]);
                    pass.draw(0..3, 0..1);
                }
            }
            Workload::Immediates => {
                pass.set_pipeline(&self.pipelines[0]);
                for object in &scene.objects {
                    pass.set_immediates(0, bytemuck::bytes_of(&object.uniforms));
                    pass.draw(0..3, 0..1);
                }
            }
            _ => self.draw_textures(&mut pass, scene),
        }
    }

    #[inline(always)]
    fn draw_textures<'a>(&'a self, pass: &mut impl util::RenderEncoder<'a>, scene: &Scene) {
        let mut last = Item::NONE;
        for (index, &item) in (0..).zip(&scene.items) {
            if item.pipeline != last.pipeline {
                pass.set_pipeline(&self.pipelines[usize::from(item.pipeline)]);
            }
            pass.set_bind_group(0, Some(&self.materials[usize::from(item.material)]), &[]);
            pass.draw(index * 3..index * 3 + 3, 0..1);
            last = item;
        }
    }

    fn record_game(&self, encoder: &mut CommandEncoder, scene: &Scene, game: &Game) {
        self.queue.write_buffer(&self.objects, 0, bytemuck::cast_slice(&scene.objects));
        self.queue.write_buffer(&game.lights, 0, bytemuck::cast_slice(&scene.lights));

        let mut pass = begin(encoder, None, Some((&game.shadow_map, StoreOp::Store)));
        pass.set_pipeline(&self.pipelines[SHADOW_PIPELINE]);
        let mut last = Item::NONE;
        for (index, &item) in (0..).zip(scene.shadow_casters()) {
            self.draw_mesh(&mut pass, game, index, item, last);
            last = item;
        }
        drop(pass);

        let mut pass = begin(encoder, Some(&game.color), Some((&game.depth, StoreOp::Discard)));
        pass.set_bind_group(2, &game.frame_group, &[]);
        let mut last = Item::NONE;
        for (index, &item) in (0..).zip(&scene.items) {
            if item.pipeline != last.pipeline {
                pass.set_pipeline(&self.pipelines[usize::from(item.pipeline)]);
            }
            if item.material != last.material {
                pass.set_bind_group(1, &self.materials[usize::from(item.material)], &[]);
            }
            self.draw_mesh(&mut pass, game, index, item, last);
            last = item;
        }
        drop(pass);

        let mut pass = begin(encoder, Some(&self.target), None);
        pass.set_pipeline(&self.pipelines[POST_PIPELINE]);
        pass.set_bind_group(0, &game.post_group, &[]);
        pass.draw(0..3, 0..1);
    }

    #[inline(always)]
    fn draw_mesh(&self, pass: &mut RenderPass, game: &Game, index: u32, item: Item, last: Item) {
        if item.mesh != last.mesh {
            let (vertices, indices) = &game.meshes[usize::from(item.mesh)];
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_index_buffer(indices.slice(..), IndexFormat::Uint16);
        }
        pass.set_bind_group(0, &self.object_group, &[index * OBJECT_BYTES]);
        pass.draw_indexed(0..3, 0, 0..1);
    }

    fn submit_and_wait(&self, commands: Option<CommandBuffer>) -> Result<()> {
        self.queue.submit(commands);
        self.device.poll(PollType::wait_indefinitely())?;
        Ok(())
    }
}

impl Renderer for Wgpu {
    fn frame(&mut self, scene: &Scene) -> Result<()> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        match &self.game {
            Some(game) => self.record_game(&mut encoder, scene, game),
            None if !Workload::DRAWS.contains(&scene.desc.workload) => self.record_engine(&mut encoder, scene),
            None => self.record(&mut encoder, scene),
        }
        self.submit_and_wait(Some(encoder.finish()))
    }

    fn picture(&mut self, scene: &Scene) -> Result<Vec<u8>> {
        let (texture, row) = (self.target.texture(), scene.side * 4);
        let buffer =
            buffer(&self.device, scene.expected().len() as u64, BufferUsages::COPY_DST | BufferUsages::MAP_READ);
        let layout = TexelCopyBufferLayout { bytes_per_row: Some(row), ..Default::default() };
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let destination = TexelCopyBufferInfo { buffer: &buffer, layout };
        if scene.desc.workload == Workload::BufferWrite {
            self.record(&mut encoder, scene);
        }
        match &self.extra {
            Extra::Chain(_, _, result) => encoder.copy_buffer_to_buffer(result, 0, &buffer, 0, None),
            _ => encoder.copy_texture_to_buffer(texture.as_image_copy(), destination, texture.size()),
        }
        encoder.map_buffer_on_submit(&buffer, MapMode::Read, .., drop);
        self.submit_and_wait(Some(encoder.finish()))?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }

    fn chore(&mut self, chore: Chore, data: &[u8]) -> Result<()> {
        fn make_and_drop<T>(chore: Chore, make: impl Fn(usize) -> T) {
            drop((0..chore.repeats()).map(make).collect::<Vec<_>>());
        }
        let (device, usage) = (&self.device, BufferUsages::VERTEX | BufferUsages::COPY_DST);
        match chore {
            Chore::Buffer => make_and_drop(chore, |_| buffer(device, Chore::BUFFER_BYTES, usage)),
            Chore::Texture => {
                make_and_drop(chore, |_| texture(device, Chore::TEXTURE_SIDE, COLOR, TextureUsages::COPY_DST));
            }
            Chore::BindGroup => {
                make_and_drop(chore, |at| material(device, &self.material_layout, &self.textures[at], &self.sampler));
            }
            Chore::SmallUpload | Chore::LargeUpload => {
                let target = self.upload_target.get_or_insert_with(|| buffer(device, data.len() as u64, usage));
                chore.writes(data).for_each(|(offset, bytes)| self.queue.write_buffer(target, offset, bytes));
            }
        }
        self.submit_and_wait(None)
    }

    fn pipeline(&mut self, program: Program, wgsl: String) -> Result<Box<dyn Any>> {
        let source = ShaderSource::Wgsl(wgsl.into());
        let module = &self.device.create_shader_module(ShaderModuleDescriptor { label: None, source });
        let (label, layout, entry_point, cache) = (None, None, None, None);
        let options = || PipelineCompilationOptions { constants: program.constants(), ..Default::default() };
        if program == Program::Compute {
            let desc =
                ComputePipelineDescriptor { label, layout, module, entry_point, compilation_options: options(), cache };
            return Ok(Box::new(self.device.create_compute_pipeline(&desc)));
        }
        let targets = &[Some(COLOR.into())];
        Ok(Box::new(self.device.create_render_pipeline(&RenderPipelineDescriptor {
            label,
            layout,
            vertex: VertexState { module, entry_point, compilation_options: options(), buffers: &[] },
            primitive: PrimitiveState::default(),
            depth_stencil: None,
            multisample: MultisampleState::default(),
            fragment: Some(FragmentState { module, entry_point, compilation_options: options(), targets }),
            multiview_mask: None,
            cache,
        })))
    }
}

/// In the order of [`scene::Group`]. Buffers state their sizes, which spares wgpu a check at each draw.
fn layouts(device: &Device, scene: &Scene) -> [BindGroupLayout; 3] {
    let layout = |visibility, types: &[BindingType]| {
        let entry = |(binding, &ty)| BindGroupLayoutEntry { binding, visibility, ty, count: None };
        let entries: Vec<_> = (0..).zip(types).map(entry).collect();
        device.create_bind_group_layout(&BindGroupLayoutDescriptor { label: None, entries: &entries })
    };
    let uniform = |has_dynamic_offset, size| BindingType::Buffer {
        ty: BufferBindingType::Uniform,
        has_dynamic_offset,
        min_binding_size: BufferSize::new(size),
    };
    let texture = |sample_type| BindingType::Texture {
        sample_type,
        view_dimension: TextureViewDimension::D2,
        multisampled: false,
    };
    let material =
        [texture(TextureSampleType::Float { filterable: true }), BindingType::Sampler(SamplerBindingType::Filtering)];
    let frame = [
        uniform(false, size_of_val(&*scene.lights) as u64),
        texture(TextureSampleType::Depth),
        BindingType::Sampler(SamplerBindingType::Comparison),
    ];
    [
        layout(ShaderStages::VERTEX, &[uniform(true, OBJECT_BYTES.into())]),
        layout(ShaderStages::FRAGMENT, &material),
        layout(ShaderStages::FRAGMENT, &frame),
    ]
}

fn pipeline(
    device: &Device,
    module: &ShaderModule,
    layouts: &[BindGroupLayout],
    desc: &scene::Pipeline,
) -> RenderPipeline {
    let groups: Vec<_> = desc.groups.iter().map(|&group| Some(&layouts[group as usize])).collect();
    let immediate_size = if desc.has_immediates() { IMMEDIATE_BYTES } else { 0 };
    let layout = PipelineLayoutDescriptor { label: None, bind_group_layouts: &groups, immediate_size };
    let vertices = desc.draws_meshes().then_some(Some(VertexBufferLayout {
        array_stride: VERTEX_BYTES.into(),
        step_mode: VertexStepMode::Vertex,
        attributes: &vertex_attr_array![0 => Float32x3],
    }));
    let targets = [Some(COLOR.into())];
    device.create_render_pipeline(&RenderPipelineDescriptor {
        label: None,
        layout: Some(&device.create_pipeline_layout(&layout)),
        vertex: VertexState {
            module,
            entry_point: Some(desc.vertex),
            compilation_options: Default::default(),
            buffers: vertices.as_slice(),
        },
        primitive: PrimitiveState::default(),
        depth_stencil: desc.tests_depth().then(|| DepthStencilState {
            format: DEPTH,
            depth_write_enabled: Some(true),
            depth_compare: Some(CompareFunction::Less),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: MultisampleState::default(),
        fragment: desc.fragment.map(|entry| FragmentState {
            module,
            entry_point: Some(entry),
            compilation_options: Default::default(),
            targets: &targets,
        }),
        multiview_mask: None,
        cache: None,
    })
}

fn buffer(device: &Device, size: u64, usage: BufferUsages) -> Buffer {
    device.create_buffer(&BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

fn group<const N: usize>(device: &Device, layout: &BindGroupLayout, resources: [BindingResource; N]) -> BindGroup {
    let mut bindings = 0..;
    let entries = resources.map(|resource| BindGroupEntry { binding: bindings.next().unwrap_or(0), resource });
    device.create_bind_group(&BindGroupDescriptor { label: None, layout, entries: &entries })
}

fn material(device: &Device, layout: &BindGroupLayout, view: &TextureView, sampler: &Sampler) -> BindGroup {
    group(device, layout, [BindingResource::TextureView(view), BindingResource::Sampler(sampler)])
}

fn begin<'a>(
    encoder: &'a mut CommandEncoder,
    color: Option<&TextureView>,
    depth: Option<(&TextureView, StoreOp)>,
) -> RenderPass<'a> {
    begin_with(encoder, LoadOp::Clear(Color::TRANSPARENT), color, depth)
}

fn begin_with<'a>(
    encoder: &'a mut CommandEncoder,
    load: LoadOp<Color>,
    color: Option<&TextureView>,
    depth: Option<(&TextureView, StoreOp)>,
) -> RenderPass<'a> {
    let ops = Operations { load, store: StoreOp::Store };
    let color =
        color.map(|view| Some(RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops }));
    encoder.begin_render_pass(&RenderPassDescriptor {
        color_attachments: color.as_slice(),
        depth_stencil_attachment: depth.map(|(view, store)| RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(Operations { load: LoadOp::Clear(1.0), store }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}
