//! The context's fixed-function state, of which only what differs is set.

use crate::context::Context;
use glow::HasContext;
use rhi_abi::{ColorWrites, Features};
use smallvec::{SmallVec, smallvec};

pub(crate) const MAX_COLORS: usize = 8;

/// What a pipeline sets. The default is what a new context has, and lets clears and blits through untouched.
#[derive(Clone)]
pub(crate) struct Fixed {
    pub raster: Raster,
    pub depth: Depth,
    pub stencil: Option<Stencil>,
    pub colors: SmallVec<[Color; MAX_COLORS]>,
    pub has_second_source: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Raster {
    pub front_face: u32,
    pub cull: Option<u32>,
    pub sample_mask: u32,
    pub discard: bool,
    pub alpha_to_coverage: bool,
    pub restart: bool,
    pub wireframe: bool,
    pub depth_clamp: bool,
    pub clip_distances: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Depth {
    pub compare: Option<u32>,
    pub write: bool,
    /// The constant in the driver's units, the slope and the clamp.
    pub bias: [f32; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Stencil {
    /// Front and back.
    pub faces: [Face; 2],
    pub read_mask: u32,
    pub write_mask: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Face {
    pub compare: u32,
    /// On failing the stencil test, on failing the depth test, and on passing both.
    pub ops: [u32; 3],
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Color {
    pub writes: ColorWrites,
    /// For colour and for alpha.
    pub blend: Option<[Blend; 2]>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Blend {
    pub src: u32,
    pub dst: u32,
    pub op: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Attribute {
    pub location: u32,
    pub slot: u32,
    pub offset: u32,
    pub bytes: u32,
    pub size: i32,
    pub component: u32,
    pub integer: bool,
    pub normalized: bool,
    pub per_instance: bool,
}

impl Default for Fixed {
    fn default() -> Self {
        Self {
            raster: Raster {
                front_face: glow::CCW,
                cull: None,
                sample_mask: u32::MAX,
                discard: false,
                alpha_to_coverage: false,
                restart: false,
                wireframe: false,
                depth_clamp: false,
                clip_distances: 0,
            },
            depth: Depth { compare: None, write: true, bias: [0.0; 3] },
            stencil: None,
            colors: smallvec![Color { writes: ColorWrites::all(), blend: None }; MAX_COLORS],
            has_second_source: false,
        }
    }
}

#[derive(Default)]
pub(crate) struct State {
    fixed: Fixed,
    stencil_reference: u32,
    attributes: Vec<Attribute>,
}

/// Stores `new`, and tells whether it differs.
#[inline(always)]
pub(crate) fn changes<T: Copy + PartialEq>(current: &mut T, new: T) -> bool {
    let differs = *current != new;
    if differs {
        *current = new;
    }
    differs
}

fn switch(context: &Context, capability: u32, on: bool) {
    // SAFETY: the context is current.
    unsafe { if on { context.gl.enable(capability) } else { context.gl.disable(capability) } }
}

impl State {
    /// Takes away every mask and test, so that a clear or a blit reaches all of its target.
    pub fn reset(&mut self, context: &Context) {
        self.set(context, &Fixed::default());
        switch(context, glow::SCISSOR_TEST, false);
        // SAFETY: the context is current. Some drivers check the last program's bindings even for a clear.
        unsafe { context.gl.use_program(None) }
    }

    pub fn set(&mut self, context: &Context, new: &Fixed) {
        if self.fixed.raster != new.raster {
            self.set_raster(context, new.raster);
        }
        if self.fixed.depth != new.depth {
            self.set_depth(context, new.depth);
        }
        if changes(&mut self.fixed.stencil, new.stencil) {
            self.apply_stencil(context);
        }
        for (index, (current, &new)) in (0..).zip(self.fixed.colors.iter_mut().zip(&new.colors)) {
            set_color(context, index, current, new);
        }
        // With a second source, it is an error for blending to be on beyond the first target.
        if new.has_second_source {
            for (index, current) in (0..).zip(&mut self.fixed.colors).skip(1) {
                set_color(context, index, current, Color { blend: None, ..*current });
            }
        }
    }

    fn set_raster(&mut self, context: &Context, new: Raster) {
        let (gl, current) = (&context.gl, &mut self.fixed.raster);
        for (capability, current, new) in [
            (glow::RASTERIZER_DISCARD, &mut current.discard, new.discard),
            (glow::SAMPLE_ALPHA_TO_COVERAGE, &mut current.alpha_to_coverage, new.alpha_to_coverage),
            (glow::PRIMITIVE_RESTART_FIXED_INDEX, &mut current.restart, new.restart),
            (glow::DEPTH_CLAMP, &mut current.depth_clamp, new.depth_clamp),
        ] {
            if changes(current, new) {
                switch(context, capability, new);
            }
        }
        let before = std::mem::replace(&mut current.clip_distances, new.clip_distances);
        for distance in before.min(new.clip_distances)..before.max(new.clip_distances) {
            switch(context, glow::CLIP_DISTANCE0 + distance, distance < new.clip_distances);
        }
        // SAFETY: the context is current.
        unsafe {
            if changes(&mut current.front_face, new.front_face) {
                gl.front_face(new.front_face);
            }
            if changes(&mut current.cull, new.cull) {
                switch(context, glow::CULL_FACE, new.cull.is_some());
                new.cull.inspect(|&face| gl.cull_face(face));
            }
            if changes(&mut current.sample_mask, new.sample_mask) {
                switch(context, glow::SAMPLE_MASK, new.sample_mask != u32::MAX);
                (context.more.sample_mask)(0, new.sample_mask);
            }
            if changes(&mut current.wireframe, new.wireframe) {
                gl.polygon_mode(glow::FRONT_AND_BACK, if new.wireframe { glow::LINE } else { glow::FILL });
            }
        }
    }

    fn set_depth(&mut self, context: &Context, new: Depth) {
        let (gl, current) = (&context.gl, &mut self.fixed.depth);
        // SAFETY: the context is current.
        unsafe {
            if changes(&mut current.compare, new.compare) {
                switch(context, glow::DEPTH_TEST, new.compare.is_some());
                new.compare.inspect(|&compare| gl.depth_func(compare));
            }
            if changes(&mut current.write, new.write) {
                gl.depth_mask(new.write);
            }
            if changes(&mut current.bias, new.bias) {
                let [constant, slope, clamp] = new.bias;
                switch(context, glow::POLYGON_OFFSET_FILL, constant != 0.0 || slope != 0.0);
                if context.abilities.features.contains(Features::WIREFRAME) {
                    switch(context, glow::POLYGON_OFFSET_LINE, constant != 0.0 || slope != 0.0);
                }
                match context.more.polygon_offset_clamp {
                    Some(offset) => offset(slope, constant, clamp),
                    None => gl.polygon_offset(slope, constant),
                }
            }
        }
    }

    pub fn set_stencil_reference(&mut self, context: &Context, reference: u32) {
        if changes(&mut self.stencil_reference, reference) && self.fixed.stencil.is_some() {
            self.apply_stencil(context);
        }
    }

    fn apply_stencil(&self, context: &Context) {
        let (gl, stencil) = (&context.gl, self.fixed.stencil);
        switch(context, glow::STENCIL_TEST, stencil.is_some());
        // SAFETY: the context is current.
        unsafe {
            gl.stencil_mask(stencil.map_or(u32::MAX, |stencil| stencil.write_mask));
            let Some(Stencil { faces, read_mask, .. }) = stencil else { return };
            for (side, Face { compare, ops }) in [glow::FRONT, glow::BACK].into_iter().zip(faces) {
                gl.stencil_func_separate(side, compare, self.stencil_reference as i32, read_mask);
                gl.stencil_op_separate(side, ops[0], ops[1], ops[2]);
            }
        }
    }

    pub fn set_attributes(&mut self, Context { gl, .. }: &Context, new: &[Attribute]) {
        if self.attributes == new {
            return;
        }
        // SAFETY: the context is current, and a core context never takes attributes from the program's memory.
        unsafe {
            for old in self.attributes.iter().filter(|old| new.iter().all(|kept| kept.location != old.location)) {
                gl.disable_vertex_attrib_array(old.location);
            }
            for &Attribute { location, slot, offset, size, component, integer, normalized, per_instance, .. } in
                new.iter().filter(|attribute| !self.attributes.contains(attribute))
            {
                gl.enable_vertex_attrib_array(location);
                match integer {
                    true => gl.vertex_attrib_format_i32(location, size, component, offset),
                    false => gl.vertex_attrib_format_f32(location, size, component, normalized, offset),
                }
                gl.vertex_attrib_binding(location, slot);
                gl.vertex_binding_divisor(slot, per_instance.into());
            }
        }
        new.clone_into(&mut self.attributes);
    }
}

#[inline]
fn set_color(Context { gl, .. }: &Context, index: u32, current: &mut Color, new: Color) {
    // SAFETY: the context is current.
    unsafe {
        if changes(&mut current.writes, new.writes) {
            let [red, green, blue, alpha] =
                [ColorWrites::RED, ColorWrites::GREEN, ColorWrites::BLUE, ColorWrites::ALPHA]
                    .map(|channel| new.writes.contains(channel));
            gl.color_mask_draw_buffer(index, red, green, blue, alpha);
        }
        if changes(&mut current.blend, new.blend) {
            let Some([color, alpha]) = new.blend else { return gl.disable_draw_buffer(glow::BLEND, index) };
            gl.enable_draw_buffer(glow::BLEND, index);
            gl.blend_equation_separate_draw_buffer(index, color.op, alpha.op);
            gl.blend_func_separate_draw_buffer(index, color.src, color.dst, alpha.src, alpha.dst);
        }
    }
}
