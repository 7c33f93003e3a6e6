//! The texture by which a shader learns the state of an ordinary sampler, to filter a copy as that would.
//!
//! Red is the number of the mip, so a sample gives the level that the sampler chose. Green and blue rise from 0.25 to 0.75
//! along U and V, so a gather outside shows the wrapping. Alpha steps from 0 to 1 in the middle, where a filter blurs it.

use crate::{
    Result,
    object::{Contents, Part, Pitches, TextureDesc, ViewObject},
    queue::Gpu,
};
use half::f16;
use rhi_abi::{Aspect, Format};
use std::sync::Arc;

const SIZE: [u32; 2] = [8192, 8];
/// The last is two texels wide.
const MIPS: u32 = 13;

pub(super) fn create(gpu: &Gpu) -> Result<Arc<ViewObject>> {
    let desc =
        TextureDesc::d2(SIZE, Format::Rgba16Float).mips(MIPS).label("sampler probe").contents(Contents::Transient);
    let view = gpu.maker().create_texture(&desc)?.0.0;
    for mip in 0..MIPS {
        let extent @ [width, height, _] = view.texture.mip_size(mip);
        let rising = |index: u32, count: u32| 0.25 + 0.5 * (index as f32 + 0.5) / count as f32;
        let texel = |index| {
            let (x, y) = (index % width, index / width);
            [mip as f32, rising(x, width), rising(y, height), (x >= width / 2).into()]
                .map(|it| f16::from_f32(it).to_bits())
        };
        let texels: Vec<_> = (0..width * height).map(texel).collect();
        let part = Part { texture: &view.texture, mip, origin: [0; 3], extent, aspect: Aspect::All };
        let rows = Pitches { row: width * 8, rows: height };
        gpu.write_texture(&part, &part.footprint(true)?, bytemuck::cast_slice(&texels), rows)?;
    }
    Ok(view)
}
