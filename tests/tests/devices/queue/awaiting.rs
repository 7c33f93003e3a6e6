//! Futures of the GPU's work.

use super::mock::Mock;
use crate::setup::{self, BACKENDS};
use rhi::*;
use std::{
    sync::{Arc, mpsc},
    task::{Context, Poll, Wake, Waker},
    time::Duration,
};

/// Only a test that fails waits this long.
const DEADLOCK: Duration = Duration::from_secs(60);

struct Bell(mpsc::Sender<usize>, usize);

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        let _ = self.0.send(self.1);
    }
}

#[test]
fn each_future_is_pending_while_the_gpu_stands_still_and_is_woken_when_it_goes_on() -> Result<()> {
    let ((mock, device), (sender, rung)) = (Mock::open(DeviceDesc::new()), mpsc::channel());
    let buffer = device.create_buffer(&BufferDesc::new(4, BufferUsage::UNIFORM))?;
    mock.change(|notes| notes.is_paused = true);
    let fence = |value: u32| device.write_buffer(&buffer, 0, &[value]).and_then(|()| device.fence());
    let mut futures = [fence(1)?, fence(2)?, fence(3)?].map(IntoFuture::into_future);
    let mut poll = |index: usize| {
        let waker = Waker::from(Arc::new(Bell(sender.clone(), index)));
        futures[index].as_mut().poll(&mut Context::from_waker(&waker))
    };
    assert!([2, 0, 1].into_iter().all(|index| poll(index).is_pending()));
    assert!(rung.try_recv().is_err());

    mock.change(|notes| notes.is_paused = false);
    let mut waiting = 3;
    while waiting > 0 {
        if let Poll::Ready(outcome) = poll(rung.recv_timeout(DEADLOCK).unwrap()) {
            outcome.map(|()| waiting -= 1)?;
        }
    }
    Ok(())
}

#[test]
fn a_device_is_opened_and_read_by_another_crate_s_executor() -> Result<()> {
    let Some(_drivers) = setup::open("null") else { return Ok(()) };
    for backend in BACKENDS {
        let work = async {
            let device = setup::root().open_async(&setup::desc(backend)).await?;
            let words = Vec::from_iter(0..1u32 << 20);
            let buffer = device.create_buffer_with("words", BufferUsage::empty(), &words)?;
            let (all, second) = (device.read_buffer(&buffer)?, device.read_buffer(buffer.slice(4..8))?);
            assert_eq!(second.await?, 1u32.to_ne_bytes());
            assert!(all.values::<u32>().await? == words);
            device.fence()?.await
        };
        // As an executor with several threads would.
        std::thread::scope(|scope| scope.spawn(|| pollster::block_on(work)).join().unwrap())?;
    }
    Ok(())
}

#[test]
fn a_future_ends_with_the_loss_of_its_device() -> Result<()> {
    let (mock, device) = Mock::open(DeviceDesc::new());
    let buffer = device.create_buffer(&BufferDesc::new(4, BufferUsage::UNIFORM))?;
    mock.change(|notes| notes.is_paused = true);
    let readback = device.read_buffer(&buffer)?;
    device.inject_fault(Fault::DeviceLost, 0);
    let outcome = pollster::block_on(readback.into_future());
    mock.change(|notes| notes.is_paused = false);
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::DeviceLost);
    Ok(())
}
