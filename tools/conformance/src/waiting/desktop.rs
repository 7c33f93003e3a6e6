//! How cases wait where a program may block.

use crate::case::{Case, Stop};
use bytemuck::Pod;
use rhi::{Device, DeviceDesc, Readback, Result, Root};
use std::{panic, thread};

pub fn open(root: &Root, desc: &DeviceDesc) -> Result<Device> {
    root.open(desc)
}

pub fn idle(device: &Device) -> Result<()> {
    device.wait_idle()
}

pub fn values<T: Pod>(readback: Readback) -> Result<Vec<T>> {
    readback.wait_as()
}

pub fn bytes(readback: Readback) -> Result<Vec<u8>> {
    readback.wait()
}

/// Lets the GPU get on, and waits for nothing.
pub fn pause(_: &Device) -> Result<()> {
    thread::yield_now();
    Ok(())
}

/// Runs `work` for each number below `count`, all at once.
pub fn on_threads<T: Send, C: FromIterator<T>>(count: u32, work: impl Fn(u32) -> T + Sync) -> C {
    thread::scope(|scope| {
        let work = &work;
        let threads: Vec<_> = (0..count).map(|number| scope.spawn(move || work(number))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))).collect()
    })
}

/// What a case's end comes to on this platform.
pub fn weigh(_: &Case, stop: Stop) -> Stop {
    stop
}
