//! Switches in one window of Windows, checked by what the screen shows and by the input that arrives.
#![cfg(windows)]

use crate::setup::{self, assert_silent, open};
use rhi::*;
use rhi_testing::eventually;
use std::{cell::RefCell, num::NonZeroIsize, thread};
use windows::{
    Win32::{
        Foundation::{HWND, LPARAM, LRESULT, POINT, WPARAM},
        Graphics::{
            Gdi::{ClientToScreen, GetDC, GetPixel, ReleaseDC},
            OpenGL::GetPixelFormat,
        },
        System::LibraryLoader::{GetModuleHandleW, GetProcAddress},
        UI::{Input::KeyboardAndMouse::*, WindowsAndMessaging::*},
    },
    core::{s, w},
};
use winit::raw_window_handle::{self as rwh, HandleError};

prefer_discrete_gpu!();

/// From `gl`, this has a step from each backend to each other one.
const TOUR: [&str; 6] = ["vulkan", "dx12", "gl", "dx12", "vulkan", "gl"];

thread_local! {
    /// The clicks with their places, and the keys.
    static INPUT: RefCell<Vec<(u32, isize)>> = RefCell::default();
}

#[derive(Clone, Copy)]
struct Window(NonZeroIsize);

impl rwh::HasWindowHandle for Window {
    fn window_handle(&self) -> std::result::Result<rwh::WindowHandle<'_>, HandleError> {
        // SAFETY: the window lasts as long as the test's thread.
        Ok(unsafe { rwh::WindowHandle::borrow_raw(rwh::Win32WindowHandle::new(self.0).into()) })
    }
}

impl rwh::HasDisplayHandle for Window {
    fn display_handle(&self) -> std::result::Result<rwh::DisplayHandle<'_>, HandleError> {
        Ok(rwh::DisplayHandle::windows())
    }
}

unsafe extern "system" fn note_input(window: HWND, message: u32, first: WPARAM, second: LPARAM) -> LRESULT {
    match message {
        WM_LBUTTONDOWN => INPUT.with_borrow_mut(|input| input.push((message, second.0))),
        WM_KEYDOWN => INPUT.with_borrow_mut(|input| input.push((message, first.0 as isize))),
        _ => {}
    }
    // SAFETY: they are the system's own arguments.
    unsafe { DefWindowProcW(window, message, first, second) }
}

#[allow(clippy::undocumented_unsafe_blocks, reason = "each call takes handles, which the system checks, and locals")]
impl Window {
    fn new() -> Self {
        let (name, style) = (w!("game"), WS_POPUP | WS_VISIBLE | WS_CLIPCHILDREN);
        let handle = unsafe {
            RegisterClassW(&WNDCLASSW { lpfnWndProc: Some(note_input), lpszClassName: name, ..Default::default() });
            CreateWindowExW(WS_EX_TOPMOST, name, name, style, 40, 30, 64, 48, None, None, None, None).unwrap()
        };
        Self(NonZeroIsize::new(handle.0 as isize).unwrap())
    }

    fn handle(self) -> HWND {
        HWND(self.0.get() as _)
    }

    fn pump(self) {
        let mut message = MSG::default();
        while unsafe { PeekMessageW(&mut message, None, 0, 0, PM_REMOVE) }.as_bool() {
            unsafe { DispatchMessageW(&message) };
        }
    }

    fn resize(self, [width, height]: [u32; 2]) {
        unsafe { SetWindowPos(self.handle(), None, 0, 0, width as i32, height as i32, SWP_NOMOVE | SWP_NOZORDER) }
            .unwrap();
        self.settle();
    }

    /// Wine paints a resized window black, over its children, once the display server has told it of the change.
    fn settle(self) {
        for _ in 0..3 {
            self.shown_at([0, 0]);
            self.pump();
        }
    }

    fn on_screen(self, [x, y]: [u32; 2]) -> POINT {
        let mut point = POINT { x: x as i32, y: y as i32 };
        unsafe { ClientToScreen(self.handle(), &mut point) }.unwrap();
        point
    }

    fn shown_at(self, place: [u32; 2]) -> [u8; 3] {
        let (POINT { x, y }, screen) = (self.on_screen(place), unsafe { GetDC(None) });
        let [red, green, blue, _] = unsafe { GetPixel(screen, x, y) }.0.to_le_bytes();
        unsafe { ReleaseDC(None, screen) };
        [red, green, blue]
    }

    fn click_and_type(self, place: [u32; 2]) {
        let POINT { x, y } = self.on_screen(place);
        unsafe {
            _ = SetForegroundWindow(self.handle());
            SetCursorPos(x, y).unwrap();
            [MOUSEEVENTF_LEFTDOWN, MOUSEEVENTF_LEFTUP].into_iter().for_each(|event| mouse_event(event, 0, 0, 0, 0));
            [KEYBD_EVENT_FLAGS(0), KEYEVENTF_KEYUP].into_iter().for_each(|event| keybd_event(b'K', 0, event, 0));
        }
    }

    fn children(self) -> usize {
        let first = unsafe { GetWindow(self.handle(), GW_CHILD) }.ok();
        std::iter::successors(first, |&child| unsafe { GetWindow(child, GW_HWNDNEXT) }.ok()).count()
    }

    fn has_pixel_format(self) -> bool {
        unsafe {
            let context = GetDC(Some(self.handle()));
            let format = GetPixelFormat(context);
            ReleaseDC(Some(self.handle()), context);
            format != 0
        }
    }

