//! The command line.

use clap::{Parser, ValueEnum, builder::BoolishValueParser};
use rhi::Vsync;
use std::path::PathBuf;

pub const VSYNC_MODES: [(Vsync, &str); 3] = [(Vsync::On, "on"), (Vsync::Latest, "latest"), (Vsync::Off, "off")];

/// Samples for the rhi rendering hardware interface. In a window, Tab moves to the next backend, V to the next vsync
/// mode, F8 loses the device, F9 logs calls, F12 captures a frame, and Escape quits.
#[derive(Clone, Debug, Parser)]
#[command(name = "rhi-samples", version)]
pub struct Options {
    /// The sample to run; see --list
    pub sample: Option<String>,
    /// The shader, model or texture to show
    pub file: Option<PathBuf>,
    /// List the samples
    #[arg(long)]
    pub list: bool,

    /// auto, vulkan, gl, gles, dx12, wgpu, null, or the backend of another plugin
    #[arg(long, value_name = "NAME")]
    pub backend: Option<String>,
    /// software, discrete, integrated, or part of the adapter's name
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    /// Load the plugins in this folder and no others
    #[arg(long, value_name = "DIR")]
    pub plugins: Option<PathBuf>,
    /// Move to the next of these backends before each frame after the first, in a cycle
    #[arg(long, value_name = "A,B,…", value_delimiter = ',')]
    pub switch: Vec<String>,
    /// Close each backend on leaving it, instead of keeping it warm for a quick return
    #[arg(long)]
    pub cold: bool,
    /// Reload shaders and the backend's plugin when their files change
    #[arg(long)]
    pub watch: bool,
    /// Lose the device after this many frames, and recover
    #[arg(long, value_name = "N")]
    pub lose_device: Option<u64>,
    /// Turn on the API's own debug layers, and fail if they report anything
    #[arg(long)]
    pub debug: bool,
    /// Write a line for each call to this file, or with - to the standard error
    #[arg(long, value_name = "FILE")]
    pub log_calls: Option<PathBuf>,
    /// Write the run to this file, for `rhi replay`
    #[arg(long, value_name = "FILE")]
    pub capture: Option<PathBuf>,
    /// Capture only these frames, counted from 0: 5, 5..8 or 5..
    #[arg(long, value_name = "RANGE", requires = "capture")]
    pub capture_frames: Option<String>,

    /// Write the times of the last 3600 frames' scopes to this file, as a Chrome trace
    #[arg(long, value_name = "FILE.json")]
    pub profile: Option<PathBuf>,

    /// Draw without a window, at a fixed time step, and write the last frame as a PNG
    #[arg(long)]
    pub headless: bool,
    /// The size in pixels [default: 960x540]
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub size: Option<[u32; 2]>,
    /// Change to this size after the first frame
    #[arg(long, value_name = "WxH", value_parser = size)]
    pub resize: Option<[u32; 2]>,
    /// Open windows with no title bar or border
    #[arg(long)]
    pub borderless: bool,
    /// Minimise the window after the first frame
    #[arg(long)]
    pub minimize: bool,
    /// on, latest (no tearing and no waiting) or off
    #[arg(long, value_name = "MODE", default_value = "on", value_parser = vsync)]
    pub vsync: Vsync,
    /// Stop after this many frames [default when headless: 1, and 1 more for each backend of --switch]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// In a window, wait for Enter in the terminal after each frame, and stop at the end of the input
    #[arg(long)]
    pub step: bool,
    /// What the sample's clock shows at the first frame
    #[arg(long, value_name = "SECONDS", default_value_t = 0.0, value_parser = seconds)]
    pub time: f32,
    /// Write the last frame to this PNG file
    #[arg(long, value_name = "FILE.png")]
    pub screenshot: Option<PathBuf>,

    /// showcase: how much to spend on the picture [default: high, or low in a window on a software adapter]
    #[arg(long, ignore_case = true)]
    pub quality: Option<Quality>,
    /// showcase: on or off, for the settings and frame times [default: on in a window]
    #[arg(long, value_name = "STATE", value_parser = BoolishValueParser::new(), hide_possible_values = true)]
    pub panel: Option<bool>,

    /// city: the most memory for streamed textures
    #[arg(long, value_name = "MIB", default_value_t = 6)]
    pub budget: u16,

    #[command(flatten)]
    pub viewer: crate::viewers::ViewerOptions,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Quality {
    Low,
    Medium,
    High,
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.trim().parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or("give a width and a height above zero, such as 800x600")
}

fn vsync(text: &str) -> Result<Vsync, &'static str> {
    let mode = VSYNC_MODES.into_iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
    mode.map(|(mode, _)| mode).ok_or("give on, latest or off")
}

fn seconds(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|seconds| (0.0..=1e6).contains(seconds)).ok_or("give seconds from 0 to 1000000")
}
