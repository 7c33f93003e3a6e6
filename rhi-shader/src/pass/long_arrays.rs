//! WGSL need not take a constructor of more than 2047 values, though other languages have longer tables. Such a table is
//! written as rows.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, walk},
};
use naga::{
    ArraySize, BinaryOperator as Op, Constant, Expression, FastHashMap, Function, Handle, Module, Scalar, Span,
    Statement, TypeInner,
};
use std::num::NonZero;

const LONGEST: usize = 2047;
const ROW: u32 = 256;

fn is_long(expression: &Expression) -> bool {
    matches!(expression, Expression::Compose { components, .. } if components.len() > LONGEST)
}

/// For a module with one entry point.
pub(crate) fn split(module: &mut Module) -> Result<()> {
    if !module.global_expressions.iter().any(|(_, it)| is_long(it)) && !ir::any_expression(module, is_long) {
        return Ok(());
    }
    let mut tables = Tables::default();
    for (handle, expression) in module.global_expressions.clone().iter() {
        let mut holds_long = is_long(expression);
        walk::operands(expression, |part| holds_long |= tables.holds_long[part.index()]);
        tables.holds_long.push(holds_long);
        if let (Expression::Compose { ty, components }, true) = (expression, is_long(expression)) {
            tables.rows.insert(handle, (in_rows(module, *ty, components), components.len() as u32));
        }
    }
    super::indexed_copies::remove_private(module, |constant| tables.has_long(constant.init))?;
    ir::rewrite(module, &mut tables)?;
    // naga keeps any constant that has a name.
    module.constants.iter_mut().filter(|(_, it)| tables.has_long(it.init)).for_each(|(_, it)| it.name = None);
    ir::compact(module);
    Ok(())
}

/// The last row is filled up with the first value.
fn in_rows(module: &mut Module, mut ty: ir::Ty, values: &[Expr]) -> Handle<Constant> {
    let mut level = values.to_vec();
    level.resize(values.len().next_multiple_of(ROW as usize), values[0]);
    let (mut base, mut stride) = match module.types[ty].inner {
        TypeInner::Array { base, stride, .. } => (base, stride),
        _ => (ty, 0),
    };
    for count in [ROW, level.len() as u32 / ROW] {
        let size = NonZero::new(count).map_or(ArraySize::Dynamic, ArraySize::Constant);
        ty = ir::add_type(module, TypeInner::Array { base, size, stride });
        let row = |row: &[Expr]| Expression::Compose { ty, components: row.into() };
        let rows = level.chunks(count as usize).map(row);
        level = rows.map(|row| module.global_expressions.append(row, Span::UNDEFINED)).collect();
        (base, stride) = (ty, stride * count);
    }
    ir::tables::add(module, "table", ty, level[0])
}

/// It knows values by their handles among the module's expressions.
#[derive(Default)]
struct Tables {
    holds_long: Vec<bool>,
    /// For each long array, its rows and its length.
    rows: FastHashMap<Expr, (Handle<Constant>, u32)>,
}

impl Tables {
    fn has_long(&self, value: Expr) -> bool {
        self.holds_long.get(value.index()) == Some(&true)
    }

    fn long_constant(&self, b: &Builder, value: Expr) -> Option<Expr> {
        let Expression::Constant(constant) = b.function.expressions[value] else { return None };
        Some(b.module.constants[constant].init).filter(|&init| self.has_long(init))
    }

    fn element(b: &mut Builder, rows: Handle<Constant>, index: Expr) -> Expr {
        let (rows, index) = (b.add(Expression::Constant(rows)), b.convert(index, Scalar::U32));
        let [row, column] = [Op::Divide, Op::Modulo].map(|op| b.with_uint(index, op, ROW));
        let row = b.element(rows, row);
        b.element(row, column)
    }

