//! The start and end of a render pass: attachments, clears and resolves.

use super::{Encoder, bind::Bound};
use crate::{binding::Table, pipeline::builtin::Job, view::View};
use rhi_abi::{Encoding, Format, command::*, sdk::Result};
use windows::Win32::{
    Foundation::RECT,
    Graphics::{
        Direct3D::D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST, Direct3D12::*, Dxgi::Common::DXGI_FORMAT_R8G8B8A8_UNORM,
    },
};

impl<'a> Encoder<'a> {
    pub(super) fn begin_render_pass(&mut self, pass: &BeginRenderPass, colors: &'a [ColorAttachment]) -> Result<()> {
        (self.colors, self.occlusion_queries, self.bound) = (colors, pass.occlusion_queries, Bound::default());
        self.set_viewport(&SetViewport {
            origin: [0.0; 2],
            size: pass.size.map(|side| side as f32),
            depth: [0.0, 1.0],
        });
        self.set_scissor(&SetScissor { origin: [0; 2], size: pass.size });
        // SAFETY: the list is open.
        unsafe {
            self.out.raw.OMSetBlendFactor(Some(&[0.0; 4]));
            self.out.raw.OMSetStencilRef(0);
        }
        for (slot, color) in (0..).zip(colors) {
            self.begin_color(slot, color)?;
        }
        let depth = pass.depth.view.present().map(|id| self.list.view(id));
        if let Some(view) = depth {
            self.begin_depth(view, &pass.depth);
        }
        self.out.set_targets(0, colors.len() as u32, depth.is_some());
        Ok(())
    }

    fn begin_color(&mut self, slot: u32, color: &ColorAttachment) -> Result<()> {
        let Some(view) = color.view.present().map(|id| self.list.view(id)) else {
            // Even a null view needs a valid description.
            let unused = D3D12_RENDER_TARGET_VIEW_DESC {
                Format: DXGI_FORMAT_R8G8B8A8_UNORM,
                ViewDimension: D3D12_RTV_DIMENSION_TEXTURE2D,
                ..Default::default()
            };
            self.out.describe_color(slot, None, &unused);
            return Ok(());
        };
        self.out.describe_color(slot, Some(&view.resource), &view.color_target(color.slice));
        if color.load == LoadOp::Clear {
            match exact_floats(view.format, color.clear) {
                Some(floats) => self.out.clear_color(slot, floats),
                None => {
                    self.prepare_cover(slot, view)?;
                    self.out.set_constants(false, 0, 0, &color.clear);
                    self.out.draw(3, 1, 0, 0);
                }
            }
        }
        Ok(())
    }

    fn begin_depth(&mut self, view: &View, depth: &DepthAttachment) {
        self.out.describe_depth(&view.resource, &view.depth_target(depth.read_only != 0));
        let mut cleared = D3D12_CLEAR_FLAGS(0);
        if depth.depth_load == LoadOp::Clear {
            cleared |= D3D12_CLEAR_FLAG_DEPTH;
        }
        if depth.stencil_load == LoadOp::Clear {
            cleared |= D3D12_CLEAR_FLAG_STENCIL;
        }
        if cleared.0 != 0 {
            self.out.clear_depth(cleared, depth.clear_depth, depth.clear_stencil as u8);
        }
    }

    pub(super) fn end_render_pass(&mut self) -> Result<()> {
        for color in self.colors.iter().filter(|color| color.resolve != ObjectId::NONE) {
            let (from, to) = (self.list.view(color.view), self.list.view(color.resolve));
            let is_typed = [from, to].iter().all(|view| view.shape.resource_format == view.native_format);
            match &from.resolve_source {
                // vkd3d skips an sRGB resolve that involves a typeless resource.
                Some(source) if !is_typed => self.resolve_by_drawing(from, source, to)?,
                _ => {
                    let states = [D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_RESOLVE_SOURCE];
                    self.borrow_states(&[(from, states)], |this| {
                        this.out.resolve(
                            (&to.resource, to.subresource()),
                            (&from.resource, from.subresource()),
                            to.native_format,
                        );
                        Ok(())
                    })?;
                }
            }
        }
        Ok(())
    }

