//! Draws that are recorded and checked once, and run in any number of passes.
//!
//! A bundle is a piece of a command stream with a table of its own. Running it appends that table to the list's. The
//! commands are appended too, unless the backend can read them where they are.

mod replay;
mod run;

use super::{CommandList, Owner, Recording, RenderPass, indirect::Call, scope::Scope, tracker::Usage};
use crate::{
    Result,
    backend::{Object, Registry},
    object::{Aspects, BindGroupObject, RenderPipeline, RenderPipelineObject, Signature},
};
use rhi_abi::command::{Command, Commands, ObjectId, Stream};
use std::{fmt, ptr, sync::Arc};

/// Draws from [`Device::create_bundle`](crate::Device::create_bundle), for [`RenderPass::run_bundle`]. It keeps alive
/// all that they use.
#[derive(Clone)]
pub struct Bundle(pub(super) Arc<Bundled>);

pub(super) struct Bundled {
    label: Box<str>,
    registry: Arc<Registry>,
    /// That of its pipelines, if it has any.
    signature: Option<Signature>,
    writes: Aspects,
    stream: Stream,
    /// Each with its slot; its id is its place plus one.
    objects: Vec<(u32, Arc<dyn Object>)>,
    uses: Vec<Usage>,
    transient: Vec<u8>,
    places: Places,
    draws: u64,
    needs: rhi_abi::Features,
    draft: Draft,
}

/// What a pass notes beside its stream while it records a bundle.
#[derive(Default)]
pub(super) struct Draft {
    /// By id, the pipelines as the program named them, which a reload gives their successors.
    pipelines: Vec<(ObjectId, RenderPipeline)>,
    /// With the places of their commands.
    pub indirect: Vec<(usize, Call)>,
    /// Its stream would be wrong with its transient data anywhere else.
    pub is_fixed_in_place: bool,
}

/// The `u32`s of a stream that depend on its list.
#[derive(Default)]
struct Places {
    ids: Vec<u32>,
    transient_offsets: Vec<u32>,
}

impl Draft {
    /// Ids rise, so only that of a pipeline that is new to the bundle is above the last.
    pub fn note_pipeline(&mut self, id: ObjectId, named: &RenderPipeline) {
        if self.pipelines.last().is_none_or(|(last, _)| last.0 < id.0) {
            self.pipelines.push((id, named.clone()));
        }
    }
}

impl RenderPass<'_> {
    pub(crate) fn of_bundle(owner: Arc<dyn Owner>, label: &str) -> Self {
        let mut list = CommandList::unplaced(owner, label);
        list.noun = "bundle";
        list.recording.open.push(Scope::Bundle);
        list.recording.begin_scope();
        list.recording.tracker.is_of_bundle = true;
        let mut pass = RenderPass::new(list, Default::default(), Signature::default());
        pass.draft = Some(Box::default());
        pass
    }

    pub(crate) fn into_bundle(self) -> Result<Bundle> {
        let RenderPass { mut list, signature, draft, .. } = self;
        let draft =
            draft.ok_or_else(|| invalid!(Usage, "this is a pass of {list:?}, and no bundle; call its `end`"))?;
        list.attempt("ending a bundle", |list| {
            let words = list.recording.stream.words().len();
            ensure!(words <= i32::MAX as usize, Limit, "a bundle has at most 16 GiB of commands");
            list.end_scope(Scope::Bundle)
        });
        let (mut recording, owner, error) = list.dismantle();
        let bundled = Bundled::take(&mut recording, signature, *draft);
        owner.pool().give_back(recording);
        error.map_or_else(|| Ok(Bundle(Arc::new(bundled))), Err)
    }

    pub(crate) fn label(&self) -> &str {
        &self.list.recording.label
    }
}

impl Bundle {
    /// The name that it was given.
    pub fn label(&self) -> &str {
        &self.0.label
    }
}

impl Bundled {
    /// It copies what it needs, since a recording's memory is sized for whole lists.
    fn take(recording: &mut Recording, signature: Signature, draft: Draft) -> Self {
        let pipelines = draft.pipelines.iter().filter_map(|(id, _)| recording.object::<RenderPipelineObject>(*id));
        let writes = pipelines.map(|pipeline| pipeline.writes).collect();
        Self {
            label: recording.label.as_str().into(),
            registry: recording.registry.clone(),
            signature: (!draft.pipelines.is_empty()).then_some(signature),
            writes,
            stream: recording.stream.clone(),
            uses: recording.uses(),
            transient: recording.transient.clone(),
            places: Places::of(recording),
            draws: recording.statistics.draws,
            needs: recording.needs,
            draft,
            objects: recording.take_objects(),
        }
    }
}

impl Places {
    fn of(recording: &Recording) -> Self {
        let (words, mut places) = (recording.stream.words(), Self::default());
        let place = |field: *const ()| ((field.addr() - words.as_ptr().addr()) / 4) as u32;
        let has_transient = !recording.transient.is_empty();
        for command in Commands::new(words) {
            let (id, offset) = match command {
                Command::SetRenderPipeline(set) => (&set.pipeline, None),
                Command::SetVertexBuffer(set) => (&set.buffer, Some(&set.offset)),
                Command::SetIndexBuffer(set) => (&set.buffer, Some(&set.offset)),
                Command::SetBindGroup(set, offsets) => {
                    if has_transient && let Some(group) = recording.object::<BindGroupObject>(set.group) {
                        let transient = offsets.iter().zip(&group.dynamic).filter(|(_, it)| it.available.is_none());
                        places.transient_offsets.extend(transient.map(|(it, _)| place(ptr::from_ref(it).cast())));
                    }
                    (&set.group, None)
                }
                _ => continue,
            };
            places.ids.push(place(ptr::from_ref(id).cast()));
            if let Some(offset) = offset.filter(|_| has_transient && recording.is_ring(*id)) {
                // The ring's offsets have 32 bits.
                places.transient_offsets.push(place(ptr::from_ref(offset).cast()) + cfg!(target_endian = "big") as u32);
            }
        }
        places
    }
}

impl PartialEq for Bundle {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Bundle {}

impl fmt::Debug for Bundle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bundle {:?}", self.0.label)
    }
}
