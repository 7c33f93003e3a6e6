//! How often each value of a function is used, and whether only at once.

use crate::ir::{Expr, walk};
use naga::{Block, Function, Module, Statement};

#[derive(Clone, Copy, Default)]
pub(super) struct Uses {
    pub count: u32,
    /// Whether a statement runs between its evaluation and a use.
    pub is_later: bool,
    /// How many statements and ends of blocks come before its evaluation.
    moment: u32,
}

impl Uses {
    pub fn of_all(module: &Module, function: &Function) -> Vec<Self> {
        let mut counter = Counter { all: vec![Self::default(); function.expressions.len()], now: 0 };
        counter.block(&function.body);
        let (mut all, pointers) = (counter.all, walk::pointers(module, function));
        for (handle, expression) in function.expressions.iter().rev() {
            let user = all[handle.index()];
            if user.count > 0 {
                // No variable can hold a pointer, so its indices are used wherever it is.
                let user = if pointers[handle.index()] { user } else { Self { count: 1, is_later: false, ..user } };
                walk::operands(expression, |operand| all[operand.index()].add(user));
            }
        }
        all
    }

    fn add(&mut self, user: Self) {
        self.count = self.count.saturating_add(user.count);
        self.is_later |= user.is_later || user.moment != self.moment;
    }
}

struct Counter {
    all: Vec<Uses>,
    now: u32,
}

impl Counter {
    fn note(&mut self, input: Expr) {
        self.all[input.index()].add(Uses { count: 1, is_later: false, moment: self.now });
    }

    fn block(&mut self, block: &Block) {
        for statement in block {
            match statement {
                Statement::Emit(range) => range.clone().for_each(|value| self.all[value.index()].moment = self.now),
                Statement::Block(inner) => self.block(inner),
                Statement::Loop { body, continuing, break_if } => {
                    for block in [body, continuing] {
                        self.now += 1;
                        self.block(block);
                    }
                    break_if.inspect(|&condition| self.note(condition));
                    self.now += 1;
                }
                _ => {
                    // It has a barrier before it takes its pointer.
                    self.now += u32::from(matches!(statement, Statement::WorkGroupUniformLoad { .. }));
                    walk::inputs(statement, |input| self.note(input));
                    self.now += 1;
                    walk::result(statement).inspect(|result| self.all[result.index()].moment = self.now);
                    for block in walk::blocks(statement) {
                        self.block(block);
                        self.now += 1;
                    }
                }
            }
        }
    }
}
