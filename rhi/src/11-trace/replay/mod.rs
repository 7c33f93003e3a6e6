//! Running a [capture](crate::Device::capture), on any backend.
//!
//! A capture may come from a stranger, so each of its calls goes through the ordinary validation.
//!
//! ```no_run
//! use rhi::{DeviceDesc, replay::{Capture, Replay}};
//!
//! # fn main() -> rhi::Result<()> {
//! # let root = rhi::Root::new();
//! let capture = Capture::open("bug.rhicap")?;
//! let device = capture.open_device(&root, &DeviceDesc::new())?;
//! let mut replay = Replay::new(capture, &device);
//! while let Some(picture) = replay.next_frame()? {
//!     println!("a frame of {:?}", picture.size());
//! }
//! # Ok(())
//! # }
//! ```

mod allowance;
mod capture;
mod list;
mod resource;

pub use crate::record::StepKind;
pub use capture::{Capture, CaptureInfo};
pub use list::{List, Step};
pub use resource::{Image, Resource, ResourceObject, Saved};

use super::{
    calls::{FileCall, Outcome},
    file::Source,
};
use crate::{
    Error, ErrorKind, Result,
    device::{Device, DeviceCall},
    object::{Creation, QuerySet, Texture},
    wire::{Item, Record, Table, corrupt},
};
use allowance::Allowance;
use std::{collections::HashMap, fmt};

const MAX_OBJECTS: usize = 1 << 20;

/// A capture that is being run.
pub struct Replay {
    /// `None` after the end, or after an error.
    source: Option<Source>,
    version: u32,
    record: Vec<u8>,
    table: Table,
    /// By slot.
    resources: HashMap<u32, Resource>,
    allowance: Allowance,
    device: Device,
}

/// What a [`Replay`] stops at.
#[derive(Debug)]
#[non_exhaustive]
pub enum Event {
    /// The program made a buffer or texture, or held it when the capture began.
    Created(Resource),
    /// The program submitted a list, which the caller now [runs](Replay::run).
    List(List),
    /// The program ended a frame with this picture.
    Frame(Texture),
}

impl Replay {
    /// Starts to run a capture on a device such as [`Capture::open_device`] gives.
    pub fn new(capture: Capture, device: &Device) -> Self {
        let Capture { source, native_shaders, memory_limit, .. } = capture;
        Self {
            version: source.version,
            source: Some(source),
            record: Vec::new(),
            table: Table::new(),
            resources: HashMap::new(),
            allowance: Allowance { native_shaders, memory_limit, memory_used: 0 },
            device: device.clone(),
        }
    }

    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Runs to the end of the next frame, and gives its picture; `None` at the end of the capture.
    pub fn next_frame(&mut self) -> Result<Option<Texture>> {
        loop {
            match self.next_event()? {
                Some(Event::List(list)) => self.run(&list, list.steps)?,
                Some(Event::Frame(picture)) => return Ok(Some(picture)),
                Some(Event::Created(_)) => {}
                None => return Ok(None),
            }
        }
    }

    /// Makes the objects and the writes up to the next event; `None` at the end of the capture. A capture that is cut
    /// short or damaged gives all that comes before the damage, and then an error.
    pub fn next_event(&mut self) -> Result<Option<Event>> {
        while let Some(mut source) = self.source.take() {
            source.read(&mut self.record)?;
            let record = Record::take(&mut self.reader(&self.record))?;
            let event = if record.is::<Creation>() {
                let (number, item) = (record.result, self.allowance.make(&self.device, record.call()?)?);
                self.keep(number, item)?.map(Event::Created)
            } else if record.is::<DeviceCall>() {
                match record.call()? {
                    DeviceCall::end_frame { picture } => Some(Event::Frame(picture.clone())),
                    call => call.replay(&self.device).map(|()| None)?,
                }
            } else {
                match record.call::<FileCall>()?.replay(&self.device)? {
                    Outcome::Nothing => None,
                    Outcome::Drop(number) => self.forget(number).map(|()| None)?,
                    Outcome::List(label, calls) => Some(Event::List(self.list(label, calls)?)),
                    Outcome::End => break,
                }
            };
            self.source = Some(source);
            if event.is_some() {
                return Ok(event);
            }
        }
        Ok(None)
    }

    /// The buffers and textures that there are now, in the order of their numbers.
    pub fn resources(&self) -> Vec<Resource> {
        let mut resources: Vec<_> = self.resources.values().cloned().collect();
        resources.sort_by_key(Resource::number);
        resources
    }

    fn keep(&mut self, number: u32, item: Item) -> Result<Option<Resource>> {
        if self.table.contains_key(&number) {
            return Err(corrupt(format_args!("object {number} is made twice")));
        }
        if self.table.len() >= MAX_OBJECTS {
            return Err(Error::new(
                ErrorKind::Capture,
                format_args!("a capture may hold {MAX_OBJECTS} objects at once"),
            ));
        }
        // Numbered now, so that the numbers do not depend on what is looked at.
        item.mention().number();
        if let Some(set) = item.get::<QuerySet>() {
            self.resources.entry(set.results().0.slot.index).and_modify(|results| results.holds_queries = true);
        }
        let resource = Resource::of(&item).inspect(|resource| {
            self.allowance.memory_used += resource.bytes();
            self.resources.insert(resource.erased().slot().index, resource.clone());
        });
        self.table.insert(number, item);
        Ok(resource)
    }

    fn forget(&mut self, number: u32) -> Result<()> {
        let item =
            self.table.remove(&number).ok_or_else(|| corrupt(format_args!("object {number} is dropped twice")))?;
        if let Some(resource) = Resource::of(&item) {
            self.resources.remove(&resource.erased().slot().index);
            self.allowance.memory_used -= resource.bytes();
        }
        Ok(())
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "a replay on a {:?}", self.device)
    }
}
