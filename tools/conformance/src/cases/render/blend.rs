//! Blending and write masks, against a model of them.

use crate::cases::prelude::*;

const CONSTANT: Texel = [0.9, 0.3, 0.6, 0.2];

pub fn add(cases: &mut Cases) {
    let mut add = |name: String, output: ColorOutput, features| {
        cases.add(name, move |gpu| draw(gpu, output)).needs(features);
    };
    let (rgba, none) = (ColorOutput::new(Format::Rgba8Unorm), Features::empty());
    // Over the turns, every factor takes each of the four places.
    let factors: Vec<_> = BlendFactor::ALL.iter().copied().filter(|factor| !factor.reads_second_source()).collect();
    for (turn, name) in factors.iter().enumerate() {
        let [a, b, c, d] = [0, 5, 3, 10].map(|place| factors[(turn + place) % factors.len()]);
        let blend = Blend::new(equation(a, b, BlendOp::Add), equation(c, d, BlendOp::Add));
        add(format!("factor/{name:?}"), rgba.blend(blend), none);
    }
    for (turn, name) in BlendOp::ALL.iter().enumerate() {
        let [color, alpha] = [0, 2].map(|place| match BlendOp::ALL[(turn + place) % BlendOp::ALL.len()] {
            op @ (BlendOp::Min | BlendOp::Max) => equation(BlendFactor::One, BlendFactor::One, op),
            op => equation(BlendFactor::Constant, BlendFactor::SrcAlpha, op),
        });
        add(format!("operation/{name:?}"), rgba.blend(Blend::new(color, alpha)), none);
    }
    for (format, features) in [
        (Format::R8Unorm, none),
        (Format::Rgba8UnormSrgb, none),
        (Format::Bgra8UnormSrgb, none),
        (Format::Rgba16Float, none),
        (Format::Rgba32Float, Features::FLOAT32_BLEND),
    ] {
        add(format!("{format:?}"), ColorOutput::new(format).blend(Blend::ALPHA), features);
    }
    let by_stored_alpha = equation(BlendFactor::DstAlpha, BlendFactor::OneMinusDstAlpha, BlendOp::Add);
    let no_alpha = ColorOutput::new(Format::Rg8Unorm).blend(Blend::new(by_stored_alpha, by_stored_alpha));
    add("absent-alpha-is-one".into(), no_alpha, none);
    for (name, writes) in ColorWrites::all().iter_names().chain([("NONE", ColorWrites::empty())]) {
        add(format!("writes/{name}"), ColorOutput::new(Format::Bgra8Unorm).writes(writes), none);
    }
}

fn equation(src: BlendFactor, dst: BlendFactor, op: BlendOp) -> BlendEquation {
    BlendEquation { src, dst, op }
}

fn model(output: ColorOutput, src: Texel, dst: Texel, constant: Texel) -> Texel {
    [0, 1, 2, 3].map(|at| {
        let weight = |factor| match factor {
            BlendFactor::Zero => 0.0,
            BlendFactor::Src => src[at],
            BlendFactor::OneMinusSrc => 1.0 - src[at],
            BlendFactor::SrcAlpha => src[3],
            BlendFactor::OneMinusSrcAlpha => 1.0 - src[3],
            BlendFactor::Dst => dst[at],
            BlendFactor::OneMinusDst => 1.0 - dst[at],
            BlendFactor::DstAlpha => dst[3],
            BlendFactor::OneMinusDstAlpha => 1.0 - dst[3],
            BlendFactor::SrcAlphaSaturated if at < 3 => src[3].min(1.0 - dst[3]),
            BlendFactor::Constant => constant[at],
            BlendFactor::OneMinusConstant => 1.0 - constant[at],
            _ => 1.0,
        };
        if output.writes.bits() >> at & 1 == 0 || at >= output.format.channels() as usize {
            return dst[at];
        }
        let Some(blend) = output.blend else { return src[at] };
        let equation = if at < 3 { blend.color } else { blend.alpha };
        let (new, old) = (src[at] * weight(equation.src), dst[at] * weight(equation.dst));
        let value = match equation.op {
            BlendOp::Subtract => new - old,
            BlendOp::ReverseSubtract => old - new,
            BlendOp::Min => new.min(old),
            BlendOp::Max => new.max(old),
            _ => new + old,
        };
        if output.format.encoding() == Encoding::Float { value } else { value.clamp(0.0, 1.0) }
    })
}

/// Each row has its own colour over a target of noise. The first is drawn before the constant is set.
fn draw(gpu: &Gpu, output: ColorOutput) -> Outcome {
    let pipeline = gpu.pipeline(&gpu.rects()?.color(output))?;
    let image = Image::noise(gpu, &TextureDesc::target(CANVAS, output.format), 1)?;
    let source = |y| texel::decode(Format::Rgba8Unorm, &noise::bytes(4, y));
    gpu.render(&[Target::load(&image.texture)], |pass| {
        pass.set_pipeline(&pipeline);
        for y in 0..8 {
            Rect::row(y, source(y)).draw(pass);
            pass.set_blend_constant(CONSTANT);
        }
    })?;
    gpu.expect(&image.texture, FILTERED, |x, y| {
        let constant = if y == 0 { NOTHING } else { CONSTANT };
        texel::stored_value(output.format, model(output, source(y), image.texel(0, [x, y, 0]), constant))
    })
}
