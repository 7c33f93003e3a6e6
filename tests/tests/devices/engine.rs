//! What the kit cannot show of layers, shared memory, parts of depth and the optional features: switches and captures.

use crate::{
    capture::{captured, replay_on},
    setup::{self, BACKENDS, assert_silent},
};
use rhi::*;

const COLOR: Format = Format::Rgba8Unorm;
const DEPTH: Format = Format::Depth24PlusStencil8;
const FEATURES: Features =
    Features::BORDER_COLORS.union(Features::TEXTURE_ATOMICS).union(Features::DUAL_SOURCE_BLENDING);

const SHADER: &str = "enable dual_source_blending;
    @vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
        return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1);
    }
    @fragment fn by_view(@builtin(view_index) view: u32) -> @location(0) vec4f { return vec4f(f32(view + 1) * 0.2); }

    @group(0) @binding(0) var layers: texture_2d_array<f32>;
    @group(0) @binding(1) var bordered: sampler;
    @group(0) @binding(2) var depth: texture_depth_2d;
    @group(0) @binding(3) var count: texture_storage_2d<r32uint, atomic>;
    struct Both { @location(0) @blend_src(0) color: vec4f, @location(0) @blend_src(1) weight: vec4f }
    @fragment fn gather(@builtin(position) at: vec4f) -> Both {
        textureAtomicAdd(count, vec2u(), 1u);
        let second = textureSampleLevel(layers, bordered, vec2f(0.5), 1, 0).r;
        let outside = textureSampleLevel(layers, bordered, vec2f(9), 0, 0).r;
        return Both(vec4f(second, outside, textureLoad(depth, vec2u(at.xy), 0), 1), vec4f(1, 0.6, 1, 1));
    }";

/// Every object is made once, and every frame uses them all.
struct Renderer {
    device: Device,
    pipelines: [RenderPipeline; 2],
    group: BindGroup,
    shared: Vec<Texture>,
    textures: [Texture; 6],
}

impl Renderer {
    fn new(device: &Device) -> Result<Self> {
        let desc = RenderPipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(SHADER))?);
        let by_view = device.create_render_pipeline(&desc.clone().fragment_entry("by_view").color(COLOR).views(2))?;
        let weigh = BlendEquation { src: BlendFactor::Src1, dst: BlendFactor::Zero, op: BlendOp::Add };
        let desc = desc.fragment_entry("gather").color(ColorOutput::new(COLOR).blend(Blend::new(weigh, weigh)));
        let gather = device.create_render_pipeline(&desc.depth(DEPTH, Compare::Always).depth_write(false))?;

        let target = |format| TextureDesc::target([2, 1], format);
        let usage = TextureUsage::SAMPLED | TextureUsage::RENDER_TARGET;
        let layers = device.create_texture(&TextureDesc::new(TextureKind::D2Array, [2, 1, 2], COLOR).usage(usage))?;
        let count = device.create_texture(&TextureDesc::d2([1, 1], Format::R32Uint).usage(TextureUsage::STORAGE))?;
        let [resolved, depth, picture] = [DEPTH, DEPTH, COLOR].map(|format| device.create_texture(&target(format)));
        let (resolved, depth, picture) = (resolved?, depth?, picture?);
        let samples = device.create_texture(&target(DEPTH).samples(4))?;

        let sampler = device.create_sampler(&SamplerDesc::nearest().border(BorderColor::White))?;
        let (layout, view) =
            (gather.bind_group_layout(0)?, device.create_view(&depth, &ViewDesc::new().aspect(Aspect::Depth))?);
        let desc = BindGroupDesc::new(&layout).texture(0, &layers).sampler(1, &sampler).texture(2, &view);
        Ok(Self {
            device: device.clone(),
            pipelines: [by_view, gather],
            group: device.create_bind_group(&desc.texture(3, &count))?,
            shared: device.create_aliased_targets(&[target(Format::R32Float), target(COLOR)])?,
            textures: [layers, count, samples, resolved, depth, picture],
        })
    }

    fn frame(&self) -> Result<Vec<u8>> {
        let ([layers, _, samples, resolved, depth, picture], mut list) = (&self.textures, self.device.record("frame"));
        list.render(&[Target::clear(layers, Color::BLACK)], |pass| {
            pass.set_pipeline(&self.pipelines[0]);
            pass.draw(0..3, 0..1);
        });
        list.render(&[Target::clear_depth(samples, 0.2).resolve(resolved).depth_resolve(DepthResolve::Max)], |_| {});
        list.render(&[Target::clear_depth(depth, 0.8)], |_| {});
        list.copy_texture(resolved.mip(0).rect([0, 0], [1, 1]), depth.mip(0).rect([1, 0], [1, 1]));
        list.render(&[Target::clear(&self.shared[0], Color::WHITE)], |_| {});
        list.render(
            &[Target::clear(&self.shared[1], Color::BLACK), Target::read_only_depth(depth).clear_stencil(3)],
            |pass| {
                pass.set_pipeline(&self.pipelines[1]);
                pass.set_bind_group(0, &self.group, &[]);
                pass.draw(0..3, 0..1);
            },
        );
        list.copy_texture(&self.shared[1], picture);
        self.device.submit([list.finish()?])?;
        self.device.end_frame(picture)?;
        self.device.read_texture(picture)?.wait()
    }
}

