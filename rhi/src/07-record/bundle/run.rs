//! Running a bundle in a pass.

use super::{Bundle, Bundled};
use crate::{
    Result,
    object::RenderPipeline,
    record::{RenderPass, indirect::Call, scope::Scope},
};
use rhi_abi::command::{Command, CommandSet, Commands, ObjectId, Payload, RunBundle, Stream};
use std::{ptr, sync::Arc};

/// So many words are appended and then adjusted, while they are still in the nearest cache.
const WORDS_AT_ONCE: usize = 2048;

impl RenderPass<'_> {
    /// Draws a bundle, whose pipelines' targets must be the pass's.
    ///
    /// It takes the pass's viewport, scissor, blend constant and stencil reference. It sees no pipeline, bind group,
    /// buffer or immediates of the pass, and after it none of those is set.
    pub fn run_bundle(&mut self, bundle: &Bundle) {
        let result = self.admit(&bundle.0).and_then(|()| {
            let is_copied_again = self.draft.is_some() || self.signature.views > 1;
            if self.list.recording.journal.is_some() || is_copied_again || !bundle.0.can_be_appended() {
                self.as_bundle(bundle.label(), |pass| bundle.0.replay(pass));
                return Ok(());
            }
            self.unset_all();
            self.append(&bundle.0)
        });
        self.list.check("run_bundle", result.map_err(|error| error.during(format_args!("{bundle:?}"))));
    }

    /// Lets `record` draw as a bundle does, with nothing set before or after.
    pub(in crate::record) fn as_bundle<R>(&mut self, label: &str, record: impl FnOnce(&mut Self) -> R) -> R {
        note!(self.list, run_bundle { label });
        self.list.recording.open.push(Scope::Bundle);
        self.unset_all();
        let result = record(self);
        self.unset_all();
        self.list.attempt("run_bundle", |list| list.end_scope(Scope::Bundle));
        result
    }

    fn admit(&mut self, bundle: &Bundled) -> Result<()> {
        let is_own = Arc::ptr_eq(&bundle.registry, &self.list.recording.registry);
        ensure!(is_own, ForeignObject, "it belongs to another device");
        if let Some(signature) = &bundle.signature {
            self.check_targets(&"it", signature, bundle.writes)?;
        }
        if bundle.needs.contains(rhi_abi::Features::MESH_SHADERS) {
            self.refuse_meshes_in_query()?;
        }
        self.list.recording.needs |= bundle.needs;
        bundle.uses.iter().try_for_each(|usage| self.list.recording.use_again(usage))
    }

    fn append(&mut self, bundle: &Arc<Bundled>) -> Result<()> {
        let ring_start = if bundle.transient.is_empty() { 0 } else { self.list.push_bundled(&bundle.transient)? };
        let recording = &mut *self.list.recording;
        let (index, ids_before) = recording.borrow_objects(bundle, bundle.objects.iter().map(|(slot, _)| *slot));
        recording.statistics.draws += bundle.draws;
        if bundle.transient.is_empty() && bundle.draft.indirect.is_empty() {
            recording.stream.push(RunBundle { bundle: index, objects_before: ids_before });
            return Ok(());
        }
        let start = recording.stream.words().len();
        bundle.append_to(&mut recording.stream, ids_before, ring_start);
        let moved = |(id, offset): (ObjectId, u64)| (ObjectId(id.0 + ids_before), offset);
        for (position, call) in &bundle.draft.indirect {
            let draw = recording.batch.add(&Call {
                arguments: moved(call.arguments),
                count: call.count.map(moved),
                ..*call
            })?;
            recording.batch.draws.push((start + position, draw));
        }
        Ok(())
    }
}

impl Bundled {
    pub fn words(&self) -> &[u64] {
        self.stream.words()
    }

    fn append_to(&self, stream: &mut Stream, ids_before: u32, ring_start: u32) {
        let (mut ids, mut offsets) = (&self.places.ids[..], &self.places.transient_offsets[..]);
        for (piece, first) in self.words().chunks(WORDS_AT_ONCE).zip((0..).step_by(WORDS_AT_ONCE * 2)) {
            let fields: &mut [u32] = bytemuck::cast_slice_mut(stream.append(piece, self.stream.used()));
            for (places, amount) in [(&mut ids, ids_before), (&mut offsets, ring_start)] {
                while let Some(field) = places.first().and_then(|&place| fields.get_mut(place as usize - first)) {
                    *field += amount;
                    *places = &places[1..];
                }
            }
        }
    }

    /// Writes a stream with the bundles' commands in place of those that run them.
    pub fn expand(bundles: &[Arc<Self>], stream: &Stream, into: &mut Stream) {
        let (mut rest, others) = (stream.words(), CommandSet(stream.used().0 & !(1 << RunBundle::OPCODE)));
        into.clear();
        for command in Commands::new(rest) {
            if let Command::RunBundle(run) = command {
                let payload = (ptr::from_ref(run).addr() - rest.as_ptr().addr()) / 8;
                into.append(&rest[..payload - 1], others);
                bundles[run.bundle as usize].append_to(into, run.objects_before, 0);
                rest = &rest[payload + 1..];
            }
        }
        into.append(rest, others);
    }

    /// After a reload its draws must be checked again, since a shader may now read more.
    fn can_be_appended(&self) -> bool {
        let is_latest = |(id, named): &(ObjectId, RenderPipeline)| {
            named.0.successor.get().is_none_or(|latest| latest.0.slot.index == self.objects[id.0 as usize - 1].0)
        };
        !self.draft.is_fixed_in_place && self.draft.pipelines.iter().all(is_latest)
    }
}
