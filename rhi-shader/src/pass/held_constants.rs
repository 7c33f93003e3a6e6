//! Constants that must not be seen as such go through a variable.
//!
//! WGSL refuses a constant expression that overflows or divides by zero, though the same is defined at run time. The IR
//! forgets that a `let` made one a run-time expression, and other languages have no such rule.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, walk},
};
use naga::{BinaryOperator as Op, Expression, Function, MathFunction, Module};

/// Whether validation may take a `let`, or a vector that is only in part constant, for a wrong constant.
pub(crate) fn are_mistaken(module: &Module) -> bool {
    ir::functions(module).any(|function| {
        let is_let = |value| any_part(function, value, &|part| function.named_expressions.contains_key(&part));
        function.expressions.iter().any(|(_, expression)| match *expression {
            Expression::Binary { op, right, .. } => {
                is_wrong_operand(module, function, op, right)
                    && (is_let(right) || !walk::is_plain_constant(module, function, right))
            }
            Expression::Access { index, .. } => walk::is_plain_constant(module, function, index) && is_let(index),
            _ => false,
        })
    })
}

/// Hides divisors of zero, shifts past the width and indices out of range.
pub(crate) fn for_validation(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, mut expression| {
        match &mut expression {
            Expression::Binary { op, right, .. } if is_wrong_operand(b.module, &b.function, *op, *right) => {
                hold(b, right)
            }
            Expression::Access { base, index } if walk::is_plain_constant(b.module, &b.function, *index) => {
                let ty = b.pointee(*base);
                let count = b.module.types[ty].inner.components().unwrap_or(1 << 31);
                if walk::integer(b.module, &b.function, *index).is_none_or(|index| !(0..count.into()).contains(&index))
                {
                    hold(b, index);
                }
            }
            _ => {}
        }
        Ok(b.add(expression))
    })
}

/// Leaves nothing for a reader of WGSL to evaluate.
pub(crate) fn for_wgsl(module: &mut Module) -> Result<()> {
    ir::rewrite(module, &mut Unevaluated(Vec::new()))
}

/// For each expression so far, whether it is constant.
struct Unevaluated(Vec<bool>);

impl Rewrite for Unevaluated {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        self.0.clear();
        Ok(b.keep_arguments(source))
    }

    fn expression(&mut self, b: &mut Builder, mut expression: Expression) -> Result<Expr> {
        use {Expression as E, MathFunction as F};
        let has_only_constants = |known: &[bool], expression: &E| {
            let mut all = true;
            walk::operands(expression, |operand| all &= known[operand.index()]);
            all
        };
        for value in b.function.expressions.range_from(self.0.len()) {
            self.0.push(match &b.function.expressions[value] {
                E::Literal(_) | E::Constant(_) | E::ZeroValue(_) => true,
                part @ (E::Compose { .. } | E::Splat { .. } | E::AccessIndex { .. } | E::Swizzle { .. }) => {
                    has_only_constants(&self.0, part)
                }
                _ => false,
            });
        }
        let (is_constant, known) = (has_only_constants(&self.0, &expression), |value: &Expr| self.0[value.index()]);
        match &mut expression {
            E::AccessIndex { base, .. } if matches!(b.function.expressions[*base], E::ZeroValue(_)) => hold(b, base),
            E::Access { index: operand, .. }
            | E::Unary { expr: operand, .. }
            | E::Binary { right: operand, .. }
            | E::Select { condition: operand, .. }
            | E::Relational { argument: operand, .. }
            | E::Math { arg: operand, .. }
            | E::As { expr: operand, .. }
            | E::Bitcast { expr: operand, .. }
                if is_constant =>
            {
                hold(b, operand)
            }
            // A part of a constant has not been looked at for validation.
            E::Access { index: operand, .. }
            | E::Binary { op: Op::Divide | Op::Modulo | Op::ShiftLeft | Op::ShiftRight, right: operand, .. }
                if known(operand) && !walk::is_plain_constant(b.module, &b.function, *operand) =>
            {
                hold(b, operand)
            }
            _ => {}
        }
        // These must be in order, or within the width, if both are constant.
        if let E::Math { fun: F::Clamp | F::ExtractBits, arg1: Some(first), arg2: Some(second), .. }
        | E::Math { fun: F::InsertBits, arg2: Some(first), arg3: Some(second), .. }
        | E::Math { fun: F::SmoothStep, arg: first, arg1: Some(second), .. } = &mut expression
            && self.0.get(first.index()).is_some_and(|&is_constant| is_constant && known(second))
        {
            hold(b, second);
        }
        Ok(b.add(expression))
    }
}

fn hold(b: &mut Builder, value: &mut Expr) {
    let variable = b.hold("held", *value);
    *value = b.load(variable);
}

fn any_part(function: &Function, value: Expr, test: &impl Fn(Expr) -> bool) -> bool {
    test(value)
        || match function.expressions[value] {
            Expression::Splat { value, .. } => any_part(function, value, test),
            Expression::Compose { ref components, .. } if components.len() <= 4 => {
                components.iter().any(|&part| any_part(function, part, test))
            }
            _ => false,
        }
}

fn is_wrong_operand(module: &Module, function: &Function, op: Op, right: Expr) -> bool {
    let is_wrong = match op {
        Op::Divide | Op::Modulo => |value| value == 0,
        Op::ShiftLeft | Op::ShiftRight => |value| value >= 32,
        _ => return false,
    };
    any_part(function, right, &|part| match function.expressions[part] {
        Expression::Constant(constant) if module.types[module.constants[constant].ty].inner.components().is_some() => {
            module.types[module.constants[constant].ty].inner.scalar_kind() != Some(naga::ScalarKind::Float)
        }
        _ => walk::integer(module, function, part).is_some_and(is_wrong),
    })
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    fn shader(body: &str) -> String {
        format!("@fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) u32 {{ {body} }}")
    }

    #[test]
    fn a_let_may_be_zero_and_a_literal_may_not() {
        let wgsl = shader("let zero = 0u; let far = 5; return i / zero + vec2(i)[far] + i % 3;");
        assert_has(&after(&wgsl, super::for_validation), &["held = 0u;", "held_1 = 5i;", "(i % 3u)"]);
        assert!(crate::Module::new(&crate::Source::wgsl(wgsl)).is_ok());
        assert!(crate::Module::new(&crate::Source::wgsl(shader("return i / 0;"))).is_err());
    }

    #[test]
    fn written_wgsl_has_nothing_to_evaluate() {
        let text = after(&shader("let big = 0xffffffffu; return (big << 4) + i;"), super::for_wgsl);
        assert_has(&text, &["held = 4u;", "(4294967295u << _e) + i"]);
    }
}
