//! The child window that a backend draws to on Windows.
//!
//! A window that has had a flip-model swapchain or an OpenGL pixel format may never show another API's frames. So the
//! program's own window is given to no backend.
//!
//! The child belongs to a thread that only answers its messages. Drivers send it some, and the program's thread may be
//! waiting for the very call that they are in. For the same reason nothing here sends the parent a message.

use crate::{Error, ErrorKind, Result};
use rhi_abi::{Platform, SurfaceDesc};
use std::{
    io,
    ptr::{null, null_mut},
    sync::mpsc,
    thread,
};
use windows_sys::{
    Win32::{
        Foundation::{HWND, LPARAM, LRESULT, RECT, WPARAM},
        Graphics::Gdi::*,
        System::LibraryLoader::{
            GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
            GetModuleHandleW, GetProcAddress,
        },
        UI::WindowsAndMessaging::*,
    },
    s, w,
};

/// Has the child take its parent's size. Windows handles a message in the window's own DPI context, which a child has
/// from its parent, so no size is scaled.
const FIT: u32 = WM_USER;
const HIDE: u32 = WM_USER + 1;
const PATIENCE_MILLISECONDS: u32 = 1000;
/// Redrawing what a change uncovers would need the parent's thread.
const QUIETLY: u32 = SWP_NOACTIVATE | SWP_NOZORDER | SWP_NOREDRAW | SWP_NOCOPYBITS | SWP_DEFERERASE;

/// Wine copies a child's picture to the screen as soon as it is presented, which may be before Mesa's thread has put it
/// there. These are more than the swapchains hold, so the last of them finds the first.
const FIRST_PRESENTS_UNDER_WINE: u32 = 6;

/// Covers a window of the program's, and lets its input through.
pub(super) struct Child {
    handle: usize,
    parent: usize,
    module: usize,
    is_blank: bool,
}

impl Child {
    /// `None` unless the window is one of Windows's.
    pub fn over(window: &SurfaceDesc) -> Result<Option<Self>> {
        if window.platform != Platform::Win32 {
            return Ok(None);
        }
        let (parent, (report, made)) = (window.window as usize, mpsc::channel());
        let own = move || {
            let child = create(parent);
            let is_made = child.is_ok();
            if report.send(child).is_ok() && is_made {
                answer_messages();
            }
        };
        let child = thread::Builder::new().name("rhi-window".into()).spawn(own);
        let child = child.and_then(|_| made.recv().map_err(io::Error::other)?);
        let lost = |error| Error::new(ErrorKind::SurfaceLost, format_args!("cannot make a window inside it: {error}"));
        child.inspect(|child| child.send(FIT)).map(Some).map_err(lost)
    }

    pub fn desc(&self) -> SurfaceDesc {
        let (window, detail) = (self.handle as u64, self.module as u64);
        SurfaceDesc { platform: Platform::Win32, window, detail, ..Default::default() }
    }

    /// Comes before each frame is presented, and gives how many times that must be done.
    pub fn prepare(&mut self, finish_presents: impl FnOnce() -> Result<()>) -> Result<u32> {
        if size(self.handle as HWND) != size(self.parent as HWND) {
            // Wine updates a window's size only once, which can fail while another thread presents to it.
            finish_presents()?;
            self.send(FIT);
        }
        // SAFETY: both names end in a zero, and the address is not used.
        let is_wine = || unsafe { GetProcAddress(GetModuleHandleW(w!("ntdll.dll")), s!("wine_get_version")) }.is_some();
        Ok(if std::mem::take(&mut self.is_blank) && is_wine() { FIRST_PRESENTS_UNDER_WINE } else { 1 })
    }

