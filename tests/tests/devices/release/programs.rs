//! The programs of a released manual compile and run. Each is in a module with a test that calls it.

macro_rules! program {
    ($path:literal) => {
        include!(concat!("../../../released/programs/", $path));
    };
}

mod mesh {
    program!("guide_mesh.rs");

    #[test]
    fn runs() -> Result<()> {
        main()
    }
}

mod bones {
    program!("guide_bones.rs");

    #[test]
    fn runs() -> Result<()> {
        for backend in crate::setup::BACKENDS {
            let Some(device) = crate::setup::open(backend) else { return Ok(()) };
            let shader = device.create_shader(ShaderDesc::wgsl(
                "@group(1) @binding(0) var<uniform> bones: array<mat4x4f, 32>;
                 @vertex fn middle() -> @builtin(position) vec4f { return vec4f(0, 0, 0, 1); }
                 @fragment fn last() -> @location(0) vec4u { return vec4u(bones[31][3]); }",
            ))?;
            let desc = RenderPipelineDesc::new(&shader).topology(Topology::Points).color(Format::Rgba8Uint);
            let pipeline = device.create_render_pipeline(&desc.dynamic_offset(1, 0))?;
            let group = bones_group(&device, &pipeline)?;
            let picture = device.create_texture(&TextureDesc::target([1, 1], Format::Rgba8Uint))?;
            let mut list = device.record("bones");
            list.render(&[Target::load(&picture)], |pass| {
                pass.set_pipeline(&pipeline);
                for value in [5.0, 7.0] {
                    set_bones(pass, &group, &[[value; 16]; 32]);
                    pass.draw(0..1, 0..1);
                }
            });
            device.submit([list.finish()?])?;
            assert_eq!(device.read_texture(&picture)?.wait()?, [7; 4], "on {backend}");
        }
        Ok(())
    }
}

mod caching {
    program!("caching.rs");

    #[test]
    fn runs() -> Result<()> {
        let Some(_) = crate::setup::open("vulkan") else { return Ok(()) };
        let folder = tempfile::tempdir().unwrap();
        let device = open(&crate::setup::root(), folder.path())?;
        let shader = device.create_shader(ShaderDesc::wgsl("@compute @workgroup_size(1) fn main() {}"))?;
        device.create_compute_pipeline(&ComputePipelineDesc::new(&shader))?;
        drop(device);
        assert_ne!(std::fs::read_dir(&folder).unwrap().count(), 0);
        Ok(())
    }
}

mod compressed_textures {
    program!("compressed_textures.rs");

    #[test]
    fn runs() -> Result<()> {
        let Some(_) = crate::setup::open("vulkan") else { return Ok(()) };
        let blocks = vec![0; 1024usize.div_ceil(6).pow(2) * 16];
        assert_eq!(load(&crate::setup::root(), &blocks)?.size(), [1024; 2]);
        Ok(())
    }
}

mod interop {
    program!("interop.rs");

    #[test]
    fn runs() -> Result<()> {
        let Some(device) = crate::setup::open("vulkan") else { return Ok(()) };
        let decoded = device.create_texture(&TextureDesc::d2([1920, 1080], Format::Rgba8Unorm))?;
        device.write_texture(decoded.mip(0).rect([9, 9], [1, 1]), &[1u8, 2, 3, 4])?;
        let image = device.with_native(&[&decoded], |_: &VulkanDevice, textures| textures[0].handle)?;
        let frame = video_frame(&device, |_| image)?;
        assert_eq!(device.read_texture(frame.mip(0).rect([9, 9], [1, 1]))?.wait()?, [1, 2, 3, 4]);
        Ok(())
    }
}

mod switching {
    program!("switching_menu.rs");
    program!("switching_loss.rs");

    #[test]
    fn runs() -> rhi::Result<()> {
        static REFILLED: std::sync::OnceLock<String> = std::sync::OnceLock::new();
        let Some(device) = crate::setup::open("vulkan") else { return Ok(()) };
        let texture = device.create_texture(&rhi::TextureDesc::d2([1, 1], rhi::Format::R8Uint).label("dot"))?;
        device.write_texture(&texture, &[1u8])?;
        on_menu_choice(&device, "gl");
        assert_eq!(device.adapter().backend, "gl");
        device.inject_fault(rhi::Fault::DeviceLost, 0);
        after_frame(&device, device.wait_idle(), |lost| REFILLED.set(lost.label().into()).unwrap())?;
        assert_eq!((device.is_lost(), REFILLED.get()), (false, Some(&"dot".into())));
        Ok(())
    }
}

mod component {
    program!("plugins_component.rs");

    #[test]
    fn runs() {
        main().unwrap();
    }
}

mod bridge {
    program!("wgpu_bridge_egui.rs");

    #[test]
    fn egui_draws() -> rhi::Result<()> {
        let Some(device) = crate::setup::open("vulkan") else { return Ok(()) };
        let desc = rhi::TextureDesc::target([4, 4], rhi::Format::Rgba8UnormSrgb);
        let frame = device.create_texture(&desc.clone().usage(desc.usage | rhi::TextureUsage::REINTERPRET_SRGB))?;
        let bridge = Bridge::new(&device);
        let mut egui = egui_wgpu::Renderer::new(&bridge.device, wgpu::TextureFormat::Rgba8Unorm, Default::default());
        let white = egui::ColorImage::filled([1, 1], egui::Color32::WHITE);
        let white = egui::epaint::ImageDelta::full(white, Default::default());
        egui.update_texture(&bridge.device, &bridge.queue, Default::default(), &white);
        let (mut mesh, all) = (egui::Mesh::default(), egui::Rect::from_x_y_ranges(0.0..=4.0, 0.0..=4.0));
        mesh.add_colored_rect(all, egui::Color32::RED);
        let shape = egui::ClippedPrimitive { clip_rect: all, primitive: egui::epaint::Primitive::Mesh(mesh) };
        draw_ui(&bridge, &mut egui, &[shape], &frame);
        assert_eq!(device.read_texture(&frame)?.wait()?, [255, 0, 0, 255].repeat(16));
        Ok(())
    }
}
