//! Every way in which this backend steps around a driver's fault.

pub(crate) struct Driver {
    pub is_angle: bool,
    pub is_zink: bool,
    /// Also beneath Zink.
    pub is_llvmpipe: bool,
    /// Mesa's major version.
    pub mesa: Option<u32>,
    /// Intel's or AMD's own, on Windows.
    pub mistakes_srgb: bool,
    /// OpenGL 4.3, or any OpenGL ES.
    pub always_decodes: bool,
}

impl Driver {
    /// From `GL_RENDERER` and `GL_VERSION`.
    pub fn named(renderer: &str, version: &str) -> Self {
        let mesa = version.split_once("Mesa ").and_then(|(_, number)| number.split('.').next()?.parse().ok());
        let mistakes_srgb =
            cfg!(windows) && mesa.is_none() && ["Intel", "AMD", "Radeon"].iter().any(|it| renderer.contains(it));
        let always_decodes = version.starts_with("4.3") || version.starts_with("OpenGL ES");
        Self {
            is_angle: renderer.starts_with("ANGLE"),
            is_zink: renderer.starts_with("zink"),
            is_llvmpipe: renderer.contains("llvmpipe"),
            mesa,
            mistakes_srgb,
            always_decodes,
        }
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
        /// llvmpipe, seen in Mesa 22 and not in 26: a word of a `readonly` buffer can be zero after loops that read it and
        /// may return. The kit's `idioms/returns-from-two-nests-of-loops` shows it.
        hide_readonly: driver.is_llvmpipe && driver.mesa.is_some_and(|major| major < 26),
        /// ANGLE, seen in Chromium 150: in an indirect draw, `gl_InstanceID` counts from the first instance. The kit's
        /// `draws/indirect/plain/first-instance` shows it.
        read_back_instances: driver.is_angle,
        /// ANGLE, seen in Chromium 150: in a robust context, an index past a vertex buffer reads the memory beside that.
        /// The kit's `draws/indices-out-of-range` shows it.
        distrust_robustness: driver.is_angle,
        /// Intel and AMD on Windows: a view that is drawn into is sRGB if its texture is, whatever its own format.
        /// <https://github.com/Ryujinx/Ryujinx/issues/1050>
        encode_srgb_by_pass: driver.mistakes_srgb,
        /// Any OpenGL 4.3 or ES, by its specification: a blit always decodes an sRGB source. The drivers above get
        /// it too, as a precaution.
        present_from_linear_copy: driver.mistakes_srgb || driver.always_decodes,
    }
}
