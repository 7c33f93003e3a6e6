//! Writing a capture that stands alone: each object is defined before it is mentioned, and dropped once it has gone.

use super::{calls::FileCall, file::Sink, replay::CaptureInfo};
use crate::{
    Result,
    backend::{Object, downcast},
    device::{Device, DeviceCall, Piece, Recorder, Texels},
    object::{
        AccelerationStructure, Buffer, BufferObject, Contents, ResourceTable, Rows, Stored, Texture, TextureObject,
    },
    record::Journal,
    wire::{Bytes, Call, Mention, Mentioned, Record, Writer},
};
use std::{
    collections::{BTreeMap, btree_map::Entry},
    path::Path,
    sync::{Arc, Weak},
};

const LEAST_BETWEEN_SWEEPS: usize = 1024;

pub(super) struct FileRecorder {
    sink: Sink,
    defined: BTreeMap<u32, Weak<dyn Mentioned>>,
    /// A program that ends no frames must not pile up definitions.
    sweep_at: usize,
}

impl FileRecorder {
    pub fn create(path: &Path) -> Result<Self> {
        Ok(Self { sink: Sink::create(path)?, defined: BTreeMap::new(), sweep_at: LEAST_BETWEEN_SWEEPS })
    }

    fn put<'a>(&mut self, call: &impl Call<'a>) -> Result<()> {
        let mut record = Writer::default();
        Record::put(call, 0, &mut record);
        self.write_record(record)?;
        if self.defined.len() >= self.sweep_at { self.sweep() } else { Ok(()) }
    }

    fn write_record(&mut self, record: Writer) -> Result<()> {
        record.mentions.iter().try_for_each(|mention| self.define(mention))?;
        self.sink.write(&record.bytes)
    }

    /// A buffer or texture that is first met after the start has never been written.
    fn define(&mut self, mention: &Mention) -> Result<()> {
        let Entry::Vacant(entry) = self.defined.entry(mention.number()) else { return Ok(()) };
        entry.insert(Arc::downgrade(mention));
        let mut record = Writer::default();
        mention.clone().define(&mut record)?;
        self.write_record(record)
    }

    fn write_zero(&mut self, device: &Device, object: &Arc<dyn Object>) -> Result<()> {
        if !self.defined.contains_key(&object.slot().number()) {
            return self.define(&(object.clone() as Mention));
        }
        if let Some(texture) = downcast::<TextureObject>(object) {
            return self.put(&FileCall::zero_texture { texture: &Texture::new(device.registry(), &texture)? });
        }
        let buffer = downcast::<BufferObject>(object).map(Buffer);
        buffer.map_or(Ok(()), |buffer| self.put(&FileCall::zero_buffer { buffer: &buffer }))
    }

    /// Writes the call that does what [`Piece::write`] does.
    fn write_piece(&mut self, piece: &Piece, bytes: &[u8]) -> Result<()> {
        let (data, handle) =
            (Bytes(bytes), |texture: &Arc<TextureObject>| Texture::new(&texture.slot.registry, texture));
        match piece {
            Piece::Bytes(buffer, range) => {
                self.put(&DeviceCall::write_buffer { buffer: &Buffer(buffer.clone()), offset: range.start, data })
            }
            Piece::Texels(Texels { texture, mip, origin: [x, y, z], extent: [width, height, depth] }) => {
                let texture = handle(texture)?;
                let region = texture.mip(*mip).rect([*x, *y], [*width, *height]).layers(*z..z + depth);
                self.put(&DeviceCall::write_texture { region, rows: Rows::TIGHT, data })
            }
            Piece::Drawn(band) => {
                self.put(&FileCall::write_band { texture: &handle(&band.texture)?, place: band.place.clone(), data })
            }
        }
    }

    fn sweep(&mut self) -> Result<()> {
        let gone: Vec<_> = self.defined.extract_if(.., |_, object| object.strong_count() == 0).collect();
        self.sweep_at = self.defined.len() * 2 + LEAST_BETWEEN_SWEEPS;
        gone.into_iter().try_for_each(|(number, _)| self.put(&FileCall::drop { number }))
    }
}

impl Recorder for FileRecorder {
    fn start(&mut self, device: &Device, first_frame: u64) -> Result<()> {
        self.put(&FileCall::header { info: (&CaptureInfo::of(device, first_frame)).into() })?;
        self.restate(device, &|_| true)?;
        for table in device.registry().live().iter().filter_map(downcast).map(ResourceTable) {
            for (index, member) in table.0.members() {
                let held = member.held();
                self.put(&DeviceCall::set_slot {
                    table: &table,
                    index,
                    resource: held.as_ref().map(|it| it.resource()),
                })?;
            }
        }
        self.sink.flush()
    }

    fn write(&mut self, call: &DeviceCall) -> Result<()> {
        self.put(call)
    }

    fn write_list(&mut self, label: &str, journal: &Journal) -> Result<()> {
        let Some(calls) = &journal.calls else { return Ok(()) };
        calls.mentions.iter().try_for_each(|mention| self.define(mention))?;
        self.put(&FileCall::list { label, calls: Bytes(&calls.bytes) })
    }

    fn restate(&mut self, device: &Device, wanted: &dyn Fn(Contents) -> bool) -> Result<()> {
        for object in device.registry().live() {
            // A wrapped texture may be in other hands just now.
            let is_wanted = Stored::of(&*object).is_some_and(|stored| wanted(stored.policy));
            if is_wanted && !device.gpu().driver.wraps(object.slot()) {
                self.restate_one(device, object)?;
            }
        }
        let structures =
            device.registry().live().into_iter().filter_map(|object| downcast(&object)).map(AccelerationStructure);
        for structure in structures.filter(|structure| wanted(structure.0.desc.contents)) {
            let built = structure.0.built();
            let built = built.as_ref().map(|built| (built.geometries.clone(), built.parts.iter().collect()));
            self.put(&FileCall::set_built { structure: &structure, built })?;
        }
        Ok(())
    }

    fn restate_one(&mut self, device: &Device, object: Arc<dyn Object>) -> Result<()> {
        self.write_zero(device, &object)?;
        let shares_memory = downcast::<TextureObject>(&object).is_some_and(|texture| texture.memory.is_some());
        if shares_memory || Stored::of(&*object).is_none_or(|stored| stored.version() == 0) {
            return Ok(());
        }
        for piece in Piece::all_of(&object)? {
            let read = piece.read(device)?;
            device.wait_idle()?;
            let bytes = read.wait()?;
            if bytes.iter().any(|&byte| byte != 0) {
                self.write_piece(&piece, &bytes)?;
            }
        }
        Ok(())
    }

    fn end_frame(&mut self) -> Result<()> {
        self.sweep()?;
        self.sink.flush()
    }

    fn finish(&mut self) -> Result<()> {
        self.put(&FileCall::end_capture {})?;
        self.sink.finish()
    }
}
