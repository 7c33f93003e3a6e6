//! Passes that draw into several layers at once.

use crate::cases::prelude::*;

const VIEWS: u32 = 3;

/// Each view draws the column of its index, further right for each instance, in a red that tells the view.
const COLUMNS: &str = "
    struct In { @builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32, @builtin(view_index) view: u32 }
    @vertex fn column(in: In) -> @builtin(position) vec4f {
        let at = vec2f(f32((0x2cu >> in.corner) & 1), f32((0x32u >> in.corner) & 1));
        return clip(vec2f(f32(in.view + 4 * in.instance) + at.x, at.y * 8), f32(in.view + 1) / 8);
    }
    @fragment fn main(@builtin(view_index) view: u32) -> @location(0) vec4f { return vec4f(f32(view + 1) / 5, 0, 0, 1); }";

pub fn add(cases: &mut Cases) {
    cases.add("view-index", |gpu| columns(gpu, 1, |pass, _| pass.draw(0..6, 0..1)));
    cases
        .add("indirect", |gpu| columns(gpu, 2, |pass, arguments| pass.draw_indirect(arguments)))
        .needs(Features::COMPUTE);
    cases.add("bundle", bundle);
    cases.add("same-in-each", same_in_each);
    cases.add("cube", cube);
    cases.add("storage", storage).needs(Features::COMPUTE);
    cases.add("glsl", glsl);
}

fn layered(gpu: &Gpu, layers: u32, format: Format) -> Outcome<Texture> {
    let desc = TextureDesc::new(TextureKind::D2Array, [CANVAS[0], CANVAS[1], layers], format);
    gpu.texture(&desc.usage(TextureUsage::RENDER_TARGET | TextureUsage::SAMPLED))
}

fn is_drawn(x: u32, y: u32, instances: u32) -> bool {
    x % 4 == y / CANVAS[1] && x / 4 < instances
}

fn expect_columns(gpu: &Gpu, color: &Texture, instances: u32) -> Outcome {
    gpu.expect(color, STEP, |x, y| if is_drawn(x, y, instances) { red(f64::from(x % 4 + 1) / 5.0) } else { BLUE })
}

fn columns(gpu: &Gpu, instances: u32, draw: impl FnOnce(&mut RenderPass, &Buffer)) -> Outcome {
    let desc = gpu.on_canvas(COLUMNS)?.color(Format::Rgba8Unorm).depth(Format::Depth32Float, Compare::Less);
    let (color, depth) = (layered(gpu, VIEWS, Format::Rgba8Unorm)?, layered(gpu, VIEWS, Format::Depth32Float)?);
    let (pipeline, arguments) =
        (gpu.pipeline(&desc.views(VIEWS))?, gpu.buffer(BufferUsage::INDIRECT, &[6, instances, 0, 0])?);
    gpu.render(&[Target::clear(&color, BLUE), Target::clear_depth(&depth, 1.0)], |pass| {
        pass.set_pipeline(&pipeline);
        draw(pass, &arguments);
    })?;
    expect_columns(gpu, &color, instances)?;
    gpu.expect(&depth, 1e-6, |x, y| red(if is_drawn(x, y, instances) { f64::from(x % 4 + 1) / 8.0 } else { 1.0 }))
}

fn bundle(gpu: &Gpu) -> Outcome {
    let pipeline = gpu.pipeline(&gpu.on_canvas(COLUMNS)?.color(Format::Rgba8Unorm).views(VIEWS))?;
    let bundle = gpu.create_bundle("columns", |pass| {
        pass.set_pipeline(&pipeline);
        pass.draw(0..6, 0..3);
    })?;
    let color = layered(gpu, VIEWS, Format::Rgba8Unorm)?;
    gpu.render(&[Target::clear(&color, BLUE)], |pass| pass.run_bundle(&bundle))?;
    expect_columns(gpu, &color, 3)
}

/// Through a view of the middle layers, which the others must not feel.
fn same_in_each(gpu: &Gpu) -> Outcome {
    let pipeline = gpu.pipeline(&gpu.rects()?.color(Format::Rgba8Unorm).views(2))?;
    let (color, rect) = (layered(gpu, 4, Format::Rgba8Unorm)?, Rect::new(2..9, 1..4, RED));
    let middle = gpu.create_view(&color, &ViewDesc::new().layers(1..3))?;
    gpu.render(&[Target::clear(&middle, GREEN)], |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_scissor([0, 0], [5, 8]);
        rect.draw(pass);
    })?;
    gpu.expect(&color, EXACT, |x, y| match y / CANVAS[1] {
        1 | 2 => rect.at(x, y % CANVAS[1]).filter(|_| x < 5).unwrap_or(GREEN),
        _ => NOTHING,
    })
}

fn cube(gpu: &Gpu) -> Outcome {
    let wgsl = "@fragment fn main(@builtin(view_index) face: u32) -> @location(0) u32 { return face + 10; }";
    let pipeline = gpu.pipeline(&gpu.cover(wgsl)?.color(Format::R32Uint).views(6))?;
    let cube = gpu.texture(&TextureDesc::cube(4, Format::R32Uint).usage(TextureUsage::RENDER_TARGET))?;
    gpu.render(&[Target::load(&cube)], |pass| {
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
    })?;
    gpu.expect(&cube, EXACT, |_, y| red(y / 4 + 10))
}

fn storage(gpu: &Gpu) -> Outcome {
    let wgsl = "@group(0) @binding(0) var<storage, read_write> counts: array<atomic<u32>, 4>;
        @fragment fn main(@builtin(view_index) view: u32) -> @location(0) vec4f {
            atomicAdd(&counts[view], 1);
            atomicAdd(&counts[3], 1);
            return vec4f();
        }";
    let pipeline = gpu.pipeline(&gpu.cover(wgsl)?.color(Format::Rgba8Unorm).views(VIEWS))?;
    let (color, counts) = (layered(gpu, VIEWS, Format::Rgba8Unorm)?, gpu.output(4)?);
    let group = gpu.group(&pipeline.bind_group_layout(0)?, &[&counts])?;
    gpu.render(&[Target::clear(&color, BLUE)], |pass| {
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &group, &[]);
        pass.draw(0..3, 0..1);
    })?;
    same("the fragments", &gpu.read::<u32>(&counts)?, &[128, 128, 128, 384])
}

fn glsl(gpu: &Gpu) -> Outcome {
    let text = "#version 450
        #extension GL_EXT_multiview : require
        layout(location = 0) out uint color;
        void main() { color = 7 * gl_ViewIndex; }";
    let fragment = gpu.create_shader(ShaderDesc::glsl(text, Stages::FRAGMENT))?;
    let pipeline = gpu.pipeline(&gpu.cover("")?.fragment_shader(&fragment).color(Format::R32Uint).views(2))?;
    let color = layered(gpu, 2, Format::R32Uint)?;
    gpu.render(&[Target::load(&color)], |pass| {
        pass.set_pipeline(&pipeline);
        pass.draw(0..3, 0..1);
    })?;
    gpu.expect(&color, EXACT, |_, y| red(y / CANVAS[1] * 7))
}
