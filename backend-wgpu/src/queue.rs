//! Submissions, and which of them are complete.

use crate::budget::MOST_RUNNING;
use parking_lot::{Mutex, MutexGuard};
use rhi_abi::{
    Status,
    sdk::{Error, Result},
};
use std::{
    collections::VecDeque,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};
use wgpu::{
    wgc::{self, device::WaitIdleError},
    wgt::PollType,
};

/// It polls through wgpu's core, since `wgpu::Device::poll` panics when the device is lost.
pub(crate) struct Queue {
    pub raw: wgpu::Queue,
    core_queue: Arc<wgc::device::queue::Queue>,
    core_device: Arc<wgc::device::Device>,
    in_flight: Mutex<VecDeque<Submission>>,
    completed: Arc<AtomicU64>,
    submitting: Mutex<()>,
    running: Mutex<Running>,
    uploads: Mutex<Vec<Upload>>,
}

/// A copy that runs ahead of the next submission.
pub(crate) struct Upload {
    pub from: wgpu::Buffer,
    pub to: wgpu::Buffer,
    pub offset: u64,
}

/// The latest submissions, with their command buffers. All before them are complete.
#[derive(Default)]
struct Running {
    submissions: VecDeque<(wgc::SubmissionIndex, u32)>,
    command_buffers: u32,
}

struct Submission {
    serial: u64,
    index: wgc::SubmissionIndex,
}

impl Queue {
    pub fn new(device: &wgpu::Device, raw: wgpu::Queue) -> Result<Self> {
        let (core_device, core_queue) = device
            .as_core()
            .zip(raw.as_core())
            .ok_or_else(|| Error::unsupported("this is not a native wgpu device"))?;
        Ok(Self {
            raw,
            core_queue,
            core_device,
            in_flight: Mutex::default(),
            completed: Arc::default(),
            submitting: Mutex::default(),
            running: Mutex::default(),
            uploads: Mutex::default(),
        })
    }

    pub fn upload(&self, upload: Upload) {
        self.uploads.lock().push(upload);
    }

    /// Returns once few enough command buffers are running.
    pub fn submit(
        &self,
        device: &wgpu::Device,
        buffers: impl IntoIterator<Item = wgpu::CommandBuffer>,
        command_buffers: u32,
    ) -> Result<()> {
        let submitting = self.submitting.lock();
        let mut encoder = None;
        for Upload { from, to, offset } in self.uploads.lock().drain(..) {
            let encoder = encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()));
            encoder.copy_buffer_to_buffer(&from, 0, &to, offset, None);
        }
        self.raw.submit(encoder.map(wgpu::CommandEncoder::finish).into_iter().chain(buffers));
        drop(submitting);

        let Running { submissions, command_buffers: total } = &mut *self.running.lock();
        if let Some(index) = self.core_queue.on_submitted_work_done(Box::new(|| ())) {
            // The uploads take two more.
            submissions.push_back((index, command_buffers + 2));
            *total += command_buffers + 2;
        }
        while let Some((index, command_buffers)) = submissions.pop_front_if(|_| *total > MOST_RUNNING) {
            *total -= command_buffers;
            self.reaches(PollType::Wait { submission_index: Some(index), timeout: None })?;
        }
        Ok(())
    }

    /// Holds back submissions, which wgpu refuses while a buffer of theirs is mapped.
    pub fn pause(&self) -> MutexGuard<'_, ()> {
        self.submitting.lock()
    }

    /// Makes `serial` complete when all that has been submitted is.
    pub fn signal(&self, serial: u64) {
        let completed = Arc::clone(&self.completed);
        let complete = move || _ = completed.fetch_max(serial, Ordering::AcqRel);
        match self.core_queue.on_submitted_work_done(Box::new(complete)) {
            Some(index) => self.in_flight.lock().push_back(Submission { serial, index }),
            None => _ = self.completed.fetch_max(serial, Ordering::AcqRel),
        }
    }

    /// Runs the callbacks of what is complete, without waiting.
    pub fn poll(&self) -> Result<()> {
        self.reaches(PollType::Poll).map(drop)
    }

    pub fn wait_for_all(&self) -> Result<()> {
        self.reaches(PollType::wait_indefinitely()).map(drop)
    }

    /// Gives the highest complete serial.
    pub fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<u64> {
        let awaited = self.in_flight.lock().iter().find(|it| it.serial >= serial).map(|it| (it.serial, it.index));
        match awaited {
            Some((serial, index)) if self.completed.load(Ordering::Acquire) < serial => {
                // Another thread's poll may hold the callback and not have run it yet.
                if self.reaches(PollType::Wait { submission_index: Some(index), timeout })? {
                    self.completed.fetch_max(serial, Ordering::AcqRel);
                }
            }
            _ => self.poll()?,
        }
        let completed = self.completed.load(Ordering::Acquire);
        self.in_flight.lock().retain(|it| it.serial > completed);
        Ok(completed.max(self.completed.load(Ordering::Acquire)))
    }

    fn reaches(&self, goal: PollType<wgc::SubmissionIndex>) -> Result<bool> {
        match self.core_device.poll(goal) {
            Ok(_) => Ok(true),
            Err(WaitIdleError::Timeout) => Ok(false),
            Err(WaitIdleError::Device(error)) => Err(Error::new(Status::DeviceLost, error)),
            Err(error) => Err(Error::failed(error)),
        }
    }
}
