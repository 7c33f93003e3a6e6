//! Copies, where WebGPU and `rhi` count differently.

use crate::support::*;
use wgpu::{util::DeviceExt, *};

const COPIES: TextureUsages = TextureUsages::COPY_SRC.union(TextureUsages::COPY_DST);

fn at(texture: &Texture, mip_level: u32, [x, y, z]: [u32; 3]) -> TexelCopyTextureInfo<'_> {
    TexelCopyTextureInfo { mip_level, origin: Origin3d { x, y, z }, ..texture.as_image_copy() }
}

fn extent([width, height, depth_or_array_layers]: [u32; 3]) -> Extent3d {
    Extent3d { width, height, depth_or_array_layers }
}

#[test]
fn boxes_pass_from_memory_and_buffers_through_textures() {
    everywhere([[0, 0, 0, 0, 3, 4, 0, 8, 9], [20, 21, 0, 0, 18, 19, 0, 23, 24]].concat(), |gpu| {
        let desc =
            TextureDescriptor { size: extent([3, 3, 2]), usage: COPIES, ..texture_desc([3, 3], TextureFormat::R8Uint) };
        let (first, second) = (gpu.create_texture(&desc), gpu.create_texture(&desc));
        let layout = TexelCopyBufferLayout { offset: 3, bytes_per_row: Some(5), rows_per_image: Some(3) };
        gpu.queue.write_texture(at(&first, 0, [0; 3]), &Vec::from_iter(0..25), layout, extent([2, 2, 2]));
        let buffer = &gpu.buffer_with(BufferUsages::empty(), &Vec::from_iter(16u8..24));
        let row = TexelCopyBufferInfo { buffer, layout: TexelCopyBufferLayout { offset: 4, ..Default::default() } };
        gpu.run(|encoder| {
            encoder.copy_texture_to_texture(at(&first, 0, [0; 3]), at(&second, 0, [1, 1, 0]), extent([2, 2, 2]));
            encoder.copy_buffer_to_texture(row, at(&second, 0, [0, 0, 1]), extent([2, 1, 1]));
        });
        gpu.read_mip(&second, 0, TextureAspect::All)
    });
}

#[test]
fn a_partial_block_counts_as_whole() {
    let blocks = Vec::from_iter(0..8 * (4 + 1 + 1));
    everywhere(blocks[40..].to_vec(), |gpu| {
        let desc = TextureDescriptor {
            mip_level_count: 3,
            usage: COPIES,
            ..texture_desc([8, 8], TextureFormat::Bc1RgbaUnorm)
        };
        gpu.read_mip(
            &gpu.create_texture_with_data(&gpu.queue, &desc, Default::default(), &blocks),
            2,
            TextureAspect::All,
        )
    });
}

#[test]
fn a_partial_block_is_copied_into_a_whole_one() {
    let blocks = Vec::from_iter(0..8 * (4 + 1 + 1));
    everywhere([&blocks[..24], &blocks[40..]].concat(), |gpu| {
        let desc = TextureDescriptor {
            mip_level_count: 3,
            usage: COPIES,
            ..texture_desc([8, 8], TextureFormat::Bc1RgbaUnorm)
        };
        let texture = gpu.create_texture_with_data(&gpu.queue, &desc, Default::default(), &blocks);
        gpu.run(|encoder| {
            encoder.copy_texture_to_texture(at(&texture, 2, [0; 3]), at(&texture, 0, [4, 4, 0]), extent([4, 4, 1]))
        });
        gpu.read_mip(&texture, 0, TextureAspect::All)
    });
}

#[test]
fn buffers_are_copied_and_cleared_to_their_end() {
    everywhere([9, 3, 4, 0], |gpu| {
        let [from, to] = [[1u32, 2, 3, 4], [9; 4]].map(|words| gpu.buffer_with(BufferUsages::empty(), &words));
        gpu.run(|encoder| {
            encoder.copy_buffer_to_buffer(&from, 8, &to, 4, None);
            encoder.copy_buffer_to_buffer(&from, 16, &to, 0, 0);
            encoder.clear_buffer(&to, 12, None);
        });
        gpu.read::<u32>(&to)
    });
}

#[test]
fn clearing_a_texture_zeroes_only_its_range() {
    use TextureUsages as Usages;
    let copied = Usages::COPY_SRC | Usages::COPY_DST;
    let kinds = [
        (TextureFormat::Rgba8Unorm, copied, 1024),
        (TextureFormat::Rgba8Unorm, copied | Usages::RENDER_ATTACHMENT, 8),
        (TextureFormat::Bc1RgbaUnorm, copied, 12),
        (TextureFormat::Depth16Unorm, copied, 8),
        (TextureFormat::Stencil8, copied | Usages::RENDER_ATTACHMENT, 8),
    ];
    for (format, usage, side) in kinds {
        // By mip and by layer: whether all of it is zero, and whether all of it is as it was.
        everywhere([[(false, true), (false, true)], [(false, true), (true, false)]], |gpu| {
            let size = Extent3d { width: side * 2, height: side * 2, depth_or_array_layers: 2 };
            let desc = TextureDescriptor { size, usage, mip_level_count: 2, ..texture_desc([0; 2], format) };
            let texture = gpu.create_texture(&desc);
            for mip_level in 0..2 {
                let size = size.mip_level_size(mip_level, TextureDimension::D2);
                let row = size.width / format.block_dimensions().0 * format.block_copy_size(None).unwrap();
                let rows = size.height / format.block_dimensions().1;
                let layout = TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row), rows_per_image: Some(rows) };
                let to = TexelCopyTextureInfo { mip_level, ..texture.as_image_copy() };
                gpu.queue.write_texture(to, &vec![7; (row * rows * 2) as usize], layout, size);
            }
            let range = ImageSubresourceRange { base_mip_level: 1, base_array_layer: 1, ..Default::default() };
            gpu.run(|encoder| encoder.clear_texture(&texture, &range));
            [0, 1].map(|mip| {
                let bytes = gpu.read_mip(&texture, mip, TextureAspect::All);
                let (first, second) = bytes.split_at(bytes.len() / 2);
                [first, second].map(|layer| (layer == vec![0; layer.len()], layer == vec![7; layer.len()]))
            })
        });
    }
}
