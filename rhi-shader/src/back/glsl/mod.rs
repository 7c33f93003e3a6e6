//! Writing GLSL for OpenGL 4.3 and OpenGL ES 3.1, and later.

mod buffers;
mod layout;
mod names;
mod native;
mod tables;
mod writer;

pub use names::{FIRST_INSTANCE, IMMEDIATES, INDIRECT_SLOT, VIEWPORT, count_uniform, needs_first_vertex};
pub use native::wrap;

use super::Program;
use crate::{Result, Stage, guard::contain, ir::Global, pass};
use naga::{GlobalVariable, Module, TypeInner};
use rhi_abi::{BindingKind, DepthBias, Format};

/// A group and a binding number.
pub type Binding = (u32, u32);

/// The driver and the pipeline that GLSL is written for. The default has nothing beyond OpenGL 4.3.
#[derive(Clone, Debug)]
pub struct Target {
    /// 430 or 450, or for OpenGL ES 310 or 320.
    pub version: u16,
    /// Whether the driver has `ARB_shader_draw_parameters`.
    pub draw_parameters: bool,
    /// Whether it has `EXT_texture_shadow_lod`.
    pub shadow_lod: bool,
    /// Whether its depth has been set to go from 0 to 1.
    pub clip_control: bool,
    /// Whether its viewports are whole pixels, so that the vertex stage must apply [`VIEWPORT`].
    pub corrects_viewport: bool,
    /// Whether no storage buffer is declared `readonly`.
    pub hides_readonly: bool,
    /// On OpenGL ES, the locations of the vertex inputs whose red and blue must change places.
    pub swapped_inputs: Vec<u32>,
    /// Whether the targets have more than one sample.
    pub multisampled: bool,
    /// A depth bias that the fragment stage must apply, because the driver cannot clamp one.
    pub depth_bias: Option<(DepthBias, Format)>,
    /// The length of [`IMMEDIATES`].
    pub immediate_rows: u32,
    /// Each entry of the pipeline's layout, with the binding point of a buffer or storage texture.
    pub slots: Vec<(Binding, BindingKind, u8)>,
}

/// What a texture unit holds. GLSL has no separate samplers, so each pairing that a program uses takes a unit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Unit {
    /// The texture.
    pub texture: Binding,
    /// None if the texture is only loaded from or measured.
    pub sampler: Option<Binding>,
    /// Whether it takes the form of the sampler that reads only the first mip.
    pub first_mip: bool,
}

impl Default for Target {
    fn default() -> Self {
        let (draw_parameters, shadow_lod, clip_control, multisampled, depth_bias, immediate_rows, slots) =
            Default::default();
        Self {
            version: 430,
            draw_parameters,
            shadow_lod,
            clip_control,
            corrects_viewport: false,
            hides_readonly: false,
            swapped_inputs: Vec::new(),
            multisampled,
            depth_bias,
            immediate_rows,
            slots,
        }
    }
}

impl Target {
    fn is_es(&self) -> bool {
        self.version < 400
    }

    /// A resource's place in the layout, and its binding point.
    fn locate(&self, module: &Module, resource: Global) -> Result<(Binding, u8)> {
        let GlobalVariable { name, binding, .. } = &module.global_variables[resource];
        let found = self.slots.iter().find(|(at, ..)| Some(*at) == binding.map(|it| (it.group, it.binding)));
        let missing = || error!(Interface, "the pipeline layout lacks `{}`", name.as_deref().unwrap_or_default());
        found.map(|&(at, _, slot)| (at, slot)).ok_or_else(missing)
    }

    /// What ends a vertex shader.
    fn to_clip_space(&self) -> impl Iterator<Item = String> + use<> {
        // This puts the top row first in memory, so that textures, viewports and `position` need no flipping.
        let flip = "gl_Position.y = -gl_Position.y;";
        let depth = (!self.clip_control).then_some("gl_Position.z = gl_Position.z * 2.0 - gl_Position.w;");
        [flip].into_iter().chain(depth).map(String::from)
    }

    /// For the bindings that one stage uses, numbered in order within each kind.
    pub fn for_stage(stage: &Stage) -> Self {
        let mut this = Self { immediate_rows: stage.reflection().immediate_bytes.div_ceil(16), ..Self::default() };
        for crate::Resource { group, entry, .. } in &stage.reflection().resources {
            let before = this.slots.iter().filter(|(_, kind, _)| *kind == entry.kind).count();
            let reserved = if entry.kind == BindingKind::UniformBuffer { INDIRECT_SLOT as usize + 1 } else { 0 };
            this.slots.push(((*group, entry.binding), entry.kind, (before + reserved).min(u8::MAX.into()) as u8));
        }
        this
    }
}

impl Unit {
    /// Its number among `units`, to which it is added if it is new.
    fn number(self, units: &mut Vec<Self>) -> usize {
        units.iter().position(|&known| known == self).unwrap_or_else(|| {
            units.push(self);
            units.len() - 1
        })
    }
}

/// The GLSL that a driver with nothing beyond OpenGL 4.3 is given, for a layout of just the bindings that it uses.
///
/// # Errors
/// If it cannot be translated.
pub fn standalone(stage: &Stage) -> Result<String> {
    stage.write(|| write(stage.program()?, &Target::for_stage(stage), &mut Vec::new()))
}

/// The GLSL of one stage. `units` has the texture units of the pipeline's earlier stages, and gets those of this one.
///
/// # Errors
/// If it cannot be translated, or the layout lacks one of its bindings.
pub fn write(program: Program, target: &Target, units: &mut Vec<Unit>) -> Result<String> {
    contain(|| {
        let Program { mut module, is_trusted } = program;
        super::plain_numbers::replace(&mut module)?;
        pass::filled_arrays::make_constant(&mut module)?;
        pass::specialise_calls::specialise(&mut module, |ty| {
            matches!(ty, TypeInner::Image { .. } | TypeInner::Sampler { .. })
        })?;
        if !is_trusted {
            pass::bounds::clamp_indices(&mut module)?;
        }
        tables::as_rows(&mut module)?;
        pass::zero_workgroup::add(&mut module)?;
        buffers::as_words(&mut module)?;
        pass::returns::move_out(&mut module, 2)?;
        pass::scopes::carry_values(&mut module)?;
        pass::zero_variables::add(&mut module)?;
        pass::deep_flow::flatten(&mut module, pass::deep_flow::FOR_DRIVERS)?;
        pass::early_exits::nest(&mut module);
        writer::write(&module, target, units, is_trusted)
    })
}
