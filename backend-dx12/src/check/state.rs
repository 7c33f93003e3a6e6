//! Microsoft's rules for the state of a subresource: transitions, promotion, decay and initialisation.

use super::{Verdict, call::Part};
use std::{fmt, ops::Range};
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::*};

type States = D3D12_RESOURCE_STATES;

const NAMES: [(States, &str); 13] = [
    (D3D12_RESOURCE_STATE_VERTEX_AND_CONSTANT_BUFFER, "VERTEX_AND_CONSTANT_BUFFER"),
    (D3D12_RESOURCE_STATE_INDEX_BUFFER, "INDEX_BUFFER"),
    (D3D12_RESOURCE_STATE_RENDER_TARGET, "RENDER_TARGET"),
    (D3D12_RESOURCE_STATE_UNORDERED_ACCESS, "UNORDERED_ACCESS"),
    (D3D12_RESOURCE_STATE_DEPTH_WRITE, "DEPTH_WRITE"),
    (D3D12_RESOURCE_STATE_DEPTH_READ, "DEPTH_READ"),
    (D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE, "NON_PIXEL_SHADER_RESOURCE"),
    (D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE, "PIXEL_SHADER_RESOURCE"),
    (D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT, "INDIRECT_ARGUMENT"),
    (D3D12_RESOURCE_STATE_COPY_DEST, "COPY_DEST"),
    (D3D12_RESOURCE_STATE_COPY_SOURCE, "COPY_SOURCE"),
    (D3D12_RESOURCE_STATE_RESOLVE_DEST, "RESOLVE_DEST"),
    (D3D12_RESOURCE_STATE_RESOLVE_SOURCE, "RESOLVE_SOURCE"),
];

struct Named(States);

impl fmt::Display for Named {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = NAMES.iter().filter(|(state, _)| self.0.contains(*state)).map(|(_, name)| *name).collect();
        if names.is_empty() { f.write_str("COMMON") } else { f.write_str(&names.join(" | ")) }
    }
}

fn only_reads(state: States) -> bool {
    (D3D12_RESOURCE_STATE_GENERIC_READ | D3D12_RESOURCE_STATE_DEPTH_READ | D3D12_RESOURCE_STATE_RESOLVE_SOURCE)
        .contains(state)
}

#[derive(Clone, Copy)]
struct Subresource {
    state: States,
    /// Whether it got its state from a use instead of a barrier.
    promoted: bool,
    initialised: bool,
}

/// A resource, as it will be once all that was submitted has run.
pub(super) struct Tracked {
    pub name: String,
    pub desc: D3D12_RESOURCE_DESC,
    /// The serial of the last submission that used it.
    pub used_until: u64,
    /// For a buffer, the work that has had unordered access to it since its last barrier.
    pub writer: Option<u64>,
    pub shared_memory: Option<usize>,
    subresources: Vec<Subresource>,
}

