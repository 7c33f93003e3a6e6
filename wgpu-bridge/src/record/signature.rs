//! The targets that a pass has, and that a pipeline or a bundle draws to.

use crate::failure::Result;
use smallvec::SmallVec;
use wgpu::TextureFormat;

#[derive(Debug, Default, PartialEq)]
struct Formats {
    colors: SmallVec<[Option<TextureFormat>; 4]>,
    depth_stencil: Option<TextureFormat>,
    samples: u32,
    views: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Signature {
    formats: Formats,
    writes_depth: bool,
    writes_stencil: bool,
}

impl Signature {
    pub(super) fn new(
        colors: impl IntoIterator<Item = Option<TextureFormat>>,
        depth_stencil: Option<wgpu::RenderBundleDepthStencil>,
        samples: u32,
        views: u32,
    ) -> Self {
        let mut colors: SmallVec<_> = colors.into_iter().collect();
        colors.truncate(colors.iter().rposition(Option::is_some).map_or(0, |last| last + 1));
        Self {
            formats: Formats { colors, depth_stencil: depth_stencil.map(|it| it.format), samples, views },
            writes_depth: depth_stencil.is_some_and(|it| it.format.has_depth_aspect() && !it.depth_read_only),
            writes_stencil: depth_stencil.is_some_and(|it| it.format.has_stencil_aspect() && !it.stencil_read_only),
        }
    }

    pub fn of_pipeline(desc: &wgpu::RenderPipelineDescriptor, views: u32) -> Self {
        let colors = desc.fragment.iter().flat_map(|fragment| fragment.targets);
        let depth_stencil = desc.depth_stencil.as_ref().map(|state| wgpu::RenderBundleDepthStencil {
            format: state.format,
            depth_read_only: state.is_depth_read_only(),
            stencil_read_only: state.is_stencil_read_only(desc.primitive.cull_mode),
        });
        Self::new(
            colors.map(|color| color.as_ref().map(|color| color.format)),
            depth_stencil,
            desc.multisample.count,
            views,
        )
    }

    /// Checks that a pipeline or a bundle may draw to these targets.
    pub(super) fn admit(&self, guest: &Self) -> Result<()> {
        ensure!(
            guest.formats == self.formats,
            "it draws to {:?}, and the targets are {:?}",
            guest.formats,
            self.formats
        );
        ensure!(self.writes_depth || !guest.writes_depth, "it writes depth, which is read-only");
        ensure!(self.writes_stencil || !guest.writes_stencil, "it writes stencil, which is read-only");
        Ok(())
    }
}
