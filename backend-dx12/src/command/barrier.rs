//! The host's barriers as transitions.
//!
//! Where the two states are equal, only unordered access needs one: Direct3D orders other writes by itself.

use super::Encoder;
use crate::resource::{Buffer, Texture};
use rhi_abi::{
    ObjectKind, Subresources,
    command::{Barrier, Barriers, State},
    sdk::Result,
};
use std::ops::Range;
use windows::Win32::Graphics::Direct3D12::*;

impl Encoder<'_> {
    pub(super) fn barriers(&mut self, command: &Barriers) -> Result<()> {
        for barrier in self.list.barriers(command) {
            if barrier.kind == ObjectKind::Buffer {
                let states = [Buffer::state(barrier.before)?, Buffer::state(barrier.after)?];
                self.change(self.list.buffer(barrier.object).raw(), D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, states);
            } else {
                self.texture_barrier(self.list.texture(barrier.object), &barrier)?;
            }
        }
        self.out.flush_barriers();
        Ok(())
    }

    fn texture_barrier(&mut self, texture: &Texture, barrier: &Barrier) -> Result<()> {
        let states = [texture.state(barrier.before)?, texture.state(barrier.after)?];
        if texture.shares_memory && barrier.takes_memory {
            self.out.activate(texture.raw());
            self.out.flush_barriers();
            self.out.discard(texture.raw(), 0, texture.shape.planes());
        } else if texture.shares_memory && barrier.before == State::Undefined {
            return Ok(());
        } else if barrier.before == State::Undefined && texture.initial != D3D12_RESOURCE_STATE_COMMON {
            for mips in runs_of_mips(texture, barrier.range) {
                self.out.discard(texture.raw(), mips.start, barrier.range.mips);
            }
        }
        let is_whole = (barrier.range.mips, barrier.range.layers) == (texture.shape.mips, texture.shape.layers);
        if is_whole || states[0] == states[1] {
            self.change(texture.raw(), D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, states);
        } else {
            for subresource in runs_of_mips(texture, barrier.range).flatten() {
                self.change(texture.raw(), subresource, states);
            }
        }
        Ok(())
    }

    fn change(&mut self, resource: &ID3D12Resource, subresource: u32, states: [D3D12_RESOURCE_STATES; 2]) {
        if states[0] != states[1] {
            self.out.transition(resource, subresource, states);
        } else if states[0] == D3D12_RESOURCE_STATE_UNORDERED_ACCESS {
            self.out.order_writes(resource);
        }
    }
}

/// The subresources of each plane of each layer.
fn runs_of_mips(texture: &Texture, range: Subresources) -> impl Iterator<Item = Range<u32>> {
    let shape = texture.shape;
    (range.first_layer..range.first_layer + range.layers).flat_map(move |layer| {
        (0..shape.planes())
            .map(move |plane| shape.subresource(range.first_mip, layer, plane))
            .map(move |first| first..first + range.mips)
    })
}
