//! Statements and the flow of control.

use super::{Writer, declarations::literal, lacking};
use crate::{
    Result,
    ir::{Expr, walk},
};
use naga::{Block, Literal, Statement, SwitchCase, SwitchValue};

/// Whether a `continue` in it is for the loop around it.
fn continues(block: &Block) -> bool {
    block.iter().any(|statement| match statement {
        Statement::Continue => true,
        Statement::Loop { .. } => false,
        other => walk::blocks(other).any(continues),
    })
}

impl Writer<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> Result<()> {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match *statement {
            Statement::Emit(ref range) => {
                for expr in range.clone() {
                    if self.frame.uses[expr.index()].count > 0 {
                        self.evaluate(expr).and_then(|value| self.define(expr, value))?;
                    }
                }
            }
            // No two names are the same, so it needs no scope.
            Statement::Block(ref block) => self.statements(block)?,
            Statement::If { condition, ref accept, ref reject } => self.branch(condition, accept, reject)?,
            Statement::Switch { selector, ref cases } => self.switch(selector, cases)?,
            Statement::Loop { ref body, ref continuing, break_if } => self.repeat(body, continuing, break_if)?,
            Statement::Break => self.line("break;"),
            Statement::Continue => self.next_round(),
            Statement::Kill => self.line("discard;"),
            Statement::Return { value } => self.leave(value)?,
            Statement::Call { function, ref arguments, result } => self.call(function, arguments, result)?,
            Statement::Store { pointer, value } => {
                let (place, value) = (self.get(pointer)?, self.get(value)?);
                self.line(format_args!("{place} = {};", value.text));
            }
            Statement::ImageStore { image, coordinate, array_index, value } => {
                self.store_texel(image, coordinate, array_index, value)?
            }
            ref other => self.synchronise(other)?.then_some(()).ok_or_else(|| lacking(other))?,
        }
        Ok(())
    }

    fn branch(&mut self, condition: Expr, accept: &Block, reject: &Block) -> Result<()> {
        let condition = self.get(condition)?;
        let (test, first, second) = if accept.is_empty() {
            (format!("!{condition}"), reject, accept)
        } else {
            (condition.text, accept, reject)
        };
        self.line(format_args!("if ({test}) {{"));
        self.indented(|this| this.statements(first))?;
        let otherwise = self.aside(|this| this.statements(second))?;
        if !otherwise.is_empty() {
            self.line("} else {");
            self.code += &otherwise;
        }
        self.line("}");
        Ok(())
    }

    /// A `continue` leaves it by `break`, since compilers that make a loop of a `switch` continue the wrong one.
    fn switch(&mut self, selector: Expr, cases: &[SwitchCase]) -> Result<()> {
        let selector = self.get(selector)?;
        let flag = cases.iter().any(|case| continues(&case.body)).then(|| self.new_name(Some("continues")));
        flag.as_ref().inspect(|flag| self.line(format_args!("bool {flag} = false;")));
        let outer = std::mem::replace(&mut self.frame.continues, flag);
        self.line(format_args!("switch ({}) {{", selector.text));
        for SwitchCase { value, body, fall_through } in cases {
            let label = match *value {
                SwitchValue::I32(value) => format!("case {}:", literal(Literal::I32(value))?),
                SwitchValue::U32(value) => format!("case {value}u:"),
                SwitchValue::Default => "default:".into(),
            };
            if *fall_through && body.is_empty() {
                self.line(label);
                continue;
            }
            self.line(label + " {");
            self.indented(|this| {
                this.statements(body)?;
                (!fall_through).then(|| this.line("break;"));
                Ok(())
            })?;
            self.line("}");
        }
        self.line("}");
        if let Some(flag) = std::mem::replace(&mut self.frame.continues, outer) {
            self.line(format_args!("if ({flag}) {{"));
            self.indented(|this| this.statement(&Statement::Continue))?;
            self.line("}");
        }
        Ok(())
    }

    fn next_round(&mut self) {
        match self.frame.continues.clone() {
            Some(flag) => self.line(format_args!("{flag} = true; break;")),
            None => self.line("continue;"),
        }
    }

    /// `continuing` takes no value from the body.
    fn repeat(&mut self, body: &Block, continuing: &Block, break_if: Option<Expr>) -> Result<()> {
        let outer = self.frame.continues.take();
        let (round, names_before) = (self.aside(|this| this.statements(body))?, self.names_made);
        let between = self.aside(|this| {
            this.statements(continuing)?;
            let condition = break_if.map(|condition| this.get(condition)).transpose()?;
            condition.inspect(|condition| this.line(format_args!("if ({}) break;", condition.text)));
            Ok(())
        })?;
        self.frame.continues = outer;

        let only_assigns = break_if.is_none()
            && self.names_made == names_before
            && continuing.iter().all(|it| matches!(it, Statement::Emit(_) | Statement::Store { .. }));
        if only_assigns {
            let steps = Vec::from_iter(between.lines().map(|line| line.trim_matches(['\t', ';'])));
            self.line(format_args!("for (;; {}) {{", steps.join(", ")));
            self.code += &round;
        } else if !continues(body) {
            self.line("for (;;) {");
            self.code.extend([round, between]);
        } else {
            let again = self.new_name(Some("again"));
            self.line(format_args!("for (bool {again} = false;; {again} = true) {{"));
            self.line(format_args!("\tif ({again}) {{"));
            self.code.extend(between.split_inclusive('\n').flat_map(|line| ["\t", line]));
            self.line("\t}");
            self.code += &round;
        }
        self.line("}");
        Ok(())
    }
}
