//! Small writes to buffers, of which neighbours share a copy.

use super::mock::{Event, Mock};
use crate::setup::{BACKENDS, assert_silent, open};
use rhi::*;

/// Each has one of two buffers, its first row and its number of rows.
const WRITES: [(usize, usize, usize); 10] =
    [(0, 2, 1), (0, 3, 2), (0, 5, 1), (0, 3, 1), (0, 4, 1), (1, 5, 1), (0, 6, 1), (0, 1, 1), (0, 2, 1), (0, 3, 1)];

type Rows = [[u32; 4]; 8];

/// Gives the buffers, each with what it should hold.
fn write_all(device: &Device) -> Result<[(Buffer, Rows); 2]> {
    let new =
        |label| device.create_buffer(&BufferDesc::new(size_of::<Rows>() as u64, BufferUsage::UNIFORM).label(label));
    let mut buffers = [new("first")?, new("second")?].map(|buffer| (buffer, Rows::default()));
    for (value, (which, first, count)) in (1..).zip(WRITES) {
        let (buffer, rows) = &mut buffers[which];
        rows[first..][..count].fill([value; 4]);
        device.write_buffer(buffer, first as u64 * 16, &rows[first..][..count])?;
    }
    Ok(buffers)
}

#[test]
fn writes_that_go_on_from_each_other_are_one_copy() -> Result<()> {
    let (mock, device) = Mock::open(DeviceDesc::new());
    let _buffers = write_all(&device)?;
    device.wait_idle()?;
    let rows = |event: &Event| match event {
        Event::Copy { label, bytes, .. } if label == "first" => Some(bytes.start / 16..bytes.end / 16),
        _ => None,
    };
    let copies = mock.change(|notes| Vec::from_iter(notes.events.iter().filter_map(rows)));
    // The last two cannot be one: no barrier stands between 3..5 and 1..2, and both would then write row 3.
    assert_eq!(copies, [2..6, 3..5, 6..7, 1..2, 2..4]);
    Ok(())
}

#[test]
fn the_last_write_to_each_row_wins() -> Result<()> {
    for device in BACKENDS.iter().filter_map(|backend| open(backend)) {
        for (buffer, rows) in write_all(&device)? {
            let bytes = Vec::from_iter(rows.as_flattened().iter().flat_map(|word| word.to_le_bytes()));
            assert_eq!(device.read_buffer(&buffer)?.wait()?, bytes, "{buffer:?} of {device:?}");
        }
        assert_silent(&device);
    }
    Ok(())
}
