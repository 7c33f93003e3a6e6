//! Moving bytes between the program and the GPU. Writes and reads take their turn among the submissions.

use super::{Device, DeviceCall};
use crate::{
    Error, Result,
    backend::Object,
    object::{Buffer, BufferSlice, Contents, Part, Rows, Stored, TextureRegion},
    queue::Readback,
    wire::Bytes,
};
use bytemuck::NoUninit;

impl Device {
    /// Writes to a buffer. Lists submitted before see the old contents, and lists submitted after see the new.
    ///
    /// The offset and the size are multiples of 4, except that a write may end where the buffer does.
    pub fn write_buffer<T: NoUninit>(&self, buffer: &Buffer, offset: u64, data: &[T]) -> Result<()> {
        let bytes = bytemuck::cast_slice(data);
        let call = || DeviceCall::write_buffer { buffer, offset, data: Bytes(bytes) };
        self.traced(call, |gpu| {
            self.check_write(buffer, offset, bytes.len())?;
            self.count_upload(bytes.len());
            let mirror = |shadow: &mut [u8]| shadow[offset as usize..][..bytes.len()].copy_from_slice(bytes);
            buffer.0.stored.write(|| self.2.apply(gpu.write_buffer(&buffer.0, offset, bytes)), mirror)
        })
    }

    /// As [`Device::write_buffer`], but `fill` writes `size` bytes straight into zeroed staging memory, which saves a
    /// copy of large data. That memory may be slow to read.
    pub fn write_buffer_with(
        &self,
        buffer: &Buffer,
        offset: u64,
        size: usize,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        self.check_write(buffer, offset, size)?;
        let staging = self.gpu().clone();
        let staged = staging.stage(size, fill)?;
        let gpu = self.gpu();
        if buffer.0.stored.policy == Contents::Shadow || self.is_traced() {
            return self.write_buffer(buffer, offset, &staged.to_vec()?[..size]);
        }
        self.count_upload(size);
        buffer.0.stored.write(|| gpu.write_staged(&buffer.0, offset, staged), |_| ())
    }

    fn check_write(&self, buffer: &Buffer, offset: u64, size: usize) -> Result<()> {
        buffer.0.slot.check_owner(self.registry())?;
        buffer.0.check_words(offset, size as u64).map_err(|error| error.during("write_buffer"))
    }

    /// Writes tightly packed rows, top row first, to mip 0 of a texture or to any other region of it. The data has
    /// exactly the region's size.
    pub fn write_texture<'a, T: NoUninit>(&self, region: impl Into<TextureRegion<'a>>, data: &[T]) -> Result<()> {
        self.write_texture_rows(region, data, Rows::TIGHT)
    }

    /// As [`Device::write_texture`], from rows that are laid out in any way. With a pitch or a number of rows for
    /// each image, the data may go on past the last row.
    pub fn write_texture_rows<'a, T: NoUninit>(
        &self,
        region: impl Into<TextureRegion<'a>>,
        data: &[T],
        rows: Rows,
    ) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        let region = region.into();
        let check = || {
            let part = region.resolve(self.registry())?;
            part.texture.check_lasting()?;
            let footprint = part.footprint(true)?;
            let (needed, given, texture) = (footprint.bytes(), bytes.len() as u64, part.texture);
            ensure!(
                rows != Rows::TIGHT || given == needed,
                Range,
                "{:?} texels of {}, which is {:?}, take {needed} bytes, but there are {given}",
                part.extent,
                texture.slot,
                texture.format
            );
            Ok((part, footprint, rows.resolve(&footprint, given, &part)?))
        };
        let call = || DeviceCall::write_texture { region, rows, data: Bytes(bytes) };
        self.traced(call, |gpu| {
            let (part, footprint, rows) = check().map_err(|error: Error| error.during("write_texture"))?;
            self.count_upload(footprint.bytes() as usize);
            let copy_to = |part: &Part| gpu.write_texture(part, &footprint, bytes, rows);
            let write =
                || self.2.apply(if part.is_drawn() { self.write_drawn(&part, copy_to) } else { copy_to(&part) });
            part.texture.stored.write(write, |shadow| part.mirror(&footprint, bytes, rows, shadow))
        })
    }

    /// As [`Device::write_texture`], but `fill` writes the tightly packed rows straight into zeroed staging memory, which
    /// saves a copy of large data. That memory may be slow to read.
    pub fn write_texture_with<'a>(
        &self,
        region: impl Into<TextureRegion<'a>>,
        fill: impl FnOnce(&mut [u8]),
    ) -> Result<()> {
        let region = region.into();
        let checked = region.resolve(self.registry()).and_then(|part| Ok((part, part.footprint(true)?)));
        let (part, footprint) = checked.map_err(|error| error.during("write_texture"))?;
        let (size, staging) = (footprint.bytes() as usize, self.gpu().clone());
        let staged = staging.stage(size, fill)?;
        let gpu = self.gpu();
        let is_special = part.is_drawn() || part.texture.memory.is_some();
        if is_special || part.texture.stored.policy == Contents::Shadow || self.is_traced() {
            return self.write_texture(region, &staged.to_vec()?[..size]);
        }
        self.count_upload(size);
        part.texture.stored.write(|| gpu.write_staged_rows(&part, &footprint, staged), |_| ())
    }

    /// Makes a buffer or texture of this device, which has no shadow, read as zero.
    pub(crate) fn zero(&self, resource: &dyn Object) {
        let gpu = self.gpu();
        let _in_turn = gpu.queue();
        gpu.driver.forget_contents(resource.slot());
        Stored::of(resource).inspect(|stored| stored.note_list_write());
    }

    /// Starts to read a buffer, or any slice of it, as it is after every earlier write and submission.
    pub fn read_buffer<'a>(&self, slice: impl Into<BufferSlice<'a>>) -> Result<Readback> {
        let slice = slice.into();
        self.logged(|| DeviceCall::read_buffer { slice }, self.start_buffer_read(slice))
    }

    fn start_buffer_read(&self, slice: BufferSlice) -> Result<Readback> {
        let range = slice.resolve(self.registry()).map_err(|error| error.during("read_buffer"))?;
        let gpu = self.gpu();
        let pending = gpu.read_buffer(&slice.buffer.0, range)?;
        gpu.flush()?;
        Ok(Readback::new(self.0.clone(), &gpu, pending))
    }

    /// Starts to read mip 0 of a texture, or any other region of it, as tightly packed rows with the top row first.
    pub fn read_texture<'a>(&self, region: impl Into<TextureRegion<'a>>) -> Result<Readback> {
        let region = region.into();
        self.logged(|| DeviceCall::read_texture { region }, self.start_texture_read(region))
    }

    fn start_texture_read(&self, region: TextureRegion) -> Result<Readback> {
        let part = region.resolve(self.registry()).map_err(|error| error.during("read_texture"))?;
        let footprint = part.texture.check_lasting().and_then(|()| part.footprint(false));
        let footprint = footprint.map_err(|error| error.during("read_texture"))?;
        if part.is_drawn() {
            return self.read_drawn(&part);
        }
        let gpu = self.gpu();
        let pending = gpu.read_texture(&part, &footprint)?;
        gpu.flush()?;
        Ok(Readback::new(self.0.clone(), &gpu, pending))
    }
}
