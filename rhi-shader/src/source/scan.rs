//! Splitting source into words, numbers and signs, without understanding it.

use crate::{Error, Result};
use std::ops::Range;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    /// Each `>` is a token, since it may close a template.
    Wgsl,
    /// Its line breaks are tokens, since they end directives.
    Glsl,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.end()
    }

    /// Refuses a character that looks like a space, or like nothing, and is neither.
    pub fn check_visible(&self) -> Result<()> {
        let is_odd = |&letter: &char| !letter.is_ascii_graphic() && is_invisible(letter);
        self.text.chars().next().filter(is_odd).map_or(Ok(()), |letter| Err(self.invisible(letter)))
    }

    #[cold]
    fn invisible(&self, letter: char) -> Error {
        let name = match letter {
            '\u{a0}' | '\u{2007}' | '\u{202f}' => "a no-break space",
            '\u{200b}' | '\u{2060}' | '\u{feff}' => "a zero-width space",
            _ if letter.is_control() => "a control character",
            _ => "a typographic space",
        };
        error!(Invalid, "there is {name} (U+{:04X}) here; use a plain space", u32::from(letter)).at(self.range())
    }
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|letter: char| is_in_word(letter) && !letter.is_ascii_digit())
}

pub(crate) fn is_number(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..])
}

pub(crate) fn tokens(text: &str, dialect: Dialect) -> impl Iterator<Item = Token<'_>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        loop {
            let (start, rest) = (offset, &text[offset..]);
            // Most of a text is these, so they go first.
            let length = match rest.as_bytes() {
                [b' ', ..] => {
                    offset += 1;
                    continue;
                }
                [b'(' | b')' | b',' | b';' | b'{' | b'}' | b'[' | b']' | b'@', ..] => 1,
                [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => word_length(rest),
                _ => 0,
            };
            if length > 0 {
                offset += length;
                return Some(Token { text: &rest[..length], start });
            }
            let first = rest.chars().next()?;
            if let Some(length) = blank_length(rest, first, dialect) {
                offset += length;
                continue;
            }
            offset += token_length(rest, first, dialect);
            return Some(Token { text: if matches!(first, '\r' | '\n') { "\n" } else { &text[start..offset] }, start });
        }
    })
}

fn is_invisible(letter: char) -> bool {
    letter != '\n' && (letter.is_whitespace() || letter.is_control() || "\u{200b}\u{2060}\u{feff}".contains(letter))
}

fn is_in_word(letter: char) -> bool {
    match letter.is_ascii() {
        true => letter == '_' || letter.is_ascii_alphanumeric(),
        false => !is_invisible(letter) && !"\u{200e}\u{200f}".contains(letter),
    }
}

fn word_length(text: &str) -> usize {
    let ascii = text.bytes().position(|byte| !byte.is_ascii_alphanumeric() && byte != b'_').unwrap_or(text.len());
    match text.as_bytes().get(ascii) {
        Some(0x80..) => text.find(|letter| !is_in_word(letter)).unwrap_or(text.len()),
        _ => ascii,
    }
}

fn token_length(rest: &str, first: char, dialect: Dialect) -> usize {
    if is_number(rest) {
        return number_length(rest.as_bytes());
    }
    if is_in_word(first) {
        return word_length(rest);
    }
    match (rest.as_bytes(), dialect) {
        ([b'>', ..], Dialect::Wgsl) => 1,
        ([b'<', b'<', b'=', ..] | [b'>', b'>', b'=', ..], _) => 3,
        ([b'-', b'>', ..] | [b':', b':', ..], Dialect::Wgsl) => 2,
        ([b'^', b'^', ..] | [b'#', b'#', ..] | [b'\r', b'\n', ..], Dialect::Glsl) => 2,
        ([b'"', inside @ ..], Dialect::Glsl) => match inside.iter().position(|byte| b"\"\n".contains(byte)) {
            Some(end) if inside[end] == b'"' => end + 2,
            _ => 1,
        },
        ([sign @ (b'<' | b'>' | b'&' | b'|' | b'+' | b'-'), next, ..], _) if sign == next => 2,
        ([sign, b'=', ..], _) if b"<>=!+-*/%&|^".contains(sign) => 2,
        _ => first.len_utf8(),
    }
}

fn number_length(bytes: &[u8]) -> usize {
    let exponent = if matches!(bytes, [b'0', b'x' | b'X', ..]) { b'p' } else { b'e' };
    let belongs = |at: usize| match bytes[at] {
        b'+' | b'-' => bytes[at - 1].to_ascii_lowercase() == exponent,
        byte => byte.is_ascii_alphanumeric() || byte == b'.' || byte == b'_',
    };
    (1..bytes.len()).find(|&at| !belongs(at)).unwrap_or(bytes.len())
}

fn blank_length(rest: &str, first: char, dialect: Dialect) -> Option<usize> {
    const WGSL_BREAKS: [char; 7] = ['\n', '\u{b}', '\u{c}', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    match (first, dialect) {
        (' ' | '\t' | '\u{b}' | '\u{c}', _) => Some(1),
        ('/', Dialect::Wgsl) if rest.starts_with("//") => Some(rest.find(WGSL_BREAKS).unwrap_or(rest.len())),
        ('/', Dialect::Glsl) if rest.starts_with("//") => Some(rest.find(['\n', '\r']).unwrap_or(rest.len())),
        ('/', _) => block_comment_length(rest, dialect),
        ('\u{200e}' | '\u{200f}', Dialect::Wgsl) => Some(first.len_utf8()),
        (_, Dialect::Wgsl) => WGSL_BREAKS.contains(&first).then(|| first.len_utf8()),
        _ => None,
    }
}

fn block_comment_length(rest: &str, dialect: Dialect) -> Option<usize> {
    let (mut inside, mut depth) = (rest.strip_prefix("/*")?.as_bytes(), 1);
    while depth > 0 {
        (inside, depth) = match inside {
            [b'*', b'/', after @ ..] => (after, depth - 1),
            [b'/', b'*', after @ ..] if dialect == Dialect::Wgsl => (after, depth + 1),
            [_, after @ ..] => (after, depth),
            [] => break,
        };
    }
    Some(rest.len() - inside.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str, dialect: Dialect) -> String {
        tokens(text, dialect).map(|token| token.text).collect::<Vec<_>>().join("·")
    }

    #[test]
    fn numbers_and_signs_stay_whole() {
        assert_eq!(
            split("a>>=1e-5-.5+0xe-0x1p-2 /*/**/*/ ->é", Dialect::Wgsl),
            "a·>·>·=·1e-5·-·.5·+·0xe·-·0x1p-2·->·é"
        );
        assert_eq!(split("a>>=b##c // d\r\n\"f//g\"", Dialect::Glsl), "a·>>=·b·##·c·\n·\"f//g\"");
    }

    #[test]
    fn a_no_break_space_is_named() {
        let error = tokens("let\u{a0}x", Dialect::Wgsl).find_map(|token| token.check_visible().err()).unwrap();
        assert!(error.message.contains("no-break space (U+00A0)") && error.span == Some(3..5), "{error}");
    }
}
