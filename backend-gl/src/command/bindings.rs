//! What a pass has bound for its shaders. It starts from nothing, so no deleted object's name is ever remembered.

use crate::{
    binding::{BindGroup, BoundBuffer, BoundImage, BufferRange, Class, Counts, MAX_GROUPS, MAX_SLOTS, Rare},
    context::Context,
    pipeline::Program,
    resource::Mirror,
    state::changes,
};
use glow::HasContext;

pub(super) struct Bindings<'a> {
    program: Option<&'a Program>,
    /// The program's.
    bases: [Counts; MAX_GROUPS],
    groups: [Option<&'a BindGroup>; MAX_GROUPS],
    immediates: &'a [u32],
    /// Uniforms belong to a program, and texture units differ between programs, so both wait for the draw.
    stale_immediates: bool,
    stale_units: bool,
    /// The uniform and the storage binding points.
    buffers: [[Option<BufferRange>; MAX_SLOTS]; 2],
    textures: [Option<glow::Texture>; 256],
    samplers: [Option<Option<glow::Sampler>>; 256],
    active_unit: Option<u32>,
    /// The mirrors that shaders may have written.
    written: Vec<&'a Mirror>,
}

impl<'a> Bindings<'a> {
    pub fn new() -> Self {
        Self {
            program: None,
            bases: Default::default(),
            groups: [None; MAX_GROUPS],
            immediates: &[],
            stale_immediates: false,
            stale_units: false,
            buffers: [[None; MAX_SLOTS]; 2],
            textures: [None; 256],
            samplers: [None; 256],
            active_unit: None,
            written: Vec::new(),
        }
    }

    pub fn set_program(&mut self, context: &Context, program: &'a Program) {
        (self.program, self.bases) = (Some(program), program.bases);
        self.stale_immediates = program.immediates.is_some();
        self.stale_units = !program.units.is_empty();
        // SAFETY: the context is current.
        unsafe { context.gl.use_program(Some(program.name)) }
    }

    #[inline(always)]
    pub fn set_immediates(&mut self, words: &'a [u32]) {
        (self.immediates, self.stale_immediates) = (words, true);
    }

    #[inline(always)]
    pub fn set_group(&mut self, context: &Context, index: u32, group: &'a BindGroup, offsets: &[u32]) {
        let index = index as usize;
        self.groups[index] = Some(group);
        self.stale_units |= group.fills_units;
        if let Some(rare) = &group.rare {
            self.set_rare(context, rare, self.bases[index][Class::Image as usize]);
        }
        match &group.buffers[..] {
            [] => {}
            [only] if !only.is_storage => self.set_buffer(context, index, only, offsets),
            all => self.set_buffers(context, index, all, offsets),
        }
    }

    /// A loop around the driver's calls would take the registers of the loop over commands.
    #[inline(never)]
    fn set_buffers(&mut self, context: &Context, group: usize, buffers: &[BoundBuffer], offsets: &[u32]) {
        buffers.iter().for_each(|buffer| self.set_buffer(context, group, buffer, offsets));
    }

    #[inline(always)]
    fn set_buffer(&mut self, Context { gl, .. }: &Context, group: usize, buffer: &BoundBuffer, offsets: &[u32]) {
        let offset = buffer.range.offset + offsets.get(usize::from(buffer.offset_place)).unwrap_or(&0);
        let range @ BufferRange { name, size, .. } = BufferRange { offset, ..buffer.range };
        let (class, target) = match buffer.is_storage {
            true => (Class::Storage, glow::SHADER_STORAGE_BUFFER),
            false => (Class::Uniform, glow::UNIFORM_BUFFER),
        };
        let slot = self.bases[group][class as usize] + u32::from(buffer.index);
        if changes(&mut self.buffers[usize::from(buffer.is_storage)][slot as usize], Some(range)) {
            // SAFETY: the context is current, and the host has checked the range.
            unsafe { gl.bind_buffer_range(target, slot, Some(name), offset as i32, size as i32) }
        }
    }

