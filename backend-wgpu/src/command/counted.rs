//! Indirect draws that cost their count. wgpu's call for that takes no stride, so a compute pass packs their records.

use super::List;
use crate::{device::Device, shader};
use rhi_abi::{
    command::{Command, Commands, DrawIndirect, INDIRECT_ARGUMENTS},
    sdk::Result,
};

/// Fewer cost less one by one.
const LEAST_DRAWS: u32 = 256;

/// The packed calls of one pass.
pub(super) struct Packed {
    buffer: wgpu::Buffer,
    /// Where the next call lies.
    offset: u64,
}

/// Whether a draw is packed.
pub(super) fn is_packed(device: &Device, draw: &DrawIndirect) -> bool {
    draw.count_offset != u64::MAX && (LEAST_DRAWS..=device.most_counted_draws).contains(&draw.draws)
}

fn argument_words(draw: &DrawIndirect) -> u32 {
    if draw.indexed == 0 { 4 } else { 5 }
}

fn packed_words(draw: &DrawIndirect) -> u32 {
    1 + draw.draws * argument_words(draw)
}

fn packer(device: &Device) -> Result<&wgpu::ComputePipeline> {
    if let Some(pipeline) = device.packer.get() {
        return Ok(pipeline);
    }
    let pipeline = device.raw.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &shader::compile(&device.raw, None, include_str!("counted.wgsl"), false)?,
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    Ok(device.packer.get_or_init(|| pipeline))
}

impl Packed {
    /// Packs the calls of the pass whose commands these are, if it has any.
    pub fn new(
        device: &Device,
        encoder: &mut wgpu::CommandEncoder,
        list: List,
        commands: Commands,
    ) -> Result<Option<Self>> {
        let in_pass = commands.take_while(|command| !matches!(command, Command::EndRenderPass(_)));
        let draws =
            in_pass.filter_map(|command| if let Command::DrawIndirect(draw) = command { Some(draw) } else { None });
        let draws: Vec<_> = draws.filter(|draw| is_packed(device, draw)).collect();
        if draws.is_empty() {
            return Ok(None);
        }
        let buffer = device.raw.create_buffer(&wgpu::BufferDescriptor {
            label: Some("packed draws"),
            size: draws.iter().map(|draw| u64::from(packed_words(draw)) * 4).sum(),
            usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::INDIRECT,
            mapped_at_creation: false,
        });
        let pipeline = packer(device)?;
        let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
        let layout = &pipeline.get_bind_group_layout(0);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(pipeline);
        let (mut packed, mut bound) = (0, None);
        for draw in draws {
            if bound.replace(draw.buffer) != Some(draw.buffer) {
                let records = list.buffer(draw.buffer).raw.as_entire_binding();
                let entries = &[entry(0, records), entry(1, buffer.as_entire_binding())];
                let group = device.raw.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
                pass.set_bind_group(0, &group, &[]);
            }
            let [first, count] =
                [draw.offset + u64::from(INDIRECT_ARGUMENTS), draw.count_offset].map(|it| (it / 4) as u32);
            pass.set_immediates(0, bytemuck::bytes_of(&[first, count, draw.draws, argument_words(draw), packed]));
            pass.dispatch_workgroups((draw.draws / (256 * 64)).max(4), 1, 1);
            packed += packed_words(draw);
        }
        Ok(Some(Self { buffer, offset: 0 }))
    }

    /// Draws the next of its calls.
    pub fn draw(&mut self, pass: &mut wgpu::RenderPass, draw: &DrawIndirect) {
        let (buffer, count) = (&self.buffer, self.offset);
        match draw.indexed {
            0 => pass.multi_draw_indirect_count(buffer, count + 4, buffer, count, draw.draws),
            _ => pass.multi_draw_indexed_indirect_count(buffer, count + 4, buffer, count, draw.draws),
        }
        self.offset += u64::from(packed_words(draw)) * 4;
    }
}
