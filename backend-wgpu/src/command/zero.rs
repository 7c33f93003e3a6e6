//! Passes that only zero a target, as the host's first use of each does.
//!
//! A pass costs wgpu time for every buffer and texture that exists, so many new targets would take quadratic time.

use super::List;
use crate::resource::View;
use rhi_abi::{command::*, sdk::Result};

/// The target of the pass that `begin` begins, if the pass does nothing but zero all of it. `rest` follows `begin`.
pub(super) fn only_target<'a>(list: List<'a>, begin: Command, mut rest: Commands) -> Option<&'a View> {
    let Command::BeginRenderPass(BeginRenderPass { depth, .. }, colors) = begin else { return None };
    rest.next_if::<EndRenderPass>()?;
    let zeroes = |load: LoadOp, bits: u32, store: StoreOp| (load, bits, store) == (LoadOp::Clear, 0, StoreOp::Store);
    let (view, is_zeroed) = match (colors, depth.view.present()) {
        ([color], None) if color.resolve == ObjectId::NONE => {
            (list.view(color.view.present()?), color.clear.iter().all(|&bits| zeroes(color.load, bits, color.store)))
        }
        ([], Some(view)) => {
            let view = list.view(view);
            let depths =
                !view.format.has_depth() || zeroes(depth.depth_load, depth.clear_depth.to_bits(), depth.depth_store);
            let stencils =
                !view.format.has_stencil() || zeroes(depth.stencil_load, depth.clear_stencil, depth.stencil_store);
            (view, depths && stencils)
        }
        _ => return None,
    };
    // A pass draws into only one slice of a volume.
    (is_zeroed && view.attached().ok()?.texture().dimension() == wgpu::TextureDimension::D2).then_some(view)
}

pub(super) fn encode(encoder: &mut wgpu::CommandEncoder, view: &View) -> Result<()> {
    let range = wgpu::ImageSubresourceRange {
        aspect: wgpu::TextureAspect::All,
        base_mip_level: view.range.first_mip,
        mip_level_count: Some(1),
        base_array_layer: view.range.first_layer,
        array_layer_count: Some(1),
    };
    encoder.clear_texture(view.attached()?.texture(), &range);
    Ok(())
}
