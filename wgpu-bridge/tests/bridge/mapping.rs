//! Mapping in all its forms, and waiting for work.

use crate::support::*;
use std::sync::mpsc;
use wgpu::{BufferUsages as Usages, *};

const READ: Usages = Usages::MAP_READ.union(Usages::COPY_DST);
const WRITE: Usages = Usages::MAP_WRITE.union(Usages::COPY_SRC);

fn put(buffer: &Buffer, offset: u64, words: &[u32]) {
    let bytes: &[u8] = bytemuck::cast_slice(words);
    buffer.get_mapped_range_mut(offset..offset + bytes.len() as u64).unwrap().copy_from_slice(bytes);
}

fn get(buffer: &Buffer, bytes: std::ops::Range<u64>) -> Vec<u32> {
    bytemuck::cast_slice(&buffer.get_mapped_range(bytes).unwrap()).to_vec()
}

#[test]
fn a_buffer_mapped_at_creation_starts_as_zeroes_and_takes_several_views() {
    everywhere([1, 2, 0, 0, 5, 0], |gpu| {
        let desc = BufferDescriptor { label: None, size: 24, usage: Usages::COPY_SRC, mapped_at_creation: true };
        let buffer = gpu.create_buffer(&desc);
        let (mut first, mut second) =
            (buffer.get_mapped_range_mut(..8).unwrap(), buffer.get_mapped_range_mut(16..20).unwrap());
        assert!(buffer.get_mapped_range(..8).is_err());
        second.copy_from_slice(bytemuck::bytes_of(&5u32));
        first.copy_from_slice(bytemuck::bytes_of(&[1u32, 2]));
        drop((first, second));
        buffer.unmap();
        gpu.read::<u32>(&buffer)
    });
}

#[test]
fn mapping_to_write_keeps_what_earlier_mappings_wrote() {
    everywhere([[1, 2, 3, 4], [1, 2, 30, 4]], |gpu| {
        let buffer = gpu.buffer(16, WRITE);
        let write = |offset, words: &[u32]| {
            buffer.map_async(MapMode::Write, offset.., Result::unwrap);
            gpu.wait();
            put(&buffer, offset, words);
            buffer.unmap();
            gpu.read::<u32>(&buffer)
        };
        [write(0, &[1, 2, 3, 4]), write(8, &[30])]
    });
}

#[test]
fn part_of_a_buffer_is_readable_only_after_its_callback() {
    everywhere([12, 13, 14], |gpu| {
        let (source, buffer) = (gpu.buffer_with(Usages::empty(), &[10u32, 11, 12, 13, 14, 15]), gpu.buffer(24, READ));
        assert!(buffer.get_mapped_range(..).is_err());
        let submission = gpu.run(|encoder| encoder.copy_buffer_to_buffer(&source, 0, &buffer, 0, None));
        gpu.run(|encoder| encoder.clear_buffer(&source, 0, None));
        let (sender, outcome) = mpsc::channel();
        buffer.map_async(MapMode::Read, 8..20, move |result| sender.send(result).unwrap());
        assert!(buffer.get_mapped_range(8..20).is_err() && outcome.try_recv().is_err());
        gpu.poll(PollType::Wait { submission_index: Some(submission), timeout: None }).unwrap();
        assert_eq!(outcome.try_recv(), Ok(Ok(())));
        assert!(buffer.get_mapped_range(..8).is_err());
        get(&buffer, 8..20)
    });
}

#[test]
fn unmapping_or_destroying_gives_up_a_pending_mapping() {
    everywhere([false, true, false], |gpu| {
        let (buffer, (sender, outcomes)) = (gpu.buffer(8, READ), mpsc::channel());
        let map = || {
            let sender = sender.clone();
            buffer.map_async(MapMode::Read, .., move |result| sender.send(result.is_ok()).unwrap());
        };
        map();
        buffer.unmap();
        map();
        gpu.wait();
        buffer.unmap();
        map();
        buffer.destroy();
        gpu.wait();
        outcomes.try_iter().collect::<Vec<_>>()
    });
}

#[test]
fn callbacks_that_wait_for_a_submission_run_in_order_without_blocking() {
    everywhere(["mapped [7]", "encoder done", "queue done"], |gpu| {
        let (source, buffer) = (gpu.buffer_with(Usages::empty(), &[7u32]), gpu.buffer(4, READ));
        let (sender, events) = mpsc::channel();
        let [first, second, third] = [(); 3].map(|()| sender.clone());
        gpu.run(|encoder| {
            encoder.copy_buffer_to_buffer(&source, 0, &buffer, 0, 4);
            let mapped = buffer.clone();
            encoder.map_buffer_on_submit(&buffer, MapMode::Read, .., move |_| {
                first.send(format!("mapped {:?}", get(&mapped, 0..4))).unwrap();
            });
            encoder.on_submitted_work_done(move || second.send("encoder done".into()).unwrap());
        });
        gpu.queue.on_submitted_work_done(move || third.send("queue done".into()).unwrap());
        rhi_testing::eventually(|| gpu.instance.poll_all(false).then_some(()).ok_or("work is under way"));
        events.try_iter().collect::<Vec<String>>()
    });
}

#[test]
fn writes_through_the_queue_and_a_staging_belt_arrive_in_order() {
    everywhere([[9, 1, 0], [9, 1, 1], [9, 1, 2]], |gpu| {
        let buffer = gpu.buffer_with(Usages::empty(), &[0u32; 3]);
        gpu.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&[9u32; 3]));
        let word = BufferSize::new(4).unwrap();
        gpu.queue.write_buffer_with(&buffer, 4, word).unwrap().copy_from_slice(&1u32.to_le_bytes());
        let mut belt = util::StagingBelt::new(gpu.device.clone(), 64);
        [0u32, 1, 2].map(|round| {
            gpu.run(|encoder| {
                belt.write_buffer(encoder, &buffer, 8, word).copy_from_slice(&round.to_le_bytes());
                belt.finish();
            });
            belt.recall();
            gpu.read::<u32>(&buffer)
        })
    });
}

#[test]
fn threads_share_a_device() {
    everywhere([0, 1, 2, 3], |gpu| {
        let round_trip = |value: u32| {
            let (sender, arrived) = mpsc::channel();
            let buffer = gpu.buffer_with(Usages::empty(), &[value]);
            util::DownloadBuffer::read_buffer(gpu, &gpu.queue, &buffer.slice(..), move |bytes| {
                sender.send(bytemuck::pod_read_unaligned::<u32>(&bytes.unwrap())).unwrap();
            });
            gpu.wait();
            arrived.recv().unwrap()
        };
        std::thread::scope(|scope| {
            [0, 1, 2, 3].map(|value| scope.spawn(move || round_trip(value))).map(|it| it.join().unwrap())
        })
    });
}

#[test]
fn unmapping_uploads_only_what_was_written() {
    for gpu in Gpu::all_bridged() {
        let buffer = gpu.buffer(1 << 20, WRITE);
        buffer.map_async(MapMode::Write, .., Result::unwrap);
        gpu.wait();
        put(&buffer, 8, &[1, 2]);
        put(&buffer, 1 << 19, &[3]);
        assert_eq!(get(&buffer, 4096..8192), [0; 1024]);
        gpu.rhi().take_frame_statistics();
        buffer.unmap();
        assert_eq!(gpu.rhi().take_frame_statistics().uploaded_bytes, 12);
        let words = gpu.read::<u32>(&buffer);
        assert_eq!((&words[..5], words[1 << 17]), (&[0, 0, 1, 2, 0][..], 3));
    }
}
