//! Making a program that fails smaller, so that the cause can be seen.

use super::syntax::*;

/// Each try costs a pipeline.
const MOST_TRIES: usize = 1000;

/// The smallest program found for which `still_fails` holds.
pub fn shrink(mut program: Program, mut still_fails: impl FnMut(&Program) -> bool) -> Program {
    let (mut tries, mut skipped, mut has_shrunk) = (0, 0, false);
    while tries < MOST_TRIES {
        let mut smaller = program.clone();
        let mut cut = Cut { text: program.to_string(), to_skip: Some(skipped) };
        cut.program(&mut smaller);
        if cut.to_skip.is_some() {
            if !std::mem::take(&mut has_shrunk) {
                break;
            }
            skipped = 0;
            continue;
        }
        tries += 1;
        if still_fails(&smaller) {
            (program, has_shrunk) = (smaller, true);
        } else {
            skipped += 1;
        }
    }
    program
}

/// Makes one of the cuts that are possible.
struct Cut {
    text: String,
    /// `None` once it is made.
    to_skip: Option<usize>,
}

impl Cut {
    fn is_due(&mut self) -> bool {
        let is_due = self.to_skip == Some(0);
        self.to_skip = self.to_skip.and_then(|left| left.checked_sub(1));
        is_due
    }

    fn is_unused(&self, name: impl ToString) -> bool {
        let name = name.to_string();
        self.text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| *word == name).count() == 1
    }

    fn program(&mut self, Program { structs, globals, functions, main, .. }: &mut Program) {
        self.block(main, 0);
        for (number, Function { parameters, result, body }) in functions.iter_mut().enumerate().rev() {
            let is_bare = parameters.is_empty() && result.is_none() && body.len() == 1;
            if self.is_unused(format!("f{number}")) && !is_bare && self.is_due() {
                // Its place is kept, since calls count by it.
                (*parameters, *result, *body) = (Vec::new(), None, vec![Statement::new(Form::Return, [])]);
            }
            self.block(body, 1);
        }
        for index in (0..globals.len()).rev() {
            if self.is_unused(&globals[index].variable) && self.is_due() {
                globals.remove(index);
            }
        }
        structs.retain(|of| !self.is_unused(format!("S{}", of.number)));
    }

    /// The last `kept` statements stay.
    fn block(&mut self, block: &mut Vec<Statement>, kept: usize) {
        for index in (0..block.len() - kept).rev() {
            let is_needed = matches!(&block[index].form, Form::Declare(variable) if !self.is_unused(variable));
            if !is_needed && self.is_due() {
                block.remove(index);
            }
        }
        for Statement { form, operands, blocks } in block {
            blocks.iter_mut().for_each(|inner| self.block(inner, 0));
            let first_value = match form {
                Form::Assign(_) | Form::Increment => 1,
                Form::Declare(variable) if matches!(variable.role, Role::Constant(_)) => 1,
                _ => 0,
            };
            for operand in operands.iter_mut().skip(first_value) {
                self.expression(operand, matches!(form, Form::Note));
            }
        }
    }

    fn expression(&mut self, expression: &mut Expression, may_be_of_any_type: bool) {
        if matches!(expression.node, Node::Address) {
            return;
        }
        for operand in expression.operands.clone() {
            let fits = (may_be_of_any_type || operand.ty == expression.ty) && !matches!(operand.node, Node::Address);
            if fits && self.is_due() {
                *expression = operand;
                return;
            }
        }
        if !expression.operands.is_empty() && self.is_due() {
            *expression = Expression::new(&expression.ty, Node::Construct, []);
        }
        expression.operands.iter_mut().for_each(|operand| self.expression(operand, false));
    }
}