#[test]
fn all_of_it_survives_each_switch_and_replays_on_every_backend() -> Result<()> {
    const PICTURE: [u8; 8] = [102, 153, 204, 255, 102, 153, 51, 255];
    let Some(_) = setup::open(BACKENDS[0]) else { return Ok(()) };
    let device = setup::root().open(&setup::desc(BACKENDS[0]).features(FEATURES))?;
    let renderer = Renderer::new(&device)?;
    assert_eq!(renderer.frame()?, PICTURE);
    for (frames, backend) in (2..).zip(BACKENDS.iter().rev()) {
        device.switch_to(backend)?;
        let bytes = captured(&device, "..", || renderer.frame().map(|it| assert_eq!(it, PICTURE, "on {backend}")));
        assert_eq!(device.read_texture(&renderer.textures[1])?.wait_as::<u32>()?, [2 * frames], "on {backend}");
        assert_silent(&device);
        for other in BACKENDS {
            let mut replay = replay_on(other, &bytes)?;
            let frame = replay.next_frame()?.unwrap();
            assert_eq!(replay.device().read_texture(&frame)?.wait()?, PICTURE, "from {backend} on {other}");
            assert_silent(replay.device());
        }
    }
    Ok(())
}

#[test]
fn a_feature_that_is_in_use_bars_a_switch_to_where_it_is_absent() -> Result<()> {
    let Some(_) = setup::open(BACKENDS[0]) else { return Ok(()) };
    let device = setup::root().open(&setup::desc("null").optional_features(Features::FLOAT_ATOMICS))?;
    let text = "@group(0) @binding(0) var<storage, read_write> n: atomic<f32>;
        @compute @workgroup_size(1) fn main() { atomicAdd(&n, 1); }";
    let pipeline =
        device.create_compute_pipeline(&ComputePipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(text))?))?;
    let error = device.switch_to("gl").unwrap_err().to_string();
    assert!(error.contains("FLOAT_ATOMICS"), "{error}");
    drop(pipeline);
    device.switch_to("gl").map(drop)
}

