//! Contexts and windows through WGL.

use super::Api;
use rhi_abi::{
    Platform, PresentDesc, Status, SurfaceDesc, Vsync,
    sdk::{Error, Result},
};
use std::{
    cell::Cell,
    ffi::{CString, c_void},
    io, mem,
    ptr::{null, null_mut},
    time::Duration,
};
use windows_sys::{
    Win32::{
        Foundation::{HWND, RECT},
        Graphics::{Gdi::*, OpenGL::*},
        System::LibraryLoader::{GetModuleHandleW, GetProcAddress},
        UI::WindowsAndMessaging::*,
    },
    w,
};

const CONTEXT_MAJOR_VERSION: i32 = 0x2091;
const CONTEXT_MINOR_VERSION: i32 = 0x2092;
const CONTEXT_FLAGS: i32 = 0x2094;
const CONTEXT_PROFILE_MASK: i32 = 0x9126;
const RESET_NOTIFICATION_STRATEGY: i32 = 0x8256;
const LOSE_CONTEXT_ON_RESET: i32 = 0x8252;
const CORE_PROFILE_BIT: i32 = 1;
const ES_PROFILE_BIT: i32 = 4;
const DEBUG_BIT: i32 = 1;
const ROBUST_ACCESS_BIT: i32 = 4;

type CreateContext = unsafe extern "system" fn(HDC, HGLRC, *const i32) -> HGLRC;
type Attributes = [[i32; 2]; 6];
type SwapInterval = unsafe extern "system" fn(i32) -> i32;

fn failure(status: Status, what: &str) -> Error {
    Error::new(status, format_args!("WGL cannot {what}: {}", io::Error::last_os_error()))
}

/// WGL has one driver, which the system chooses.
#[derive(Clone)]
pub(crate) struct Display(Api);

impl Display {
    /// # Safety
    /// Nothing is required here; EGL keeps the host's connection.
    pub unsafe fn all(_: rhi_abi::Display, api: Api) -> Result<Vec<Result<Self>>> {
        Ok(vec![Ok(Self(api))])
    }

    pub fn api(&self) -> Api {
        self.0
    }

    /// Gives a window its pixel format. That may send the window a message, so it is not left to another thread for
    /// which the window's own may be waiting.
    pub fn prepare(&self, desc: &SurfaceDesc) -> Result<()> {
        if desc.platform != Platform::Win32 {
            return Err(Error::unsupported(format_args!("WGL has no windows on {:?}", desc.platform)));
        }
        Window::borrow(desc.window as HWND)?.set_pixel_format()
    }
}

/// A window's device context, released by the thread that took it.
pub(crate) struct Window {
    handle: HWND,
    dc: HDC,
    interval: Option<i32>,
    pub has_alpha: bool,
}

// SAFETY: it is only a name until the thread that opened it uses it.
unsafe impl Send for Window {}

impl Window {
    fn borrow(handle: HWND) -> Result<Self> {
        // SAFETY: the system checks window handles.
        let dc = unsafe { GetDC(handle) };
        if dc.is_null() {
            return Err(failure(Status::SurfaceLost, "reach the window"));
        }
        // Drivers may add alpha to a format that was asked for without it.
        Ok(Self { handle, dc, interval: None, has_alpha: true })
    }

    /// A window keeps its first pixel format for life, so one that has a format is left alone.
    fn set_pixel_format(&self) -> Result<()> {
        let wanted = PIXELFORMATDESCRIPTOR {
            nSize: size_of::<PIXELFORMATDESCRIPTOR>() as u16,
            nVersion: 1,
            dwFlags: PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL | PFD_DOUBLEBUFFER,
            iPixelType: PFD_TYPE_RGBA,
            cColorBits: 24,
            cAlphaBits: 8,
            ..Default::default()
        };
        // SAFETY: the device context is live, and the descriptor states its size.
        let set = unsafe {
            GetPixelFormat(self.dc) != 0 || SetPixelFormat(self.dc, ChoosePixelFormat(self.dc, &wanted), &wanted) != 0
        };
        if set { Ok(()) } else { Err(failure(Status::SurfaceLost, "set the window's pixel format")) }
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // SAFETY: taken from this window in `borrow`.
        unsafe { ReleaseDC(self.handle, self.dc) };
    }
}

