//! The commands that put a frame into a swapchain image.

use crate::{
    command::{Scope, image_barrier},
    resource::Texture,
};
use ash::vk;
use rhi_abi::{command::State, sdk::Result};

/// # Safety
/// `commands` is recording, `frame` is in the state `Sampled`, and `image` is an acquired image of this extent.
pub(super) unsafe fn record(
    device: &ash::Device,
    commands: vk::CommandBuffer,
    frame: &Texture,
    image: vk::Image,
    extent: vk::Extent2D,
) -> Result<()> {
    let scope = |state| Scope::of_texture(frame.format, state);
    let (sampled, source, destination) =
        (scope(State::Sampled)?, scope(State::CopySource)?, scope(State::CopyDestination)?);
    // These are the stages at which the submission waits for the image and signals that it is written.
    let acquired = Scope { stages: vk::PipelineStageFlags2::ALL_TRANSFER, ..Scope::default() };
    let presented = Scope {
        stages: vk::PipelineStageFlags2::ALL_COMMANDS,
        layout: vk::ImageLayout::PRESENT_SRC_KHR,
        ..Scope::default()
    };
    let range = vk::ImageSubresourceRange::default().aspect_mask(frame.aspects).level_count(1).layer_count(1);
    let before =
        [image_barrier(frame.raw(), range, sampled, source), image_barrier(image, range, acquired, destination)];
    let after =
        [image_barrier(frame.raw(), range, source, sampled), image_barrier(image, range, destination, presented)];

    let layers = vk::ImageSubresourceLayers::default().aspect_mask(frame.aspects).layer_count(1);
    let corners = |width, height| [vk::Offset3D::default(), vk::Offset3D { x: width as i32, y: height as i32, z: 1 }];
    let blit = vk::ImageBlit {
        src_subresource: layers,
        src_offsets: corners(frame.extent.width, frame.extent.height),
        dst_subresource: layers,
        dst_offsets: corners(extent.width, extent.height),
    };
    // SAFETY: the caller's promise, and the window lists only formats that can be blitted to.
    unsafe {
        device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&before));
        device.cmd_blit_image(
            commands,
            frame.raw(),
            source.layout,
            image,
            destination.layout,
            &[blit],
            vk::Filter::NEAREST,
        );
        device.cmd_pipeline_barrier2(commands, &vk::DependencyInfo::default().image_memory_barriers(&after));
    }
    Ok(())
}
