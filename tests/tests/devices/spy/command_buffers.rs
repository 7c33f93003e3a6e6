//! Over Metal, wgpu loses the device if it needs more than 4096 command buffers at once. Over Vulkan it takes the same.

use super::{is_spied_on, variable};
use crate::setup::root;
use rhi::*;
use std::sync::atomic::Ordering::Relaxed;

fn stays_within_metals_limit(run: fn(&Device) -> Result<()>) -> Result<()> {
    if !is_spied_on() {
        return Ok(());
    }
    let Ok(device) = root().open(&DeviceDesc::new().backend("wgpu")).map_err(rhi_testing::skip) else { return Ok(()) };
    run(&device)?;
    let most = variable(c"spy_most_command_buffers").load(Relaxed);
    println!("at most {most} command buffers");
    assert!((1..=4096).contains(&most));
    Ok(())
}

#[test]
fn mips_of_many_textures_in_one_list() -> Result<()> {
    stays_within_metals_limit(|device| {
        let (mut list, mut textures) = (device.record("mips"), Vec::new());
        for shade in 0..=255u8 {
            let texture = device.create_texture(&TextureDesc::d2([256, 1], Format::R8Unorm).all_mips())?;
            device.write_texture(&texture, &[shade; 256])?;
            list.debug_group("one texture", |list| list.generate_mips(&texture));
            textures.push((shade, texture));
        }
        device.submit([list.finish()?])?;
        for (shade, texture) in textures {
            assert_eq!(device.read_texture(texture.mip(8))?.wait()?, [shade]);
        }
        Ok(())
    })
}

#[test]
fn the_first_use_of_a_target_with_many_layers_and_mips() -> Result<()> {
    stays_within_metals_limit(|device| {
        let desc = TextureDesc::new(TextureKind::D2Array, [256, 1, 256], Format::R8Unorm).all_mips();
        let texture = device.create_texture(&desc.usage(TextureUsage::RENDER_TARGET))?;
        let last = device.create_view(&texture, &ViewDesc::new().mip(8).layer(255))?;
        let mut list = device.record("first use");
        list.render(&[Target::clear(&last, Color::WHITE)], |_| ());
        device.submit([list.finish()?])?;
        assert_eq!(device.read_texture(texture.mip(8))?.wait()?, [[0; 255].as_slice(), &[255]].concat());
        Ok(())
    })
}

#[test]
fn many_lists_that_are_finished_before_any_is_submitted() -> Result<()> {
    stays_within_metals_limit(|device| {
        let target = device.create_texture(&TextureDesc::target([1, 1], Format::R32Uint))?;
        let results = device.create_buffer(&BufferDesc::new(4 * 2500, BufferUsage::empty()))?;
        let record = |number: u32| {
            let mut list = device.record("one of many");
            list.render(&[Target::clear(&target, Color::rgb(number.into(), 0.0, 0.0))], |_| ());
            list.copy_texture_to_buffer(&target, results.slice(u64::from(number) * 4..), Rows::TIGHT);
            list.finish()
        };
        drop((0..2500).map(record).collect::<Result<Vec<_>>>()?);
        device.submit((0..2500).map(record).collect::<Result<Vec<_>>>()?)?;
        assert_eq!(device.read_buffer(&results)?.wait_as::<u32>()?, Vec::from_iter(0..2500));
        Ok(())
    })
}
