//! Rebuilding a function with changes, since an expression can refer only to those before it.
//!
//! Values are rebuilt where the source evaluates them. Pointers, resources and constant vectors are rebuilt at each use, so a pass
//! finds the whole of one just before the expression or statement that it is shown.

use super::{Builder, Expr, walk};
use crate::Result;
use naga::{Block, Expression, Function, LocalVariable, Module, Statement, SwitchCase};

/// The changes of one pass. What it is shown has operands and blocks that are already the new function's.
pub(crate) trait Rewrite {
    /// Whether [`rewrite`] should rebuild a function at all.
    fn concerns(&self, _: &Module, _: &Function) -> bool {
        true
    }

    /// Adds what comes before the code, and gives the value of each of the source's arguments.
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        Ok(b.keep_arguments(source))
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        Ok(b.add(expression))
    }

    /// Gives the statement's result, if it has one.
    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        Ok(b.perform(statement))
    }

    /// What to keep for a value of the source that has just been rebuilt.
    fn define(&mut self, _: &mut Builder, _source: Expr, value: Expr) -> Result<Expr> {
        Ok(value)
    }

    /// The value for one use of what [`Self::define`] kept.
    fn recall(&mut self, _: &mut Builder, _source: Expr, kept: Expr) -> Expr {
        kept
    }

    fn end(&mut self, _: &mut Builder) {}
}

impl Builder<'_> {
    pub fn keep_arguments(&mut self, source: &Function) -> Vec<Expr> {
        self.function.arguments = source.arguments.clone();
        (0..source.arguments.len() as u32).map(|index| self.add(Expression::FunctionArgument(index))).collect()
    }
}

/// Rebuilds every function in place.
pub(crate) fn rewrite(module: &mut Module, pass: &mut dyn Rewrite) -> Result<()> {
    for handle in module.functions.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        if pass.concerns(module, &module.functions[handle]) {
            let source = std::mem::take(&mut module.functions[handle]);
            module.functions[handle] = rebuild(module, &source, pass)?;
        }
    }
    for index in 0..module.entry_points.len() {
        if pass.concerns(module, &module.entry_points[index].function) {
            let source = std::mem::take(&mut module.entry_points[index].function);
            module.entry_points[index].function = rebuild(module, &source, pass)?;
        }
    }
    Ok(())
}

/// Rebuilds the only entry point with another [`Rewrite::start`].
pub(crate) fn rewrite_entry_point(
    module: &mut Module,
    start: impl FnMut(&mut Builder, &Function) -> Result<Vec<Expr>>,
) -> Result<()> {
    struct Pass<F>(F);
    impl<F: FnMut(&mut Builder, &Function) -> Result<Vec<Expr>>> Rewrite for Pass<F> {
        fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
            self.0(b, source)
        }
    }
    let source = std::mem::take(&mut module.entry_points[0].function);
    module.entry_points[0].function = rebuild(module, &source, &mut Pass(start))?;
    Ok(())
}

pub(crate) fn rewrite_expressions(
    module: &mut Module,
    change: impl FnMut(&mut Builder, Expression) -> Result<Expr>,
) -> Result<()> {
    struct Pass<F>(F);
    impl<F: FnMut(&mut Builder, Expression) -> Result<Expr>> Rewrite for Pass<F> {
        fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
            self.0(b, expression)
        }
    }
    rewrite(module, &mut Pass(change))
}

pub(crate) fn rewrite_statements(
    module: &mut Module,
    change: impl FnMut(&mut Builder, Statement) -> Result<Option<Expr>>,
) -> Result<()> {
    struct Pass<F>(F);
    impl<F: FnMut(&mut Builder, Statement) -> Result<Option<Expr>>> Rewrite for Pass<F> {
        fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
            self.0(b, statement)
        }
    }
    rewrite(module, &mut Pass(change))
}

