//! The structs that `modf`, `frexp` and `atomicCompareExchangeWeak` give have no name in WGSL, so a written variable
//! cannot be of one. Each becomes a plain struct, which is built from the built-in's result.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, Ty, stand_in},
};
use naga::{Expression, MathFunction as F, Module, Statement, TypeInner};

pub(crate) fn replace(module: &mut Module) -> Result<()> {
    let is_named = |ty: Ty| {
        ir::functions(module).any(|function| function.local_variables.iter().any(|(_, local)| local.ty == ty))
            || module.types.iter().any(|(_, it)| matches!(it.inner, TypeInner::Array { base, .. } if base == ty))
    };
    let named = module.special_types.predeclared_types.iter().filter(|(_, ty)| is_named(**ty));
    let mut twins = Vec::new();
    for (kind, plain) in Vec::from_iter(named.map(|(kind, ty)| (kind.clone(), *ty))) {
        module.special_types.predeclared_types.shift_remove(&kind);
        let renamed = naga::Type { name: Some(stand_in::name('r', plain.index())), ..module.types[plain].clone() };
        stand_in::replace_type(module, plain, renamed);
        twins.push((module.generate_predeclared_type(kind), plain));
    }
    if twins.is_empty() { Ok(()) } else { ir::rewrite(module, &mut Twins(twins)) }
}

/// Each built-in struct with its plain one.
struct Twins(Vec<(Ty, Ty)>);

impl Twins {
    fn plain(&self, b: &mut Builder, result: Expr) -> Expr {
        let own = b.type_handle(result);
        self.0.iter().find(|(built_in, _)| *built_in == own).map_or(result, |&(_, plain)| {
            let parts = [0, 1].map(|index| b.part(result, index));
            b.compose(plain, parts.into())
        })
    }
}

impl Rewrite for Twins {
    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let (splits, value) =
            (matches!(expression, Expression::Math { fun: F::Modf | F::Frexp, .. }), b.add(expression));
        Ok(if splits { self.plain(b, value) } else { value })
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let is_atomic = matches!(statement, Statement::Atomic { .. });
        Ok(b.perform(statement).map(|result| if is_atomic { self.plain(b, result) } else { result }))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::after;

    #[test]
    fn what_is_written_can_be_read() {
        let wgsl = "var<workgroup> lock: atomic<u32>;
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {
                var parts = modf(f32(i)); let both = array(frexp(parts.fract), frexp(parts.whole));
                var last = atomicCompareExchangeWeak(&lock, 0, u32(both[i].exp));
                while !last.exchanged { last = atomicCompareExchangeWeak(&lock, 0, 1); }
            }";
        let mut module = naga::front::wgsl::parse_str(wgsl).unwrap();
        super::replace(&mut module).unwrap();
        let text = after(&crate::back::wgsl::write_anonymous(module).unwrap(), |_| ());
        assert_eq!(text.matches("struct ").count(), 3, "{text}");
    }
}
