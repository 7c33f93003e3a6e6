//! Seeded random calls, valid and not, against a model of what they leave in each resource.
//!
//! The calls read what earlier ones wrote, in the same list and across lists, so a missing barrier or stale state shows.

use super::prelude::*;
use fastrand::Rng;

const SEEDS: u64 = 12;
const LISTS: usize = 12;
const FORMAT: Format = Format::R32Uint;
/// The words of each resource: a buffer holds as many as a texture has texels.
const WORDS: usize = (CANVAS[0] * CANVAS[1]) as usize;
/// The number of buffers, and of textures.
const EACH: usize = 3;

const DRAW: &str = "@group(0) @binding(0) var image: texture_2d<u32>;
    @group(0) @binding(1) var<storage> words: array<u32>;
    @fragment fn main(in: Cover) -> @location(0) u32 {
        let at = vec2u(in.position.xy);
        return textureLoad(image, at, 0).x * 3 + words[at.y * 16 + at.x];
    }";

const DISPATCH: &str = "@group(0) @binding(0) var image: texture_2d<u32>;
    @group(0) @binding(1) var<storage, read_write> words: array<u32>;
    @compute @workgroup_size(16) fn main(@builtin(global_invocation_id) at: vec3u) {
        words[at.y * 16 + at.x] = words[at.y * 16 + at.x] * 5 + textureLoad(image, at.xy, 0).x + 1;
    }";

pub fn add(cases: &mut Cases) {
    for seed in 0..SEEDS {
        cases.add(format!("seed-{seed:02}"), move |gpu| run(gpu, seed));
    }
}

#[derive(Clone)]
struct Model {
    buffers: [[u32; WORDS]; EACH],
    textures: [[u32; WORDS]; EACH],
}

struct Scene<'a> {
    gpu: &'a Gpu,
    random: Rng,
    buffers: Vec<Buffer>,
    textures: Vec<Texture>,
    draw: RenderPipeline,
    dispatch: ComputePipeline,
    model: Model,
}

fn new_buffer(gpu: &Gpu) -> Outcome<Buffer> {
    gpu.output(WORDS)
}

fn run(gpu: &Gpu, seed: u64) -> Outcome {
    let mut scene = Scene {
        gpu,
        random: Rng::with_seed(seed),
        buffers: (0..EACH).map(|_| new_buffer(gpu)).collect::<Outcome<_>>()?,
        textures: (0..EACH).map(|_| gpu.target(CANVAS, FORMAT)).collect::<Outcome<_>>()?,
        draw: gpu.shared_pipeline(DRAW, FORMAT, || Ok(gpu.cover(DRAW)?.color(FORMAT)))?,
        dispatch: gpu.kernel(DISPATCH)?,
        model: Model { buffers: [[0; WORDS]; EACH], textures: [[0; WORDS]; EACH] },
    };
    let mut readbacks = Vec::new();
    for _ in 0..LISTS {
        scene.between_lists()?;
        scene.list()?;
        // Waiting here would hide what goes wrong only while lists are in flight.
        let at = scene.random.usize(..EACH);
        readbacks.push((gpu.read_buffer(&scene.buffers[at])?, scene.model.buffers[at]));
        readbacks.push((gpu.read_texture(&scene.textures[at])?, scene.model.textures[at]));
    }
    readbacks.into_iter().enumerate().try_for_each(|(number, (readback, expected))| {
        same(format_args!("what was read after list {}", number / 2), &waiting::values::<u32>(readback)?, &expected)
    })
}

/// The places of the words in a rectangle.
fn places([left, top]: [u32; 2], [width, height]: [u32; 2]) -> impl Iterator<Item = usize> {
    (top..top + height).flat_map(move |y| (left..left + width).map(move |x| (y * CANVAS[0] + x) as usize))
}

