//! An upper bound on the height of a text's syntax tree, found without building it.

use super::{MAX_CHAIN, MAX_DECLARATIONS};
use crate::{Result, source::scan};

#[derive(Default)]
pub(crate) struct Height {
    level: Level,
    outer: Vec<Level>,
    /// The links of the outer levels.
    above: usize,
    /// The last token may have ended a statement.
    at_end: bool,
    declarations: usize,
}

/// What is known inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// Branches and loops that the statement is in without braces, as in a run of `else if`.
    branches: usize,
    operators: usize,
    /// The height of the tallest brackets of the expression.
    below: usize,
    /// The height of the tallest expression before it.
    tallest: usize,
    /// A comma inside `array<f32, 4>` does not end an expression.
    open_templates: usize,
    open_dos: usize,
}

impl Level {
    fn links(&self) -> usize {
        self.branches + self.operators
    }

    fn end_expression(&mut self) {
        self.tallest = self.tallest.max(self.links() + self.below);
        (self.operators, self.below, self.open_templates) = (0, 0, 0);
    }
}

impl Height {
    /// Takes the next token.
    pub fn add(&mut self, token: &str) -> Result<()> {
        let level = &mut self.level;
        if std::mem::replace(&mut self.at_end, matches!(token, ";" | "}")) {
            level.end_expression();
            match token {
                "else" => {}
                "while" if level.open_dos > 0 => level.open_dos -= 1,
                "," => {}
                _ => {
                    level.branches = 0;
                    self.declarations += usize::from(self.outer.is_empty());
                }
            }
        }
        match token {
            "(" | "[" | "{" => {
                level.operators += 1;
                self.above += level.links();
                self.outer.push(std::mem::take(level));
            }
            ")" | "]" | "}" => {
                if let Some(outer) = self.outer.pop() {
                    level.end_expression();
                    self.above -= outer.links();
                    *level = Level { below: outer.below.max(level.tallest), ..outer };
                }
            }
            "," if level.open_templates == 0 => level.end_expression(),
            "," | ";" | ":" => {}
            "if" | "for" | "while" | "do" => {
                level.branches += 1;
                level.open_dos += usize::from(token == "do");
            }
            _ if scan::is_name(token) || scan::is_number(token) => {}
            _ => {
                level.operators += 1;
                level.open_templates += usize::from(token == "<");
                level.open_templates = level.open_templates.saturating_sub(usize::from(token == ">"));
            }
        }
        ensure!(
            self.above + self.level.links() + self.level.below <= MAX_CHAIN,
            Limit,
            "a statement may chain or nest at most {MAX_CHAIN} operators, brackets and branches; split it"
        );
        ensure!(self.declarations < MAX_DECLARATIONS, Limit, "a shader may have {MAX_DECLARATIONS} declarations");
        Ok(())
    }
}
