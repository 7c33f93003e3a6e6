//! What naga's SPIR-V leaves of a ray query's earlier use. A ray that is not valid would keep the hit of the one before,
//! and a query that is terminated would give none until it proceeds once more.

use crate::{
    Result,
    ir::{self, Builder, Expr},
};
use naga::{Module, RayQueryFunction as F, Statement, TypeInner};

pub(crate) fn exist(module: &Module) -> bool {
    module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::RayQuery { .. }))
}

/// naga keeps the types of rays for good, and asks for the extension wherever it finds them.
pub(crate) fn forget_if_unused(module: &mut Module) {
    if !exist(module) && module.special_types.ray_desc.or(module.special_types.ray_intersection).is_some() {
        (module.special_types.ray_desc, module.special_types.ray_intersection) = (None, None);
        ir::compact(module);
    }
}

pub(crate) fn complete(module: &mut Module) -> Result<()> {
    let step = |b: &mut Builder, query: Expr, fun| b.perform(Statement::RayQuery { query, fun });
    ir::rewrite_statements(module, |b, statement| {
        Ok(match statement {
            Statement::RayQuery { query, fun: fun @ F::Initialize { .. } } => {
                step(b, query, F::Begin).or(step(b, query, fun))
            }
            Statement::RayQuery { query, fun: F::Terminate } => {
                step(b, query, F::Terminate);
                step(b, query, F::Proceed { result: query });
                None
            }
            other => b.perform(other),
        })
    })
}
