//! Contexts and windows through EGL: headless, on X11, on Wayland and on Android.

use super::{Api, wayland::WaylandWindow};
use khronos_egl as egl;
use rhi_abi::{
    Platform, PresentDesc, Status, SurfaceDesc, Vsync,
    sdk::{Error, Result},
};
use rhi_wayland_pacing::Timing;
use std::{
    cell::Cell,
    ffi::{c_ulong, c_void},
    ptr,
    sync::{Arc, LazyLock},
    time::Duration,
};

const PLATFORM_DEVICE: egl::Enum = 0x313F;
const PLATFORM_ANDROID: egl::Enum = 0x3141;
const PLATFORM_X11: egl::Enum = 0x31D5;
const PLATFORM_X11_SCREEN: egl::Attrib = 0x31D6;
const PLATFORM_WAYLAND: egl::Enum = 0x31D8;
const PLATFORM_XCB: egl::Enum = 0x31DC;
const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;
const PLATFORM_XCB_SCREEN: egl::Attrib = 0x31DE;
const TRACK_REFERENCES: egl::Attrib = 0x3352;

type Egl = egl::DynamicInstance<egl::EGL1_5>;

/// The library stays loaded, since its drivers leave threads and exit handlers behind.
fn api() -> Result<&'static Egl> {
    // SAFETY: the system's libEGL is an implementation of EGL.
    static API: LazyLock<Result<Egl, String>> =
        LazyLock::new(|| unsafe { Egl::load_required() }.map_err(|e| e.to_string()));
    API.as_ref().map_err(|error| Error::unsupported(format_args!("EGL 1.5 (libEGL.so.1) cannot be loaded: {error}")))
}

fn lists(api: &Egl, display: Option<egl::Display>, extension: &str) -> bool {
    let names = api.query_string(display, egl::EXTENSIONS).unwrap_or_default();
    names.to_bytes().split(|&byte| byte == b' ').any(|name| name == extension.as_bytes())
}

fn devices(api: &Egl) -> Vec<*mut c_void> {
    type QueryDevices = unsafe extern "system" fn(egl::Int, *mut *mut c_void, *mut egl::Int) -> egl::Boolean;
    let query = api.get_proc_address("eglQueryDevicesEXT").filter(|_| lists(api, None, "EGL_EXT_platform_device"));
    let (mut devices, mut count) = ([ptr::null_mut(); 16], 0);
    if let Some(query) = query {
        // SAFETY: this is the signature of `eglQueryDevicesEXT`, and the array is as long as it is told.
        unsafe {
            std::mem::transmute::<extern "system" fn(), QueryDevices>(query)(16, devices.as_mut_ptr(), &mut count)
        };
    }
    devices.into_iter().take(count as usize).collect()
}

/// One driver's connection to a window system, or to a GPU.
#[derive(Clone)]
pub(crate) struct Display(Arc<Connection>);

struct Connection {
    api: &'static Egl,
    raw: egl::Display,
    host: rhi_abi::Display,
    kind: Api,
    /// Whether EGL counts its users. If not, terminating it would break every other user in the process.
    counted: bool,
}

// SAFETY: EGL's displays may be used from any thread.
unsafe impl Send for Connection {}
// SAFETY: as for `Send`.
unsafe impl Sync for Connection {}

impl Drop for Connection {
    fn drop(&mut self) {
        if self.counted {
            let _ = self.api.terminate(self.raw);
        }
    }
}

impl Display {
    /// Each driver that may serve the host's display, or why it does not.
    ///
    /// # Safety
    /// The host's display outlives the results.
    pub unsafe fn all(host: rhi_abi::Display, kind: Api) -> Result<Vec<Result<Self>>> {
        let api = api()?;
        let counted = lists(api, None, "EGL_KHR_display_reference");
        let open = |platform, native, attributes: &[egl::Attrib]| {
            let counting: &[_] = if counted { &[TRACK_REFERENCES, egl::TRUE as _] } else { &[] };
            let attributes = [attributes, counting, &[egl::ATTRIB_NONE]].concat();
            // SAFETY: `native` is null, one of EGL's own devices, or the host's connection of this platform.
            unsafe { api.get_platform_display(platform, native, &attributes) }
                .and_then(|raw| {
                    api.initialize(raw).map(|_| Self(Arc::new(Connection { api, raw, host, kind, counted })))
                })
                .map_err(|error| Error::unsupported(format_args!("EGL cannot open a display: {error}")))
        };
        let (connection, screen) = (host.connection.0, host.screen as egl::Attrib);
        Ok(match host.platform {
            Platform::Xlib => vec![open(PLATFORM_X11, connection, &[PLATFORM_X11_SCREEN, screen])],
            Platform::Xcb => vec![open(PLATFORM_XCB, connection, &[PLATFORM_XCB_SCREEN, screen])],
            Platform::Wayland => vec![open(PLATFORM_WAYLAND, connection, &[])],
            Platform::Android => vec![open(PLATFORM_ANDROID, ptr::null_mut(), &[])],
            Platform::None if cfg!(target_os = "android") => vec![open(PLATFORM_ANDROID, ptr::null_mut(), &[])],
            Platform::None => {
                let mut all: Vec<_> = devices(api).into_iter().map(|gpu| open(PLATFORM_DEVICE, gpu, &[])).collect();
                if all.iter().all(Result::is_err) {
                    all.push(open(PLATFORM_SURFACELESS, ptr::null_mut(), &[]));
                }
                all
            }
            other => return Err(Error::unsupported(format_args!("EGL has no windows on {other:?}"))),
        })
    }

