//! WESL's `@if`, `@elif` and `@else`, on declarations, members, parameters, statements and cases.

use super::declarations::{after_brackets, after_statement, bytes, text};
use crate::{
    Result,
    source::{
        Edit,
        scan::{Token, is_name},
    },
};

/// What removes the conditions, and the code of those that do not hold.
pub(super) fn apply(tokens: &[Token], defines: &[(String, String)]) -> Result<Vec<Edit>> {
    /// Inside a pair of brackets: whether commas part its items, and whether a branch of the last `@if` was taken.
    struct Level {
        is_list: bool,
        taken: Option<bool>,
    }
    let (mut edits, mut at) = (Vec::new(), 0);
    let (mut level, mut outer) = (Level { is_list: false, taken: None }, Vec::new());
    while at < tokens.len() {
        match (tokens[at].text, text(tokens, at + 1)) {
            ("@", kind @ ("if" | "elif" | "else")) => {
                let end = if kind == "else" { at + 2 } else { after_brackets(tokens, at + 2) };
                let wrong = |cause: &str| error!(Invalid, "{cause}").at(bytes(tokens, at..end));
                let taken = if kind == "if" { Some(false) } else { level.taken };
                let taken = taken.ok_or_else(|| wrong("there is no `@if` before this"))?;
                let mut condition = Condition { tokens: &tokens[at + 2..end], defines };
                let holds = if kind == "else" { Some(true) } else { condition.operand() };
                let holds = holds.ok_or_else(|| wrong("a condition has names, `true`, `false`, `!`, `&&` and `||`"))?;
                level.taken = (kind != "else").then_some(taken || holds);
                let end = match holds && !taken {
                    true => end,
                    false if level.is_list => after_item(tokens, end),
                    false => after_statement(tokens, end),
                };
                edits.push((bytes(tokens, at..end), " ".into()));
                at = end;
                continue;
            }
            (open @ ("(" | "{"), _) => {
                let is_list = open == "(" || at >= 2 && tokens[at - 2].text == "struct";
                outer.push(std::mem::replace(&mut level, Level { is_list, taken: None }));
            }
            (")" | "}", _) => level = outer.pop().unwrap_or(level),
            _ => {}
        }
        at += 1;
    }
    Ok(edits)
}

/// The place after a member or parameter and its comma.
fn after_item(tokens: &[Token], mut at: usize) -> usize {
    let mut templates = 0;
    loop {
        match text(tokens, at) {
            "" | ")" | "}" => return at,
            "," if templates == 0 => return at + 1,
            "(" => at = after_brackets(tokens, at) - 1,
            sign => templates += i32::from(sign == "<") - i32::from(sign == ">"),
        }
        at += 1;
    }
}

struct Condition<'a> {
    tokens: &'a [Token<'a>],
    defines: &'a [(String, String)],
}

impl Condition<'_> {
    fn take(&mut self, sign: &str) -> bool {
        text(self.tokens, 0) == sign && self.tokens.split_off_first().is_some()
    }

    fn operand(&mut self) -> Option<bool> {
        match self.tokens.split_off_first()?.text {
            "!" => self.operand().map(|holds| !holds),
            "(" => {
                let (mut any, mut all) = (false, self.operand()?);
                while !self.take(")") {
                    if self.take("||") {
                        (any, all) = (any || all, self.operand()?);
                    } else if self.take("&&") {
                        all &= self.operand()?;
                    } else if !self.take(",") {
                        return None;
                    }
                }
                Some(any || all)
            }
            "true" => Some(true),
            name => {
                let value = self.defines.iter().rfind(|(defined, _)| defined == name);
                is_name(name).then(|| value.is_some_and(|(_, value)| !matches!(value.trim(), "0" | "false")))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Source, testing::expanded};

    #[test]
    fn each_kind_of_item_can_have_a_condition() {
        let text = "struct S { @if(B) a: array<f32, 2>, @if(A && !B) b: u32, @if(C) c: u32 }
            @if(B) fn f() {} @elif(A || C) fn f(@if(C) x: u32, y: u32) {
                @if(C) if y > 0 { @if(A) return; } else {} @else for (;;) { @if(false) break; }
            } @else fn f() {}";
        let source = Source::wgsl(text).define("A", "").define("B", "false");
        assert_eq!(expanded(&source).unwrap(), "struct S { b: u32, } fn f( y: u32) { for (;;) { } }");
    }

    #[test]
    fn a_wrong_condition_is_shown() {
        let error = expanded(&Source::wgsl("\n@if(A > 1) const a = 1;")).unwrap_err();
        assert!(error.message.contains("wgsl:2:1"), "{error}");
    }
}
