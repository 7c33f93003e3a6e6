//! One thing to measure, and the worker process that measures it each time that it is asked.

use crate::{
    clock::Clock,
    driver::Driver,
    hitch, level,
    program::Program,
    rays,
    scene::{Scene, SceneDesc, Workload},
    subject::{
        Chore, Renderer, Subject,
        ours::{self, Ours},
    },
    tables,
};
use anyhow::{Result, anyhow, ensure};
use rhi::{BufferDesc, BufferUsage, Format, TextureDesc};
use serde::{Deserialize, Serialize};
use std::{io, sync::mpsc, thread};

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Job {
    pub driver: Driver,
    pub task: Task,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Task {
    /// Gives the CPU nanoseconds of a draw.
    Draws(Subject, SceneDesc),
    /// The same, for rhi with one thing changed.
    Varied(SceneDesc, Variation),
    /// Gives the wall nanoseconds of recording and finishing a draw, with the scene shared among this many threads.
    Threads(SceneDesc, usize),
    /// Gives the CPU nanoseconds of doing it once.
    Chore(Subject, Chore),
    /// Gives the wall nanoseconds from a shader's text to its pipeline.
    Pipeline(Subject, Program),
    /// Draws one frame, and fails unless the picture is right.
    Check(Subject, SceneDesc),
    /// Draws one small frame. The time from the start of the process is taken outside it.
    FirstFrame(Subject),
    Level(level::Task),
    Rays(rays::Task),
    Tables(tables::Task),
    Hitch(hitch::Chore, hitch::Span),
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Variation {
    TexturesInGroup(u32),
    /// This many textures and as many buffers live beside the scene's.
    IdleResources(usize),
    LogOn,
    LogOnThenOff,
}

pub(crate) type Sampler = Box<dyn FnMut() -> Result<f64>>;

impl Job {
    /// Answers each line of the standard input with one figure.
    pub fn serve(self) -> Result<()> {
        let mut sample = self.prepare()?;
        println!("0");
        for line in io::stdin().lines() {
            line?;
            println!("{}", sample()?);
        }
        // Tearing down is no part of any figure, and lavapipe's takes long.
        std::mem::forget(sample);
        Ok(())
    }

    /// No subject has a thread of its own on Vulkan or Direct3D 12.
    fn clock(self) -> Clock {
        if self.driver.draws_on_threads() { Clock::CallingThread } else { Clock::AllThreads }
    }

    fn prepare(self) -> Result<Sampler> {
        let drawn = |subject: Subject, desc| -> Result<_> {
            let scene = Scene::new(desc);
            let mut renderer = subject.open(self.driver, &scene)?;
            renderer.frame(&scene)?;
            Ok((renderer, scene))
        };
        match self.task {
            Task::Draws(subject, desc) => {
                drawn(subject, desc).and_then(|(renderer, scene)| self.draws(renderer, scene))
            }
            Task::Varied(desc, variation) => self.varied(Scene::new(desc), variation),
            Task::Threads(desc, threads) => self.threads(Scene::new(desc), threads),
            Task::Chore(subject, chore) => {
                let materials = if matches!(chore, Chore::BindGroup) { chore.repeats() } else { 1 };
                let (mut renderer, _) =
                    drawn(subject, SceneDesc { materials, ..SceneDesc::new(Workload::Textures, 1) })?;
                let data = vec![1; Chore::UPLOAD_BYTES];
                repeated(self.clock(), 3, chore.repeats(), move || renderer.chore(chore, &data))
            }
            Task::Pipeline(subject, program) => {
                let (mut renderer, scene) = drawn(subject, SceneDesc::new(Workload::Immediates, 1))?;
                let mut number = 0;
                let mut one = move || -> Result<_> {
                    number += 1;
                    let (wgsl, mut kept) = (program.wgsl(number), None);
                    let time = Clock::Wall.time(|| renderer.pipeline(program, wgsl).map(|made| kept = Some(made)))?;
                    drop(kept);
                    // It frees the pipeline.
                    renderer.frame(&scene).map(|()| time)
                };
                one()?;
                Ok(Box::new(move || Ok(crate::runner::median((0..5).map(|_| one()).collect::<Result<_>>()?))))
            }
            Task::Check(subject, desc) => {
                let (mut renderer, scene) = drawn(subject, desc)?;
                check_picture(&mut *renderer, &scene)?;
                Ok(Box::new(|| Ok(0.0)))
            }
            Task::FirstFrame(subject) => {
                std::mem::forget(drawn(subject, SceneDesc::new(Workload::Game, 100))?);
                Ok(Box::new(|| Ok(0.0)))
            }
            Task::Level(task) => Ok(Box::new(move || task.measure(self.driver))),
            Task::Rays(task) => task.prepare(self.driver),
            Task::Tables(task) => task.prepare(self.driver),
            Task::Hitch(chore, span) => Ok(Box::new(move || hitch::measure(self.driver, chore, span))),
        }
    }

    fn draws(self, mut renderer: Box<dyn Renderer>, scene: Scene) -> Result<Sampler> {
        let draws = scene.desc.draws;
        let of_engine = Workload::ENGINE.into_iter().find(|(workload, ..)| *workload == scene.desc.workload);
        let frames = match self.driver {
            _ if let Some((.., frames)) = of_engine => frames,
            // lavapipe really draws, which takes a hundred times as long.
            Driver::Lavapipe => 1,
            // Windows' clock is coarse, and under Wine some workloads take a thousand times as long as others.
            Driver::Dx12 => (4e9 / Clock::Wall.time(|| renderer.frame(&scene))?).ceil() as usize,
            _ => 300_000usize.div_ceil(draws),
        };
        repeated(self.clock(), frames, draws, move || renderer.frame(&scene))
    }

    fn varied(self, scene: Scene, variation: Variation) -> Result<Sampler> {
        let device = ours::open(self.driver.backend())?;
        let mut group_size = 1;
        match variation {
            Variation::TexturesInGroup(size) => group_size = size,
            Variation::IdleResources(count) => {
                for _ in 0..count {
                    std::mem::forget(device.create_texture(&TextureDesc::d2([1, 1], Format::Rgba8Unorm))?);
                    std::mem::forget(device.create_buffer(&BufferDesc::new(256, BufferUsage::VERTEX))?);
                }
            }
            Variation::LogOn | Variation::LogOnThenOff => device.log_calls(io::sink()),
        }
        let mut renderer = Box::new(Ours::with_group_size(&device, &scene, group_size)?);
        renderer.frame(&scene)?;
        if let Variation::LogOnThenOff = variation {
            device.stop_logging_calls();
        }
        self.draws(renderer, scene)
    }

    fn threads(self, scene: Scene, threads: usize) -> Result<Sampler> {
        const FRAMES: usize = 10;
        let device = ours::open(self.driver.backend())?;
        let (draws, share) = (scene.desc.draws, scene.desc.draws / threads);
        let (renderer, scene): &(_, _) = Box::leak(Box::new((Ours::new(&device, &scene)?, scene)));
        let record = move |part: usize| renderer.record(scene, part * share..(part + 1) * share);
        let helper = |part| {
            let ((start, started), (finish, finished)) = (mpsc::channel(), mpsc::channel());
            thread::spawn(move || started.iter().try_for_each(|()| finish.send(record(part))));
            (start, finished)
        };
        let helpers: Vec<_> = (1..threads).map(helper).collect();
        Ok(Box::new(move || {
            let mut times = Vec::new();
            for _ in 0..FRAMES {
                let mut lists = Vec::new();
                times.push(Clock::Wall.time(|| {
                    helpers.iter().try_for_each(|(start, _)| start.send(()))?;
                    lists.push(record(0)?);
                    helpers.iter().try_for_each(|(_, finished)| finished.recv()?.map(|list| lists.push(list)))
                })?);
                device.submit(lists)?;
                device.wait_idle()?;
            }
            Ok(crate::runner::median(times) / draws as f64)
        }))
    }
}

/// Times `repeats` runs of `work`, which does `count` things, and gives the time of one thing.
pub(crate) fn repeated(
    clock: Clock,
    repeats: usize,
    count: usize,
    mut work: impl FnMut() -> Result<()> + 'static,
) -> Result<Sampler> {
    work()?;
    Ok(Box::new(move || {
        // The other subjects have just emptied the caches.
        if repeats > 1 {
            work()?;
        }
        Ok(clock.time(|| (0..repeats).try_for_each(|_| work()))? / (repeats * count) as f64)
    }))
}

/// Fails unless the last frame is exactly what the scene should give.
pub fn check_picture(renderer: &mut dyn Renderer, scene: &Scene) -> Result<()> {
    let (actual, expected) = (renderer.picture(scene)?, scene.expected());
    ensure!(actual.len() == expected.len(), "the picture has {} bytes, not {}", actual.len(), expected.len());
    let wrong = actual.chunks(4).zip(expected.chunks(4)).enumerate().find(|(_, (actual, expected))| actual != expected);
    wrong.map_or(Ok(()), |(index, (actual, expected))| Err(anyhow!("pixel {index} is {actual:?}, not {expected:?}")))
}