    pub fn api(&self) -> Api {
        self.0.kind
    }

    /// What must be done to a window on the caller's thread: nothing.
    pub fn prepare(&self, _: &SurfaceDesc) -> Result<()> {
        Ok(())
    }
}

impl Connection {
    fn attribute(&self, config: egl::Config, name: egl::Int) -> egl::Int {
        self.api.get_config_attrib(self.raw, config, name).unwrap_or(0)
    }

    /// The configurations with 8 bits a channel, the leanest first.
    fn configs(&self) -> Result<Vec<egl::Config>, egl::Error> {
        let surfaces = if self.host.platform == Platform::None { 0 } else { egl::WINDOW_BIT };
        let renderable = if self.kind == Api::Es { egl::OPENGL_ES3_BIT } else { egl::OPENGL_BIT };
        let wanted = [egl::RENDERABLE_TYPE, renderable, egl::SURFACE_TYPE, surfaces, egl::NONE];
        let mut configs = Vec::with_capacity(self.api.matching_config_count(self.raw, &wanted)?);
        self.api.choose_config(self.raw, &wanted, &mut configs)?;
        configs
            .retain(|&config| self.attribute(config, egl::RED_SIZE) == 8 && self.attribute(config, egl::SAMPLES) == 0);
        if self.host.platform == Platform::Wayland {
            // Some compositors pass on whatever is in the unused byte of a buffer without alpha.
            configs.sort_by_key(|&config| self.attribute(config, egl::ALPHA_SIZE) == 0);
        }
        Ok(configs)
    }
}

pub(crate) struct Context {
    display: Arc<Connection>,
    raw: egl::Context,
    /// Those that its windows may have.
    configs: Vec<egl::Config>,
    current: Cell<Option<egl::Surface>>,
    debug: bool,
    robust: bool,
}

/// What another thread needs for a context that shares the objects of this one, which must outlive it.
pub(crate) struct Sibling {
    display: Display,
    shared: egl::Context,
    debug: bool,
    robust: bool,
}

// SAFETY: EGL lets any thread name a context.
unsafe impl Send for Sibling {}

impl Sibling {
    /// Makes the context current on this thread.
    pub fn enter(self) -> Result<Context> {
        Context::sharing(&self.display, self.debug, self.robust, Some(self.shared))
    }
}

pub(crate) struct Window {
    surface: egl::Surface,
    wayland: Option<WaylandWindow>,
    interval: Option<egl::Int>,
    pub has_alpha: bool,
}

// SAFETY: it is only a name until the thread that owns the context uses it.
unsafe impl Send for Window {}

impl Window {
    pub fn timing(&mut self) -> Result<Timing> {
        self.wayland.as_mut().map_or_else(|| Ok(Timing::default()), |wayland| wayland.pacer.timing())
    }
}

fn lost(error: egl::Error) -> Error {
    Error::new(Status::SurfaceLost, format_args!("EGL cannot draw to the window: {error}"))
}

impl Context {
    /// How often an idle thread must call [`Self::attend`].
    pub fn attend_every(&self) -> Option<Duration> {
        None
    }

    /// Makes a context current on this thread.
    pub fn new(display: &Display, debug: bool, robust: bool) -> Result<Self> {
        Self::sharing(display, debug, robust, None)
    }

    pub fn sibling(&self) -> Result<Sibling> {
        Ok(Sibling { display: Display(self.display.clone()), shared: self.raw, debug: self.debug, robust: self.robust })
    }

    fn sharing(Display(display): &Display, debug: bool, robust: bool, shared: Option<egl::Context>) -> Result<Self> {
        let Connection { api, raw: connection, kind, .. } = **display;
        let refused = |error| Error::unsupported(format_args!("EGL has no {} context: {error}", kind.oldest()));
        api.bind_api(if kind == Api::Es { egl::OPENGL_ES_API } else { egl::OPENGL_API }).map_err(refused)?;
        let mut configs = display.configs().map_err(refused)?;
        let config = if lists(api, Some(connection), "EGL_KHR_no_config_context") {
            // SAFETY: null is that extension's `EGL_NO_CONFIG_KHR`.
            unsafe { egl::Config::from_ptr(ptr::null_mut()) }
        } else {
            configs.truncate(1);
            *configs.first().ok_or_else(|| refused(egl::Error::BadConfig))?
        };
        let mut attributes = vec![[egl::CONTEXT_OPENGL_DEBUG, debug.into()]];
        if kind == Api::Desktop {
            attributes.push([egl::CONTEXT_OPENGL_PROFILE_MASK, egl::CONTEXT_OPENGL_CORE_PROFILE_BIT]);
        }
        if robust {
            attributes.push([egl::CONTEXT_OPENGL_ROBUST_ACCESS, true.into()]);
            attributes.push([egl::CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, egl::LOSE_CONTEXT_ON_RESET]);
        }
        attributes.push([egl::NONE; 2]);
        let create = |&[major, minor]: &[i32; 2]| {
            let version = [egl::CONTEXT_MAJOR_VERSION, major, egl::CONTEXT_MINOR_VERSION, minor];
            api.create_context(connection, config, shared, &[&version, attributes.as_flattened()].concat())
        };
        let mut raw = Err(egl::Error::BadMatch);
        for version in kind.versions() {
            raw = raw.or_else(|_| create(version));
        }
        let raw = raw.map_err(refused)?;
        let context = Self { display: display.clone(), raw, configs, current: Cell::new(None), debug, robust };
        context.make_current(None).map_err(refused)?;
        Ok(context)
    }

