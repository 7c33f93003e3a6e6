//! A real window, checked by what the X server shows.

use crate::support::*;
use raw_window_handle::*;
use rhi_testing::{Xvfb, eventually};
use std::{ffi::CString, ptr::NonNull, sync::Arc};
use wgpu::*;
use x11rb::{
    connection::Connection,
    protocol::xproto::{self, ConnectionExt},
    xcb_ffi::XCBConnection,
};

#[derive(Clone)]
struct Window {
    connection: Arc<XCBConnection>,
    id: u32,
}

impl Window {
    fn open(server: &Xvfb) -> Self {
        let (connection, _) = XCBConnection::connect(Some(&CString::new(server.display()).unwrap())).unwrap();
        let (id, root) = (connection.generate_id().unwrap(), connection.setup().roots[0].root);
        connection
            .create_window(0, id, root, 0, 0, 1, 1, 0, xproto::WindowClass::INPUT_OUTPUT, 0, &Default::default())
            .unwrap();
        connection.map_window(id).unwrap().check().unwrap();
        Self { connection: Arc::new(connection), id }
    }

    fn resize(&self, side: u32) {
        let change = xproto::ConfigureWindowAux::new().width(side).height(side);
        self.connection.configure_window(self.id, &change).unwrap().check().unwrap();
    }

    fn pixel(&self, at: u32) -> [u8; 3] {
        let image = self.connection.get_image(xproto::ImageFormat::Z_PIXMAP, self.id, at as i16, at as i16, 1, 1, !0);
        let bytes = image.unwrap().reply().unwrap().data;
        [bytes[2], bytes[1], bytes[0]]
    }
}

impl HasDisplayHandle for Window {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let raw = XcbDisplayHandle::new(NonNull::new(self.connection.get_raw_xcb_connection()), 0);
        // SAFETY: the connection lives as long as `self`.
        Ok(unsafe { DisplayHandle::borrow_raw(raw.into()) })
    }
}

impl HasWindowHandle for Window {
    fn window_handle(&self) -> Result<raw_window_handle::WindowHandle<'_>, HandleError> {
        // SAFETY: the window lives as long as the connection.
        Ok(unsafe {
            raw_window_handle::WindowHandle::borrow_raw(XcbWindowHandle::new(self.id.try_into().unwrap()).into())
        })
    }
}

fn acquire(surface: &Surface) -> SurfaceTexture {
    match surface.get_current_texture() {
        CurrentSurfaceTexture::Success(frame) | CurrentSurfaceTexture::Suboptimal(frame) => frame,
        other => panic!("{other:?}"),
    }
}

/// Shows a frame in each format that the surface offers, each at a new size.
fn show_each_format(gpu: &Gpu, window: &Window, mut between: impl FnMut()) {
    let surface = gpu.instance.create_surface(window.clone()).unwrap();
    assert!(gpu.adapter.is_surface_supported(&surface));
    let formats = surface.get_capabilities(&gpu.adapter).formats;
    assert!(formats.contains(&TextureFormat::Bgra8Unorm) && formats.contains(&TextureFormat::Bgra8UnormSrgb));
    for (side, format) in (20..).step_by(10).zip(formats) {
        window.resize(side);
        surface.configure(
            gpu,
            &SurfaceConfiguration { format, ..surface.get_default_config(&gpu.adapter, side, side).unwrap() },
        );
        let frame = acquire(&surface);
        assert!(gpu.refusal(|| _ = surface.get_current_texture()).is_some());
        gpu.run(|encoder| _ = begin(encoder, &frame.texture, clear(Color { r: 1.0, g: 0.2, b: 0.0, a: 1.0 })));
        between();
        let kept = frame.texture.clone();
        gpu.queue.present(frame);
        let expected = [255, if format.is_srgb() || format == TextureFormat::Rgba16Float { 124 } else { 51 }, 0];
        eventually(|| {
            let found = window.pixel(side - 1);
            (found == expected).then_some(()).ok_or(format!("{format:?} on {}: {found:?}", gpu.name))
        });
        assert!(gpu.refusal(|| _ = gpu.run(|encoder| _ = begin(encoder, &kept, load()))).is_some());
    }
    drop(acquire(&surface));
}

#[test]
fn an_hdr10_frame_is_converted_for_a_display_that_says_it_has_none() {
    let Some(server) = Xvfb::start() else { return };
    let window = Window::open(&server);
    window.resize(8);
    for gpu in BACKENDS.iter().filter_map(|it| Gpu::bridged_with(it, rhi::DeviceDesc::new().window(&window))) {
        let surface = gpu.instance.create_surface(window.clone()).unwrap();
        let (format, color_space) = (TextureFormat::Rgb10a2Unorm, SurfaceColorSpace::Bt2100Pq);
        let config = SurfaceConfiguration { color_space, ..surface.get_default_config(&gpu.adapter, 8, 8).unwrap() };
        assert!(gpu.refusal(|| surface.configure(&gpu, &config)).unwrap().contains("Bt2100Pq"));
        surface.configure(&gpu, &SurfaceConfiguration { format, ..config });
        assert_eq!(surface.display_hdr_info(&gpu.adapter).coarse.unwrap().high_dynamic_range, Some(false));
        // 20.3 nits in the PQ curve: a tenth of white, which sRGB stores as 89.
        let (frame, grey) = (acquire(&surface), 0.3584);
        gpu.run(|encoder| _ = begin(encoder, &frame.texture, clear(Color { r: grey, g: grey, b: grey, a: 1.0 })));
        gpu.queue.present(frame);
        eventually(|| {
            let found = window.pixel(7);
            found.iter().all(|it| it.abs_diff(89) <= 1).then_some(()).ok_or(format!("on {}: {found:?}", gpu.name))
        });
    }
}

#[test]
fn a_window_shows_every_format_and_follows_switches() {
    let Some(server) = Xvfb::start() else { return };
    let window = Window::open(&server);
    Gpu::real().inspect(|gpu| show_each_format(gpu, &window, || {}));
    for backend in BACKENDS {
        let Some(gpu) = Gpu::bridged_with(backend, rhi::DeviceDesc::new().window(&window)) else { continue };
        show_each_format(&gpu, &window, || {});
        let mut backends = BACKENDS.iter().cycle();
        show_each_format(&gpu, &window, || _ = gpu.rhi().switch_to(backends.next().unwrap()).unwrap());
    }
}
