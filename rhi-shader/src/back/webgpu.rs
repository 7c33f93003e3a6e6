//! Writing WGSL for a browser, which takes only what the specification has.

use super::{Program, wgsl};
use crate::{
    Layouts, Result,
    guard::contain,
    ir::{
        self, Builder, Expr, Global, Rewrite,
        words::{Buffer, Place},
    },
};
use naga::{AddressSpace, Expression, Module, Scalar, StructMember, TypeInner};

/// Where a stage finds its immediates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Immediates {
    /// The browser's own.
    Native,
    /// A uniform buffer at this group and binding.
    Uniform([u32; 2]),
}

/// The WGSL of one stage, for a device that has subgroups or not.
///
/// # Errors
/// If it cannot be translated.
pub fn write(Program { mut module, .. }: Program, immediates: Immediates, has_subgroups: bool) -> Result<String> {
    contain(|| {
        super::plain_numbers::replace(&mut module)?;
        if module.global_variables.iter().any(|(_, global)| global.space == AddressSpace::Immediate) {
            ir::rewrite(&mut module, &mut Words { immediates, layouts: Layouts::default(), variable: None })?;
            ir::compact(&mut module);
        }
        let text = wgsl::write_plainly(module)?;
        // The other backends leave such a value undefined, and do not refuse the shader.
        let subgroups = if has_subgroups { "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n" } else { "" };
        Ok(format!("diagnostic(off, derivative_uniformity);\n{subgroups}{text}"))
    })
}

/// Reads the immediates as plain words, since neither address space takes every type and layout.
struct Words {
    immediates: Immediates,
    layouts: Layouts,
    variable: Option<Global>,
}

fn fields(module: &mut Module, count: u32) -> ir::Ty {
    let ty = ir::add_type(module, TypeInner::Scalar(Scalar::U32));
    let member = |index| StructMember { name: Some(format!("word{index}")), ty, binding: None, offset: index * 4 };
    ir::add_type(module, TypeInner::Struct { members: (0..count).map(member).collect(), span: count * 4 })
}

impl Rewrite for Words {
    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let Expression::Load { pointer } = expression else { return Ok(b.add(expression)) };
        let (root, steps) = b.path(pointer);
        let original = match b.function.expressions[root] {
            Expression::GlobalVariable(global) if b.space(root) == Some(AddressSpace::Immediate) => global,
            _ => return Ok(b.add(expression)),
        };
        let layout = self.layouts.of(b.module, b.module.global_variables[original].ty);
        let words = layout.size().div_ceil(4);
        let variable = *self.variable.get_or_insert_with(|| {
            let (space, ty, at) = match self.immediates {
                Immediates::Native => (AddressSpace::Immediate, fields(b.module, words), None),
                Immediates::Uniform(at) => (AddressSpace::Uniform, b.rows_type(layout.size()), Some(at)),
            };
            ir::add_global(b.module, "immediates", space, ty, at)
        });
        let (all, ty) = (b.global(variable), b.pointee(pointer));
        let buffer = if self.immediates == Immediates::Native { Buffer::Fields(all, words) } else { Buffer::Rows(all) };
        steps.into_iter().try_fold(Place::new(buffer, layout), |place, step| place.step(b, step))?.read(b, ty)
    }
}