/// A changed copy of a function.
pub(crate) fn rebuild(module: &mut Module, source: &Function, pass: &mut dyn Rewrite) -> Result<Function> {
    let mut at_each_use = walk::references(module, source);
    for (handle, _) in source.expressions.iter() {
        at_each_use[handle.index()] |= walk::is_plain_constant(module, source, handle);
    }
    let Function { name, result, diagnostic_filter_leaf, .. } = source;
    let (name, result, diagnostic_filter_leaf) = (name.clone(), result.clone(), *diagnostic_filter_leaf);
    let mut b = Builder::new(module, Function { name, result, diagnostic_filter_leaf, ..Default::default() });
    for (handle, local) in source.local_variables.iter() {
        let span = source.local_variables.get_span(handle);
        b.function.local_variables.append(LocalVariable { init: None, ..local.clone() }, span);
    }
    let arguments = pass.start(&mut b, source)?;
    let mut copy = Copy { b, source, pass, arguments, at_each_use, values: vec![None; source.expressions.len()] };
    for (handle, local) in source.local_variables.iter() {
        if let Some(init) = local.init {
            let pointer = copy.pass.expression(&mut copy.b, Expression::LocalVariable(handle))?;
            let value = copy.value(init)?;
            copy.b.store(pointer, value);
        }
    }
    copy.statements(&source.body)?;
    copy.pass.end(&mut copy.b);
    Ok(copy.b.finish())
}

struct Copy<'a, 'm> {
    b: Builder<'m>,
    source: &'a Function,
    pass: &'a mut dyn Rewrite,
    arguments: Vec<Expr>,
    at_each_use: Vec<bool>,
    values: Vec<Option<Expr>>,
}

impl Copy<'_, '_> {
    fn value(&mut self, source: Expr) -> Result<Expr> {
        match self.values[source.index()] {
            Some(kept) => Ok(self.pass.recall(&mut self.b, source, kept)),
            None => self.evaluate(source),
        }
    }

    /// Replaces a handle, unless an earlier one has failed.
    fn replace(&mut self, handle: &mut Expr, outcome: &mut Result<()>) {
        if outcome.is_ok() {
            *outcome = self.value(*handle).map(|value| *handle = value);
        }
    }

    fn evaluate(&mut self, source: Expr) -> Result<Expr> {
        let (mut expression, mut outcome) = (self.source.expressions[source].clone(), Ok(()));
        if let Expression::FunctionArgument(index) = expression {
            return Ok(self.arguments[index as usize]);
        }
        walk::operands_mut(&mut expression, |operand| self.replace(operand, &mut outcome));
        outcome?;
        self.b.span = self.source.expressions.get_span(source);
        self.pass.expression(&mut self.b, expression)
    }

    fn define(&mut self, source: Expr, value: Expr) -> Result<()> {
        self.values[source.index()] = Some(self.pass.define(&mut self.b, source, value)?);
        Ok(())
    }

    fn emit(&mut self, source: Expr) -> Result<()> {
        if !self.at_each_use[source.index()] {
            let first_new = self.b.function.expressions.len();
            let value = self.evaluate(source)?;
            if let Some(name) = self.source.named_expressions.get(&source).filter(|_| value.index() >= first_new) {
                self.b.name(value, name);
            }
            self.define(source, value)?;
        }
        Ok(())
    }

    fn block(&mut self, block: &Block) -> Result<Block> {
        let outer = self.b.enter();
        self.statements(block)?;
        Ok(self.b.leave(outer))
    }

    fn statements(&mut self, block: &Block) -> Result<()> {
        for (source, &span) in block.span_iter() {
            let statement = match *source {
                Statement::Emit(ref range) => {
                    range.clone().try_for_each(|value| self.emit(value))?;
                    continue;
                }
                Statement::Block(ref block) => Statement::Block(self.block(block)?),
                Statement::If { condition, ref accept, ref reject } => Statement::If {
                    condition: self.value(condition)?,
                    accept: self.block(accept)?,
                    reject: self.block(reject)?,
                },
                Statement::Switch { selector, ref cases } => {
                    let selector = self.value(selector)?;
                    let cases = cases.iter().map(|case| Ok(SwitchCase { body: self.block(&case.body)?, ..*case }));
                    Statement::Switch { selector, cases: cases.collect::<Result<_>>()? }
                }
                Statement::Loop { ref body, ref continuing, break_if } => {
                    let (body, outer) = (self.block(body)?, self.b.enter());
                    self.statements(continuing)?;
                    let break_if = break_if.map(|condition| self.value(condition)).transpose()?;
                    Statement::Loop { body, continuing: self.b.leave(outer), break_if }
                }
                _ => {
                    let (mut statement, mut outcome) = (source.clone(), Ok(()));
                    walk::inputs_mut(&mut statement, |input| self.replace(input, &mut outcome));
                    outcome.map(|()| statement)?
                }
            };
            self.b.span = span;
            if let Some((result, value)) = walk::result(source).zip(self.pass.statement(&mut self.b, statement)?) {
                self.define(result, value)?;
            }
        }
        Ok(())
    }
}
