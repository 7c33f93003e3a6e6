//! What an encoder has recorded, and the command buffer that it finishes as.

use super::nesting::MAX_GROUP_DEPTH;
use crate::{
    failure::{FirstFailure, Result},
    object::Made,
    resource::Uses,
};
use parking_lot::Mutex;
use smallvec::SmallVec;
use wgpu::custom::CommandBufferInterface;

pub(crate) type Lists = SmallVec<[rhi::FinishedList; 1]>;

pub(super) struct Recording {
    pub device: rhi::Device,
    pub label: Box<str>,
    /// None while a pass has it.
    list: Option<rhi::CommandList>,
    earlier: Lists,
    /// WebGPU reads a discarded target as zero. `rhi` does so in later lists only, so the next command begins one.
    pub has_discarded: bool,
    groups: Vec<Box<str>>,
    pub uses: Uses,
    pub failure: FirstFailure,
}

/// It is empty once it has been submitted.
pub(crate) struct CommandBuffer(Mutex<Option<(Lists, Uses)>>);

impl Recording {
    pub fn new(device: &rhi::Device, label: &str) -> Self {
        let (earlier, groups, uses, failure) = Default::default();
        let list = Some(device.record(label));
        Self { device: device.clone(), label: label.into(), list, earlier, has_discarded: false, groups, uses, failure }
    }

    /// For a command that uses no texture.
    pub fn list(&mut self) -> Result<&mut rhi::CommandList> {
        self.list.as_mut().ok_or_else(|| invalid!("a pass is still open"))
    }

    pub fn list_for_textures(&mut self) -> Result<&mut rhi::CommandList> {
        if std::mem::take(&mut self.has_discarded) {
            let (mut full, mut next) = (self.lend()?, self.device.record(&self.label));
            for name in self.groups.iter().take(MAX_GROUP_DEPTH) {
                full.end_debug_group();
                next.begin_debug_group(name);
            }
            self.list = Some(next);
            self.earlier.push(full.finish()?);
        }
        self.list()
    }

    /// Takes the list, for a pass to give back.
    pub fn lend(&mut self) -> Result<rhi::CommandList> {
        self.list.take().ok_or_else(|| invalid!("a pass is still open"))
    }

    pub fn give_back(&mut self, list: rhi::CommandList, uses: Uses) {
        (self.list, self.uses) = (Some(list), uses);
    }

    pub fn push_group(&mut self, name: &str) -> Result<()> {
        if self.groups.len() < MAX_GROUP_DEPTH {
            self.list()?.begin_debug_group(name);
        }
        self.groups.push(name.into());
        Ok(())
    }

    pub fn pop_group(&mut self) -> Result<()> {
        self.groups.pop().ok_or_else(|| invalid!("no debug group is open"))?;
        if self.groups.len() < MAX_GROUP_DEPTH {
            self.list()?.end_debug_group();
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<CommandBuffer> {
        self.failure.take()?;
        let last = self.lend()?;
        ensure!(self.groups.is_empty(), "a debug group is still open");
        self.earlier.push(last.finish()?);
        Ok(CommandBuffer(Mutex::new(Some((self.earlier, self.uses)))))
    }
}

impl CommandBuffer {
    pub fn take(&self, submission: u64) -> Result<Lists> {
        let (lists, uses) =
            self.0.lock().take().ok_or_else(|| invalid!("a command buffer has already been submitted"))?;
        uses.submit(submission).map(|()| lists)
    }
}

impl CommandBufferInterface for Made<CommandBuffer> {}
