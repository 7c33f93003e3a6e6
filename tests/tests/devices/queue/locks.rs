//! One thread is stopped inside the backend, and another must finish its work before the first is let go.

use super::mock::{Mock, Window};
use rhi::*;
use std::{sync::mpsc, thread, time::Duration};

/// Only a test that fails waits this long.
const DEADLOCK: Duration = Duration::from_secs(60);

struct Game {
    device: Device,
    buffer: Buffer,
    texture: Texture,
    fence: Fence,
}

impl Game {
    fn submit(&self) -> Result<()> {
        let mut list = self.device.record("frame");
        list.push_uniform(&[1u32; 4]);
        self.device.submit([list.finish()?])
    }

    /// All that needs no turn at the backend's queue.
    fn work_aside(&self) -> Result<()> {
        self.fence.poll()?;
        self.device.write_buffer(&self.buffer, 0, &[1u32; 4])?;
        self.device.write_buffer(&self.buffer, 0, &vec![1u8; 1 << 20])?;
        self.device.write_buffer_with(&self.buffer, 0, 16, |bytes| bytes.fill(1))?;
        self.device.write_texture(&self.texture, &[1u32; 16])?;
        self.device.create_buffer(&BufferDesc::new(16, BufferUsage::UNIFORM))?;
        self.device.record("later").finish().map(drop)
    }

    fn work_and_submit(&self) -> Result<()> {
        self.work_aside().and_then(|()| self.submit())
    }
}

/// `stopped` blocks in `call`, where `wait` stands for a GPU that does not go on.
#[track_caller]
fn meanwhile(
    call: &'static str,
    stopped: impl FnOnce(&Game, &Mock) -> Result<()> + Send,
    other: fn(&Game) -> Result<()>,
) {
    let (mock, device) = Mock::open(DeviceDesc::new().window(&Window(1)));
    let buffer = device.create_buffer(&BufferDesc::new(128 << 20, BufferUsage::STORAGE)).unwrap();
    let texture = device.create_texture(&TextureDesc::d2([4, 4], Format::Rgba8Unorm)).unwrap();
    // This passes the checkpoint that so large a buffer sets.
    device.create_buffer(&BufferDesc::new(16, BufferUsage::UNIFORM)).unwrap();
    let game = Game { fence: device.fence().unwrap(), device, buffer, texture };
    game.device.wait_idle().unwrap();

    thread::scope(|scope| {
        let first = scope.spawn(|| {
            mock.change(|notes| (notes.held, notes.is_paused) = (Some((call, thread::current().id())), call == "wait"));
            let outcome = stopped(&game, &mock);
            let was_blocked = mock.change(|notes| std::mem::replace(&mut notes.is_blocked, true));
            assert!(was_blocked, "it never blocked in {call}: {outcome:?}");
            outcome
        });
        drop(mock.wait_while(|notes| !notes.is_blocked));
        let (done, outcome) = mpsc::channel();
        let game = &game;
        scope.spawn(move || done.send(other(game)));
        let (outcome, was_still_stopped) = (outcome.recv_timeout(DEADLOCK), !first.is_finished());
        mock.change(|notes| (notes.held, notes.is_paused) = (None, false));
        first.join().unwrap().unwrap();
        outcome.unwrap_or_else(|_| panic!("the other thread waited for the one in {call}")).unwrap();
        assert!(was_still_stopped);
    });
}

#[test]
fn a_present_that_waits_for_the_display_holds_up_no_write_or_poll() {
    let present = |game: &Game, _: &Mock| game.device.create_surface(Window(1))?.acquire([4, 4])?.unwrap().present();
    meanwhile("present", present, Game::work_aside);
}

#[test]
fn a_slow_submission_holds_up_no_write_or_poll() {
    meanwhile("submit", |game, _| game.submit(), Game::work_aside);
    let flush = |game: &Game, _: &Mock| game.device.write_buffer(&game.buffer, 0, &[0u32]).and(game.device.wait_idle());
    meanwhile("encode", flush, Game::work_aside);
}

#[test]
fn a_submission_that_waits_for_the_gpu_to_catch_up_holds_up_no_write_or_poll() {
    meanwhile("wait", |game, _| (0..100).try_for_each(|_| game.submit()), Game::work_aside);
}

#[test]
fn a_wait_holds_up_no_frame() {
    meanwhile("wait", |game, _| game.submit().and_then(|()| game.device.wait_idle()), Game::work_and_submit);
    meanwhile("wait", |game, _| game.submit().and_then(|()| game.device.fence()?.wait()), Game::work_and_submit);
    meanwhile("wait", |game, _| game.device.read_texture(&game.texture)?.wait().map(drop), Game::work_and_submit);
}

#[test]
fn a_large_upload_holds_up_no_frame() {
    let upload = |game: &Game, _: &Mock| game.device.write_buffer(&game.buffer, 0, &vec![1u8; 128 << 20]);
    // It makes its staging memory, shows the backend what it has copied there, and waits for some to come back.
    for call in ["create", "flush", "wait"] {
        meanwhile(call, upload, Game::work_and_submit);
    }
    let fill =
        |game: &Game, mock: &Mock| game.device.write_buffer_with(&game.buffer, 0, 1 << 20, |_| mock.enter("fill"));
    meanwhile("fill", fill, Game::work_and_submit);
}

#[test]
fn delivering_a_read_or_freeing_an_object_holds_up_no_frame() {
    meanwhile("invalidate", |game, _| game.device.read_texture(&game.texture)?.wait().map(drop), Game::work_and_submit);
    let drop_in_flight = |Game { device, .. }: &Game, _: &Mock| {
        drop(device.create_buffer_with("brief", BufferUsage::UNIFORM, &[1u32; 4])?);
        device.wait_idle()
    };
    meanwhile("destroy", drop_in_flight, Game::work_and_submit);
}
