//! Submissions that are under way, and the callbacks that wait for them.

use crate::context::Context;
use parking_lot::Mutex;
use std::{collections::VecDeque, time::Duration};
use wgpu::{PollError, PollStatus, wgt::PollType};

type Callback = Box<dyn FnOnce() + Send>;

#[derive(Default)]
pub(crate) struct Timeline {
    /// The index of the latest submission. It is held while submitting, so that indices rise in the queue's order.
    pub submitted: Mutex<u64>,
    waiting: Mutex<VecDeque<Waiting>>,
}

struct Waiting {
    /// None on a lost device, where nothing is left to wait for.
    fence: Option<rhi::Fence>,
    /// A program that waits for this submission expects the callback to have run.
    submission: u64,
    callback: Option<Callback>,
}

impl Context {
    /// Runs `callback` in some later poll, once the work so far is complete.
    pub fn after_work(&self, submission: u64, callback: Option<Callback>) {
        let mut waiting = self.timeline.waiting.lock();
        waiting.push_back(Waiting { fence: self.rhi.fence().ok(), submission, callback });
    }

    pub fn poll(&self, goal: PollType<u64>) -> Result<PollStatus, PollError> {
        let status = match goal {
            PollType::Poll => Ok(PollStatus::Poll),
            PollType::Wait { submission_index, timeout } => self.wait(submission_index, timeout),
        };
        self.notice_loss(&"the rhi device is lost");
        while let Some(Waiting { callback, .. }) = self.take_complete() {
            callback.into_iter().for_each(|callback| callback());
        }
        status.map(|status| if self.timeline.waiting.lock().is_empty() { PollStatus::QueueEmpty } else { status })
    }

    fn wait(&self, submission: Option<u64>, timeout: Option<Duration>) -> Result<PollStatus, PollError> {
        let latest = *self.timeline.submitted.lock();
        let submission = submission.unwrap_or(latest);
        if submission > latest {
            return Err(PollError::WrongSubmissionIndex(submission, latest));
        }
        let waiting = self.timeline.waiting.lock();
        let fence = waiting.iter().rfind(|it| it.submission <= submission).and_then(|it| it.fence.clone());
        drop(waiting);
        let reached =
            fence.map(|fence| timeout.map_or_else(|| fence.wait().map(|()| true), |most| fence.wait_for(most)));
        // A wait fails only with the device, which ends all work.
        if matches!(reached, Some(Ok(false))) { Err(PollError::Timeout) } else { Ok(PollStatus::WaitSucceeded) }
    }

    fn take_complete(&self) -> Option<Waiting> {
        let mut waiting = self.timeline.waiting.lock();
        waiting.pop_front_if(|first| first.fence.as_ref().is_none_or(|fence| fence.poll().unwrap_or(true)))
    }
}
