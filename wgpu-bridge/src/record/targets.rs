//! A render pass's attachments, and the zeroes that WebGPU promises of those that are discarded.

use super::{
    Signature,
    script::{List, Script},
};
use crate::{
    convert,
    failure::Result,
    object::valid,
    resource::{Uses, View},
};
use rhi::Target;
use smallvec::SmallVec;
use wgpu::{LoadOp, Operations, StoreOp, TextureUsages};

#[derive(Clone)]
struct Attachment {
    view: View,
    slice: Option<u32>,
    resolve: Option<View>,
    cleared: Values,
    /// What is discarded, with the zero that it reads as.
    discarded: Values,
    /// Whether the depth, and the stencil, are left as they are.
    keeps: [bool; 2],
    /// Whether the pass's bind groups have its texture too.
    is_bound: bool,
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

fn attachable(view: &wgpu::TextureView) -> Result<View> {
    let view = valid::<View>(view.as_custom())?;
    view.check_usage(TextureUsages::RENDER_ATTACHMENT)?;
    Ok(view.clone())
}

impl Attachment {
    fn color(color: &wgpu::RenderPassColorAttachment) -> Result<Self> {
        let view = attachable(color.view)?;
        ensure!(!view.raw.format().is_depth_stencil(), "{:?} has no colour", view.raw);
        let is_volume = view.kind == rhi::TextureKind::D3;
        ensure!(color.depth_slice.is_some() == is_volume, "a 3D attachment has a `depth_slice`, and no other does");
        Ok(Self {
            view,
            slice: color.depth_slice,
            resolve: color.resolve_target.map(attachable).transpose()?,
            cleared: Values { color: clear_value(color.ops).map(convert::color), ..Values::default() },
            discarded: Values { color: discarded_value(color.ops), ..Values::default() },
            keeps: [false; 2],
            is_bound: false,
        })
    }

    fn depth_stencil(attachment: &wgpu::RenderPassDepthStencilAttachment) -> Result<Self> {
        let (view, depth, stencil) = (attachable(attachment.view)?, attachment.depth_ops, attachment.stencil_ops);
        let format = view.raw.format();
        ensure!(format.is_depth_stencil(), "{:?} has neither depth nor stencil", view.raw);
        ensure!(format.has_depth() || depth.is_none(), "{format:?} has no depth, so it takes no `depth_ops`");
        ensure!(format.has_stencil() || stencil.is_none(), "{format:?} has no stencil, so it takes no `stencil_ops`");
        let cleared_stencil = stencil.and_then(clear_value).map(|value| value as u8);
        Ok(Self {
            view,
            slice: None,
            resolve: None,
            cleared: Values { color: None, depth: depth.and_then(clear_value), stencil: cleared_stencil },
            discarded: Values {
                color: None,
                depth: depth.and_then(discarded_value),
                stencil: stencil.and_then(discarded_value),
            },
            keeps: [depth.is_none(), stencil.is_none()],
            is_bound: false,
        })
    }

    fn is_covered_by(&self, values: Values) -> bool {
        let format = self.view.raw.format();
        let has = (!format.is_depth_stencil(), format.has_depth(), format.has_stencil());
        self.slice.is_none() && has == (values.color.is_some(), values.depth.is_some(), values.stencil.is_some())
    }

    fn target(&self) -> Target<'_> {
        let view = &self.view.raw;
        let mut target = match self.cleared {
            _ if self.keeps == [true; 2] => Target::read_only(view),
            // These cost copies, so an aspect that nothing can sample is only loaded.
            _ if self.is_bound && self.keeps[0] && view.format().has_depth() => Target::read_only_depth(view),
            Values { depth, .. } if self.is_bound && self.keeps[1] && view.format().has_stencil() => {
                depth.into_iter().fold(Target::read_only_stencil(view), Target::with_depth)
            }
            Values { color: Some(color), .. } => Target::clear(view, color),
            Values { depth: Some(depth), .. } => Target::clear_depth(view, depth).load_stencil(),
            _ => Target::load(view),
        };
        target = self.cleared.stencil.map_or(target, |stencil| target.clear_stencil(stencil));
        target = self.resolve.as_ref().map_or(target, |view| target.resolve(&view.raw));
        target = target.slice(self.slice.unwrap_or_default());
        if self.is_covered_by(self.discarded) { target.discard() } else { target }
    }

