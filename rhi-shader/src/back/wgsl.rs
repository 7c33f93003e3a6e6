//! Writing WGSL, for the backends that take it.

use crate::{
    Error, Result, Stage,
    ir::{self, stand_in},
    pass::{self, ray_calls::Callee},
};
use naga::{AddressSpace, Expression, Literal, Module, Scalar, TypeInner, back::wgsl, proc::Layouter};
use std::borrow::Cow;

/// The writer renames whatever might clash with a keyword, and leaves this alone.
const ENTRY_POINT: &str = "rhi_main";
/// Stands in a member's name, before the `@size` that it needs. naga's writer has no way to say that.
const SIZE_MARK: &str = "_rhi_size_";

/// Valid WGSL with no overrides.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Wgsl<'a> {
    /// The module, which may hold other entry points too.
    pub text: Cow<'a, str>,
    /// The name of the stage's.
    pub entry_point: &'a str,
}

impl Stage {
    /// Its WGSL, if that takes no translation.
    pub fn plain_wgsl(&self) -> Option<Wgsl<'_>> {
        let text = self.ir.wgsl.as_deref().filter(|_| !pass::discard::needs_helper(&self.ir.module, self.index))?;
        Some(Wgsl { text: text.into(), entry_point: &self.reflection().name })
    }

    /// It as WGSL.
    ///
    /// # Errors
    /// If it cannot be translated.
    pub fn wgsl(&self) -> Result<Wgsl<'_>> {
        self.plain_wgsl()
            .map_or_else(|| self.write(|| write(self.isolated()?.module)).map(|text| Wgsl::translated(text.into())), Ok)
    }
}

impl<'a> Wgsl<'a> {
    /// What [`Stage::wgsl`] gave with this text, for a stage with no [`Stage::plain_wgsl`].
    pub fn translated(text: Cow<'a, str>) -> Self {
        Self { text, entry_point: ENTRY_POINT }
    }
}

fn write(mut module: Module) -> Result<String> {
    if !pass::ray_queries::exist(&module) {
        return write_plainly(module);
    }
    stand_in::anonymise(&mut module);
    write_anonymous(module)
}

/// For a module with one entry point or none, which may call stand-ins.
pub(crate) fn write_anonymous(mut module: Module) -> Result<String> {
    let has_queries = pass::ray_queries::exist(&module);
    if has_queries {
        pass::ray_calls::introduce(&mut module, Callee::BuiltIns)?;
    }
    // The writer takes an acceleration structure for a part of a ray-tracing pipeline.
    let text = stand_in::leave_out(&write_plainly(module)?).replace("enable wgpu_ray_tracing_pipeline;", "");
    Ok(if has_queries { format!("enable wgpu_ray_query;\n{text}") } else { text })
}

pub(super) fn write_plainly(mut module: Module) -> Result<String> {
    if pass::texel_atomics::exist(&module) {
        // Away from Metal, wgpu has robust image access, and its SPIR-V for a storage texture's layers is not valid.
        pass::texel_atomics::guard(&mut module, cfg!(target_vendor = "apple"))?;
    }
    pass::long_arrays::split(&mut module)?;
    pass::lone_fences::merge(&mut module);
    pass::named_results::replace(&mut module)?;
    pass::held_constants::for_wgsl(&mut module)?;
    // The writer enables `f16` only for a declared type.
    if ir::any_expression(&module, names_half) {
        ir::add_type(&mut module, TypeInner::Scalar(Scalar::F16));
    }
    pass::long_expressions::split(&mut module);
    module.entry_points.iter_mut().for_each(|entry| entry.name = ENTRY_POINT.into());
    mark_sizes(&mut module)?;
    let text = wgsl::write_string(&module, &ir::analyse(&module)?, wgsl::WriterFlags::empty());
    Ok(with_sizes(&text.map_err(|error| Error::untranslatable(&error))?))
}

fn names_half(expression: &Expression) -> bool {
    matches!(expression, Expression::As { target: Scalar::F16, .. } | Expression::Literal(Literal::F16(_)))
}

fn mark_sizes(module: &mut Module) -> Result<()> {
    let mut layouts = Layouter::default();
    layouts.update(module.to_ctx()).map_err(|error| Error::untranslatable(&error))?;
    let shared = shared_types(module);
    for (handle, original) in module.types.clone().iter() {
        let mut ty = original.clone();
        let TypeInner::Struct { members, span } = &mut ty.inner else { continue };
        let (mut end, mut alignment) = (*span, layouts[handle].alignment);
        for member in members.iter_mut().rev() {
            let own = layouts[member.ty];
            let is_sized = !module.types[member.ty].inner.is_dynamically_sized(&module.types);
            // The author's name must not pass for a mark.
            let mut name = member.name.as_deref().unwrap_or("member").replace("rhi_size", "size");
            if shared[handle.index()] && is_sized && alignment.round_up(member.offset + own.size) < end {
                name += &format!("{SIZE_MARK}{}_bytes", end - member.offset);
            }
            (member.name, end, alignment) = (Some(name), member.offset, own.alignment);
        }
        if ty != *original {
            module.types.replace(handle, ty);
        }
    }
    Ok(())
}

fn with_sizes(text: &str) -> String {
    let (mut sized, mut in_struct) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        in_struct = line.starts_with("struct ") || in_struct && !line.starts_with('}');
        let mark = line.rsplit_once(SIZE_MARK).and_then(|(_, rest)| rest.split_once("_bytes"));
        if let Some((size, _)) = mark.filter(|_| in_struct && line.starts_with(' ')) {
            sized += &format!("@size({size})");
        }
        sized += line;
    }
    sized
}

/// For each type, whether the program sees the bytes of a value of it.
fn shared_types(module: &Module) -> Vec<bool> {
    let mut shared = vec![false; module.types.len()];
    for (_, global) in module.global_variables.iter() {
        shared[global.ty.index()] |=
            matches!(global.space, AddressSpace::Uniform | AddressSpace::Storage { .. } | AddressSpace::Immediate);
    }
    // A type refers only to earlier ones.
    for (handle, ty) in module.types.iter().rev() {
        match &ty.inner {
            _ if !shared[handle.index()] => {}
            TypeInner::Array { base, .. } => shared[base.index()] = true,
            TypeInner::Struct { members, .. } => members.iter().for_each(|member| shared[member.ty.index()] = true),
            _ => {}
        }
    }
    shared
}