    /// The display and the context.
    pub fn handles(&self) -> [*mut c_void; 2] {
        [self.display.raw.as_ptr(), self.raw.as_ptr()]
    }

    pub fn function(&self, name: &str) -> *const c_void {
        self.display.api.get_proc_address(name).map_or(ptr::null(), |function| function as *const c_void)
    }

    pub fn attend(&self) {}

    fn make_current(&self, surface: Option<egl::Surface>) -> Result<(), egl::Error> {
        self.display.api.make_current(self.display.raw, surface, surface, Some(self.raw))?;
        self.current.set(surface);
        Ok(())
    }

    /// # Safety
    /// The window is on this context's display, and lives until [`Self::close_window`].
    pub unsafe fn open_window(&self, desc: &SurfaceDesc) -> Result<Window> {
        let display = &*self.display;
        let (mut xlib, mut xcb, mut wayland) = (desc.window as c_ulong, desc.window as u32, None);
        let native = match (display.host.platform, desc.platform) {
            (Platform::Xlib, Platform::Xlib | Platform::Xcb) => (&raw mut xlib).cast(),
            (Platform::Xcb, Platform::Xlib | Platform::Xcb) => (&raw mut xcb).cast(),
            (Platform::Android, Platform::Android) => desc.object.0,
            (Platform::Wayland, Platform::Wayland) => {
                // SAFETY: the caller's promise.
                wayland.insert(unsafe { WaylandWindow::new(display.host, desc) }?).native()
            }
            (ours, theirs) => {
                let message = format_args!("the device's display is {ours:?}, and the window is {theirs:?}");
                return Err(Error::unsupported(message));
            }
        };
        let mut configs = self.configs.clone();
        configs.sort_by_key(|&config| {
            wayland.is_none() && display.attribute(config, egl::NATIVE_VISUAL_ID) as u64 != desc.detail
        });
        let mut refusal = egl::Error::BadConfig;
        for config in configs {
            // SAFETY: `native` points to what the display's platform takes for a window.
            match unsafe {
                display.api.create_platform_window_surface(display.raw, config, native, &[egl::ATTRIB_NONE])
            } {
                Ok(surface) => {
                    let has_alpha = display.attribute(config, egl::ALPHA_SIZE) > 0;
                    return Ok(Window { surface, wayland, interval: None, has_alpha });
                }
                Err(error) => refusal = error,
            }
        }
        Err(lost(refusal))
    }

    pub fn close_window(&self, window: Window) {
        // A surface that is current would keep its hold on the window.
        if self.current.get() == Some(window.surface) {
            let _ = self.make_current(None);
        }
        let _ = self.display.api.destroy_surface(self.display.raw, window.surface);
    }

    /// Makes the window the default framebuffer for a frame of `size`, and gives the window's own size.
    pub fn begin_frame(&self, window: &mut Window, size: [i32; 2], desc: &PresentDesc) -> Result<[i32; 2]> {
        let Connection { api, raw: display, .. } = *self.display;
        if let Some(wayland) = &mut window.wayland {
            wayland.begin_frame(size, desc)?;
        }
        if self.current.get() != Some(window.surface) {
            self.make_current(Some(window.surface)).map_err(lost)?;
        }
        let interval = egl::Int::from(desc.vsync != Vsync::Off && window.wayland.is_none());
        if window.interval.replace(interval) != Some(interval) {
            api.swap_interval(display, interval).map_err(lost)?;
        }
        if window.wayland.is_some() {
            return Ok(size);
        }
        let side = |name| api.query_surface(display, window.surface, name).map_err(lost);
        Ok([side(egl::WIDTH)?, side(egl::HEIGHT)?])
    }

    pub fn end_frame(&self, window: &Window) -> Result<()> {
        self.display.api.swap_buffers(self.display.raw, window.surface).map_err(lost)
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        let Connection { api, raw: display, .. } = *self.display;
        let _ = api.make_current(display, None, None, None);
        let _ = api.destroy_context(display, self.raw);
        let _ = api.release_thread();
    }
}
