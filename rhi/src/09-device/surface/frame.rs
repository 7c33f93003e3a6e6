//! A frame, from when it is acquired until it is presented.

use super::Surface;
use crate::{
    Result,
    device::{Device, DeviceCall},
    object::{Texture, TextureDesc, View},
};
use rhi_abi::{ColorMode, PresentDesc, TextureUsage};
use std::ops::Deref;

/// A picture on its way to a window. It is an ordinary [`Texture`], so it can be sampled, copied and read back too.
#[derive(Debug)]
pub struct Frame<'a> {
    pub(super) surface: &'a mut Surface,
    pub(super) texture: Texture,
}

impl Frame<'_> {
    /// The texture.
    pub fn texture(&self) -> &Texture {
        &self.texture
    }

    /// Its place among the frames that its surface presents, from 1. [`Surface::last_shown`] names it so.
    pub fn number(&self) -> u64 {
        self.surface.pace.next_frame()
    }

    /// Shows it, as it is after everything submitted so far. A frame that is dropped instead is not shown.
    pub fn present(mut self) -> Result<()> {
        let shown = self.show();
        let Surface { device, vsync, .. } = &*self.surface;
        device.logged(|| DeviceCall::present { vsync: *vsync }, shown)?;
        device.end_frame(&self.texture)
    }

    fn show(&mut self) -> Result<()> {
        let Surface { object, vsync, pace, converter, device, .. } = &mut *self.surface;
        let gpu = device.gpu();
        let Some(object) = object.as_ref().filter(|object| object.is_usable()) else { return gpu.driver.check_alive() };
        let times = object.prepare(|| device.pinned(&gpu).wait_idle())?;
        let (vsync, frames_in_flight, frame) = (*vsync, pace.frames_in_flight, pace.next_frame());
        let present = |texture: &Texture, color_mode: ColorMode| {
            let desc = PresentDesc { vsync, color_mode, frames_in_flight, frame, ..PresentDesc::default() };
            (0..times).try_fold(0, |_, _| gpu.present(object, texture.object(), desc))
        };
        let serial = match converter {
            Some(converter) => converter.show(&device.pinned(&gpu), object, &self.texture, &present),
            None => present(&self.texture, ColorMode::Srgb),
        }?;
        object.note_present(&gpu.driver.adapter);
        pace.note_present(&gpu, serial);
        Ok(())
    }
}

impl Deref for Frame<'_> {
    type Target = Texture;

    fn deref(&self) -> &Texture {
        &self.texture
    }
}

impl AsRef<View> for Frame<'_> {
    fn as_ref(&self) -> &View {
        self.texture.as_ref()
    }
}

/// Makes a texture that a backend can present. The program does not own it, so its loss is not reported.
pub(super) fn create(device: &Device, mut desc: TextureDesc) -> Result<Texture> {
    desc.usage.set(TextureUsage::REINTERPRET_SRGB, desc.format.srgb() != desc.format.linear());
    device.create_texture(&desc).inspect(|texture| texture.object().stored.never_report_loss())
}