/// A window that is never shown, since WGL has no context without one.
struct Hidden(HWND);

impl Hidden {
    /// With its device context, which has a pixel format.
    fn new() -> Result<(Self, Window)> {
        let style = WS_POPUP | WS_CLIPCHILDREN | WS_CLIPSIBLINGS;
        // SAFETY: the class is the system's, and the other pointers may be null.
        let handle = unsafe {
            CreateWindowExW(0, w!("STATIC"), null(), style, 0, 0, 1, 1, null_mut(), null_mut(), null_mut(), null())
        };
        if handle.is_null() {
            return Err(failure(Status::Unsupported, "make a window"));
        }
        let (hidden, home) = (Self(handle), Window::borrow(handle)?);
        home.set_pixel_format().map(|()| (hidden, home))
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        // SAFETY: this thread made the window.
        unsafe { DestroyWindow(self.0) };
    }
}

pub(crate) struct Context {
    raw: HGLRC,
    current: Cell<HDC>,
    swap_interval: Option<SwapInterval>,
    /// How it was made.
    recipe: Option<(CreateContext, Attributes)>,
    home: Window,
    _hidden: Hidden,
}

/// A context that shares another's objects, and is current nowhere yet.
pub(crate) struct Sibling(HGLRC);

// SAFETY: any one thread may make it current.
unsafe impl Send for Sibling {}

impl Sibling {
    /// Makes the context current on this thread.
    pub fn enter(self) -> Result<Context> {
        let (hidden, home) = Hidden::new()?;
        let context = Context::at_home(mem::ManuallyDrop::new(self).0, home, hidden);
        let is_current = context.make_current(context.home.dc);
        is_current.then_some(context).ok_or_else(|| failure(Status::Unsupported, "use a shared context"))
    }
}

impl Drop for Sibling {
    fn drop(&mut self) {
        // SAFETY: it is current nowhere.
        unsafe { wglDeleteContext(self.0) };
    }
}

impl Context {
    /// How often an idle thread must call [`Self::attend`], lest a broadcast to all windows hang on the hidden one.
    pub fn attend_every(&self) -> Option<Duration> {
        Some(Duration::from_millis(50))
    }

    /// Makes a context current on this thread.
    pub fn new(&Display(api): &Display, debug: bool, robust: bool) -> Result<Self> {
        let refused = |what: &str| failure(Status::Unsupported, what);
        let flags = if debug { DEBUG_BIT } else { 0 } | if robust { ROBUST_ACCESS_BIT } else { 0 };
        let attributes = |&[major, minor]: &[i32; 2]| {
            [
                [CONTEXT_MAJOR_VERSION, major],
                [CONTEXT_MINOR_VERSION, minor],
                [CONTEXT_PROFILE_MASK, if api == Api::Es { ES_PROFILE_BIT } else { CORE_PROFILE_BIT }],
                [CONTEXT_FLAGS, flags],
                if robust { [RESET_NOTIFICATION_STRATEGY, LOSE_CONTEXT_ON_RESET] } else { [0; 2] },
                [0; 2],
            ]
        };
        // SAFETY: each handle is checked before its use, and the two extension functions have these signatures.
        unsafe {
            let (_hidden, home) = Hidden::new()?;
            // Only an old context can find the function that makes a new one.
            let old = wglCreateContext(home.dc);
            let mut context = Self::at_home(old, home, _hidden);
            if old.is_null() || !context.make_current(context.home.dc) {
                return Err(refused("make a context"));
            }
            let create = context.function("wglCreateContextAttribsARB");
            let create = mem::transmute::<*const c_void, Option<CreateContext>>(create).ok_or_else(|| {
                Error::unsupported(format_args!("{} is needed, and the driver is too old", api.oldest()))
            })?;
            let ask = |asked: Attributes| (create(context.home.dc, null_mut(), asked.as_flattened().as_ptr()), asked);
            let new = api.versions().iter().map(attributes).map(ask).find(|(new, _)| !new.is_null());
            let (new, attributes) = new.ok_or_else(|| refused(&format!("make an {} context", api.oldest())))?;
            context.recipe = Some((create, attributes));
            wglMakeCurrent(null_mut(), null_mut());
            wglDeleteContext(mem::replace(&mut context.raw, new));
            if !context.make_current(context.home.dc) {
                return Err(refused("use its context"));
            }
            context.swap_interval =
                mem::transmute::<*const c_void, Option<SwapInterval>>(context.function("wglSwapIntervalEXT"));
            Ok(context)
        }
    }