impl Scene<'_> {
    /// The origin and the size of a rectangle, which may be empty.
    fn rectangle(&mut self) -> ([u32; 2], [u32; 2]) {
        let origin = CANVAS.map(|side| self.random.u32(..side / 2));
        (origin, [0, 1].map(|axis| self.random.u32(..=CANVAS[axis] - origin[axis])))
    }

    fn between_lists(&mut self) -> Outcome {
        let (at, seed, (origin, size)) = (self.random.usize(..EACH), self.random.u32(..), self.rectangle());
        match self.random.u8(..6) {
            0 => (self.buffers[at], self.model.buffers[at]) = (new_buffer(self.gpu)?, [0; WORDS]),
            1 => (self.textures[at], self.model.textures[at]) = (self.gpu.target(CANVAS, FORMAT)?, [0; WORDS]),
            2 | 3 => {
                let words = noise::words((size[0] * size[1]) as usize, seed);
                self.gpu.write_texture(self.textures[at].mip(0).rect(origin, size), &words)?;
                places(origin, size).zip(words).for_each(|(place, word)| self.model.textures[at][place] = word);
            }
            _ => {
                let start = self.random.usize(..WORDS);
                let words = noise::words(self.random.usize(..=WORDS - start), seed);
                self.gpu.write_buffer(&self.buffers[at], start as u64 * 4, &words)?;
                self.model.buffers[at][start..][..words.len()].copy_from_slice(&words);
            }
        }
        Ok(())
    }

    /// Some lists have an invalid call among the valid ones, and must then change nothing.
    fn list(&mut self) -> Outcome {
        let (mut list, before) = (self.gpu.record("sequence"), self.model.clone());
        let (calls, invalid) = (self.random.usize(1..10), self.random.usize(..30));
        for call in 0..calls {
            if call == invalid { self.invalid_call(&mut list)? } else { self.valid_call(&mut list)? }
        }
        if invalid >= calls {
            return Ok(self.gpu.submit([list.finish()?])?);
        }
        self.model = before;
        holds(list.finish().is_err(), "an invalid call was accepted")
    }

    fn invalid_call(&mut self, list: &mut CommandList) -> Outcome {
        let (buffer, texture) = (&self.buffers[0], &self.textures[0]);
        match self.random.u8(..4) {
            0 => list.copy_buffer(buffer, &self.buffers[1], 4),
            1 => list.copy_texture(texture, texture),
            2 => list.render(&[Target::clear(texture, RED)], |pass| pass.draw(0..3, 0..1)),
            _ => {
                let group = self.gpu.group(&self.draw.bind_group_layout(0)?, &[texture, buffer])?;
                list.render(&[Target::clear(texture, RED)], |pass| {
                    pass.set_pipeline(&self.draw);
                    pass.set_bind_group(0, &group, &[]);
                    pass.draw(0..3, 0..1);
                })
            }
        }
        Ok(())
    }

    fn valid_call(&mut self, list: &mut CommandList) -> Outcome {
        let (from, (origin, size)) = (self.random.usize(..EACH), self.rectangle());
        let (to, start) = ((from + self.random.usize(1..EACH)) % EACH, self.random.usize(..WORDS));
        let range = start..self.random.usize(start..=WORDS);
        let Self { gpu, random, buffers, textures, draw, dispatch, model } = self;
        let (old, bytes) = (model.clone(), range.start as u64 * 4..range.end as u64 * 4);
        match random.u8(..9) {
            0 => {
                list.clear_buffer(buffers[to].slice(bytes));
                model.buffers[to][range].fill(0);
            }
            1 => {
                list.copy_buffer(buffers[from].slice(bytes), &buffers[to], 0);
                model.buffers[to][..range.len()].copy_from_slice(&old.buffers[from][range]);
            }
            2 => {
                list.copy_texture(textures[from].mip(0).rect([0; 2], size), textures[to].mip(0).rect(origin, size));
                let pairs = places(origin, size).zip(places([0; 2], size));
                pairs.for_each(|(place, source)| model.textures[to][place] = old.textures[from][source]);
            }
            3 => {
                list.copy_buffer_to_texture(&buffers[from], Rows::TIGHT, textures[to].mip(0).rect(origin, size));
                places(origin, size).zip(old.buffers[from]).for_each(|(place, word)| model.textures[to][place] = word);
            }
            4 => {
                list.copy_texture_to_buffer(textures[from].mip(0).rect(origin, size), &buffers[to], Rows::TIGHT);
                let pairs = model.buffers[to].iter_mut().zip(places(origin, size));
                pairs.for_each(|(word, place)| *word = old.textures[from][place]);
            }
            5 | 6 => {
                let group = gpu.group(&draw.bind_group_layout(0)?, &[&textures[from], &buffers[to]])?;
                let clear = random.bool().then(|| random.u16(..));
                let target = clear.map_or(Target::load(&textures[to]), |word| Target::clear(&textures[to], red(word)));
                list.render(&[target], |pass| {
                    pass.set_pipeline(draw);
                    pass.set_bind_group(0, &group, &[]);
                    pass.set_scissor(origin, size);
                    pass.draw(0..3, 0..1);
                });
                clear.inspect(|&word| model.textures[to].fill(word.into()));
                for place in places(origin, size) {
                    model.textures[to][place] =
                        old.textures[from][place].wrapping_mul(3).wrapping_add(old.buffers[to][place]);
                }
            }
            _ => {
                let group = gpu.group(&dispatch.bind_group_layout(0)?, &[&textures[from], &buffers[to]])?;
                list.compute(|pass| {
                    pass.set_pipeline(dispatch);
                    pass.set_bind_group(0, &group, &[]);
                    pass.dispatch([1, size[1], 1]);
                });
                for place in places([0; 2], [CANVAS[0], size[1]]) {
                    model.buffers[to][place] =
                        old.buffers[to][place].wrapping_mul(5).wrapping_add(old.textures[from][place]).wrapping_add(1);
                }
            }
        }
        Ok(())
    }
}