impl Tracked {
    pub fn new(name: &str, desc: D3D12_RESOURCE_DESC, state: States, is_placed: bool) -> Self {
        let mut tracked = Self {
            name: format!("`{name}`"),
            desc,
            used_until: 0,
            writer: None,
            shared_memory: None,
            subresources: Vec::new(),
        };
        let is_target = tracked.is_depth() || desc.Flags.contains(D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
        let count = u32::from(desc.MipLevels) * tracked.layers() * tracked.planes();
        tracked.subresources =
            vec![Subresource { state, promoted: false, initialised: !(is_placed && is_target) }; count as usize];
        tracked
    }

    pub fn is_buffer(&self) -> bool {
        self.desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER
    }

    pub fn is_depth(&self) -> bool {
        self.desc.Flags.contains(D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL)
    }

    pub fn layers(&self) -> u32 {
        if self.desc.Dimension == D3D12_RESOURCE_DIMENSION_TEXTURE3D { 1 } else { self.desc.DepthOrArraySize.into() }
    }

    fn planes(&self) -> u32 {
        let with_stencil = [
            DXGI_FORMAT_R24G8_TYPELESS,
            DXGI_FORMAT_D24_UNORM_S8_UINT,
            DXGI_FORMAT_R32G8X24_TYPELESS,
            DXGI_FORMAT_D32_FLOAT_S8X24_UINT,
        ];
        if with_stencil.contains(&self.desc.Format) { 2 } else { 1 }
    }

    /// Applies a rule to each subresource of `part`, and gives the first fault.
    fn each(&mut self, part: &Part, mut rule: impl FnMut(&mut Subresource) -> Verdict) -> Verdict {
        let (mip_count, layer_count) = (u32::from(self.desc.MipLevels), self.layers());
        let mut runs = Vec::<Range<u32>>::new();
        match part {
            Part::All => runs.push(0..self.subresources.len() as u32),
            Part::Indices(indices) => runs.push(indices.clone()),
            Part::View { mips, layers, .. } if mips.end > mip_count || layers.end > layer_count => {
                return Err(format!("{} has no {part:?}", self.name));
            }
            Part::View { mips, layers, plane } => {
                for plane in plane.map_or(0..self.planes(), |plane| plane..plane + 1) {
                    let firsts = layers.clone().map(|layer| (plane * layer_count + layer) * mip_count);
                    runs.extend(firsts.map(|first| first + mips.start..first + mips.end));
                }
            }
        }
        let mut verdict = Ok(());
        for index in runs.into_iter().flatten() {
            let outcome =
                self.subresources.get_mut(index as usize).map_or_else(|| Err("does not exist".into()), &mut rule);
            verdict = verdict.and(outcome.map_err(|fault| format!("subresource {index} of {} {fault}", self.name)));
        }
        verdict
    }

    /// The states that a use may promote it to from `COMMON`.
    fn promotable(&self) -> States {
        if self.is_buffer() {
            !D3D12_RESOURCE_STATE_COMMON
        } else {
            D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE | D3D12_RESOURCE_STATE_COPY_SOURCE | D3D12_RESOURCE_STATE_COPY_DEST
        }
    }

    fn allows(&self, state: States) -> Verdict {
        let needs = [
            (D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET),
            (D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS),
            (D3D12_RESOURCE_STATE_DEPTH_WRITE, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL),
            (D3D12_RESOURCE_STATE_DEPTH_READ, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL),
        ];
        let lacks_flag = needs.iter().any(|&(bit, flag)| state.contains(bit) && !self.desc.Flags.contains(flag));
        ensure!(!lacks_flag, "{} was not made to be in {}", self.name, Named(state));
        ensure!(only_reads(state) || state.0.count_ones() == 1, "{} mixes a write with another state", Named(state));
        Ok(())
    }

    pub fn require(&mut self, part: &Part, needed: States) -> Verdict {
        self.allows(needed)?;
        let promotable = self.promotable();
        self.each(part, |subresource| {
            subresource.promote(needed, promotable);
            let state = subresource.state;
            // `COMMON` has no bit, so every state would contain it.
            let suits = if needed == D3D12_RESOURCE_STATE_COMMON { state == needed } else { state.contains(needed) };
            ensure!(suits, "is in {}, not {}", Named(state), Named(needed));
            ensure!(subresource.initialised, "is a placed target that was never cleared or discarded");
            Ok(())
        })
    }

    /// Only a buffer's unordered accesses must be kept apart, since a texture has this state even to be read.
    pub fn access_unordered(&mut self, part: &Part, work: u64) -> Verdict {
        self.require(part, D3D12_RESOURCE_STATE_UNORDERED_ACCESS)?;
        let is_ordered = !self.is_buffer() || self.writer.replace(work).is_none_or(|writer| writer == work);
        ensure!(is_ordered, "{} is written again with no UAV barrier between", self.name);
        Ok(())
    }

    pub fn forget_contents(&mut self) {
        self.subresources.iter_mut().for_each(|subresource| subresource.initialised = false);
    }

    /// A clear or discard of all of `part`.
    pub fn overwrite(&mut self, part: &Part) -> Verdict {
        self.each(part, |subresource| {
            subresource.initialised = true;
            Ok(())
        })?;
        self.require(
            part,
            if self.is_depth() { D3D12_RESOURCE_STATE_DEPTH_WRITE } else { D3D12_RESOURCE_STATE_RENDER_TARGET },
        )
    }

    pub fn transition(&mut self, part: &Part, before: States, after: States) -> Verdict {
        ensure!(before != after, "{} goes from {} to the same state", self.name, Named(before));
        self.allows(after)?;
        self.writer = None;
        let promotable = self.promotable();
        self.each(part, |subresource| {
            subresource.promote(before, promotable);
            let state = std::mem::replace(&mut subresource.state, after);
            subresource.promoted = false;
            ensure!(state == before, "is in {}, not {}", Named(state), Named(before));
            Ok(())
        })
    }

    /// What the end of an `ExecuteCommandLists` does.
    pub fn decay(&mut self) {
        let is_buffer = self.is_buffer();
        self.writer = None;
        for subresource in &mut self.subresources {
            if is_buffer || subresource.promoted && only_reads(subresource.state) {
                subresource.state = D3D12_RESOURCE_STATE_COMMON;
            }
            subresource.promoted = false;
        }
    }
}

impl Subresource {
    /// From `COMMON` a use can reach one write state, or go on gathering read states.
    fn promote(&mut self, needed: States, promotable: States) {
        let gathers = self.promoted && only_reads(self.state) && only_reads(needed);
        if promotable.contains(needed) && (self.state == D3D12_RESOURCE_STATE_COMMON || gathers) {
            self.state |= needed;
            self.promoted = true;
        }
    }
}
