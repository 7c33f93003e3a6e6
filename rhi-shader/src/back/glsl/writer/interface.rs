//! `main`, with the stage's inputs and outputs.

use super::{
    Writer,
    calls::{Exit, returns_last},
    declarations::member_name,
    lacking,
    value::{Value, call, operation},
};
use crate::{
    Result,
    back::glsl::names::{FIRST_INSTANCE, INDIRECT_SLOT, VIEWPORT},
    ir::Ty,
};
use naga::{Binding, BuiltIn, Interpolation, Sampling, ShaderStage, TypeInner};
use rhi_abi::{DepthBias, Format};

const IN_DEPTH_RANGE: &str = "gl_DepthRange.near, gl_DepthRange.far";

/// Where the entry point's result goes, or one member of it.
pub(super) enum Output {
    Variable(String),
    /// OpenGL ES interpolates only with perspective. So this is multiplied by W as it leaves the vertex stage, and
    /// divided by it as it arrives.
    Linear(String),
    Depth,
    SampleMask,
}

impl Writer<'_> {
    pub(super) fn entry_point(&mut self) -> Result<()> {
        let module = self.module;
        let naga::EntryPoint { stage, function, workgroup_size: [x, y, z], .. } = &module.entry_points[0];
        match stage {
            ShaderStage::Vertex if self.target.corrects_viewport => {
                self.declare(format_args!("uniform vec4 {VIEWPORT}"))
            }
            ShaderStage::Vertex | ShaderStage::Fragment => {}
            ShaderStage::Compute => {
                self.declare(format_args!("layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in"))
            }
            other => return Err(lacking(other)),
        }
        for argument in &function.arguments {
            let ports = self.ports(argument.ty, &argument.binding);
            let mut inputs =
                ports.into_iter().map(|(ty, binding)| self.input(ty, &binding)).collect::<Result<Vec<_>>>()?;
            let value = if argument.binding.is_some() { inputs.remove(0) } else { self.compose(argument.ty, inputs)? };
            self.frame.arguments.push(value);
        }
        let ports = function.result.as_ref().map(|result| self.ports(result.ty, &result.binding)).unwrap_or_default();
        let outputs = ports.into_iter().map(|(ty, binding)| self.output(ty, &binding)).collect::<Result<Vec<_>>>()?;
        let has_depth = outputs.iter().any(|output| matches!(output, Output::Depth));
        if let Some((bias, format)) = self.target.depth_bias.filter(|_| *stage == ShaderStage::Fragment && !has_depth) {
            let offset = biased_depth(bias, format);
            self.line(format_args!("gl_FragDepth = clamp(gl_FragCoord.z + {offset}, {IN_DEPTH_RANGE});"));
        }
        self.frame.exit = Exit::Stage { outputs, jumps: !returns_last(&function.body) };
        self.declare_locals()?;
        self.statements(&function.body)
    }

    pub(super) fn is_interface(&self, ty: Ty) -> bool {
        let function = &self.module.entry_points[0].function;
        function.arguments.iter().map(|it| it.ty).chain(function.result.as_ref().map(|it| it.ty)).any(|it| it == ty)
    }

    fn ports(&self, ty: Ty, binding: &Option<Binding>) -> Vec<(Ty, Binding)> {
        match &self.module.types[ty].inner {
            TypeInner::Struct { members, .. } => {
                members.iter().filter_map(|member| Some((member.ty, member.binding.clone()?))).collect()
            }
            _ => Vec::from_iter(binding.clone().map(|binding| (ty, binding))),
        }
    }

    fn input(&mut self, ty: Ty, binding: &Binding) -> Result<Value> {
        let type_name = self.type_name(ty)?;
        let computed = match *binding {
            Binding::BuiltIn(built_in) => match self.built_in(built_in)? {
                value if value.is_repeatable() => return Ok(value),
                value => value,
            },
            Binding::Location { location, .. } if self.stage() == ShaderStage::Vertex => {
                let (name, is_swapped) =
                    (format!("_group_input{location}"), self.target.swapped_inputs.contains(&location));
                let declared = if is_swapped { "vec4" } else { &type_name };
                self.declare(format_args!("layout(location = {location}) in {declared} {name}"));
                if !is_swapped {
                    return Ok(Value::variable(name));
                }
                call!("{type_name}({name}.bgra)")
            }
            Binding::Location { location, interpolation, sampling, .. } => {
                self.needs_first_vertex |= self.target.is_es()
                    && interpolation == Some(Interpolation::Flat)
                    && sampling != Some(Sampling::Either);
                match self.varying("in", &type_name, location, interpolation, sampling) {
                    (name, true) => operation!("{name} * gl_FragCoord.w"),
                    (name, false) => return Ok(Value::variable(name)),
                }
            }
        };
        Ok(self.step(type_name, &computed))
    }

    /// Its name, and whether it is [`Output::Linear`].
    fn varying(
        &mut self,
        direction: &str,
        ty: &str,
        location: u32,
        interpolation: Option<Interpolation>,
        sampling: Option<Sampling>,
    ) -> (String, bool) {
        let is_scaled = self.target.is_es() && interpolation == Some(Interpolation::Linear);
        let interpolation = match interpolation {
            Some(Interpolation::Flat) => "flat ",
            Some(Interpolation::Linear) if !is_scaled => "noperspective ",
            _ => "",
        };
        let sampling = match sampling {
            Some(Sampling::Centroid) => "centroid ",
            Some(Sampling::Sample) => {
                self.require_on_es(&["OES_shader_multisample_interpolation"], 320);
                "sample "
            }
            _ => "",
        };
        let name = format!("_group_varying{location}");
        self.declare(format_args!("layout(location = {location}) {interpolation}{sampling}{direction} {ty} {name}"));
        (name, is_scaled)
    }

    fn built_in(&mut self, built_in: BuiltIn) -> Result<Value> {
        use BuiltIn as B;
        match built_in {
            B::SampleIndex | B::SampleMask => self.require_on_es(&["OES_sample_variables"], 320),
            B::PrimitiveIndex => self.require_on_es(&["EXT_geometry_shader", "OES_geometry_shader"], 320),
            B::NumSubgroups | B::SubgroupId | B::SubgroupSize | B::SubgroupInvocationId => {
                self.require("KHR_shader_subgroup_basic")
            }
            _ => {}
        }
        let name = match built_in {
            B::InstanceIndex => return Ok(operation!("uint(gl_InstanceID) + {}", self.first_instance())),
            B::VertexIndex => return Ok(call!("uint(gl_VertexID)")),
            B::PrimitiveIndex => return Ok(call!("uint(gl_PrimitiveID)")),
            B::SampleIndex => return Ok(call!("uint(gl_SampleID)")),
            B::SampleMask if self.target.multisampled => return Ok(call!("uint(gl_SampleMaskIn[0])")),
            // OpenGL ignores sample masks unless the targets are multisampled.
            B::SampleMask => return Ok(call!("1u")),
            // These are of medium precision in GLSL ES.
            B::NumSubgroups => return Ok(call!("gl_NumSubgroups")),
            B::SubgroupId => return Ok(call!("gl_SubgroupID")),
            B::SubgroupSize => return Ok(call!("gl_SubgroupSize")),
            B::SubgroupInvocationId => return Ok(call!("gl_SubgroupInvocationID")),
            B::Position { .. } => "gl_FragCoord",
            B::FrontFacing => "gl_FrontFacing",
            B::GlobalInvocationId => "gl_GlobalInvocationID",
            B::LocalInvocationId => "gl_LocalInvocationID",
            B::LocalInvocationIndex => "gl_LocalInvocationIndex",
            B::WorkGroupId => "gl_WorkGroupID",
            B::NumWorkGroups => "gl_NumWorkGroups",
            other => return Err(lacking(other)),
        };
        Ok(Value::variable(name.into()))
    }

    fn first_instance(&mut self) -> Value {
        if self.target.draw_parameters {
            self.require("ARB_shader_draw_parameters");
            return call!("uint(gl_BaseInstanceARB)");
        }
        self.declare(format_args!("uniform uvec2 {FIRST_INSTANCE}"));
        self.declare(format_args!(
            "layout(std140, binding = {INDIRECT_SLOT}) uniform _group_indirect {{ uint _group_indirect_instance; }}"
        ));
        operation!("{FIRST_INSTANCE}.y == 0u ? {FIRST_INSTANCE}.x : _group_indirect_instance")
    }

    fn output(&mut self, ty: Ty, binding: &Binding) -> Result<Output> {
        let type_name = self.type_name(ty)?;
        Ok(Output::Variable(match *binding {
            Binding::BuiltIn(BuiltIn::Position { invariant }) => {
                invariant.then(|| self.declare("invariant gl_Position"));
                "gl_Position".into()
            }
            Binding::BuiltIn(BuiltIn::ClipDistances) => {
                self.require_on_es(&["EXT_clip_cull_distance", "ANGLE_clip_cull_distance"], u16::MAX);
                let declaration = self.typed(ty, "gl_ClipDistance")?;
                self.declare(format_args!("out {declaration}"));
                "gl_ClipDistance".into()
            }
            Binding::BuiltIn(BuiltIn::FragDepth) => return Ok(Output::Depth),
            Binding::BuiltIn(BuiltIn::SampleMask) => {
                self.require_on_es(&["OES_sample_variables"], 320);
                return Ok(Output::SampleMask);
            }
            Binding::BuiltIn(other) => return Err(lacking(other)),
            Binding::Location { location, interpolation, sampling, .. } if self.stage() == ShaderStage::Vertex => {
                match self.varying("out", &type_name, location, interpolation, sampling) {
                    (name, true) => return Ok(Output::Linear(name)),
                    (name, false) => name,
                }
            }
            Binding::Location { location, blend_src, .. } => {
                let name = format!("_group_color{}", blend_src.unwrap_or(location));
                let index = blend_src.map(|index| format!(", index = {index}")).unwrap_or_default();
                blend_src.inspect(|_| self.require_on_es(&["EXT_blend_func_extended"], u16::MAX));
                self.declare(format_args!("layout(location = {location}{index}) out {type_name} {name}"));
                name
            }
        }))
    }

    pub(super) fn set_outputs(&mut self, outputs: &[Output], mut result: Value) -> Result<()> {
        let ty = self.frame.function.result.as_ref().map(|result| result.ty);
        let values = match ty.map(|ty| (ty, &self.module.types[ty].inner)) {
            Some((_, TypeInner::Struct { .. })) if !result.parts.is_empty() => result.parts,
            Some((ty, TypeInner::Struct { members, .. })) => {
                if !result.is_repeatable() {
                    let type_name = self.type_name(ty)?;
                    result = self.step(type_name, &result);
                }
                (0..members.len()).map(|index| result.pick(format_args!(".{}", member_name(members, index)))).collect()
            }
            _ => vec![result],
        };
        // What must wait for the other outputs.
        let mut last = Vec::new();
        for (output, value) in outputs.iter().zip(values) {
            match output {
                Output::Variable(name) => self.line(format_args!("{name} = {};", value.text)),
                Output::Linear(name) => last.push(format!("{name} = {value} * gl_Position.w;")),
                Output::Depth => self.line(format_args!("gl_FragDepth = clamp({}, {IN_DEPTH_RANGE});", value.text)),
                Output::SampleMask if self.target.multisampled => {
                    self.line(format_args!("gl_SampleMask[0] = int({});", value.text))
                }
                Output::SampleMask => last.push(format!("if (({value} & 1u) == 0u) discard;")),
            }
        }
        if self.stage() == ShaderStage::Vertex {
            last.extend(self.target.to_clip_space());
            last.extend(self.target.is_es().then(|| "gl_PointSize = 1.0;".into()));
            let correction =
                format!("gl_Position.xy += gl_Position.xy * {VIEWPORT}.xy + gl_Position.w * {VIEWPORT}.zw;");
            last.extend(self.target.corrects_viewport.then_some(correction));
        }
        last.into_iter().for_each(|line| self.line(line));
        Ok(())
    }
}

/// The offset that `glPolygonOffsetClamp` would give.
fn biased_depth(DepthBias { constant, slope, clamp }: DepthBias, format: Format) -> String {
    let step = match format {
        Format::Depth16Unorm => "exp2(-16.0)",
        Format::Depth24Plus | Format::Depth24PlusStencil8 => "exp2(-24.0)",
        _ => "uintBitsToFloat(floatBitsToUint(gl_FragCoord.z) & 0x7f800000u) * exp2(-23.0)",
    };
    let exact = |value: f32| format!("uintBitsToFloat({}u)", value.to_bits());
    let bound = if clamp > 0.0 { "min" } else { "max" };
    let steepness = "max(abs(dFdx(gl_FragCoord.z)), abs(dFdy(gl_FragCoord.z)))";
    format!("{bound}({} * {step} + {} * {steepness}, {})", exact(constant as f32), exact(slope), exact(clamp))
}
