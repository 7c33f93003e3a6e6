//! Mesa 22's GLSL linker crashes on an index into a vector that it finds to be one value repeated, also through a
//! variable. Choosing among the components is what a driver makes of such an index anyway.

use crate::{
    Result,
    ir::{self, Builder, Expr},
};
use naga::{AddressSpace, BinaryOperator as Op, Expression, Module, Scalar, TypeInner};

pub(crate) fn select(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, expression| {
        Ok(match expression {
            Expression::Access { base, index } if matches!(b.type_of(base), TypeInner::Vector { .. }) => {
                chosen(b, base, index)
            }
            Expression::Load { pointer }
                if let Expression::Access { base, index } = b.function.expressions[pointer]
                    && is_own_vector(b, base) =>
            {
                let vector = b.load(base);
                chosen(b, vector, index)
            }
            other => b.add(other),
        })
    })
}

/// Another invocation may be writing the other components of any other.
fn is_own_vector(b: &mut Builder, pointer: Expr) -> bool {
    let ty = b.pointee(pointer);
    matches!(b.module.types[ty].inner, TypeInner::Vector { .. })
        && matches!(b.space(pointer), Some(AddressSpace::Function | AddressSpace::Private))
}

fn chosen(b: &mut Builder, vector: Expr, index: Expr) -> Expr {
    let (components, index) = (b.components(vector), b.convert(index, Scalar::U32));
    (1..).zip(&components[1..]).fold(components[0], |earlier, (place, &component)| {
        let is_it = b.with_uint(index, Op::Equal, place);
        b.select(is_it, component, earlier)
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn only_an_index_into_shared_memory_stays() {
        let wgsl =
            "var<workgroup> all: vec2u; @compute @workgroup_size(2) fn main(@builtin(local_invocation_index) i: u32) {
            var own = vec2(i); all[i] = own[i] + vec2(i)[i] + all[i];
        }";
        let text = after(wgsl, super::select);
        assert_eq!(text.matches("select(").count(), 2);
        assert_has(&text, &["[i] = ", "[i];"]);
    }
}