    fn resolve_by_drawing(&mut self, from: &View, source: &Table, to: &View) -> Result<()> {
        let changes = [
            (from, [D3D12_RESOURCE_STATE_RENDER_TARGET, self.device.gpu.sampled_state()]),
            (to, [D3D12_RESOURCE_STATE_RESOLVE_DEST, D3D12_RESOURCE_STATE_RENDER_TARGET]),
        ];
        self.borrow_states(&changes, |this| {
            let size = from.shape.size;
            this.set_viewport(&SetViewport { origin: [0.0; 2], size: size.map(|side| side as f32), depth: [0.0, 1.0] });
            this.set_scissor(&SetScissor { origin: [0; 2], size });
            this.out.describe_color(0, Some(&to.resource), &to.color_target(0));
            this.prepare_cover(0, to)?;
            this.out.set_table(false, 0, this.views.gpu(source.range.start));
            this.out.draw(3, 1, 0, 0);
            Ok(())
        })
    }

    /// Runs `work` with attachments in states that the host does not know of.
    fn borrow_states(
        &mut self,
        changes: &[(&View, [D3D12_RESOURCE_STATES; 2])],
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        for &(view, states) in changes {
            self.out.transition(&view.resource, view.subresource(), states);
        }
        self.out.flush_barriers();
        work(self)?;
        for &(view, [usual, borrowed]) in changes {
            self.out.transition(&view.resource, view.subresource(), [borrowed, usual]);
        }
        self.out.flush_barriers();
        Ok(())
    }

    /// Sets the built-in pipeline that covers `target`, which is described in `slot`.
    fn prepare_cover(&mut self, slot: u32, target: &View) -> Result<()> {
        self.out.set_targets(slot, 1, false);
        self.use_builtin(Job::Cover, target.format, target.shape.samples)
    }

    pub(super) fn use_builtin(&mut self, job: Job, format: Format, samples: u32) -> Result<()> {
        let builtin = self.device.builtins.get(&self.device.gpu, job, format, samples)?;
        self.out.set_signature(false, &builtin.signature);
        // SAFETY: the device keeps its built-in pipelines for good.
        unsafe {
            self.out.raw.SetPipelineState(&builtin.state);
            self.out.raw.IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
        }
        Ok(())
    }

    pub(super) fn set_viewport(&mut self, &SetViewport { origin, size, depth }: &SetViewport) {
        let viewport = D3D12_VIEWPORT {
            TopLeftX: origin[0],
            TopLeftY: origin[1],
            Width: size[0],
            Height: size[1],
            MinDepth: depth[0],
            MaxDepth: depth[1],
        };
        // SAFETY: the list is open.
        unsafe { self.out.raw.RSSetViewports(&[viewport]) }
    }

    pub(super) fn set_scissor(&mut self, scissor: &SetScissor) {
        let ([left, top], [width, height]) = (scissor.origin.map(u32::cast_signed), scissor.size.map(u32::cast_signed));
        // SAFETY: the list is open.
        unsafe { self.out.raw.RSSetScissorRects(&[RECT { left, top, right: left + width, bottom: top + height }]) }
    }
}

/// A clear value as Direct3D takes it, unless that would round an integer.
fn exact_floats(format: Format, bits: [u32; 4]) -> Option<[f32; 4]> {
    let integers = match format.encoding() {
        Encoding::Uint => bits.map(i64::from),
        Encoding::Sint => bits.map(|bits| i64::from(bits.cast_signed())),
        _ => return Some(bits.map(f32::from_bits)),
    };
    integers.iter().all(|value| value.abs() <= 1 << f32::MANTISSA_DIGITS).then(|| integers.map(|value| value as f32))
}
