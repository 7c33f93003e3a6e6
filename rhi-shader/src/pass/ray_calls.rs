//! Ray queries as calls, since naga's writer of WGSL has no text for them.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, stand_in::StandIns},
};
use naga::{Expression, Module, RayQueryFunction as F, Scalar, Statement, TypeInner};

/// What the calls go to.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Callee {
    BuiltIns,
    /// Functions like those for each variable, whose names end in its number and which do not take it.
    OnePerQuery,
}

/// For an anonymous module. It gives the number of queries.
pub(crate) fn introduce(module: &mut Module, callee: Callee) -> Result<usize> {
    let mut pass = Calls { callee, stand_ins: StandIns::default(), queries: Vec::new(), functions: 0 };
    ir::rewrite(module, &mut pass)?;
    pass.stand_ins.finish(module);
    Ok(pass.queries.len())
}

struct Calls {
    callee: Callee,
    stand_ins: StandIns,
    /// The function and the variable of each.
    queries: Vec<(usize, Expression)>,
    functions: usize,
}

impl Calls {
    fn call(
        &mut self,
        b: &mut Builder,
        name: &str,
        query: Expr,
        rest: &[Expr],
        result: Option<ir::Ty>,
    ) -> Option<Expr> {
        if self.callee == Callee::BuiltIns {
            return self.stand_ins.call(b, &format!("rayQuery{name}"), [&[query], rest].concat(), result);
        }
        let variable = (self.functions, b.function.expressions[query].clone());
        let number = self.queries.iter().position(|known| *known == variable).unwrap_or_else(|| {
            self.queries.push(variable);
            self.queries.len() - 1
        });
        self.stand_ins.call(b, &format!("rayQuery{name}_{number}x"), rest.into(), result)
    }
}

impl Rewrite for Calls {
    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let Expression::RayQueryGetIntersection { query, committed } = expression else { return Ok(b.add(expression)) };
        let name = if committed { "GetCommittedIntersection" } else { "GetCandidateIntersection" };
        let hit = self.call(b, name, query, &[], b.module.special_types.ray_intersection);
        hit.ok_or_else(|| error!(Invalid, "a ray query has no type for its hit"))
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let Statement::RayQuery { query, fun } = statement else { return Ok(b.perform(statement)) };
        Ok(match fun {
            F::Initialize { acceleration_structure, descriptor } => {
                self.call(b, "Initialize", query, &[acceleration_structure, descriptor], None)
            }
            F::Proceed { .. } => {
                let result = b.ty(TypeInner::Scalar(Scalar::BOOL));
                self.call(b, "Proceed", query, &[], Some(result))
            }
            F::GenerateIntersection { hit_t } => self.call(b, "GenerateIntersection", query, &[hit_t], None),
            F::ConfirmIntersection => self.call(b, "ConfirmIntersection", query, &[], None),
            F::Terminate => self.call(b, "Terminate", query, &[], None),
            // It only forgets a ray that should not be asked about.
            F::Begin => None,
        })
    }

    fn end(&mut self, _: &mut Builder) {
        self.functions += 1;
    }
}