    #[track_caller]
    fn eventually<T: PartialEq + std::fmt::Debug>(self, what: &str, look: impl Fn() -> T, expected: T) {
        eventually(|| {
            self.pump();
            Some(look())
                .filter(|seen| *seen != expected)
                .map_or(Ok(()), |seen| Err(format!("{what}: {seen:?}, not {expected:?}")))
        });
    }
}

fn show(device: &Device, surface: &mut Surface, size: [u32; 2], red: u8) -> Result<()> {
    let (frame, mut list) = (surface.acquire(size)?.unwrap(), device.record("frame"));
    list.render(&[Target::clear(&frame, [f32::from(red) / 255.0, 1.0, 0.0, 1.0])], |_| {});
    device.submit([list.finish()?])?;
    frame.present().and_then(|()| device.wait_idle())
}

/// `run` makes the calls of the device.
fn tour(run: fn(&mut (dyn FnMut() -> Result<()> + Send)) -> Result<()>) -> Result<()> {
    let Some(_) = open("null") else { return Ok(()) };
    let window = Window::new();
    window.settle();
    let device = setup::root().open(&setup::desc("gl").window(&window))?;
    let mut surface = device.create_surface(window)?;
    surface.set_srgb(false);
    show(&device, &mut surface, [64, 48], 0)?;
    for (step, backend) in (1..).zip(TOUR.repeat(2)) {
        let (size, red) = ([64 + step * 8, 48 + step * 4], step as u8 * 20);
        let corners = |size: [u32; 2]| [[0, 0], size.map(|side| side - 1)].map(|place| window.shown_at(place));
        window.resize(size);
        let switch = SwitchDesc::new(backend).keep_warm(step > 6);
        run(&mut || {
            assert_eq!(device.switch(&switch)?.new_windows_needed, 0);
            show(&device, &mut surface, size, red)
        })?;
        window.eventually(backend, || corners(size), [[red, 255, 0]; 2]);
        window.eventually("children", || window.children(), 1);

        // Wine may show any but the first frame of a child window one present late.
        let (size, red) = (size.map(|side| side + 30), red + 1);
        window.resize(size);
        let surface = std::sync::Mutex::new(&mut surface);
        let redraw = || run(&mut || show(&device, &mut surface.lock().unwrap(), size, red)).unwrap();
        window.eventually("resized", || (redraw(), corners(size)).1, [[red, 255, 0]; 2]);

        let corner = size.map(|side| side - 1);
        window.click_and_type(corner);
        let expected = vec![(WM_LBUTTONDOWN, (corner[1] << 16 | corner[0]) as isize), (WM_KEYDOWN, b'K'.into())];
        window.eventually("input", || INPUT.with_borrow(Vec::clone), expected);
        INPUT.take();
    }
    assert!(!window.has_pixel_format() && !surface.needs_new_window());
    assert!(!device.adapter().features().contains(Features::KEEPS_WINDOWS));
    assert_silent(&device);
    drop(surface);
    window.eventually("children", || window.children(), 0);
    Ok(())
}

#[test]
fn every_switch_shows_its_next_frame_in_the_same_window() -> Result<()> {
    tour(|work| work())
}

#[test]
fn another_thread_switches_and_draws_while_the_window_s_own_answers_nothing() -> Result<()> {
    tour(|work| thread::scope(|scope| scope.spawn(work).join().unwrap()))
}

#[test]
fn the_program_exports_what_drivers_look_for_to_choose_the_discrete_gpu() {
    // SAFETY: the library is this program, and each symbol is a number of 32 bits.
    let exported =
        |name| unsafe { GetProcAddress(GetModuleHandleW(None).unwrap(), name).map(|it| *(it as *const u32)) };
    assert_eq!([s!("NvOptimusEnablement"), s!("AmdPowerXpressRequestHighPerformance")].map(exported), [Some(1); 2]);
}

#[test]
fn each_colour_mode_is_shown_and_frames_keep_coming_with_any_number_in_flight() -> Result<()> {
    let Some(_) = open("null") else { return Ok(()) };
    let window = Window::new();
    window.settle();
    let device = setup::root().open(&setup::desc("dx12").window(&window))?;
    let surface = RefCell::new(device.create_surface(window)?);
    surface.borrow_mut().set_srgb(false);
    // The light of 0.4 is 0.665 in sRGB. PQ's 0.4 is 32.4 nits, or 0.436 of a white of 203.
    let modes = [(ColorMode::Srgb10, 102), (ColorMode::ScRgb, 170), (ColorMode::Hdr10, 111), (ColorMode::Srgb, 102)];
    for backend in ["dx12", "vulkan", "gl"] {
        device.switch_to(backend)?;
        for (frames, (mode, expected)) in (1..).zip(modes) {
            surface.borrow_mut().set_color_mode(mode);
            surface.borrow_mut().set_frames_in_flight(frames);
            let redraw = || {
                let mut surface = surface.borrow_mut();
                let (frame, mut list) = (surface.acquire([64, 48]).unwrap().unwrap(), device.record("frame"));
                list.render(&[Target::clear(&frame, [0.4, 0.4, 0.4, 1.0])], |_| {});
                device.submit([list.finish().unwrap()]).and_then(|()| frame.present()).unwrap();
                window.shown_at([9, 9])
            };
            window.eventually(&format!("{mode:?} on {backend}"), redraw, [expected; 3]);
        }
        let display = surface.borrow().display()?;
        assert!(!display.color_modes.contains(&ColorMode::Hdr10) && display.max_nits.is_none(), "{display:?}");
    }
    assert_silent(&device);
    Ok(())
}
