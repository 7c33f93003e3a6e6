//! Letting the program's own calls to the GPU API take a turn in the queue.

use super::{Gpu, despite_memory};
use crate::{Result, backend::Interop, object::Texture};
use rhi_abi::{NativeTexture, sdk::NativeDevice};
use std::thread;

impl Gpu {
    /// Gives what `work` returned, or its panic.
    pub fn lend<N: NativeDevice, R: Send>(
        &self,
        interop: &Interop<N>,
        textures: &[&Texture],
        work: impl FnOnce(&N, &[NativeTexture]) -> R + Send,
    ) -> Result<thread::Result<R>> {
        let (mut natives, mut keeper) = (Vec::new(), self.pool.take("native work"));
        let turn = self.turn();
        for texture in textures.iter().map(|texture| texture.object()) {
            self.patiently(|| self.queue().zero_texture(texture, texture.whole()))?;
            natives.push(interop.describe(&**texture, texture.resting_state())?);
            texture.stored.note_list_write();
            keeper.retain(texture);
        }
        keeper.close();
        turn.hand_over()?;
        // SAFETY: this is the turn.
        let outcome = unsafe { interop.lend(|native| work(native, &natives)) }?;
        // This empty list is complete only after the native work, so waits cover that too.
        turn.enqueue(&mut self.queue(), keeper);
        drop(turn);
        despite_memory(self.flush()).map(|()| outcome)
    }
}