    /// In hertz, of the monitor that has most of the window.
    pub fn refresh_rate(&self) -> Option<u32> {
        let mut monitor = MONITORINFOEXW::default();
        monitor.monitorInfo.cbSize = size_of_val(&monitor) as u32;
        let mut mode = DEVMODEW { dmSize: size_of::<DEVMODEW>() as u16, ..Default::default() };
        // SAFETY: the system checks the handle, and each struct states its size.
        let is_known = unsafe {
            let nearest = MonitorFromWindow(self.handle as HWND, MONITOR_DEFAULTTONEAREST);
            GetMonitorInfoW(nearest, (&raw mut monitor).cast()) != 0
                && EnumDisplaySettingsW(monitor.szDevice.as_ptr(), ENUM_CURRENT_SETTINGS, &mut mode) != 0
        };
        // 0 and 1 stand for the hardware's default.
        Some(mode.dmDisplayFrequency).filter(|&rate| is_known && rate > 1)
    }

    fn send(&self, message: u32) {
        // SAFETY: the system checks the handle. With this flag, none of the caller's own windows is entered meanwhile.
        unsafe {
            SendMessageTimeoutW(self.handle as HWND, message, 0, 0, SMTO_BLOCK, PATIENCE_MILLISECONDS, null_mut())
        };
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // A newer child lies beneath this one, and its first frame must not be clipped.
        self.send(HIDE);
        // SAFETY: the system checks the handle.
        unsafe { PostMessageW(self.handle as HWND, WM_CLOSE, 0, 0) };
    }
}

fn size(window: HWND) -> [i32; 2] {
    let mut area = RECT::default();
    // SAFETY: the system checks the handle, and leaves the area empty if it is bad.
    unsafe { GetClientRect(window, &mut area) };
    [area.right, area.bottom]
}

fn create(parent: usize) -> io::Result<Child> {
    let (name, mut module, [width, height]) = (w!("rhi surface"), null_mut(), size(parent as HWND));
    // A disabled child's mouse input goes to its parent, and it never takes the focus.
    let style = WS_CHILD | WS_VISIBLE | WS_DISABLED | WS_CLIPSIBLINGS;
    // SAFETY: the class names a procedure of this module, which is pinned since the thread may outlast any device.
    // Registering it again fails, and does no harm. The system checks the parent.
    let handle = unsafe {
        let flags = GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN;
        GetModuleHandleExW(flags, (procedure as *const ()).cast(), &mut module);
        RegisterClassW(&WNDCLASSW {
            style: CS_OWNDC,
            lpfnWndProc: Some(procedure),
            hInstance: module,
            lpszClassName: name,
            ..Default::default()
        });
        CreateWindowExW(
            WS_EX_NOPARENTNOTIFY,
            name,
            null(),
            style,
            0,
            0,
            width,
            height,
            parent as HWND,
            null_mut(),
            module,
            null(),
        )
    };
    if handle.is_null() {
        return Err(io::Error::last_os_error());
    }
    Ok(Child { handle: handle as usize, parent, module: module as usize, is_blank: true })
}

fn answer_messages() {
    let mut message = MSG::default();
    // SAFETY: the message is written by the first call and read by the second.
    unsafe {
        while GetMessageW(&mut message, null_mut(), 0, 0) > 0 {
            DispatchMessageW(&message);
        }
    }
}

unsafe extern "system" fn procedure(window: HWND, message: u32, first: WPARAM, second: LPARAM) -> LRESULT {
    // SAFETY: the system calls it with a live window and that message's own arguments.
    unsafe {
        match message {
            FIT => {
                let [width, height] = size(GetParent(window));
                SetWindowPos(window, null_mut(), 0, 0, width, height, QUIETLY);
            }
            HIDE => _ = SetWindowPos(window, null_mut(), 0, 0, 0, 0, QUIETLY | SWP_NOSIZE | SWP_HIDEWINDOW),
            // The parent is all covered, so it would never hear that it must draw again.
            WM_PAINT => {
                ValidateRect(window, null());
                RedrawWindow(GetParent(window), null(), null_mut(), RDW_INTERNALPAINT | RDW_NOCHILDREN);
            }
            WM_NCDESTROY => PostQuitMessage(0),
            _ => return DefWindowProcW(window, message, first, second),
        }
    }
    0
}
