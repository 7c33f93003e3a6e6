//! The condition of an `#if`.

use super::macros::{Macros, Token};
use crate::{Result, limits::MAX_CHAIN, source::scan::is_name};

/// From the weakest to the strongest.
const OPERATORS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

pub(super) fn holds(tokens: Vec<Token>, macros: &mut Macros) -> Result<bool> {
    let (mut known, mut rest) = (Vec::new(), &tokens[..]);
    while let [first, after @ ..] = rest {
        let name;
        (name, rest) = match after {
            [open, name, close, after @ ..] if first.is("defined") && open.is("(") && close.is(")") => {
                (Some(name), after)
            }
            [name, after @ ..] if first.is("defined") => (Some(name), after),
            _ => (None, after),
        };
        known.push(name.map_or(first.clone(), |name| first.with(if macros.has(&name.text) { "1" } else { "0" })));
    }
    let tokens = macros.expand(known)?;
    ensure!(tokens.len() <= MAX_CHAIN, Limit, "the condition of an #if may expand to {MAX_CHAIN} tokens");
    let mut rest = &tokens[..];
    let value = expression(&mut rest, 0).filter(|_| rest.is_empty());
    value.map(|value| value != 0).ok_or_else(|| error!(Invalid, "this condition is no expression of integers"))
}

fn expression(tokens: &mut &[Token], weakest: usize) -> Option<i64> {
    let mut left = operand(tokens)?;
    let strength = |token: &Token| OPERATORS.iter().position(|signs| signs.contains(&&*token.text));
    while let Some(level) = tokens.first().and_then(strength).filter(|&level| level >= weakest) {
        let (sign, right) = (tokens.split_off_first()?, expression(tokens, level + 1)?);
        left = match &*sign.text {
            "||" => (left != 0 || right != 0).into(),
            "&&" => (left != 0 && right != 0).into(),
            "|" => left | right,
            "^" => left ^ right,
            "&" => left & right,
            "==" => (left == right).into(),
            "!=" => (left != right).into(),
            "<" => (left < right).into(),
            ">" => (left > right).into(),
            "<=" => (left <= right).into(),
            ">=" => (left >= right).into(),
            "<<" => left.wrapping_shl(right as u32),
            ">>" => left.wrapping_shr(right as u32),
            "+" => left.wrapping_add(right),
            "-" => left.wrapping_sub(right),
            "*" => left.wrapping_mul(right),
            // A short circuit may be guarding it.
            "/" => left.checked_div(right).unwrap_or(0),
            _ => left.checked_rem(right).unwrap_or(0),
        };
    }
    Some(left)
}

fn operand(tokens: &mut &[Token]) -> Option<i64> {
    match &*tokens.split_off_first()?.text {
        "(" => expression(tokens, 0).filter(|_| tokens.split_off_first().is_some_and(|close| close.is(")"))),
        "!" => Some((operand(tokens)? == 0).into()),
        "~" => Some(!operand(tokens)?),
        "-" => Some(operand(tokens)?.wrapping_neg()),
        "+" => operand(tokens),
        name if is_name(name) => Some(0),
        number => integer(number),
    }
}

pub(super) fn integer(text: &str) -> Option<i64> {
    let digits = text.trim_end_matches(['u', 'U']);
    match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) => i64::from_str_radix(hex, 16).ok(),
        None => i64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }).ok(),
    }
}
