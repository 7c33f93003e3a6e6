//! GLSL ES 1.00 had no constant arrays, so people fill a variable with one assignment for each value. Compilers take
//! minutes over a long row of those, and each invocation makes its own copy. So such a variable becomes a constant.
//!
//! What is left of it is a flag that the row raises, so that a read before the row still gives zero.

mod survey;

use super::zero_variables::{self, SMALL_WORDS};
use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, frames::Sizes, tables},
    limits::MAX_ARRAY_BYTES,
};
use naga::{Constant, Expression, FastHashMap, Function, Handle, Module, Scalar, Statement, TypeInner};
use survey::Variable;

/// For a module with one entry point, whose numbers have 32 bits.
pub(crate) fn make_constant(module: &mut Module) -> Result<()> {
    if !zero_variables::is_needed(module) {
        return Ok(());
    }
    // This turns the first values of local variables into stores.
    ir::rewrite_statements(module, |b, statement| Ok(b.perform(statement)))?;
    let sizes = Sizes::of(module);
    let in_rows = |ty| u64::from(sizes.words(ty).next_multiple_of(4));
    let mut table_words: u64 = tables::in_use(module, &sizes).into_iter().map(|(ty, _)| in_rows(ty)).sum();
    let mut pass = Replace::default();
    for (variable, fill) in survey::fills(module, &ir::analyse(module)?, &sizes) {
        let more_words = if fill.whole.is_some() { 0 } else { in_rows(fill.ty) };
        // A table that is mostly zeroes costs more than the loop that clears a variable.
        let is_worth_it = fill.given > (fill.words.len() / 2).max(SMALL_WORDS as usize);
        if is_worth_it && 4 * (table_words + more_words) <= MAX_ARRAY_BYTES {
            table_words += more_words;
            let mut b = Builder::new(module, Function::default());
            let init = fill.whole.unwrap_or_else(|| tables::assemble(&mut b, fill.ty, &mut fill.words.into_iter()));
            let flag = b.ty(TypeInner::Scalar(Scalar::BOOL));
            let constant = tables::add(module, "table", fill.ty, init);
            pass.tables.insert(constant, Table { variable, has_flag: fill.row.is_some(), is_raised: false });
            if let Variable::Private(global) = variable {
                (module.global_variables[global].ty, module.global_variables[global].init) = (flag, None);
            }
        }
    }
    if !pass.tables.is_empty() {
        ir::rewrite(module, &mut pass)?;
        ir::compact(module);
    }
    Ok(())
}

struct Table {
    variable: Variable,
    has_flag: bool,
    is_raised: bool,
}

impl Table {
    fn flag(&self, b: &mut Builder) -> Expr {
        b.add(match self.variable {
            Variable::Private(global) => Expression::GlobalVariable(global),
            Variable::Local(_, local) => Expression::LocalVariable(local),
        })
    }
}

#[derive(Default)]
struct Replace {
    tables: FastHashMap<Handle<Constant>, Table>,
    functions_started: usize,
}

impl Replace {
    /// The table that has taken the place of a pointer's variable.
    fn behind(&mut self, b: &Builder, pointer: Expr) -> Option<&mut Table> {
        let Expression::Constant(constant) = b.function.expressions[b.path(pointer).0] else { return None };
        self.tables.get_mut(&constant)
    }
}

