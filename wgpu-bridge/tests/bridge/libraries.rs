//! egui-wgpu, glyphon and vello as they are published, beside their pictures on wgpu's own Vulkan backend.

use crate::{egui_demo::Demo, support::*};
use glyphon::{Attrs, FontSystem, Metrics, Shaping, SwashCache, TextArea, TextAtlas, TextBounds, TextRenderer};
use image::RgbaImage;
use rhi_testing::picture::{check_same, coverage};
use wgpu::*;

const SIZE: [u32; 2] = [900, 600];
const FRAMES: u32 = 4;

/// Draws frame `number` of something into a texture, which it gives.
type Painter = Box<dyn FnMut(&Gpu, u32) -> Texture>;

fn egui_demo(gpu: &Gpu) -> Painter {
    let (mut demo, target) = (Demo::new(SIZE), gpu.target(SIZE, TextureFormat::Rgba8Unorm));
    let mut renderer = egui_wgpu::Renderer::new(gpu, target.format(), Default::default());
    let screen = egui_wgpu::ScreenDescriptor { size_in_pixels: SIZE, pixels_per_point: 1.0 };
    Box::new(move |gpu, number| {
        let output = demo.frame(number);
        output.textures.iter().for_each(|(id, change)| renderer.update_texture(gpu, &gpu.queue, *id, change));
        gpu.run(|encoder| {
            assert!(renderer.update_buffers(gpu, &gpu.queue, encoder, &output.shapes, &screen).is_empty());
            renderer.render(&mut begin(encoder, &target, clear(Color::BLACK)), &output.shapes, &screen);
        });
        target.clone()
    })
}

/// The text grows with each frame, and glyphon's atlas with it.
fn glyphon_text(gpu: &Gpu) -> Painter {
    let mut database = glyphon::fontdb::Database::new();
    database.load_font_data(egui::FontDefinitions::default().font_data["Hack"].font.as_ref().as_ref().to_vec());
    let (mut fonts, mut glyphs) = (FontSystem::new_with_locale_and_db("en".into(), database), SwashCache::new());
    let (cache, target) = (glyphon::Cache::new(gpu), gpu.target(SIZE, TextureFormat::Rgba8UnormSrgb));
    let mut viewport = glyphon::Viewport::new(gpu, &cache);
    let mut atlas = TextAtlas::new(gpu, &gpu.queue, &cache, target.format());
    let mut renderer = TextRenderer::new(&mut atlas, gpu, Default::default(), None);
    Box::new(move |gpu, number| {
        let size = 30.0 + 20.0 * number as f32;
        let mut text = glyphon::Buffer::new(&mut fonts, Metrics::new(size, size));
        text.set_size(Some(SIZE[0] as f32), None);
        let words = "Sphinx of black quartz, judge my vow. PACK MY BOX WITH FIVE DOZEN JUGS! 0123456789 äßç λЖ";
        text.set_text(words, &Attrs::new().family(glyphon::Family::Name("Hack")), Shaping::Advanced, None);
        text.shape_until_scroll(&mut fonts, false);
        let area = TextArea {
            buffer: &text,
            left: 10.5,
            top: 10.0,
            scale: 1.0,
            bounds: TextBounds { left: 0, top: 0, right: 800, bottom: 500 },
            default_color: glyphon::Color::rgb(255, 200, 90),
            custom_glyphs: &[],
        };
        viewport.update(&gpu.queue, glyphon::Resolution { width: SIZE[0], height: SIZE[1] });
        renderer.prepare(gpu, &gpu.queue, &mut fonts, &mut atlas, &viewport, [area], &mut glyphs).unwrap();
        gpu.run(|encoder| {
            renderer.render(&atlas, &viewport, &mut begin(encoder, &target, clear(Color::BLACK))).unwrap()
        });
        target.clone()
    })
}

/// A dashed ring grows over a gradient, in a clip.
fn vello_shapes(gpu: &Gpu) -> Painter {
    use vello::{
        kurbo::*,
        peniko::{Fill, Gradient, color::palette::css},
    };
    let options = vello::RendererOptions { antialiasing_support: vello::AaSupport::area_only(), ..Default::default() };
    let mut renderer = vello::Renderer::new(gpu, options).unwrap();
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    let target = gpu.create_texture(&TextureDescriptor { usage, ..texture_desc(SIZE, TextureFormat::Rgba8Unorm) });
    Box::new(move |gpu, number| {
        let (mut scene, clip) = (vello::Scene::new(), RoundedRect::new(100.0, 100.0, 500.0, 400.0, 60.0));
        let gradient = Gradient::new_linear((100.0, 0.0), (500.0, 0.0)).with_stops([css::NAVY, css::GOLD]);
        scene.push_clip_layer(Fill::NonZero, Affine::IDENTITY, &clip);
        scene.fill(Fill::NonZero, Affine::IDENTITY, &gradient, None, &clip.rect());
        let ring = Circle::new((300.0, 250.0), 100.0 + 30.0 * f64::from(number));
        scene.stroke(&Stroke::new(12.0).with_dashes(0.0, [30.0, 25.0]), Affine::IDENTITY, css::RED, None, &ring);
        scene.pop_layer();
        let ([width, height], antialiasing_method) = (SIZE, vello::AaConfig::Area);
        let params = vello::RenderParams { base_color: css::BLACK, width, height, antialiasing_method };
        renderer.render_to_texture(gpu, &gpu.queue, &scene, &view(&target), &params).unwrap();
        target.clone()
    })
}

