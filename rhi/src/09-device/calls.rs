//! A device's calls, as they are logged, captured and replayed. Those that make objects are with the objects' kinds.

use super::Device;
use crate::{
    Result,
    object::{Buffer, BufferSlice, Resource, ResourceTable, Rows, Texture, TextureDesc, TextureRegion},
    shader::Shader,
    wire::{Arg, Bytes},
};
use rhi_abi::Vsync;

calls! {
    enum DeviceCall<'a>: |device: &Device| -> ();

    30 write_buffer(buffer: &'a Buffer, offset: u64, data: Bytes<'a>) => device.write_buffer(buffer, offset, data.0)?;
    31 write_texture(region: TextureRegion<'a>, rows: Rows, data: Bytes<'a>)
        => device.write_texture_rows(region, trimmed(device, region, rows, data.0)?, rows)?;
    // A replay stops here, and gives its caller the picture.
    32 end_frame(picture: &'a Texture);
    33 read_buffer(slice: BufferSlice<'a>);
    34 read_texture(region: TextureRegion<'a>);
    35 submit(lists: Vec<String>);
    36 wait_idle();
    37 switch(backend: &'a str, adapter: Option<&'a str>, keep_warm: bool);
    38 recover();
    39 create_surface();
    40 acquire(size: [u32; 2]);
    41 present(vsync: Vsync);
    42 reload_shader(shader: &'a Shader);
    43 reload_plugin();
    44 with_native(textures: Vec<&'a Texture>);
    45 wrap_texture(desc: Arg<'a, TextureDesc>);
    46 create_bundle(label: &'a str);
    47 create_aliased_targets(count: u64);
    48 set_slot(table: &'a ResourceTable, index: u32, resource: Option<Resource<'a>>)
        => device.change_slot(table, index, resource)?;
}

/// Format 1 may have more bytes than tightly packed rows take, and those are left out.
fn trimmed<'a>(device: &Device, region: TextureRegion, rows: Rows, data: &'a [u8]) -> Result<&'a [u8]> {
    if rows != Rows::TIGHT {
        return Ok(data);
    }
    let bytes = region.resolve(device.registry())?.footprint(true)?.bytes();
    Ok(&data[..bytes.min(data.len() as u64) as usize])
}