    fn at_home(raw: HGLRC, home: Window, _hidden: Hidden) -> Self {
        Self { raw, current: Cell::new(null_mut()), swap_interval: None, recipe: None, home, _hidden }
    }

    /// It is made here, since drivers refuse to share a context that is current on another thread.
    pub fn sibling(&self) -> Result<Sibling> {
        // SAFETY: the attributes end with a zero, and both handles are live.
        let raw =
            self.recipe.map(|(create, asked)| unsafe { create(self.home.dc, self.raw, asked.as_flattened().as_ptr()) });
        raw.filter(|raw| !raw.is_null()).map(Sibling).ok_or_else(|| failure(Status::Unsupported, "share its context"))
    }

    /// A device context that lasts as long as the context, and the context.
    pub fn handles(&self) -> [*mut c_void; 2] {
        [self.home.dc, self.raw]
    }

    pub fn function(&self, name: &str) -> *const c_void {
        let name = CString::new(name).unwrap_or_default();
        // SAFETY: the name is terminated, and this library links to opengl32.
        let found = unsafe {
            // Some drivers answer with a small number instead of null. OpenGL 1.1 is exported by the library itself.
            wglGetProcAddress(name.as_ptr().cast())
                .filter(|&address| !(-1..=3).contains(&(address as usize as isize)))
                .or_else(|| GetProcAddress(GetModuleHandleW(w!("opengl32.dll")), name.as_ptr().cast()))
        };
        found.map_or(null(), |function| function as *const c_void)
    }

    /// Answers the hidden window's messages.
    pub fn attend(&self) {
        let mut message = MSG::default();
        // SAFETY: the message is written by the first call and read by the second.
        unsafe {
            while PeekMessageW(&mut message, null_mut(), 0, 0, PM_REMOVE) != 0 {
                DispatchMessageW(&message);
            }
        }
    }

    fn make_current(&self, dc: HDC) -> bool {
        // SAFETY: the system checks both handles.
        unsafe {
            let done = wglMakeCurrent(dc, self.raw) != 0;
            if !done {
                // A failure leaves the thread with no context.
                wglMakeCurrent(self.home.dc, self.raw);
            }
            self.current.set(if done { dc } else { self.home.dc });
            done
        }
    }

    /// # Safety
    /// The window has been through [`Display::prepare`], and lives until [`Self::close_window`].
    pub unsafe fn open_window(&self, desc: &SurfaceDesc) -> Result<Window> {
        let window = Window::borrow(desc.window as HWND)?;
        if !self.make_current(window.dc) {
            return Err(Error::new(
                Status::SurfaceLost,
                "the window has a pixel format that this context cannot draw to",
            ));
        }
        Ok(window)
    }

    pub fn close_window(&self, window: Window) {
        if self.current.get() == window.dc {
            self.make_current(self.home.dc);
        }
    }

    /// Makes the window the default framebuffer, and gives its size.
    pub fn begin_frame(&self, window: &mut Window, _: [i32; 2], desc: &PresentDesc) -> Result<[i32; 2]> {
        let (mut area, interval) = (RECT::default(), i32::from(desc.vsync != Vsync::Off));
        // SAFETY: the system checks the handle, and the interval is set with the context current.
        unsafe {
            let current = self.current.get() == window.dc || self.make_current(window.dc);
            if !current || GetClientRect(window.handle, &mut area) == 0 {
                return Err(failure(Status::SurfaceLost, "draw to the window"));
            }
            if window.interval.replace(interval) != Some(interval) {
                self.swap_interval.map(|set| set(interval));
            }
        }
        Ok([area.right, area.bottom])
    }

    pub fn end_frame(&self, window: &Window) -> Result<()> {
        // SAFETY: the device context is live. A swap that fails, as on a locked desktop, only drops the frame.
        unsafe { SwapBuffers(window.dc) };
        Ok(())
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: the context is current on no other thread.
        unsafe {
            wglMakeCurrent(null_mut(), null_mut());
            wglDeleteContext(self.raw);
        }
    }
}
