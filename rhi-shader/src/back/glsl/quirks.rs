//! What naga's writer of GLSL gets wrong, said in another way.

use crate::{Result, ir};
use naga::{
    BinaryOperator, Binding, BuiltIn, Expression, MathFunction as F, Module, Sampling, Scalar, ShaderStage, TypeInner,
};

pub(super) fn avoid(module: &mut Module) -> Result<()> {
    simplify_bindings(module);
    ir::rewrite_expressions(module, |b, expression| {
        let (value, name) = match expression {
            // It mistakes the type of a splat that is a texel offset.
            Expression::Splat { size, value } => return Ok(b.vector(vec![value; size as usize])),
            // It would take it as signed.
            Expression::Math { fun: F::Abs, arg, .. } if b.shape(arg).1 == Scalar::U32 => return Ok(arg),
            // Its signed form needs GLSL 4.50.
            Expression::Math { fun: fun @ F::CountLeadingZeros, arg, .. } if b.shape(arg).1 == Scalar::I32 => {
                let bits = b.convert(arg, Scalar::U32);
                let count = b.math(fun, bits, &[]);
                return Ok(b.convert(count, Scalar::I32));
            }
            // It leaves these without brackets.
            Expression::Math { fun: F::Pack4xU8 | F::Pack4xU8Clamp, .. } => (b.add(expression), "bytes"),
            // It repeats the operands of these, so a chain of them would grow exponentially.
            Expression::Binary { op, right, .. }
                if op == BinaryOperator::Modulo
                    || matches!(b.type_of(right), TypeInner::Vector { scalar: Scalar::BOOL, .. }) =>
            {
                (b.add(expression), "result")
            }
            _ => return Ok(b.add(expression)),
        };
        Ok(b.name(value, name))
    })
}

fn simplify_bindings(module: &mut Module) {
    let naga::EntryPoint { stage, function, .. } = &mut module.entry_points[0];
    let simplify = |binding: &mut Option<Binding>| match binding {
        // The context takes flat values from the first vertex.
        Some(Binding::Location { sampling: sampling @ Some(Sampling::First), .. }) => {
            *sampling = Some(Sampling::Either)
        }
        // Only outputs can be invariant in GLSL.
        Some(Binding::BuiltIn(BuiltIn::Position { invariant })) => *invariant &= *stage == ShaderStage::Vertex,
        _ => {}
    };
    let results = function.result.iter_mut().map(|result| &mut result.binding);
    function.arguments.iter_mut().map(|argument| &mut argument.binding).chain(results).for_each(simplify);
    for (handle, original) in module.types.clone().iter() {
        let mut simplified = original.clone();
        if let TypeInner::Struct { members, .. } = &mut simplified.inner {
            members.iter_mut().for_each(|member| simplify(&mut member.binding));
        }
        if simplified != *original {
            module.types.replace(handle, simplified);
        }
    }
}
