//! The programs that are compared. Each is written as its API's users would write it.

#[cfg(feature = "peers")]
mod bridge;
#[cfg(all(feature = "peers", target_os = "linux"))]
mod gl;
pub mod ours;
#[cfg(all(feature = "peers", target_os = "linux"))]
mod vulkan;
#[cfg(feature = "peers")]
pub(crate) mod wgpu;

use crate::{driver::Driver, program::Program, scene::Scene};
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::any::Any;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Subject {
    Rhi,
    /// The program for wgpu, on rhi.
    Bridge,
    Wgpu,
    /// Hand-written ash or glow, with no checks and no tracking.
    Raw,
}

impl Subject {
    pub const ALL: [Self; 4] = [Self::Rhi, Self::Bridge, Self::Wgpu, Self::Raw];

    pub fn open(self, driver: Driver, scene: &Scene) -> Result<Box<dyn Renderer>> {
        Ok(match self {
            Self::Rhi => Box::new(ours::Ours::new(&ours::open(driver.backend())?, scene)?),
            #[cfg(feature = "peers")]
            Self::Bridge => Box::new(bridge::Bridged::new(bridge::open(driver)?, scene)),
            #[cfg(feature = "peers")]
            Self::Wgpu => Box::new(wgpu::Wgpu::new(wgpu::open(driver)?, scene)),
            #[cfg(all(feature = "peers", target_os = "linux"))]
            Self::Raw if driver.is_gl() => Box::new(gl::Gl::new(scene)?),
            #[cfg(all(feature = "peers", target_os = "linux"))]
            Self::Raw => Box::new(vulkan::Vulkan::new(scene)?),
            #[cfg(not(all(feature = "peers", target_os = "linux")))]
            _ => bail!("this build lacks {self:?}; run `cargo xtask bench`"),
        })
    }
}

/// Work on resources.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Chore {
    /// Makes and drops a vertex buffer of [`Chore::BUFFER_BYTES`].
    Buffer,
    /// Makes and drops a square texture of [`Chore::TEXTURE_SIDE`], with a view.
    Texture,
    /// Makes and drops a group of a texture and a sampler.
    BindGroup,
    /// Writes 256 bytes to a buffer.
    SmallUpload,
    /// Writes 16 MiB to a buffer.
    LargeUpload,
}

impl Chore {
    pub const BUFFER_BYTES: u64 = 4096;
    pub const TEXTURE_SIDE: u32 = 64;
    pub const UPLOAD_BYTES: usize = 16 << 20;

    /// How often it is done between two submissions.
    pub fn repeats(self) -> usize {
        if self == Self::LargeUpload { 1 } else { 1000 }
    }

    /// The offset and the bytes of each write, if it is an upload.
    pub fn writes(self, data: &[u8]) -> impl Iterator<Item = (u64, &[u8])> {
        let size = if self == Self::LargeUpload { Self::UPLOAD_BYTES } else { 256 };
        (0..).step_by(size).zip(data.chunks(size)).take(self.repeats())
    }
}

/// A subject with a scene's resources.
pub trait Renderer {
    /// Records a frame, submits it, waits for it, and frees what it took.
    fn frame(&mut self, scene: &Scene) -> Result<()>;

    /// The last frame: RGBA rows, from the top.
    fn picture(&mut self, scene: &Scene) -> Result<Vec<u8>>;

    /// Does a chore [`Chore::repeats`] times, then submits and waits, so that nothing is left for later.
    fn chore(&mut self, chore: Chore, _data: &[u8]) -> Result<()> {
        bail!("{chore:?} is not measured for this subject")
    }

    /// Makes a shader of a program's text, and of that a pipeline whose layout the library works out.
    fn pipeline(&mut self, program: Program, _wgsl: String) -> Result<Box<dyn Any>> {
        bail!("{program:?} is not measured for this subject")
    }
}
