//! A framebuffer object for each set of attachments in use, since drivers are slow to check a changed one.

use crate::{context::Context, state::MAX_COLORS};
use glow::HasContext;
use rhi_abi::sdk::{Error, Result};
use std::collections::HashMap;

/// More than this many are thrown away, which keeps the search for a deleted texture short.
const CAPACITY: usize = 512;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Attachment {
    pub name: glow::Texture,
    pub target: u32,
    pub mip: u32,
    /// The layer, or the slice of a 3D texture.
    pub layer: u32,
    pub stencil: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct Targets {
    pub colors: [Option<Attachment>; MAX_COLORS],
    pub depth: Option<Attachment>,
}

impl Targets {
    pub fn color(attachment: Attachment) -> Self {
        let mut targets = Self::default();
        targets.colors[0] = Some(attachment);
        targets
    }

    pub fn depth(attachment: Attachment) -> Self {
        Self { depth: Some(attachment), ..Self::default() }
    }
}

#[derive(Default)]
pub(crate) struct Framebuffers(HashMap<Targets, glow::Framebuffer>);

impl Framebuffers {
    /// Binds the framebuffer with these attachments for both drawing and reading. The first colour is what is read.
    pub fn bind(&mut self, context: &Context, targets: &Targets) -> Result<glow::Framebuffer> {
        let (gl, point) = (&context.gl, glow::FRAMEBUFFER);
        // SAFETY: the context is current.
        unsafe {
            if let Some(&known) = self.0.get(targets) {
                gl.bind_framebuffer(point, Some(known));
                return Ok(known);
            }
            let framebuffer = gl.create_framebuffer().map_err(Error::failed)?;
            self.0.insert(*targets, framebuffer);
            gl.bind_framebuffer(point, Some(framebuffer));
            let attach = |place, Attachment { name, target, mip, layer, .. }| match target {
                glow::TEXTURE_2D | glow::TEXTURE_2D_MULTISAMPLE => {
                    gl.framebuffer_texture_2d(point, place, target, Some(name), mip as i32)
                }
                glow::TEXTURE_CUBE_MAP => {
                    let face = glow::TEXTURE_CUBE_MAP_POSITIVE_X + layer;
                    gl.framebuffer_texture_2d(point, place, face, Some(name), mip as i32)
                }
                _ => gl.framebuffer_texture_layer(point, place, Some(name), mip as i32, layer as i32),
            };
            let mut places = [glow::NONE; MAX_COLORS];
            for (index, color) in targets.colors.into_iter().enumerate() {
                if let Some(color) = color {
                    places[index] = glow::COLOR_ATTACHMENT0 + index as u32;
                    attach(places[index], color);
                }
            }
            if let Some(depth) = targets.depth {
                attach(if depth.stencil { glow::DEPTH_STENCIL_ATTACHMENT } else { glow::DEPTH_ATTACHMENT }, depth);
            }
            // OpenGL ES may have only four.
            gl.draw_buffers(&places[..=places.iter().rposition(|&place| place != glow::NONE).unwrap_or(0)]);
            gl.read_buffer(places[0]);
            match gl.check_framebuffer_status(point) {
                glow::FRAMEBUFFER_COMPLETE => Ok(framebuffer),
                status => Err(Error::unsupported(format_args!("the driver refuses these targets ({status:#06x})"))),
            }
        }
    }

    /// Makes room. Only between lists, when no binding matters.
    pub fn trim(&mut self, context: &Context) {
        if self.0.len() > CAPACITY {
            self.delete(context, |_| true);
        }
    }

    /// Deletes those that would keep a deleted texture's memory, and be mistaken for the next one's with its name.
    pub fn forget(&mut self, context: &Context, texture: glow::Texture) {
        self.delete(context, |targets| {
            targets.colors.iter().chain([&targets.depth]).flatten().any(|at| at.name == texture)
        });
    }

    fn delete(&mut self, context: &Context, chosen: impl Fn(&Targets) -> bool) {
        for (_, framebuffer) in self.0.extract_if(|targets, _| chosen(targets)) {
            // SAFETY: the context is current.
            unsafe { context.gl.delete_framebuffer(framebuffer) }
        }
    }
}