impl Rewrite for Replace {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        for table in self.tables.values() {
            if let Variable::Local(function, local) = table.variable
                && function == self.functions_started
            {
                b.function.local_variables[local].ty = b.ty(TypeInner::Scalar(Scalar::BOOL));
            }
        }
        self.functions_started += 1;
        Ok(b.keep_arguments(source))
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        if let Some(variable) = Variable::of(&expression, self.functions_started - 1)
            && let Some((&constant, _)) = self.tables.iter().find(|(_, table)| table.variable == variable)
        {
            return Ok(b.add(Expression::Constant(constant)));
        }
        let Expression::Load { pointer: part } = expression else { return Ok(b.add(expression)) };
        Ok(match self.behind(b, part) {
            None => b.add(expression),
            Some(table) if table.has_flag => {
                let (ty, flag) = (b.type_handle(part), table.flag(b));
                let (zero, is_filled) = (b.zero(ty), b.load(flag));
                let held = b.hold("part", zero);
                b.when(is_filled, |b| b.store(held, part));
                b.load(held)
            }
            Some(_) => part,
        })
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        if let Statement::Store { pointer, .. } = statement
            && let Some(table) = self.behind(b, pointer)
        {
            if !std::mem::replace(&mut table.is_raised, true) {
                let flag = table.flag(b);
                b.raise(flag);
            }
            return Ok(None);
        }
        Ok(b.perform(statement))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    /// `FILL` gives most of `a` its values, and `LIST` is a constructor of them all.
    fn changed(outside: &str, body: &str) -> String {
        let fill = String::from_iter((0..300).map(|at| format!("a[{at}] = vec2({at}, 7);")));
        let wgsl = format!(
            "alias Long = array<vec2i, 302>; var<private> other: i32; {outside}
            @fragment fn main(@location(0) @interpolate(flat) i: u32) -> @location(0) i32 {{ {body} }}"
        );
        let list = format!("Long({})", "vec2(1, 2),".repeat(302));
        after(&wgsl.replace("FILL", &fill).replace("LIST", &list), |module| super::make_constant(module).unwrap())
    }

    #[test]
    fn the_last_store_to_each_number_counts_and_a_flag_stands_for_them_all() {
        let outside = "var<private> a: Long; fn fill() { a[1].y = 5; FILL other = 1; a[299].x = -4; other = a[2].x; }";
        let text = changed(outside, "if i > 0 { fill(); } return a[i].y;");
        assert_has(&text, &["vec2<i32>(1i, 7i),", "vec2<i32>(-4i, 7i), vec2<i32>(0i, 0i), vec2<i32>(0i, 0i));"]);
        assert_has(&text, &["var<private> a: bool;", "a = true; other = 1i;", "if _e { part = table[i].y; }"]);
    }

    #[test]
    fn an_array_that_keeps_its_first_value_becomes_a_table() {
        assert_has(&changed("var<private> a = LIST;", "return a[i].y;"), &["return table[i].y;"]);
        assert_has(&changed("", "var a = LIST; return a[i].y;"), &["var a: bool;", "part = table[i].y;"]);
    }

    #[test]
    fn one_that_may_be_seen_with_other_values_stays() {
        let private = "var<private> a: Long;";
        for (outside, body) in [
            (private, "FILL a[i].x = 1;"),
            (private, "FILL a[3].x = other;"),
            (private, "FILL other = a[i].x; a[3].x = 1;"),
            (private, "FILL if i > 0 { a[3].x = 1; }"),
            (private, "if i > 0 { FILL } a[3].x = 1;"),
            (private, "a[300].x = 1; if i > 0 { return 0; } FILL"),
            (private, "FILL let copy = a; other = copy[i].x;"),
            (private, "a[3].x = 1;"),
            ("var<private> a: Long; fn peek() { other = a[0].y; }", "FILL peek(); a[0].y = 1;"),
            ("var<private> a: Long; fn change() { a[0].y = 1; }", "FILL change();"),
            ("fn change(all: ptr<function, Long>) { all[0].y = 1; }", "var a: Long; FILL change(&a);"),
            ("var<private> a = LIST;", "other = a[i].x; FILL"),
            ("var<private> a: array<vec2i, 700>;", "FILL"),
        ] {
            assert!(!changed(outside, &format!("{body} return a[i].y;")).contains("table"), "{outside} {body}");
        }
    }

    #[test]
    fn tables_stay_within_their_limit() {
        let with_others = |count: usize| {
            let outside = format!("const others = array<u32, {count}>(); var<private> a: Long;");
            changed(&outside, "FILL return a[others[i]].y;").contains("table")
        };
        assert_eq!([13_732, 13_733].map(with_others), [true, false]);
    }
}