fn frames(gpu: &Gpu, start: fn(&Gpu) -> Painter, mut before: impl FnMut(u32)) -> Vec<RgbaImage> {
    let mut painter = start(gpu);
    let frame = |number| {
        before(number);
        let picture = painter(gpu, number);
        rhi_wgpu_bridge::rhi_texture(&picture).inspect(|picture| gpu.rhi().end_frame(picture).unwrap());
        RgbaImage::from_raw(SIZE[0], SIZE[1], gpu.read_mip(&picture, 0, TextureAspect::All)).unwrap()
    };
    (0..FRAMES).map(frame).collect()
}

fn compare(name: &str, start: fn(&Gpu) -> Painter) {
    let Some(real) = Gpu::real() else { return };
    let expected = frames(&real, start, |_| {});
    let last = &expected[FRAMES as usize - 1];
    assert!(coverage(last, BLACK, 0) < 0.95 && *last != expected[FRAMES as usize - 2]);
    let check = |backend: &str, actual: Vec<RgbaImage>| {
        actual[FRAMES as usize - 1].save(format!("{}/{name}-{backend}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
        for (number, (actual, expected)) in actual.iter().zip(&expected).enumerate() {
            check_same(actual, expected, 0, 0).unwrap_or_else(|error| panic!("frame {number} on {backend}: {error}"));
        }
    };
    for gpu in Gpu::all_bridged() {
        check(gpu.name, frames(&gpu, start, |_| {}));
    }
    let Some(gpu) = Gpu::bridged("gl") else { return };
    let switch = |number| _ = gpu.rhi().switch_to(BACKENDS[number as usize % BACKENDS.len()]).unwrap();
    check("each-in-turn", frames(&gpu, start, switch));
}

#[test]
fn eguis_demo_windows_match_on_each_backend_and_across_switches() {
    compare("egui", egui_demo);
}

#[test]
fn glyphons_text_matches_on_each_backend_and_across_switches() {
    compare("glyphon", glyphon_text);
}

#[test]
fn vellos_shapes_match_on_each_backend() {
    let Some(real) = Gpu::real() else { return };
    let draw = |gpu: &Gpu| gpu.pixels(&vello_shapes(gpu)(gpu, 2));
    let expected = draw(&real);
    assert!(expected.contains(&RED) && expected.contains(&BLACK));
    for gpu in Gpu::all_bridged() {
        let wrong = draw(&gpu).iter().zip(&expected).filter(|(actual, expected)| actual != expected).count();
        assert_eq!(wrong, 0, "pixels on {}", gpu.name);
    }
}

#[test]
fn eguis_demo_goes_on_after_a_loss_of_the_device() {
    let Some(real) = Gpu::real() else { return };
    let expected = frames(&real, egui_demo, |_| {});
    for gpu in Gpu::all_bridged() {
        rhi_wgpu_bridge::keep_shadows(&gpu, true);
        let mut painter = egui_demo(&gpu);
        // The first frame makes the font's texture.
        gpu.rhi().inject_fault(rhi::Fault::DeviceLost, 0);
        painter(&gpu, 0);
        gpu.rhi().recover().unwrap();
        let last = (1..FRAMES).map(|number| gpu.read_mip(&painter(&gpu, number), 0, TextureAspect::All)).last();
        assert!(last.as_ref() == expected.last().map(RgbaImage::as_raw), "on {}", gpu.name);
    }
}

#[test]
fn the_call_log_has_a_librarys_labels_and_draws() {
    let Some(gpu) = Gpu::bridged("vulkan") else { return };
    let log = tempfile::NamedTempFile::new().unwrap();
    gpu.rhi().log_calls(log.reopen().unwrap());
    glyphon_text(&gpu)(&gpu, 0);
    gpu.rhi().stop_logging_calls();
    let log = std::fs::read_to_string(log.path()).unwrap();
    for expected in ["glyphon pipeline", "glyphon atlas", "write_texture", "draw"] {
        assert!(log.contains(expected), "{expected:?} is not in:\n{log}");
    }
}

/// The bridge never sees the backend, so a replay of its calls tests Direct3D without building these tests for Windows.
#[cfg(target_os = "linux")]
#[test]
fn a_captured_frame_of_each_library_matches_on_dx12() {
    for start in [egui_demo, glyphon_text] {
        let Some(mut replay) = rhi_testing::under_wine("rhi") else { return };
        let (Some(real), Some(gpu)) = (Gpu::real(), Gpu::bridged("vulkan")) else { return };
        let folder = tempfile::tempdir().unwrap();
        let (capture, screenshot) = (folder.path().join("ui.rhicap"), folder.path().join("ui.png"));
        gpu.rhi().capture(&rhi::CaptureDesc::new(&capture).frames(2..FRAMES.into())).unwrap();
        frames(&gpu, start, |_| {});
        gpu.rhi().finish_capture().unwrap();
        replay.arg("replay").arg(capture).args(["--backend", "dx12", "--screenshot"]).arg(&screenshot);
        assert!(replay.status().unwrap().success());
        let replayed = rhi_testing::picture::load(screenshot);
        // Wine has a newer Mesa, which rounds differently.
        check_same(&replayed, frames(&real, start, |_| {}).last().unwrap(), 1, 0).unwrap();
    }
}
