//! Tables of textures, samplers and buffers.

mod changes;
mod sampling;

use crate::cases::prelude::*;

/// Column `x` shows the first texel of slot `x`.
const SHOW: &str = "@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
    @fragment fn main(in: Cover) -> @location(0) vec4f { return textureLoad(images[u32(in.position.x)], vec2(0), 0); }";

pub fn add(cases: &mut Cases) {
    cases.add("textures", textures);
    cases.add("formats", formats);
    cases.add("buffers", buffers);
    cases.add("100000-slots", many_slots);
    cases.add("vertex-stage-in-a-bundle", vertex_stage);
    cases.add("glsl", glsl);
    sampling::add(cases);
    changes::add(cases);
}

fn table_of<'a, T: 'a>(gpu: &Gpu, desc: &TableDesc, all: impl IntoIterator<Item = &'a T>) -> Outcome<ResourceTable>
where
    &'a T: Into<SlotResource<'a>>,
{
    let table = gpu.create_table(desc)?;
    (0..).zip(all).try_for_each(|(index, resource)| gpu.set_slot(&table, index, resource))?;
    Ok(table)
}

/// One texel whose red is `value`.
fn dot(gpu: &Gpu, value: u8) -> Outcome<Texture> {
    let texture = gpu.texture(&TextureDesc::d2([1, 1], Format::Rgba8Unorm))?;
    gpu.write_texture(&texture, &[value, 0, 0, 255])?;
    Ok(texture)
}

/// What [`dot`] holds or, for zero, an empty slot.
fn dotted(value: u32) -> Texel {
    if value == 0 { NOTHING } else { red(f64::from(value) / 255.0) }
}

/// Neighbouring pixels read different slots, of which some are empty and some past the end. All measure the same mips,
/// since llvmpipe measures one for them all, in a table or not.
fn textures(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var images: binding_array<texture_2d<f32>, 4>;
        fn last_texel(image: texture_2d<f32>, mip: u32) -> vec4f {
            let level = min(mip, textureNumLevels(image) - 1);
            let size = select(max(textureDimensions(image) >> vec2(level), vec2(1)), textureDimensions(image, 1), level == 1);
            return textureLoad(image, size - 1, level);
        }
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            return last_texel(images[i32(in.position.x) - 1], u32(in.position.y));
        }";
    let image = |seed| Image::noise(gpu, &TextureDesc::d2([seed + 1, 9 - seed], Format::Rgba8Unorm).all_mips(), seed);
    let images = (0..7).map(image).collect::<Outcome<Vec<_>>>()?;
    let table = table_of(gpu, &TableDesc::textures(9), images.iter().map(|image| &image.texture))?;
    gpu.expect(&gpu.shade([12, 4], Format::Rgba8Unorm, wgsl, &[&table])?, EXACT, |x, y| {
        images.get((x as usize).wrapping_sub(1)).map_or(NOTHING, |image| {
            let mip = y.min(image.texture.mips() - 1);
            image.texel(mip, image.texture.mip_size(mip).map(|side| side - 1))
        })
    })
}

/// One table holds every format that can be filtered, and a view of one layer.
fn formats(gpu: &Gpu) -> Outcome {
    let fits = |format: &&Format| {
        gpu.format_support(**format).contains(FormatSupport::FILTER)
            && !format.is_compressed()
            && !format.is_depth_stencil()
    };
    let image = |&format| Image::noise(gpu, &TextureDesc::d2([2, 2], format), 3);
    let images = Format::ALL.iter().filter(fits).map(image).collect::<Outcome<Vec<_>>>()?;
    let layers =
        Image::noise(gpu, &TextureDesc::new(TextureKind::D2Array, [4, 4, 3], Format::Rgba8Unorm).all_mips(), 1)?;
    let count = images.len() as u32;
    let table = table_of(gpu, &TableDesc::textures(count + 1), images.iter().map(|image| &image.texture))?;
    gpu.set_slot(&table, count, &gpu.image_view(&layers.texture, 1, 2)?.0)?;
    gpu.expect(&gpu.shade([count + 1, 1], Format::Rgba32Float, SHOW, &[&table])?, STEP, |x, _| {
        images.get(x as usize).map_or(layers.texel(1, [0, 0, 2]), |image| image.texel(0, [0; 3]))
    })
}

fn buffers(gpu: &Gpu) -> Outcome {
    let wgsl = "struct Mesh { scale: mat2x2f, tint: vec3f, items: array<vec2u> }
        @group(0) @binding(0) var<storage> meshes: binding_array<Mesh>;
        @group(0) @binding(1) var<storage, read_write> out: array<vec4u>;
        @compute @workgroup_size(8) fn main(@builtin(local_invocation_index) i: u32) {
            let mesh = &meshes[i];
            let count = arrayLength(&mesh.items);
            out[i] = vec4(count, u32(mesh.scale[1].x + mesh.tint.z), mesh.items[count - 1].y, meshes[i].items[0].x);
        }";
    let words = |first: u32, items: u32| {
        let head = (first..first + 8).map(|value| (value as f32).to_bits());
        head.chain(first + 100..first + 100 + items * 2).collect::<Vec<_>>()
    };
    let own = (1..5).map(|items| gpu.buffer(BufferUsage::STORAGE, &words(items * 1000, items)));
    let table = table_of(gpu, &TableDesc::buffers(7), &own.collect::<Outcome<Vec<_>>>()?)?;
    let shared = gpu.buffer(BufferUsage::STORAGE, &[vec![9; 64], words(5000, 5), vec![9; 64]].concat())?;
    gpu.set_slot(&table, 4, shared.slice(256..256 + 72))?;
    let out = gpu.output(32)?;
    gpu.dispatch(wgsl, &[&table, &out], [1; 3])?;
    let expected = |n: u32| if n < 6 { [n, n * 2000 + 8, n * 1002 + 99, n * 1000 + 100] } else { [0; 4] };
    same("the results", &gpu.read(&out)?, &Vec::from_iter((1..9).map(expected)))
}

