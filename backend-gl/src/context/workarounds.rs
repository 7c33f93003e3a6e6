//! Every way in which this backend steps around a driver's fault.

pub(crate) struct Driver {
    pub is_zink: bool,
    /// Mesa's major version.
    pub mesa: Option<u32>,
    /// Intel's or AMD's own, on Windows.
    pub mistakes_srgb: bool,
    pub is_4_3: bool,
}

impl Driver {
    /// From `GL_RENDERER` and `GL_VERSION`.
    pub fn named(renderer: &str, version: &str) -> Self {
        let mesa = version.split_once("Mesa ").and_then(|(_, number)| number.split('.').next()?.parse().ok());
        let mistakes_srgb =
            cfg!(windows) && mesa.is_none() && ["Intel", "AMD", "Radeon"].iter().any(|it| renderer.contains(it));
        Self { is_zink: renderer.starts_with("zink"), mesa, mistakes_srgb, is_4_3: version.starts_with("4.3") }
    }

    fn is_old_zink(&self) -> bool {
        self.is_zink && self.mesa.is_some_and(|major| major < 24)
    }
}

rhi_abi::workarounds! {
    pub(crate) struct Workarounds for |driver: &Driver| {
        /// Zink, seen in Mesa 22: a fence that is polled soon after it was set can be signalled before the work has run.
        finish_before_fences: driver.is_old_zink(),
        /// Zink, seen in Mesa 22: a new blend constant takes effect only in the next batch, or with other blend state.
        flush_after_blend_constant: driver.is_old_zink(),
        /// Mesa's hardware drivers and Zink, seen in Mesa 22: reading part of a 3D texture into a buffer starts at the
        /// first slice, whichever is asked for. The kit's `uploads/shape/3d` shows it.
        copy_slices_to_read: driver.mesa.is_some(),
        /// Intel and AMD on Windows: a view that is drawn into is sRGB if its texture is, whatever its own format.
        /// <https://github.com/Ryujinx/Ryujinx/issues/1050>
        encode_srgb_by_pass: driver.mistakes_srgb,
        /// Any OpenGL 4.3, by its specification: a blit decodes an sRGB source though encoding is off. The drivers above get
        /// it too, as a precaution.
        present_from_linear_copy: driver.mistakes_srgb || driver.is_4_3,
    }
}
