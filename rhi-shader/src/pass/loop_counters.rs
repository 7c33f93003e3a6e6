//! A compiler may assume that a loop ends, and drop the bounds checks around one that does not. So a loop gets a counter
//! that ends it, unless it is sure to end anyway: a counter takes time to compile, and keeps a loop from being unrolled.

use crate::{
    Result,
    ir::{self, Expr, walk},
};
use naga::{
    BinaryOperator as Op, Block, Expression, Function, Handle, Literal, LocalVariable, MathFunction, Module,
    RelationalFunction, Scalar, Statement, UnaryOperator, VectorSize,
};

pub(crate) fn are_needed(module: &Module) -> bool {
    ir::functions(module)
        .any(|function| walk::any_statement(&function.body, &mut |it| Code { module, function }.may_not_end(it)))
}

/// Each counts 2⁶⁴ rounds down, in two words.
pub(crate) fn add(module: &mut Module) -> Result<()> {
    ir::rewrite_statements(module, |b, mut statement| {
        if (Code { module: b.module, function: &b.function }).may_not_end(&statement)
            && let Statement::Loop { body, .. } = &mut statement
        {
            let most = b.literal(Some(VectorSize::Bi), Literal::U32(u32::MAX));
            let (counter, outer) = (b.hold("rounds", most), b.enter());
            let left = b.load(counter);
            let zeros = b.with_uint(left, Op::Equal, 0);
            let is_over = b.add(Expression::Relational { fun: RelationalFunction::All, argument: zeros });
            b.when(is_over, |b| b.push(Statement::Break));
            let (borrows, one) = (b.part(zeros, 0), b.uint(1));
            let borrowed = b.convert(borrows, Scalar::U32);
            let step = b.vector(vec![one, borrowed]);
            let left = b.binary(left, Op::Subtract, step);
            b.store(counter, left);
            b.extend(std::mem::take(body));
            *body = b.leave(outer);
        }
        Ok(b.perform(statement))
    })
}

struct Code<'a> {
    module: &'a Module,
    function: &'a Function,
}

