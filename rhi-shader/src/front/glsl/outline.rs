//! The brackets and declarations of preprocessed code. Code that is not GLSL has some outline too, and glslang says what
//! is wrong with it.

use super::macros::Token;
use std::{iter::successors, ops::Range};

pub(super) struct Outline<'a> {
    pub tokens: &'a [Token],
    /// For each token, the next one, or the one after the bracket that closes it.
    next: Vec<usize>,
}

impl<'a> Outline<'a> {
    pub fn of(tokens: &'a [Token]) -> Self {
        let (mut next, mut open) = (Vec::from_iter(1..=tokens.len()), Vec::new());
        for (at, token) in tokens.iter().enumerate() {
            match &*token.text {
                "(" | "[" | "{" => open.push(at),
                ")" | "]" | "}" if let Some(start) = open.pop() => next[start] = at + 1,
                _ => {}
            }
        }
        Self { tokens, next }
    }

    pub fn word(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &token.text)
    }

    pub fn part(&self, range: Range<usize>) -> &'a [Token] {
        self.tokens.get(range).unwrap_or_default()
    }

    /// The place after a token, or after all that it opens.
    pub fn after(&self, at: usize) -> usize {
        self.next.get(at).copied().unwrap_or(at + 1)
    }

    /// What lies between the bracket at a place and the one that closes it.
    pub fn inside(&self, at: usize) -> Range<usize> {
        at + 1..(self.after(at) - 1).max(at + 1)
    }

    /// The places in a range that no bracket of it encloses.
    pub fn outer(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        successors(Some(range.start), |&at| Some(self.after(at))).take_while(move |&at| at < range.end)
    }

    pub fn find(&self, range: Range<usize>, word: &str) -> Option<usize> {
        self.outer(range).find(|&at| self.word(at) == word)
    }

    /// The places of the `[` that follow one another from a place on.
    pub fn subscripts(&self, start: usize) -> impl Iterator<Item = usize> {
        self.outer(start..self.tokens.len()).take_while(|&at| self.word(at) == "[")
    }

    pub fn after_subscripts(&self, start: usize) -> usize {
        self.subscripts(start).last().map_or(start, |last| self.after(last))
    }

    /// The place of the type in a declaration that starts at a place.
    pub fn after_qualifiers(&self, start: usize) -> usize {
        const QUALIFIERS: &str = "const in out inout uniform subroutine layout ( precise highp mediump lowp \
            coherent volatile restrict readonly writeonly";
        let is_type = |at: &usize| !QUALIFIERS.split(' ').any(|qualifier| qualifier == self.word(*at));
        self.outer(start..self.tokens.len()).find(is_type).unwrap_or(self.tokens.len())
    }

    /// The parts between commas. `void` alone is no part.
    pub fn list(&self, range: Range<usize>) -> Vec<Range<usize>> {
        if range.is_empty() || range.len() == 1 && self.word(range.start) == "void" {
            return Vec::new();
        }
        let ends = self.outer(range.clone()).filter(|&at| self.word(at) == ",").chain([range.end]);
        ends.scan(range.start, |start, end| Some(std::mem::replace(start, end + 1)..end)).collect()
    }

    /// Each directive, function and other declaration. Together they are all of the code.
    pub fn declarations(&self) -> Vec<Range<usize>> {
        let is_last = |&at: &usize| match self.word(at) {
            "{" => at > 0 && self.word(at - 1) == ")",
            word => word == ";" || word.starts_with('#'),
        };
        let ends = self.outer(0..self.tokens.len()).filter(is_last).map(|at| self.after(at)).chain([self.tokens.len()]);
        let all = ends.scan(0, |start, end| Some(std::mem::replace(start, end)..end));
        all.filter(|range| !range.is_empty()).collect()
    }

    /// The name at a place, and the number of arguments or parameters after it.
    pub fn signature(&self, name: usize) -> (&'a str, usize) {
        (self.word(name), self.list(self.inside(name + 1)).len())
    }

    /// The place of the name, if a function is declared from a place on.
    pub fn function_name(&self, start: usize) -> Option<usize> {
        let name = self.after_subscripts(self.after_qualifiers(start) + 1);
        (self.word(name + 1) == "(").then_some(name)
    }
}
