//! Looking at and driving the windows of an [`Xvfb`].

use std::fs;
use std::process::Command;

use image::{Rgba, RgbaImage, imageops};

use crate::process::output_of;
use crate::{Xvfb, eventually};

impl Xvfb {
    /// The whole screen.
    pub fn screenshot(&self) -> RgbaImage {
        // The XWD format: a header of big-endian words, a colour map of 12-byte entries, then rows of BGRX pixels.
        let dump = fs::read(self.folder.path().join("Xvfb_screen0")).expect("reading the screen");
        let word = |index: usize| u32::from_be_bytes(dump.as_chunks().0[index]);
        let (header_size, width, height, row_size, colors) = (word(0), word(4), word(5), word(12), word(19));
        assert_eq!((word(7), word(11)), (0, 32), "the screen's pixels are little-endian and 32 bits wide");
        let pixels = &dump[(header_size + 12 * colors) as usize..];
        RgbaImage::from_fn(width, height, |x, y| {
            let at = (y * row_size + 4 * x) as usize;
            Rgba([pixels[at + 2], pixels[at + 1], pixels[at], 255])
        })
    }

    /// Waits for a visible window whose title matches `pattern`, a regular expression that ignores case.
    #[track_caller]
    pub fn window(&self, pattern: &str) -> Window<'_> {
        eventually(|| self.windows(pattern).into_iter().next().ok_or(format!("no window is called {pattern:?}")))
    }

    /// The visible windows whose titles match `pattern` now.
    pub fn windows(&self, pattern: &str) -> Vec<Window<'_>> {
        // The search fails when it finds nothing.
        let ids = self.xdotool(&["search", "--onlyvisible", "--name", pattern]).unwrap_or_default();
        ids.lines().map(|id| Window { server: self, id: id.to_owned() }).collect()
    }

    fn xdotool(&self, args: &[&str]) -> Result<String, String> {
        output_of(self.attach(&mut Command::new("xdotool")).env("LC_ALL", "C.UTF-8").args(args))
    }
}

/// A window on an [`Xvfb`]. Its methods panic if it is gone.
///
/// The program reacts in its own time, so check the outcome with [`eventually`].
pub struct Window<'a> {
    server: &'a Xvfb,
    id: String,
}

impl Window<'_> {
    /// Its number in the X11 protocol.
    pub fn id(&self) -> u32 {
        self.id.parse().expect("xdotool prints a number")
    }

    /// The title.
    pub fn title(&self) -> String {
        self.ask("getwindowname", &[])
    }

    /// The width and height.
    pub fn size(&self) -> (u32, u32) {
        let [_, _, width, height] = self.geometry();
        (width, height)
    }

    /// The part of the screen that the window covers.
    pub fn screenshot(&self) -> RgbaImage {
        let [x, y, width, height] = self.geometry();
        imageops::crop_imm(&self.server.screenshot(), x, y, width, height).to_image()
    }

    /// Changes the size.
    pub fn resize(&self, width: u32, height: u32) {
        self.ask("windowsize", &[&width.to_string(), &height.to_string()]);
    }

    /// Moves the top left corner. With no window manager, new windows lie on top of each other.
    pub fn move_to(&self, x: u32, y: u32) {
        self.ask("windowmove", &[&x.to_string(), &y.to_string()]);
    }

    /// Unmaps the window, which is how a window manager minimises one.
    pub fn minimize(&self) {
        self.ask("windowunmap", &[]);
    }

    /// Undoes [`Window::minimize`].
    pub fn restore(&self) {
        self.ask("windowmap", &[]);
    }

    /// Focuses the window, then presses and releases a key named as in X11: `b`, `Tab`, `Escape`, `ctrl+s`.
    pub fn press(&self, key: &str) {
        // Window 0 means real input to the focused window; toolkits ignore keys that are sent to one.
        self.ask("windowfocus", &["key", "--window", "0", key]);
    }

    /// Focuses the window and presses a key, which stays down for every window of the server.
    pub fn hold(&self, key: &str) {
        self.ask("windowfocus", &["keydown", "--window", "0", key]);
    }

    /// Undoes [`Window::hold`].
    pub fn release(&self, key: &str) {
        self.ask("windowfocus", &["keyup", "--window", "0", key]);
    }

    /// Clicks the left button on a pixel of the window.
    pub fn click(&self, x: u32, y: u32) {
        let (x, y) = (x.to_string(), y.to_string());
        self.server.xdotool(&["mousemove", "--window", &self.id, &x, &y, "click", "1"]).expect("clicking");
    }

    fn geometry(&self) -> [u32; 4] {
        let report = self.server.xdotool(&["getwindowgeometry", "--shell", &self.id]).expect("finding the window");
        ["X=", "Y=", "WIDTH=", "HEIGHT="].map(|key| {
            let value = report.lines().find_map(|line| line.strip_prefix(key)?.parse().ok());
            value.unwrap_or_else(|| panic!("the window is not on the screen: {report}"))
        })
    }

    fn ask(&self, verb: &str, args: &[&str]) -> String {
        self.server.xdotool(&[&[verb, &self.id], args].concat()).expect("driving the window")
    }
}
