//! Writing GLSL for OpenGL 4.3 and OpenGL ES 3.1, and later.
//!
//! naga's writer leaves much of WGSL's meaning to chance, so passes first make a module that it gets right. What naga's
//! IR cannot say is added to its text.

mod buffers;
mod es;
mod native;
mod quirks;
mod text;
mod textures;

pub use es::{VIEWPORT, needs_first_vertex};
pub use native::wrap;
pub use text::{FIRST_INSTANCE, IMMEDIATES, count_uniform};

use super::Program;
use crate::{
    Error, Result, Stage,
    guard::contain,
    ir::{self, Global, Ty},
    pass,
};
use naga::{GlobalVariable, Module, ResourceBinding, TypeInner, back::glsl};
use rhi_abi::{BindingKind, DepthBias, Format};

/// The uniform binding point from which a shader reads an indirect draw's first instance, without `draw_parameters`.
pub const INDIRECT_SLOT: u32 = 0;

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
        let (module, mut slots) = (&mut module, Slots { target, map: Default::default() });
        super::plain_numbers::replace(module)?;
        pass::specialise_calls::specialise(module, |ty| {
            matches!(ty, TypeInner::Image { .. } | TypeInner::Sampler { .. })
        })?;
        pass::defined_arithmetic::guard(module)?;
        pass::shifts::mask(module)?;
        if !is_trusted {
            pass::bounds::clamp_indices(module)?;
        }
        pass::zero_workgroup::add(module)?;
        buffers::as_words(module, &mut slots)?;
        textures::combine(module, &mut slots, units, is_trusted)?;
        pass::vector_indices::select(module)?;
        pass::continuing::carry_values(module)?;
        let needs_first_vertex = target.is_es() && es::reads_first_vertex(module);
        if target.is_es() {
            es::simplify(module)?;
        }
        quirks::avoid(module)?;
        ir::compact(module);
        pass::long_expressions::split(module);
        let verbatim = text::take_verbatim(module);

        let options = glsl::Options {
            // For OpenGL ES it refuses what `es` makes up for, and otherwise writes the same.
            version: glsl::Version::Desktop(if target.is_es() { 430 } else { target.version }),
            // With these the writer keeps its own workarounds out of the way of those in `text` and `textures`.
            writer_flags: glsl::WriterFlags::DRAW_PARAMETERS | glsl::WriterFlags::TEXTURE_SHADOW_LOD,
            binding_map: slots.map,
            zero_initialize_workgroup_memory: false,
        };
        let (stage, entry_point) = (module.entry_points[0].stage, module.entry_points[0].name.clone());
        let (entry, mut written) =
            (glsl::PipelineOptions { shader_stage: stage, entry_point, multiview: None }, String::new());
        glsl::Writer::new(&mut written, module, &ir::analyse(module)?, &options, &entry, Default::default())
            .and_then(|mut writer| writer.write())
            .map_err(|error| Error::untranslatable(&error))?;
        Ok(text::finish(target, stage, &written, &verbatim) + if needs_first_vertex { es::FIRST_VERTEX } else { "" })
    })
}

/// The variables that stand for resources, at OpenGL's binding points.
struct Slots<'a> {
    target: &'a Target,
    map: glsl::BindingMap,
}

impl Slots<'_> {
    /// A resource's place in the layout, and its binding point.
    fn locate(&self, module: &Module, resource: Global) -> Result<(Binding, u8)> {
        let GlobalVariable { name, binding, .. } = &module.global_variables[resource];
        let found = self.target.slots.iter().find(|(at, ..)| Some(*at) == binding.map(|it| (it.group, it.binding)));
        let missing = || error!(Interface, "the pipeline layout lacks `{}`", name.as_deref().unwrap_or_default());
        found.map(|&(at, _, slot)| (at, slot)).ok_or_else(missing)
    }

    fn declare(&mut self, module: &mut Module, resource: Global, ty: Ty, slot: u8) -> Global {
        let binding = ResourceBinding { group: 0, binding: self.map.len() as u32 };
        self.map.insert(binding, slot);
        let variable = GlobalVariable { binding: Some(binding), ty, ..module.global_variables[resource].clone() };
        module.global_variables.append(variable, Default::default())
    }
}