fn many_slots(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var images: binding_array<texture_2d<f32>, 100000>;
        @fragment fn main(in: Cover) -> @location(0) vec4f {
            return textureLoad(images[u32(in.position.y) * 400 + u32(in.position.x)], vec2(0), 0);
        }";
    let table = gpu.create_table(&TableDesc::textures(100_000))?;
    (0..100_000)
        .step_by(23)
        .try_for_each(|slot| Outcome::Ok(gpu.set_slot(&table, slot, &dot(gpu, (slot % 251 + 1) as u8)?)?))?;
    gpu.expect(&gpu.shade([400, 250], Format::Rgba8Unorm, wgsl, &[&table])?, EXACT, |x, y| {
        let slot = y * 400 + x;
        dotted(if slot % 23 == 0 { slot % 251 + 1 } else { 0 })
    })
}

/// The slots are set after the bundle is made.
fn vertex_stage(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var images: binding_array<texture_2d<f32>>;
        @vertex fn main(@builtin(vertex_index) x: u32) -> Point {
            return Point(centre(x, 0), textureLoad(images[x], vec2(0), 0));
        }";
    let (pipeline, table) = (gpu.pipeline(&gpu.points("f32", wgsl)?)?, gpu.create_table(&TableDesc::textures(16))?);
    let (group, target) =
        (gpu.group(&pipeline.bind_group_layout(0)?, &[&table])?, gpu.target(CANVAS, Format::Rgba32Float)?);
    let bundle = gpu.create_bundle("points", |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..16, 0..1);
    })?;
    (0..16).try_for_each(|slot| Outcome::Ok(gpu.set_slot(&table, slot, &dot(gpu, slot as u8 + 1)?)?))?;
    gpu.render(&[Target::load(&target)], |pass| pass.run_bundle(&bundle))?;
    gpu.expect(&target, 1e-6, |x, y| dotted(if y == 0 { x + 1 } else { 0 }))
}

/// Combined and separate samplers, a long array, and two kinds of block that share a table.
fn glsl(gpu: &Gpu) -> Outcome {
    let glsl = "#version 450
        #extension GL_EXT_nonuniform_qualifier : require
        layout(binding = 0) uniform sampler2D combined[];
        layout(binding = 1) uniform texture2D images[4096];
        layout(binding = 2) uniform sampler how;
        layout(binding = 3) readonly buffer Scale { float scale; } scales[];
        layout(binding = 3) buffer List { float first; uvec2 items[]; } lists[];
        layout(location = 0) out vec4 color;
        float tap(sampler2D image) { return texture(image, vec2(0.5)).x; }
        void main() {
            int x = int(gl_FragCoord.x);
            color = vec4(
                tap(combined[nonuniformEXT(x)]) * 255, texture(nonuniformEXT(sampler2D(images[x], how)), vec2(0.5)).x * 255,
                scales[nonuniformEXT(x)].scale, lists[nonuniformEXT(x)].items.length() * 10 + lists[nonuniformEXT(x)].items[0].y);
        }";
    let shader = gpu.create_shader(ShaderDesc::glsl(glsl, Stages::FRAGMENT))?;
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&shader).color(Format::Rgba32Float))?;
    let (dots, sampler) = ([dot(gpu, 5)?, dot(gpu, 6)?], gpu.create_sampler(&SamplerDesc::linear())?);
    let buffer = |words: &[u32]| gpu.buffer(BufferUsage::STORAGE, words);
    let buffers = [buffer(&[2f32.to_bits(), 0, 0, 7])?, buffer(&[3f32.to_bits(), 0, 0, 8, 0, 0])?];
    let (images, buffers) =
        (table_of(gpu, &TableDesc::textures(2), &dots)?, table_of(gpu, &TableDesc::buffers(2), &buffers)?);
    let (samplers, layout) = (table_of(gpu, &TableDesc::samplers(2), [&sampler; 2])?, pipeline.bind_group_layout(0)?);
    let group = BindGroupDesc::new(&layout).table(0, &images).table(500, &samplers).table(1, &images);
    let group = gpu.create_bind_group(&group.sampler(2, &sampler).table(3, &buffers))?;
    let picture = gpu.paint(Format::Rgba32Float, &pipeline, |pass| {
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    picture
        .expect(0.01, |x, _| [[5.0, 5.0, 2.0, 17.0], [6.0, 6.0, 3.0, 28.0]].get(x as usize).copied().unwrap_or(NOTHING))
}
