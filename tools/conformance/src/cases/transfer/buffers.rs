//! Writing, reading, clearing and copying buffers.

use crate::cases::prelude::*;

const USAGES: [(&str, BufferUsage); 7] = [
    ("plain", BufferUsage::empty()),
    ("vertex", BufferUsage::VERTEX),
    ("index", BufferUsage::INDEX),
    ("uniform", BufferUsage::UNIFORM),
    ("storage", BufferUsage::STORAGE),
    ("indirect", BufferUsage::INDIRECT),
    ("every-usage", BufferUsage::all()),
];

const SIZE: usize = 1023;

/// Offsets and sizes. Only a range that ends with the buffer may have a size that is not whole words.
const RANGES: [(usize, usize); 6] = [(0, 4), (4, 8), (252, 264), (1000, 23), (512, 0), (0, SIZE)];

pub fn add(cases: &mut Cases) {
    for (name, usage) in USAGES {
        cases.add(format!("write/{name}"), move |gpu| write(gpu, usage));
    }
    cases.add("start-as-zeroes", start_as_zeroes);
    cases.add("read-any-range", read_any_range);
    cases.add("clear", |gpu| clear(gpu, SIZE, &RANGES));
    cases.add("clear-pages-at-odd-offsets", |gpu| clear(gpu, 20_000, &[(4, 8192), (12, 4096), (24, 4100), (16, 4096)]));
    cases.add("copy", copy);
    cases.add("chain-of-copies", chain_of_copies);
    cases.add("writes-between-lists", writes_between_lists);
    cases.add("larger-than-staging", larger_than_staging);
    cases.add("many-readbacks", many_readbacks);
    cases.add("poll", poll);
    cases.add("dropped-while-in-use", dropped_while_in_use);
    cases.add("empty", empty);
}

fn blank(gpu: &Gpu, size: usize) -> Outcome<Buffer> {
    Ok(gpu.create_buffer(&BufferDesc::new(size as u64, BufferUsage::empty()))?)
}

fn filled(gpu: &Gpu, size: usize, seed: u32) -> Outcome<(Buffer, Vec<u8>)> {
    let bytes = noise::bytes(size, seed);
    Ok((gpu.buffer(BufferUsage::empty(), &bytes)?, bytes))
}

fn slice(buffer: &Buffer, offset: usize, size: usize) -> BufferSlice<'_> {
    buffer.slice(offset as u64..(offset + size) as u64)
}

fn write(gpu: &Gpu, usage: BufferUsage) -> Outcome {
    let mut expected = noise::bytes(SIZE, 0);
    let buffer = gpu.buffer(usage, &expected)?;
    for (seed, (offset, size)) in (1..).zip(RANGES) {
        let data = noise::bytes(size, seed);
        if seed % 2 == 0 {
            gpu.write_buffer(&buffer, offset as u64, &data)?;
        } else {
            gpu.write_buffer_with(&buffer, offset as u64, size, |memory| memory.copy_from_slice(&data))?;
        }
        expected[offset..][..size].copy_from_slice(&data);
        same(format_args!("after {size} bytes at {offset}"), &gpu.read(&buffer)?, &expected)?;
    }
    Ok(())
}

fn start_as_zeroes(gpu: &Gpu) -> Outcome {
    for size in [1, 100, 70_000] {
        // Leaves used memory for the next buffer to get.
        filled(gpu, size, 1)?;
        waiting::idle(gpu)?;
        same(format_args!("a new buffer of {size}"), &gpu.read(&blank(gpu, size)?)?, &vec![0u8; size])?;
    }
    Ok(())
}

fn read_any_range(gpu: &Gpu) -> Outcome {
    let (buffer, bytes) = filled(gpu, SIZE, 1)?;
    RANGES.into_iter().chain([(1, 1), (3, 6), (1022, 1)]).try_for_each(|(offset, size)| {
        same(format_args!("{size} at {offset}"), &gpu.read(slice(&buffer, offset, size))?, &bytes[offset..][..size])
    })
}

fn clear(gpu: &Gpu, length: usize, ranges: &[(usize, usize)]) -> Outcome {
    ranges.iter().try_for_each(|&(offset, size)| {
        let (buffer, mut expected) = filled(gpu, length, 1)?;
        gpu.run(|list| list.clear_buffer(slice(&buffer, offset, size)))?;
        expected[offset..][..size].fill(0);
        same(format_args!("after clearing {size} at {offset}"), &gpu.read(&buffer)?, &expected)
    })
}

