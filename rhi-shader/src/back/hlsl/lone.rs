//! In a workgroup of one invocation, Direct3D's compiler loses a store to workgroup memory that is inside a `switch`. So
//! such a workgroup gets a second invocation, which returns at once.

use crate::{
    Result,
    ir::{self, Builder, Expr, Ty},
};
use naga::{AddressSpace, BinaryOperator, Binding, BuiltIn, Module, Scalar, Statement, TypeInner};

pub(super) fn add_companion(module: &mut Module) -> Result<()> {
    let shares = module.global_variables.iter().any(|(_, global)| global.space == AddressSpace::WorkGroup);
    if !shares || module.entry_points[0].workgroup_size != [1; 3] {
        return Ok(());
    }
    module.entry_points[0].workgroup_size = [1, 1, 2];
    // Nobody is left to wait for.
    ir::rewrite_statements(module, |b, statement| {
        Ok(match statement {
            Statement::ControlBarrier(scope) => b.perform(Statement::MemoryBarrier(scope)),
            Statement::WorkGroupUniformLoad { pointer, .. } => Some(b.load(pointer)),
            other => b.perform(other),
        })
    })?;
    ir::rewrite_entry_point(module, |b, source| {
        let (arguments, index) =
            (b.keep_arguments(source), b.built_in(BuiltIn::LocalInvocationIndex, TypeInner::Scalar(Scalar::U32)));
        let is_second = b.with_uint(index, BinaryOperator::NotEqual, 0);
        b.when(is_second, Builder::return_zero);
        Ok(arguments
            .into_iter()
            .zip(&source.arguments)
            .map(|(value, it)| as_before(b, value, it.ty, &it.binding))
            .collect())
    })
}

/// An input as the lone invocation would have had it.
fn as_before(b: &mut Builder, value: Expr, ty: Ty, binding: &Option<Binding>) -> Expr {
    if let TypeInner::Struct { members, .. } = b.module.types[ty].inner.clone() {
        let member = |(index, member): (u32, naga::StructMember)| {
            let part = b.part(value, index);
            as_before(b, part, member.ty, &member.binding)
        };
        let members = (0..).zip(members).map(member).collect();
        return b.compose(ty, members);
    }
    if *binding != Some(Binding::BuiltIn(BuiltIn::GlobalInvocationId)) {
        return value;
    }
    let mut parts = b.components(value);
    parts[2] = b.with_uint(parts[2], BinaryOperator::ShiftRight, 1);
    b.vector(parts)
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_a_lone_invocation_gets_a_companion() {
        let wgsl = |size| {
            format!(
                "var<workgroup> w: u32; @compute @workgroup_size({size}) fn main(@builtin(global_invocation_id) id: vec3u) {{
                    w = id.z + workgroupUniformLoad(&w);
                }}"
            )
        };
        let text = after(&wgsl(1), super::add_companion);
        assert_has(&text, &["@workgroup_size(1, 1, 2)", "if (built_in != 0u) { return; }", "(id.z >> 1u)"]);
        assert!(!text.contains("workgroupUniformLoad"));
        assert_eq!(after(&wgsl(2), super::add_companion), after(&wgsl(2), |_| ()));
    }
}
