//! Render bundles.

use super::{
    Signature,
    draws::draw_calls,
    pass::{Ended, Pass},
};
use crate::{
    context::Context,
    convert,
    failure::Result,
    object::{Made, valid},
    resource::{Derived, Uses},
};
use std::{fmt, sync::Arc};
use wgpu::custom::*;

pub(crate) struct BundleEncoder {
    context: Arc<Context>,
    pass: Pass<rhi::RenderPass<'static>>,
    signature: Signature,
}

struct Bundle {
    draws: Arc<Derived<rhi::Bundle>>,
    signature: Signature,
}

impl BundleEncoder {
    pub fn new(context: &Arc<Context>, desc: &wgpu::RenderBundleEncoderDescriptor) -> Self {
        let mut pass =
            Pass::new(context, Some(context.rhi.begin_bundle(desc.label.unwrap_or_default())), Uses::default());
        pass.attempt("create_render_bundle_encoder", |_, _| check(desc));
        // wgpu documents a count, and takes a mask.
        let views = convert::views(desc.multiview).unwrap_or(desc.multiview.map_or(1, u32::from));
        let signature =
            Signature::new(desc.color_formats.iter().copied(), desc.depth_stencil, desc.sample_count, views);
        Self { context: context.clone(), pass, signature }
    }
}

fn check(desc: &wgpu::RenderBundleEncoderDescriptor) -> Result<()> {
    let depth_stencil = desc.depth_stencil.map(|it| it.format);
    let mut formats = desc.color_formats.iter().flatten().chain(&depth_stencil).peekable();
    ensure!(formats.peek().is_some(), "a bundle needs a target");
    formats.try_for_each(|&format| convert::format(format).map(drop))
}

impl RenderBundleEncoderInterface for BundleEncoder {
    draw_calls!();

    fn finish(self, desc: &wgpu::RenderBundleDescriptor) -> DispatchRenderBundle {
        let Self { context, mut pass, signature } = self;
        let finish = || {
            let Ended { raw, uses, outcome } = pass.end().ok_or_else(|| invalid!("the bundle has been finished"))?;
            outcome?;
            Ok(Bundle { draws: context.offspring.derive(context.rhi.end_bundle(raw)?, uses), signature })
        };
        DispatchRenderBundle::custom(context.make("RenderBundleEncoder::finish", desc.label, finish))
    }

    fn finish_boxed(self: Box<Self>, desc: &wgpu::RenderBundleDescriptor) -> DispatchRenderBundle {
        (*self).finish(desc)
    }
}

impl fmt::Debug for BundleEncoder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a bundle encoder")
    }
}

impl RenderBundleInterface for Made<Bundle> {}

impl Pass<rhi::RenderPass<'static>> {
    pub fn execute_bundles(&mut self, bundles: &mut dyn Iterator<Item = &DispatchRenderBundle>, targets: &Signature) {
        self.attempt("execute_bundles", |raw, state| {
            state.unset_all();
            for bundle in bundles {
                let Bundle { draws, signature } = valid(bundle.as_custom())?;
                targets.admit(signature)?;
                state.uses.add(draws);
                raw.run_bundle(draws.raw.read(&state.reader)?);
            }
            Ok(())
        });
    }
}