    #[inline(never)]
    fn set_rare(&mut self, context: &Context, rare: &'a Rare, first_slot: u32) {
        for (&BoundImage { name, mip, layered, layer, access, format }, slot) in rare.images.iter().zip(first_slot..) {
            // SAFETY: the context is current.
            unsafe {
                context.gl.bind_image_texture(slot, Some(name), mip as i32, layered, layer as i32, access, format)
            }
        }
        self.use_mirrors(context, rare);
    }

    fn use_mirrors(&mut self, context: &Context, rare: &'a Rare) {
        for (mirror, is_written) in &rare.mirrors {
            mirror.refresh(context);
            if *is_written && !self.written.iter().any(|&known| std::ptr::eq(known, &**mirror)) {
                self.written.push(mirror);
            }
        }
    }

    /// Runs a dispatch between barriers, after which the groups' mirrors may be stale.
    #[inline(always)]
    pub fn dispatch(&mut self, context: &Context, dispatch: impl FnOnce()) {
        if context.abilities.is_es() {
            // Only what this dispatch writes is copied back.
            self.written.clear();
            let used = self.program.map_or(0, |program| program.groups);
            for rare in self.groups.into_iter().take(used).flatten().filter_map(|group| group.rare.as_deref()) {
                self.use_mirrors(context, rare);
            }
        }
        self.flush(context);
        dispatch();
        self.write_back(context);
    }

    #[inline(always)]
    pub fn write_back(&mut self, context: &Context) {
        while let Some(mirror) = self.written.pop() {
            mirror.write_back(context);
        }
    }

    #[inline(always)]
    pub fn is_stale(&self) -> bool {
        self.stale_immediates | self.stale_units
    }

    /// Readies a draw or a dispatch.
    #[inline(always)]
    pub fn flush(&mut self, context: &Context) {
        if self.stale_immediates {
            self.upload_immediates(context);
        }
        if self.stale_units {
            self.bind_units(context);
        }
    }

    #[inline(always)]
    fn upload_immediates(&mut self, context: &Context) {
        self.stale_immediates = false;
        let Some(location) = self.program.and_then(|program| program.immediates.as_ref()) else { return };
        // SAFETY: the context is current, and whole rows are passed.
        let upload = |rows: &[u32]| unsafe { context.gl.uniform_4_u32_slice(Some(location), rows) };
        let words = self.immediates;
        if words.len().is_multiple_of(4) {
            upload(words);
        } else {
            let mut padded = [0; 64];
            padded[..words.len()].copy_from_slice(words);
            upload(&padded[..words.len().next_multiple_of(4)]);
        }
    }

    #[inline]
    fn bind_units(&mut self, Context { gl, abilities, .. }: &Context) {
        self.stale_units = false;
        let Some(program) = self.program else { return };
        for (index, (unit, count)) in (0..).zip(&program.units) {
            let Some(group) = self.groups[unit.texture.group] else { continue };
            let texture = &group.textures[unit.texture.index];
            let sampler = unit.sampler.and_then(|at| Some(self.groups[at.group]?.samplers[at.index]));
            let sampler =
                sampler.and_then(|sampler| if unit.first_mip { sampler.first_mip } else { Some(sampler.name) });
            // SAFETY: the context is current, and the program that linked has no more units than the driver.
            unsafe {
                if changes(&mut self.textures[index as usize], Some(texture.name)) {
                    if abilities.direct_state_access {
                        gl.bind_texture_unit(index, Some(texture.name));
                    } else {
                        if changes(&mut self.active_unit, Some(index)) {
                            gl.active_texture(glow::TEXTURE0 + index);
                        }
                        gl.bind_texture(texture.target, Some(texture.name));
                    }
                }
                if changes(&mut self.samplers[index as usize], Some(sampler)) {
                    gl.bind_sampler(index, sampler);
                }
                if count.is_some() {
                    gl.uniform_1_u32(count.as_ref(), texture.count);
                }
            }
        }
    }
}
