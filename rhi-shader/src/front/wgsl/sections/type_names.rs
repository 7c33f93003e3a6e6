//! Spelling the types of stand-ins. naga tells an array of an alias from one of what it stands for, so aliases stay.

use crate::ir::Ty;
use naga::{Handle, Module, Override, Type, TypeInner, common::wgsl::TypeContext, proc::TypeResolution};
use std::fmt::{Result, Write};

pub(super) struct TypeNames<'a>(pub &'a Module);

impl TypeNames<'_> {
    pub fn of_value(&self, ty: &TypeResolution) -> String {
        let name = self.type_resolution_to_string(ty);
        // naga closes a pointer to a matrix's column once too often.
        name[..name.len() + name.matches('<').count() - name.matches('>').count()].into()
    }
}

impl TypeContext for TypeNames<'_> {
    fn lookup_type(&self, ty: Ty) -> &Type {
        &self.0.types[ty]
    }

    fn type_name(&self, ty: Ty) -> &str {
        self.0.types[ty].name.as_deref().unwrap_or_default()
    }

    fn write_type<W: Write>(&self, ty: Ty, out: &mut W) -> Result {
        match &self.0.types[ty] {
            Type { name: Some(name), .. } => out.write_str(name),
            Type { inner, .. } => self.write_type_inner(inner, out),
        }
    }

    fn write_override<W: Write>(&self, count: Handle<Override>, out: &mut W) -> Result {
        self.0.to_ctx().write_override(count, out)
    }

    fn write_unnamed_struct<W: Write>(&self, inner: &TypeInner, out: &mut W) -> Result {
        self.0.to_ctx().write_unnamed_struct(inner, out)
    }
}
