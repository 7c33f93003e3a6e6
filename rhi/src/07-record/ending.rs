//! What the host adds to a render pass, for the abilities that it gives every backend in the same way.

use super::{CommandList, DepthResolve, Recording, Target, drawn::Drawing};
use crate::{
    Result,
    object::{Contents, Maker, Part, RenderPipelineObject, TextureDesc, View, ViewObject},
};
use rhi_abi::{
    Aspect, TextureUsage,
    command::{
        Barrier, Barriers, BeginRenderPass, Command, Commands, DepthAttachment, ObjectId, SetRenderPipeline, State,
    },
};
use smallvec::SmallVec;
use std::ops::Range;

/// What is left to do as the open pass ends.
#[derive(Default)]
pub(super) struct Ending {
    /// The targets with several layers, each by the id of its first.
    pub layered: Vec<(ObjectId, View)>,
    /// The program's depth-stencil target, and the twin that is attached in its place.
    pub twin: Option<[View; 2]>,
    pub resolve: Option<Resolve>,
}

pub(super) struct Resolve {
    pub from: View,
    pub into: View,
    pub mode: DepthResolve,
    pub discards: bool,
}

impl Ending {
    pub fn is_empty(&self) -> bool {
        self.twin.is_none() && self.resolve.is_none()
    }

    pub fn clear(&mut self) {
        self.layered.clear();
        (self.twin, self.resolve) = (None, None);
    }
}

impl CommandList {
    /// Backends keep one state for both aspects, so shaders sample the program's texture while the pass writes a copy.
    #[cold]
    pub(super) fn prepare_twin(&mut self, view: &View) {
        self.for_host("render", |list, maker| {
            view.0.slot.check_owner(maker.registry())?;
            view.0.check_usage(TextureUsage::RENDER_TARGET)?;
            let twin = match view.0.helpers.twin.get() {
                Some(twin) => twin,
                None => {
                    let desc = TextureDesc::d2(view.size(), view.format()).label(view.label()).samples(view.samples());
                    let made =
                        maker.create_texture(&desc.usage(TextureUsage::RENDER_TARGET).contents(Contents::Transient))?;
                    view.0.helpers.twin.get_or_init(|| made.0)
                }
            };
            list.recording.ending.twin = Some([view.clone(), twin.clone()]);
            list.recording.copy_texture(&view.0.as_part(), &twin.0.as_part())
        });
    }

    #[cold]
    pub(super) fn complete_targets(&mut self) {
        let Ending { twin, resolve, .. } = &mut self.recording.ending;
        let (twin, resolve) = (twin.take(), resolve.take());
        self.for_host("ending a render pass", |list, maker| {
            if let Some([own, twin]) = &twin {
                list.recording.copy_texture(&twin.0.as_part(), &own.0.as_part())?;
            }
            resolve.iter().try_for_each(|resolve| list.resolve_depth(maker, resolve))
        });
    }

    fn resolve_depth(&mut self, maker: &Maker, Resolve { from, into, mode, discards }: &Resolve) -> Result<()> {
        let ViewObject { texture, range, helpers, .. } = &*from.0;
        let depth = match helpers.depth.get() {
            Some(depth) => depth,
            None => {
                let made = View::of_image(texture, [0, 0], Aspect::Depth, TextureUsage::SAMPLED)?;
                helpers.depth.get_or_init(|| made)
            }
        };
        let drawing = Drawing { resolve: *mode, ..Drawing::new(depth, into, Aspect::Depth) };
        self.draw_texels(maker, Target::clear_depth(into, 0.0), &drawing, &helpers.depth_group)?;
        if *discards {
            self.recording.discard(texture, *range);
        }
        Ok(())
    }
}

impl ViewObject {
    fn as_part(&self) -> Part<'_> {
        let ([width, height, _], origin) =
            (self.texture.mip_size(self.range.first_mip), [0, 0, self.range.first_layer]);
        Part {
            texture: &self.texture,
            mip: self.range.first_mip,
            origin,
            extent: [width, height, 1],
            aspect: Aspect::All,
        }
    }
}

impl Recording {
    /// Appends the pass for each view after its first. `barriers` are those that came before it.
    #[cold]
    pub(super) fn repeat_for_views(&mut self, pass: Range<usize>, barriers: Barriers, views: u32) {
        let (mut first, layered) = (std::mem::take(&mut self.expanded), std::mem::take(&mut self.ending.layered));
        first.clear();
        first.append(&self.stream.words()[pass], self.stream.used());
        for view in 1..views as usize {
            let before = self.barriers()[barriers.first as usize..][..barriers.count as usize].iter();
            let written = before.filter(|barrier| barrier.after == State::Storage);
            let again = written.map(|&barrier| Barrier { before: State::Storage, ..barrier });
            self.push_barriers(again.collect::<SmallVec<[_; 8]>>());
            let layer = |this: &mut Self, id| {
                let layers =
                    layered.iter().find(|(first, _)| *first == id).and_then(|(_, it)| it.0.helpers.layers.get());
                layers.and_then(|layers| layers.get(view)).map_or(id, |layer| this.retain(&layer.0))
            };
            for command in Commands::new(first.words()) {
                match command {
                    Command::BeginRenderPass(begin, colors) => {
                        let mut colors = SmallVec::<[_; 8]>::from(colors);
                        colors.iter_mut().for_each(|color| color.view = layer(self, color.view));
                        let depth = DepthAttachment { view: layer(self, begin.depth.view), ..begin.depth };
                        self.stream.push_with(BeginRenderPass { depth, ..*begin }, &colors);
                    }
                    Command::SetRenderPipeline(set) => {
                        let own = self.object::<RenderPipelineObject>(set.pipeline);
                        let other = own.and_then(|pipeline| pipeline.other_views.get(view - 1)).cloned();
                        let pipeline = other.map_or(set.pipeline, |other| self.retain(&other.0));
                        self.stream.push(SetRenderPipeline { pipeline });
                    }
                    other => other.encode(&mut self.stream),
                }
            }
        }
        (self.expanded, self.ending.layered) = (first, layered);
        self.ending.layered.clear();
    }
}