    /// Adds a pass that clears what this discards.
    fn zero(&self, script: &mut Script<List>) {
        let zeroing = Self {
            resolve: None,
            cleared: self.discarded,
            discarded: Values::default(),
            is_bound: false,
            ..self.clone()
        };
        script.push(move |list| list.render(&[zeroing.target()], |_| {}));
    }
}

/// The colour attachments by location, and then any depth-stencil attachment.
#[derive(Clone, Default)]
pub(super) struct Targets(Vec<Option<Attachment>>);

impl Targets {
    pub fn new(desc: &wgpu::RenderPassDescriptor) -> Result<(Self, Signature)> {
        let color = |color: &Option<_>| color.as_ref().map(Attachment::color).transpose();
        let mut all = desc.color_attachments.iter().map(color).collect::<Result<Vec<_>>>()?;
        let colors: SmallVec<[_; 8]> =
            all.iter().map(|it| convert::wgpu_format(it.as_ref()?.view.raw.format())).collect();
        let mut depth_stencil = None;
        if let Some(given) = &desc.depth_stencil_attachment {
            let attachment = Attachment::depth_stencil(given)?;
            depth_stencil = Some(wgpu::RenderBundleDepthStencil {
                format: attachment.view.texture.format,
                depth_read_only: given.depth_ops.is_none(),
                stencil_read_only: given.stencil_ops.is_none(),
            });
            all.push(Some(attachment));
        }
        let samples = all.iter().flatten().next().map_or(1, |first| first.view.raw.samples());
        let views = convert::views(desc.multiview_mask)?;
        for Attachment { view, .. } in all.iter().flatten() {
            ensure!(view.layers == views, "{:?} has {} layers, and the pass has {views} views", view.raw, view.layers);
        }
        Ok((Self(all), Signature::new(colors, depth_stencil, samples, views)))
    }

    /// Adds its textures to what the pass's commands use.
    pub fn join(&mut self, uses: &mut Uses) {
        self.0.iter_mut().flatten().for_each(|it| it.is_bound = uses.contains(&it.view.texture));
        let views = self.0.iter().flatten().flat_map(|it| it.resolve.iter().chain([&it.view]));
        views.for_each(|view| uses.add(&view.texture));
    }

    pub fn size(&self) -> [u32; 2] {
        self.0.iter().flatten().next().map_or([0; 2], |first| first.view.raw.size())
    }

    pub fn as_rhi(&self) -> SmallVec<[Target<'_>; 4]> {
        self.0.iter().map(|attachment| attachment.as_ref().map_or(Target::UNUSED, Attachment::target)).collect()
    }
}

/// The attachments that an encoder has discarded. `rhi` zeroes them for later lists, and refuses a read in this one.
#[derive(Default)]
pub(super) struct Discarded(Vec<Attachment>);

impl Discarded {
    /// Before a pass: what it clears anyway needs no zeroes.
    pub fn forget_cleared(&mut self, targets: &Targets) {
        for cleared in targets.0.iter().flatten().filter(|it| it.is_covered_by(it.cleared)) {
            self.0.retain(|discarded| discarded.view.raw != cleared.view.raw);
        }
    }

    /// Before any command.
    pub fn zero_used(&mut self, uses: &Uses, script: &mut Script<List>) {
        self.0.extract_if(.., |it| uses.contains(&it.view.texture)).for_each(|it| it.zero(script));
    }

    /// After a pass. `rhi` cannot discard one aspect or one slice, so those are zeroed at once.
    pub fn note(&mut self, targets: Targets, script: &mut Script<List>) {
        for attachment in targets.0.into_iter().flatten().filter(|it| it.discarded != Values::default()) {
            if attachment.is_covered_by(attachment.discarded) {
                self.0.push(attachment)
            } else {
                attachment.zero(script)
            }
        }
    }
}