#[test]
fn mistakes_are_named() -> Result<()> {
    let open = |features| setup::root().open(&DeviceDesc::new().backend("null").features(features));
    let (device, plain) =
        (open(FEATURES | Features::PIPELINE_STATISTICS | Features::TIMESTAMPS)?, open(Features::empty())?);
    let renderer = Renderer::new(&device)?;
    let (Renderer { shared, pipelines, .. }, [layers, _, samples, resolved, depth, picture]) =
        (&renderer, &renderer.textures);
    let (work, times) = (
        device.create_query_set("work", QueryKind::Statistics, 2)?,
        device.create_query_set("times", QueryKind::Timestamp, 1)?,
    );
    let list = |record: &dyn Fn(&mut CommandList)| {
        let mut list = device.record("frame");
        record(&mut list);
        list.finish().and_then(|list| device.submit([list]))
    };
    let pass = |target: Target, record: &dyn Fn(&mut RenderPass)| list(&|list| list.render(&[target], record));
    let clear = |list: &mut CommandList, target: &Texture| list.render(&[Target::clear(target, Color::BLACK)], |_| {});
    let draw = |pass: &mut RenderPass| {
        pass.set_pipeline(&pipelines[0]);
        pass.draw(0..3, 0..1);
    };
    let shader = plain.create_shader(ShaderDesc::wgsl(SHADER))?;
    let by_view = RenderPipelineDesc::new(&shader).fragment_entry("by_view").color(COLOR);
    let mistakes = [
        ("views", pass(Target::load(picture), &draw)),
        ("several views", pass(Target::load(layers), &|pass| pass.statistics_query(&work, 0, |_| {}))),
        ("1 to 16 views", plain.create_render_pipeline(&by_view.clone().views(17)).map(drop)),
        ("TEXTURE_ATOMICS", plain.create_render_pipeline(&by_view.fragment_entry("gather")).map(drop)),
        ("BORDER_COLORS", plain.create_sampler(&SamplerDesc::linear().border(BorderColor::White)).map(drop)),
        ("LOD_BIAS", plain.create_sampler(&SamplerDesc::linear().lod_bias(1.0)).map(drop)),
        ("EXACT_OCCLUSION", plain.create_query_set("", QueryKind::ExactOcclusion, 1).map(drop)),
        ("TIMESTAMPS", plain.calibrate_clocks().map(drop)),
        ("PASS_TIMESTAMPS", pass(Target::load(picture), &|pass| pass.write_timestamp(&times, 0))),
        (
            "inside another",
            pass(Target::load(picture), &|pass| {
                pass.statistics_query(&work, 0, |pass| pass.statistics_query(&work, 1, |_| {}))
            }),
        ),
        ("Timestamp queries", pass(Target::load(picture), &|pass| pass.statistics_query(&times, 0, |_| {}))),
        ("one mip", device.create_aliased_targets(&[TextureDesc::target([4, 4], COLOR).mips(2)]).map(drop)),
        ("memory", pass(Target::load(&shared[1]), &|_| {})),
        ("memory", device.read_texture(&shared[1]).map(drop)),
        ("memory", list(&|list| list.render(&[0, 1].map(|it| Target::clear(&shared[it], Color::BLACK)), |_| {}))),
        (
            "memory",
            list(&|list| {
                clear(list, &shared[1]);
                clear(list, &shared[0]);
                list.copy_texture(&shared[1], picture);
            }),
        ),
        ("resolve", pass(Target::load(depth).resolve(resolved), &|_| {})),
        ("must have depth", pass(Target::load(samples).resolve(picture), &|_| {})),
        ("read-only", pass(Target::read_only_depth(picture), &|_| {})),
    ];
    for (number, (words, outcome)) in mistakes.into_iter().enumerate() {
        let error = outcome.expect_err(&format!("mistake {number}")).to_string();
        eprintln!("{error}");
        assert!(error.contains(words), "mistake {number}: {error}");
    }
    renderer.frame().map(drop)
}

#[test]
fn filtering_depth_needs_its_feature() -> Result<()> {
    let text = "@group(0) @binding(0) var depth: texture_depth_2d; @group(0) @binding(1) var how: sampler;
        @compute @workgroup_size(1) fn main() { _ = textureSampleLevel(depth, how, vec2f(), 0); }";
    let bindings =
        [Binding::texture(0, TextureKind::D2, SampleType::Depth), Binding::sampler(1, SamplerKind::Filtering)];
    let create = |features| {
        let device = setup::root().open(&setup::desc("null").features(features))?;
        let desc = ComputePipelineDesc::new(&device.create_shader(ShaderDesc::wgsl(text))?);
        device.create_compute_pipeline(&desc.layout(0, &device.create_bind_group_layout(&bindings)?))
    };
    assert!(create(Features::empty()).unwrap_err().to_string().contains("DEPTH_FILTER"));
    create(Features::DEPTH_FILTER).map(drop)
}
