//! Moving a running sample to another backend or to new code. The sample takes no part in it.

use super::{Controls, Options};
use rhi::{BackendInfo, Device, Result, Root, SwitchDesc, Watcher};
use web_time::Instant;

pub struct Switcher<'a> {
    root: &'a Root,
    device: Device,
    options: &'a Options,
    watcher: Option<Watcher>,
    /// The frame for which `--switch` last moved, and how many of its entries have been used.
    script: (u64, usize),
}

/// Whether a backend is worth offering to someone who wants to see a picture.
pub fn can_draw(backend: &BackendInfo) -> bool {
    backend.name != "null" && backend.barred.is_none()
}

impl<'a> Switcher<'a> {
    pub fn new(root: &'a Root, device: &Device, options: &'a Options) -> Self {
        // SAFETY: the user asked to run whatever the plugin's file comes to hold.
        let watcher = options.watch.then(|| unsafe { Watcher::new(device).with_plugin() });
        Self { root, device: device.clone(), options, watcher, script: (0, 0) }
    }

    /// Does what the script, the sample and the watched files call for. Only a scripted switch that fails is an error.
    pub fn before_frame(&mut self, frame: u64, controls: &mut Controls) -> Result<()> {
        if !self.options.switch.is_empty() && self.script.0 != frame {
            let before = self.device.adapter().backend;
            self.follow_script(frame)?;
            // A list that begins with the backend of the first frame still means a switch before the second.
            if frame == 1 && self.device.adapter().backend == before {
                self.follow_script(frame)?;
            }
        }
        if let Some(desc) = controls.switch_to.take() {
            controls.report(self.switch(desc));
        }
        for reload in self.watcher.iter_mut().flat_map(Watcher::poll) {
            if reload.result.is_ok() {
                println!("Reloaded {}", reload.path.display());
                controls.reloads += 1;
            }
            controls.report(reload.result);
        }
        Ok(())
    }

    /// Moves to the next backend that works, plugins that have been dropped in meanwhile included.
    pub fn cycle(&self, controls: &mut Controls) {
        self.root.rescan();
        let (mut backends, present) = (self.root.backends(), self.device.adapter().backend);
        let after = backends.iter().position(|backend| backend.name == present).map_or(0, |index| index + 1);
        backends.rotate_left(after);
        for backend in backends.into_iter().filter(|backend| can_draw(backend) && backend.name != present) {
            match self.switch(SwitchDesc::new(backend.name)) {
                Ok(()) => return controls.problem = None,
                Err(error) => eprintln!("Passed over: {error}"),
            }
        }
        controls.problem = Some("there is no other backend that can take over".into());
    }

    fn follow_script(&mut self, frame: u64) -> Result<()> {
        let (names, used) = (&self.options.switch, self.script.1);
        self.switch(SwitchDesc::new(names[used % names.len()].trim()))?;
        self.script = (frame, used + 1);
        Ok(())
    }

    fn switch(&self, desc: SwitchDesc) -> Result<()> {
        let (before, start) = (self.device.adapter(), Instant::now());
        let bytes = self.device.switch(&desc.keep_warm(!self.options.cold))?.moved_bytes;
        let (now, milliseconds) = (self.device.adapter(), start.elapsed().as_secs_f64() * 1e3);
        if (&now.backend, &now.name) != (&before.backend, &before.name) {
            println!("Switched to {} ({}) in {milliseconds:.1} ms, moving {bytes} bytes", now.backend, now.name);
        }
        Ok(())
    }
}