impl Code<'_> {
    fn may_not_end(&self, statement: &Statement) -> bool {
        matches!(statement, Statement::Loop { body, continuing, .. } if self.ends(body, continuing) != Some(true))
    }

    /// Whether the loop steps an integer towards a bound that it cannot miss.
    fn ends(&self, body: &Block, continuing: &Block) -> Option<bool> {
        let Statement::If { condition, accept, reject } = body.iter().find(|it| !matches!(it, Statement::Emit(_)))?
        else {
            return None;
        };
        // The first is how the loops of GLSL and SPIR-V are read, and the second WGSL's.
        let goes_on = match (&self.function.expressions[*condition], &accept[..], &reject[..]) {
            (&Expression::Unary { op: UnaryOperator::LogicalNot, expr }, [Statement::Break], []) => expr,
            (_, [], [Statement::Break]) => *condition,
            _ => return None,
        };
        let (counter, test, bound) = self.use_of_variable(goes_on, body)?;
        let stepped = continuing.iter().find_map(|statement| match *statement {
            Statement::Store { pointer, value } if self.variable(pointer) == Some(counter) => Some(value),
            _ => None,
        })?;
        let (old, change, step) = self.use_of_variable(stepped, continuing)?;
        let mut writes = 0;
        for block in [body, continuing] {
            walk::statements(block, &mut |statement| {
                walk::inputs(statement, |input| writes += usize::from(self.variable(input) == Some(counter)));
            });
        }
        if old != counter || writes != 1 {
            return None;
        }
        let is_signed = self.module.types[self.function.local_variables[counter].ty].inner.scalar()? == Scalar::I32;
        let [least, most] = if is_signed { [i32::MIN.into(), i32::MAX.into()] } else { [0, i64::from(u32::MAX)] };
        // With a bound that is not known, the worst is assumed.
        let (step, highest, bound) =
            (self.integer(step).filter(|&step| step > 0)?, self.highest(bound), self.integer(bound));
        Some(match (test, change) {
            (Op::Less, Op::Add) => highest.unwrap_or(most) - 1 + step <= most,
            (Op::LessEqual, Op::Add) => highest? + step <= most,
            (Op::Greater, Op::Subtract) => bound.unwrap_or(least) + 1 - step >= least,
            (Op::GreaterEqual, Op::Subtract) => bound? - step >= least,
            (Op::Greater, Op::ShiftRight) => bound? >= 0 && step < 32,
            (Op::Greater, Op::Divide) => bound? >= 0 && step > 1,
            _ => false,
        })
    }

    /// The parts of `variable op operand`, where the variable is read in this block and so in each round.
    fn use_of_variable(&self, value: Expr, block: &Block) -> Option<(Handle<LocalVariable>, Op, Expr)> {
        let Expression::Binary { op, left, right } = self.function.expressions[value] else { return None };
        let Expression::Load { pointer } = self.function.expressions[left] else { return None };
        let emits = |it: &Statement| matches!(it, Statement::Emit(range) if range.index_range().contains(&(left.index() as u32)));
        Some((self.variable(pointer).filter(|_| block.iter().any(emits))?, op, right))
    }

    fn variable(&self, pointer: Expr) -> Option<Handle<LocalVariable>> {
        if let Expression::LocalVariable(variable) = self.function.expressions[pointer] { Some(variable) } else { None }
    }

    /// What an integer cannot be above, if that is known.
    fn highest(&self, value: Expr) -> Option<i64> {
        let of_operand = |value| match self.function.expressions[value] {
            // A binding's size is 32 bits of bytes, and an element has two at least.
            Expression::ArrayLength(_) => Some(i64::from(u32::MAX / 2)),
            _ => self.integer(value),
        };
        match self.function.expressions[value] {
            Expression::Math { fun: MathFunction::Min, arg, arg1: Some(other), .. } => {
                [arg, other].into_iter().filter_map(of_operand).min()
            }
            _ => of_operand(value),
        }
    }

    fn integer(&self, value: Expr) -> Option<i64> {
        walk::integer(self.module, self.function, value)
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    fn ends(code: &str) -> bool {
        let wgsl = format!(
            "const N = 4u; var<storage> all: array<u32>; fn reset(p: ptr<function, u32>) {{ *p = 0; }} fn f(n: u32) {{ {code} }}"
        );
        !super::are_needed(&naga::front::wgsl::parse_str(&wgsl).unwrap())
    }

    #[test]
    fn a_counter_that_must_reach_its_bound_ends_a_loop() {
        for head in [
            "var i = 0u; i < n; i++",
            "var i = 0u; i <= N; i += 3",
            "var i = n; i < arrayLength(&all); i += 64",
            "var i = n; i <= min(n, 100); i += 2",
            "var i = 9; i >= 0; i--",
            "var i = 9u; i > n; i--",
            "var i = n; i > 0; i >>= 1",
            "var i = n; i > 0; i /= 2",
        ] {
            assert!(ends(&format!("for ({head}) {{ if n == 1 {{ continue; }} }}")), "{head}");
        }
    }

    #[test]
    fn only_the_loop_that_may_not_end_gets_a_counter() {
        let wgsl = "@compute @workgroup_size(1) fn main(@builtin(local_invocation_index) n: u32) {
            for (var i = 0u; i < n; i++) { while n == 1 {} }
        }";
        let text = after(wgsl, super::add);
        assert_eq!(text.matches("var rounds").count(), 1);
        assert_has(&text, &["rounds = vec2(4294967295u); loop {", "rounds = (_e - vec2<u32>(1u, u32("]);
    }

    #[test]
    fn any_other_may_not() {
        for code in [
            "for (var i = 0u; i <= n; i++) {}",
            "for (var i = 0u; i < n; i += 2) {}",
            "for (var i = 0u; i < max(n, 9); i += 2) {}",
            "for (var i = 0u; i < min(n, 0xffffffff); i += 2) {}",
            "for (var i = 0u; i <= 0xffffffff; i++) {}",
            "for (var i = 9u; i >= 0; i--) {}",
            "for (var i = 9u; i > 0; i -= 2) {}",
            "for (var i = 0u; i < 4; i += 0) {}",
            "for (var i = 0f; i < 1e9; i += 1) {}",
            "for (var i = 9; i > -2; i >>= 1) {}",
            "for (var i = 0u; i < 4; i++) { if n == 1 { i--; } }",
            "for (var i = 0u; i < 4; i++) { reset(&i); }",
            "var j = 0u; for (var i = 0u; i < 4; j++) {}",
            "var j = 0u; for (var i = 0u; i < 4; i = j + 1) {}",
            "var i = 0u; let first = i; for (; first < 4; i++) {}",
            "var i = 0u; let first = i; for (; i < 4; i = first + 1) {}",
            "var i = 0u; loop { if i < 4 {} else {} continuing { i++; } }",
            "var i = 0u; loop { if !(i < 4) {} else { break; } continuing { i++; } }",
            "var i = 0u; loop { if i < 4 { break; } continuing { i++; } }",
            "for (var i = 0u; i < 4; i++) { while n == 1 {} }",
        ] {
            assert!(!ends(code), "{code}");
        }
    }
}
