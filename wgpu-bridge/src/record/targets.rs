//! A render pass's attachments, and the zeroes that WebGPU promises of those that are discarded.

use super::{Signature, recording::Recording};
use crate::{
    convert,
    failure::Result,
    object::valid,
    resource::{Uses, View},
};
use rhi::Target;
use smallvec::SmallVec;
use std::sync::atomic::Ordering::Relaxed;
use wgpu::{LoadOp, Operations, StoreOp, TextureUsages};

#[derive(Clone)]
struct Attachment {
    view: rhi::View,
    layers: u32,
    slice: Option<u32>,
    resolve: Option<rhi::View>,
    cleared: Values,
    /// What is discarded, with the zero that it reads as.
    discarded: Values,
    /// Whether the depth, and the stencil, are left as they are.
    keeps: [bool; 2],
    /// Whether the pass's bind groups could have the aspect that is left as it is.
    may_be_bound: bool,
}

/// A value for each of some aspects.
#[derive(Clone, Copy, Default, PartialEq)]
struct Values {
    color: Option<rhi::Color>,
    depth: Option<f32>,
    stencil: Option<u8>,
}

/// `rhi` has no "don't care"; loading is one way of not caring.
fn clear_value<T>(operations: Operations<T>) -> Option<T> {
    if let LoadOp::Clear(value) = operations.load { Some(value) } else { None }
}

fn discarded_value<T, Zero: Default>(operations: Operations<T>) -> Option<Zero> {
    (operations.store == StoreOp::Discard).then(Zero::default)
}

fn attachable<'a>(view: &'a wgpu::TextureView, uses: &mut Uses) -> Result<(&'a View, rhi::View)> {
    let view = valid::<View>(view.as_custom())?;
    Ok((view, view.use_as(TextureUsages::RENDER_ATTACHMENT, uses)?.clone()))
}

impl Attachment {
    fn color(color: &wgpu::RenderPassColorAttachment, uses: &mut Uses) -> Result<Self> {
        let (&View { kind, layers, .. }, view) = attachable(color.view, uses)?;
        ensure!(!view.format().is_depth_stencil(), "{view:?} has no colour");
        let is_volume = kind == rhi::TextureKind::D3;
        ensure!(color.depth_slice.is_some() == is_volume, "a 3D attachment has a `depth_slice`, and no other does");
        Ok(Self {
            view,
            layers,
            slice: color.depth_slice,
            resolve: color.resolve_target.map(|view| attachable(view, uses).map(|(_, raw)| raw)).transpose()?,
            cleared: Values { color: clear_value(color.ops).map(convert::color), ..Values::default() },
            discarded: Values { color: discarded_value(color.ops), ..Values::default() },
            keeps: [false; 2],
            may_be_bound: false,
        })
    }

    fn depth_stencil(attachment: &wgpu::RenderPassDepthStencilAttachment, uses: &mut Uses) -> Result<Self> {
        let (View { texture, layers, .. }, view) = attachable(attachment.view, uses)?;
        let (format, depth, stencil) = (view.format(), attachment.depth_ops, attachment.stencil_ops);
        ensure!(format.is_depth_stencil(), "{view:?} has neither depth nor stencil");
        ensure!(format.has_depth() || depth.is_none(), "{format:?} has no depth, so it takes no `depth_ops`");
        ensure!(format.has_stencil() || stencil.is_none(), "{format:?} has no stencil, so it takes no `stencil_ops`");
        let cleared_stencil = stencil.and_then(clear_value).map(|value| value as u8);
        Ok(Self {
            view,
            layers: *layers,
            slice: None,
            resolve: None,
            cleared: Values { color: None, depth: depth.and_then(clear_value), stencil: cleared_stencil },
            discarded: Values {
                color: None,
                depth: depth.and_then(discarded_value),
                stencil: stencil.and_then(discarded_value),
            },
            keeps: [depth.is_none(), stencil.is_none()],
            may_be_bound: texture.usage.contains(TextureUsages::TEXTURE_BINDING)
                && (depth.is_none() || texture.has_had_stencil_view.load(Relaxed)),
        })
    }