fn copy(gpu: &Gpu) -> Outcome {
    let (source, bytes) = filled(gpu, 2 * SIZE, 1)?;
    RANGES.into_iter().try_for_each(|(offset, size)| {
        let (buffer, mut expected) = filled(gpu, SIZE, 2)?;
        gpu.run(|list| list.copy_buffer(slice(&source, 20, size), &buffer, offset as u64))?;
        expected[offset..][..size].copy_from_slice(&bytes[20..][..size]);
        same(format_args!("after copying {size} to {offset}"), &gpu.read(&buffer)?, &expected)
    })
}

fn chain_of_copies(gpu: &Gpu) -> Outcome {
    let ((first, first_bytes), (second, second_bytes)) = (filled(gpu, 256, 1)?, filled(gpu, 256, 2)?);
    let spare = blank(gpu, 256)?;
    gpu.run(|list| {
        list.copy_buffer(&first, &spare, 0);
        list.copy_buffer(&second, &first, 0);
        list.copy_buffer(&spare, &second, 0);
        list.clear_buffer(&spare);
    })?;
    same("the first", &gpu.read(&first)?, &second_bytes)?;
    same("the second", &gpu.read(&second)?, &first_bytes)?;
    same("the spare", &gpu.read(&spare)?, &[0u8; 256])
}

fn writes_between_lists(gpu: &Gpu) -> Outcome {
    let (cell, log) = (blank(gpu, 4)?, blank(gpu, 4 * 40)?);
    for value in 0..40u32 {
        gpu.write_buffer(&cell, 0, &[value])?;
        gpu.run(|list| list.copy_buffer(&cell, &log, u64::from(value) * 4))?;
    }
    same("what each list saw", &gpu.read(&log)?, &Vec::from_iter(0..40u32))
}

fn larger_than_staging(gpu: &Gpu) -> Outcome {
    // A prime period, so that a piece in the wrong place differs.
    let bytes = noise::bytes(65_521, 1).repeat(600);
    let buffer = gpu.buffer(BufferUsage::empty(), &bytes)?;
    same("the bytes", &waiting::bytes(gpu.read_buffer(&buffer)?)?, &bytes)
}

fn many_readbacks(gpu: &Gpu) -> Outcome {
    let buffer = blank(gpu, 4)?;
    let start = |value: u32| gpu.write_buffer(&buffer, 0, &[value]).and_then(|()| gpu.read_buffer(&buffer));
    let readbacks = (0..50).map(start).collect::<Result<Vec<_>>>()?;
    let values = readbacks.into_iter().rev().map(waiting::values).collect::<Result<Vec<Vec<u32>>>>()?;
    same("the values, last first", &values.concat(), &Vec::from_iter((0..50).rev()))
}

fn poll(gpu: &Gpu) -> Outcome {
    let (buffer, bytes) = filled(gpu, SIZE, 1)?;
    let readback = gpu.read_buffer(&buffer)?;
    // Nothing here waits, so this hangs on a backend that works only when it is waited for.
    while !readback.poll()? {
        waiting::pause(gpu)?;
    }
    same("the bytes", &waiting::bytes(readback)?, &bytes)
}

fn dropped_while_in_use(gpu: &Gpu) -> Outcome {
    let ((source, bytes), buffer) = (filled(gpu, SIZE, 1)?, blank(gpu, SIZE)?);
    let mut list = gpu.record("copy");
    list.copy_buffer(&source, &buffer, 0);
    drop(source);
    filled(gpu, SIZE, 2)?;
    gpu.submit([list.finish()?])?;
    let readback = gpu.read_buffer(&buffer)?;
    drop(buffer);
    same("the bytes", &waiting::bytes(readback)?, &bytes)
}

fn empty(gpu: &Gpu) -> Outcome {
    let (nothing, (buffer, bytes)) = (blank(gpu, 0)?, filled(gpu, 16, 1)?);
    gpu.submit([])?;
    gpu.run(|_| {})?;
    gpu.run(|list| {
        list.clear_buffer(&nothing);
        list.copy_buffer(&nothing, &buffer, 16);
    })?;
    same("the empty buffer", &gpu.read::<u8>(&nothing)?, &[])?;
    same("the other", &gpu.read(&buffer)?, &bytes)
}
