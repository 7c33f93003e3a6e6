//! Scenes that go through each stage of vello, and each of its kinds of paint.

use std::f64::consts::TAU;
use vello::{
    Scene,
    kurbo::{Affine, BezPath, Cap, Circle, Ellipse, Join, Point, Rect, RoundedRect, Stroke, Vec2},
    peniko::{color::palette::css, *},
};

pub const SIDE: u32 = 512;

type Describe = fn(&mut Scene);

pub const ALL: [(&str, Describe); 9] = [
    ("fills", fills),
    ("strokes", strokes),
    ("gradients", gradients),
    ("images", images),
    ("blends", blends),
    ("clips", clips),
    ("masks", masks),
    ("blurs", blurs),
    ("swarm", swarm),
];

/// The middles of a grid of 4×4, as transforms.
fn cells() -> impl Iterator<Item = Affine> {
    (0..16).map(|cell| Affine::translate(Vec2::new(f64::from(cell % 4) + 0.5, f64::from(cell / 4) + 0.5) * 128.0))
}

fn hue(step: u32) -> Color {
    color::AlphaColor::<color::Hsl>::new([(step * 47 % 360) as f32, 70.0, 50.0, 1.0]).convert()
}

/// It crosses itself.
fn star(points: u32, radius: f64) -> BezPath {
    let corner =
        |at: u32| (Vec2::from_angle(TAU * f64::from(at * (points / 2)) / f64::from(points)) * radius).to_point();
    let mut path = BezPath::new();
    path.move_to(corner(0));
    (1..points).for_each(|at| path.line_to(corner(at)));
    path.close_path();
    path
}

fn fills(scene: &mut Scene) {
    for (step, cell) in (0..).zip(cells()) {
        let rule = if step % 2 == 0 { Fill::NonZero } else { Fill::EvenOdd };
        scene.fill(rule, cell.pre_rotate(f64::from(step)), hue(step), None, &star(5 + step / 2 * 2, 60.0));
    }
}

fn strokes(scene: &mut Scene) {
    let mut path = BezPath::new();
    path.move_to((-45.0, 40.0));
    path.curve_to((-60.0, -120.0), (70.0, 70.0), (40.0, -40.0));
    path.line_to((20.0, 45.0));
    for (step, cell) in (0..).zip(cells()) {
        let mut stroke = Stroke::new(0.5 + f64::from(step))
            .with_caps([Cap::Butt, Cap::Round, Cap::Square][step as usize % 3])
            .with_join([Join::Bevel, Join::Miter, Join::Round][step as usize / 3 % 3]);
        if step % 4 == 3 {
            stroke = stroke.with_dashes(3.0, [12.0, 20.0]);
        }
        scene.stroke(&stroke, cell * Affine::skew(f64::from(step) * 0.02, 0.0), hue(step), None, &path);
    }
}

fn gradients(scene: &mut Scene) {
    for (step, cell) in (0..).zip(cells()) {
        let shape = match step % 4 {
            0 => Gradient::new_linear((-20.0, -10.0), (20.0, 10.0)),
            1 => Gradient::new_radial(Point::ZERO, 25.0),
            2 => Gradient::new_two_point_radial((-15.0, 0.0), 5.0, (15.0, 5.0), 20.0),
            // Between pixels, since vello divides 0 by 0 at the centre, and WGSL leaves that to the driver.
            _ => Gradient::new_sweep((0.3, 0.4), 0.5, 2.5),
        };
        let extend = [Extend::Pad, Extend::Repeat, Extend::Reflect][step as usize / 4 % 3];
        let paint = shape.with_extend(extend).with_stops([hue(step), hue(step + 3).with_alpha(0.4), css::BLACK]);
        scene.fill(Fill::NonZero, cell, &paint, None, &RoundedRect::new(-60.0, -60.0, 60.0, 60.0, 14.0));
    }
}