    fn fill(&self, b: &mut Builder, pointer: Expr, value: Expr) -> Result<()> {
        if let Some(&(rows, count)) = self.rows.get(&value) {
            let first = b.uint(0);
            return b.repeat(first, 1, count, |b, index| {
                let (to, value) = (b.element(pointer, index), Self::element(b, rows, index));
                b.store(to, value);
                Ok(())
            });
        }
        match b.module.global_expressions[value].clone() {
            Expression::Compose { components, .. } if self.has_long(value) => {
                components.into_iter().zip(0..).try_for_each(|(part, index)| {
                    let to = b.part(pointer, index);
                    self.fill(b, to, part)
                })
            }
            _ => {
                let ty = b.pointee(pointer);
                let short = Expression::Constant(ir::tables::add(b.module, "table", ty, value));
                let short = b.add(short);
                b.store(pointer, short);
                Ok(())
            }
        }
    }

    /// Has a constant that is used whole go through a variable.
    fn replace(&self, b: &mut Builder, value: &mut Expr, outcome: &mut Result<()>) {
        if let Some(long) = self.long_constant(b, *value).filter(|_| outcome.is_ok()) {
            let ty = b.type_handle(*value);
            let variable = b.local("table", ty);
            *outcome = self.fill(b, variable, long);
            *value = b.load(variable);
        }
    }
}

impl Rewrite for Tables {
    fn concerns(&self, _: &Module, function: &Function) -> bool {
        function.expressions.iter().any(|(_, it)| is_long(it) || matches!(it, Expression::Constant(_)))
    }

    fn expression(&mut self, b: &mut Builder, mut expression: Expression) -> Result<Expr> {
        let rows = |b: &Builder, base| self.long_constant(b, base).and_then(|long| self.rows.get(&long));
        match expression {
            Expression::Access { base, index } if let Some(&(rows, _)) = rows(b, base) => {
                return Ok(Self::element(b, rows, index));
            }
            Expression::AccessIndex { base, index } if let Some(&(rows, _)) = rows(b, base) => {
                let index = b.uint(index);
                return Ok(Self::element(b, rows, index));
            }
            _ => {}
        }
        let mut outcome = Ok(());
        walk::operands_mut(&mut expression, |operand| self.replace(b, operand, &mut outcome));
        outcome?;
        let (Expression::Compose { ty, components }, true) = (&expression, is_long(&expression)) else {
            return Ok(b.add(expression));
        };
        let variable = b.local("table", *ty);
        for (&value, index) in components.iter().zip(0..) {
            let to = b.part(variable, index);
            b.store(to, value);
        }
        Ok(b.load(variable))
    }

    fn statement(&mut self, b: &mut Builder, mut statement: Statement) -> Result<Option<Expr>> {
        if let Statement::Store { pointer, value } = statement
            && let Some(long) = self.long_constant(b, value)
        {
            return self.fill(b, pointer, long).map(|()| None);
        }
        let mut outcome = Ok(());
        walk::inputs_mut(&mut statement, |input| self.replace(b, input, &mut outcome));
        outcome.map(|()| b.perform(statement))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, Stages};

    #[test]
    fn a_long_table_is_written_so_that_it_can_be_read() {
        let values = |first: &str| format!("int[]({first}{})", ", 7".repeat(super::LONGEST));
        let (constant, computed) = (values("1"), values("i"));
        for (outside, value) in [
            (format!("const int t[] = {constant};"), "t[i] + t[i + 1]".into()),
            (format!("int t[] = {constant};"), "t[i]".into()),
            (format!("struct S {{ int a; int t[2048]; }}; const S s = S(1, {constant});"), "s.t[i]".into()),
            (format!("struct S {{ int a; int t[2048]; }}; S s = S(1, {constant});"), "s.t[i]++".into()),
            (format!("const int t[] = {constant}; int at(int all[2048]) {{ return all[i]; }}"), "at(t)".into()),
            (String::new(), format!("{computed}[i]")),
        ] {
            let glsl = format!(
                "#version 450\nlayout(binding = 0) buffer B {{ int i; }}; {outside} void main() {{ i = {value}; }}"
            );
            let stage = Module::new(&Source::glsl(glsl, Stages::COMPUTE)).unwrap().stage_alone(Stages::COMPUTE, "main");
            Module::new(&Source::wgsl(stage.unwrap().wgsl().unwrap().text)).unwrap();
        }
    }
}