    fn is_covered_by(&self, values: Values) -> bool {
        let format = self.view.format();
        let has = (!format.is_depth_stencil(), format.has_depth(), format.has_stencil());
        self.slice.is_none() && has == (values.color.is_some(), values.depth.is_some(), values.stencil.is_some())
    }

    fn target(&self) -> Target<'_> {
        let view = &self.view;
        let mut target = match self.cleared {
            _ if self.keeps == [true; 2] => Target::read_only(view),
            // These cost copies, so an aspect that nothing can sample is only loaded.
            _ if self.may_be_bound && self.keeps[0] && view.format().has_depth() => Target::read_only_depth(view),
            Values { depth, .. } if self.may_be_bound && self.keeps[1] && view.format().has_stencil() => {
                depth.into_iter().fold(Target::read_only_stencil(view), Target::with_depth)
            }
            Values { color: Some(color), .. } => Target::clear(view, color),
            Values { depth: Some(depth), .. } => Target::clear_depth(view, depth).load_stencil(),
            _ => Target::load(view),
        };
        target = self.cleared.stencil.map_or(target, |stencil| target.clear_stencil(stencil));
        target = self.resolve.as_ref().map_or(target, |view| target.resolve(view));
        target = target.slice(self.slice.unwrap_or_default());
        if self.is_covered_by(self.discarded) { target.discard() } else { target }
    }

    /// Records a pass that clears what this discards.
    fn zero(&self, list: &mut rhi::CommandList) {
        let (cleared, discarded) = (self.discarded, Values::default());
        list.render(
            &[Self { resolve: None, cleared, discarded, may_be_bound: false, ..self.clone() }.target()],
            |_| {},
        );
    }
}

/// The colour attachments by location, and then any depth-stencil attachment.
#[derive(Default)]
pub(super) struct Targets(Vec<Option<Attachment>>);

impl Targets {
    pub fn new(desc: &wgpu::RenderPassDescriptor, uses: &mut Uses) -> Result<(Self, Signature)> {
        let color = |color: &Option<_>| color.as_ref().map(|color| Attachment::color(color, uses)).transpose();
        let mut all = desc.color_attachments.iter().map(color).collect::<Result<Vec<_>>>()?;
        let format = |it: &Attachment| convert::wgpu_format(it.view.format());
        let colors: SmallVec<[_; 8]> = all.iter().map(|it| it.as_ref().and_then(format)).collect();
        let mut depth_stencil = None;
        if let Some(given) = &desc.depth_stencil_attachment {
            let attachment = Attachment::depth_stencil(given, uses)?;
            depth_stencil = format(&attachment).map(|format| wgpu::RenderBundleDepthStencil {
                format,
                depth_read_only: given.depth_ops.is_none(),
                stencil_read_only: given.stencil_ops.is_none(),
            });
            all.push(Some(attachment));
        }
        let samples = all.iter().flatten().next().map_or(1, |first| first.view.samples());
        let views = convert::views(desc.multiview_mask)?;
        for Attachment { view, layers, .. } in all.iter().flatten() {
            ensure!(*layers == views, "{view:?} has {layers} layers, and the pass has {views} views");
        }
        Ok((Self(all), Signature::new(colors, depth_stencil, samples, views)))
    }

    pub fn as_rhi(&self) -> SmallVec<[Target<'_>; 4]> {
        self.0.iter().map(|attachment| attachment.as_ref().map_or(Target::UNUSED, Attachment::target)).collect()
    }

    /// After the pass. `rhi` cannot discard one aspect or one slice, so those are zeroed at once.
    pub fn discard(&self, recording: &mut Recording) -> Result<()> {
        for attachment in self.0.iter().flatten().filter(|it| it.discarded != Values::default()) {
            if attachment.is_covered_by(attachment.discarded) {
                recording.has_discarded = true;
            } else {
                attachment.zero(recording.list()?);
            }
        }
        Ok(())
    }
}