fn images(scene: &mut Scene) {
    let texels: Vec<_> = (0..64).flat_map(|step| hue(step).to_rgba8().to_u8_array()).collect();
    let (format, alpha_type) = (ImageFormat::Rgba8, ImageAlphaType::Alpha);
    let image = ImageData { data: texels.into(), format, alpha_type, width: 8, height: 8 };
    for (step, cell) in (0..).zip(cells()) {
        let brush = ImageBrush::new(image.clone())
            .with_quality([ImageQuality::Low, ImageQuality::Medium, ImageQuality::High][step % 3])
            .with_extend([Extend::Pad, Extend::Repeat, Extend::Reflect][step / 3 % 3]);
        let placing = Affine::rotate(step as f64 * 0.37).pre_scale(6.27);
        scene.fill(Fill::NonZero, cell, &brush, Some(placing), &Circle::new(Point::ZERO, 60.0));
    }
}

fn blends(scene: &mut Scene) {
    use Mix::*;
    let mixes = [
        Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight, Difference,
        Exclusion, Hue, Saturation, Color, Luminosity,
    ];
    let (square, below) = (Rect::new(-60.0, -60.0, 60.0, 60.0), Gradient::new_linear((-60.0, 0.0), (60.0, 0.0)));
    for (mix, cell) in mixes.into_iter().zip(cells()) {
        scene.fill(Fill::NonZero, cell, &below.clone().with_stops([css::NAVY, css::GOLD]), None, &square);
        scene.push_layer(Fill::NonZero, mix, 0.9, cell, &square);
        for step in 0..3 {
            let petal = Ellipse::new(Point::ZERO, (55.0, 18.0), f64::from(step) * TAU / 6.0);
            scene.fill(Fill::NonZero, cell, hue(step * 3).with_alpha(0.8), None, &petal);
        }
        scene.pop_layer();
    }
}

/// Deeper than vello keeps in registers.
fn clips(scene: &mut Scene) {
    const DEPTH: u32 = 8;
    for step in 0..DEPTH {
        let turned = Affine::translate((256.0, 256.0)).pre_rotate(f64::from(step) * 0.2);
        let reach = 220.0 - 24.0 * f64::from(step);
        scene.push_clip_layer(Fill::NonZero, turned, &RoundedRect::new(-reach, -reach, reach, reach, 30.0));
        scene.fill(Fill::EvenOdd, turned, hue(step), None, &star(11, 330.0));
    }
    (0..DEPTH).for_each(|_| scene.pop_layer());
}

fn masks(scene: &mut Scene) {
    let square = Rect::new(-60.0, -60.0, 60.0, 60.0);
    for (step, cell) in (0..).zip(cells()) {
        scene.push_layer(Fill::NonZero, Mix::Normal, 1.0, cell, &square);
        scene.fill(Fill::NonZero, cell, hue(step), None, &square);
        scene.push_luminance_mask_layer(Fill::NonZero, 1.0, cell, &square);
        let light = Gradient::new_radial(Point::ZERO, 60.0).with_stops([css::WHITE, hue(step + 2)]);
        scene.fill(Fill::NonZero, cell, &light, None, &star(7, 58.0));
        scene.pop_layer();
        scene.pop_layer();
    }
}

fn blurs(scene: &mut Scene) {
    for (step, cell) in (0..).zip(cells()) {
        let (radius, deviation) = (f64::from(step % 4) * 9.0, 1.0 + f64::from(step / 4) * 3.0);
        scene.draw_blurred_rounded_rect(cell, Rect::new(-35.0, -28.0, 35.0, 28.0), hue(step), radius, deviation);
    }
}

/// More paths than one workgroup of its scans takes.
fn swarm(scene: &mut Scene) {
    for step in 0..20_000 {
        let place = Point::new(256.0, 256.0) + Vec2::from_angle(f64::from(step) * 2.4) * f64::from(step).sqrt() * 2.0;
        scene.fill(Fill::NonZero, Affine::IDENTITY, hue(step).with_alpha(0.6), None, &Circle::new(place, 2.5));
    }
}
