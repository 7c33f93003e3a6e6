//! Render bundles: scripts that are played once, into a bundle of `rhi`.

use super::{
    Signature,
    draws::draw_calls,
    pass::{Pass, State},
    script::{Finished, Render, play},
};
use crate::{
    context::Context,
    convert,
    failure::Result,
    object::{Made, valid},
    resource::Uses,
};
use std::sync::Arc;
use wgpu::custom::*;

#[derive(Debug)]
pub(crate) struct BundleEncoder {
    context: Arc<Context>,
    pass: Pass<Render>,
    signature: Signature,
}

struct Bundle {
    raw: rhi::Bundle,
    uses: Uses,
    signature: Signature,
}

impl BundleEncoder {
    pub fn new(context: &Arc<Context>, desc: &wgpu::RenderBundleEncoderDescriptor) -> Self {
        let mut pass = Pass::default();
        pass.script.check("create_render_bundle_encoder", check(desc));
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
        let Self { context, pass, signature } = self;
        let finish = || {
            let Finished { steps, uses } = pass.script.finish()?;
            let raw = context.rhi.create_bundle(desc.label.unwrap_or_default(), |pass| play(pass, &steps))?;
            Ok(Arc::new(Bundle { raw, uses, signature }))
        };
        DispatchRenderBundle::custom(context.make("RenderBundleEncoder::finish", desc.label, finish))
    }

    fn finish_boxed(self: Box<Self>, desc: &wgpu::RenderBundleDescriptor) -> DispatchRenderBundle {
        (*self).finish(desc)
    }
}

impl RenderBundleInterface for Made<Arc<Bundle>> {}

impl Pass<Render> {
    pub fn execute_bundles(&mut self, bundles: &mut dyn Iterator<Item = &DispatchRenderBundle>, targets: &Signature) {
        self.state = State::default();
        for bundle in bundles {
            self.attempt("execute_bundles", |pass| {
                let bundle = valid::<Arc<Bundle>>(bundle.as_custom())?.clone();
                targets.admit(&bundle.signature)?;
                pass.script.uses.add_all(&bundle.uses);
                pass.script.push(move |target| target.run_bundle(&bundle.raw));
                Ok(())
            });
        }
    }
}
