//! The declarations outside functions, found by their brackets alone.

use crate::source::{
    Edit,
    scan::{Token, is_name},
};
use naga::FastHashMap;
use std::ops::Range;

pub(super) struct Declaration<'a> {
    pub tokens: Range<usize>,
    /// The token after the attributes.
    pub keyword: &'a str,
    /// The place of its name among the tokens. A directive or an assertion has none.
    pub name_at: Option<usize>,
}

impl Declaration<'_> {
    pub fn is_directive(&self) -> bool {
        matches!(self.keyword, "enable" | "requires" | "diagnostic")
    }
}

pub(super) struct Declarations<'a> {
    pub tokens: &'a [Token<'a>],
    pub list: Vec<Declaration<'a>>,
    pub by_name: FastHashMap<&'a str, usize>,
}

pub(super) fn text<'a>(tokens: &[Token<'a>], at: usize) -> &'a str {
    tokens.get(at).map_or("", |token| token.text)
}

/// The place after the bracket that closes the one at `open`.
pub(super) fn after_brackets(tokens: &[Token], open: usize) -> usize {
    let mut depth = 0;
    let closes = |token: &Token| {
        depth += i32::from(matches!(token.text, "(" | "[" | "{")) - i32::from(matches!(token.text, ")" | "]" | "}"));
        depth <= 0
    };
    tokens.iter().skip(open).position(closes).map_or(tokens.len(), |length| open + length + 1)
}

pub(super) fn after_attributes(tokens: &[Token], mut at: usize) -> usize {
    while text(tokens, at) == "@" {
        at = if text(tokens, at + 2) == "(" { after_brackets(tokens, at + 2) } else { at + 2 };
    }
    at.min(tokens.len())
}

/// The place after the statement or declaration that starts at `at`.
pub(super) fn after_statement(tokens: &[Token], mut at: usize) -> usize {
    let is_import = text(tokens, after_attributes(tokens, at)) == "import";
    loop {
        at = match text(tokens, at) {
            "" | "}" => return at,
            ";" => return at + 1,
            "{" if !is_import => match after_brackets(tokens, at) {
                end if text(tokens, end) == "else" => end,
                end => return end,
            },
            "(" | "[" | "{" => after_brackets(tokens, at),
            _ => at + 1,
        }
    }
}

pub(super) fn bytes(tokens: &[Token], range: Range<usize>) -> Range<usize> {
    let tokens = tokens.get(range).unwrap_or_default();
    tokens.first().zip(tokens.last()).map_or(0..0, |(first, last)| first.start..last.end())
}

impl<'a> Declarations<'a> {
    pub fn of(tokens: &'a [Token<'a>]) -> Self {
        let (mut this, mut start) = (Self { tokens, list: Vec::new(), by_name: FastHashMap::default() }, 0);
        while start < tokens.len() {
            let (at, end) = (after_attributes(tokens, start), after_statement(tokens, start).max(start + 1));
            let keyword = text(tokens, at);
            let name_at = match keyword {
                "var" if text(tokens, at + 1) == "<" => (at..end).find(|&at| tokens[at].text == ">"),
                "var" | "const" | "override" | "fn" | "struct" | "alias" => Some(at),
                _ => None,
            };
            let name_at = name_at.map(|before| before + 1).filter(|&at| at < end && is_name(tokens[at].text));
            this.by_name.extend(name_at.map(|at| (tokens[at].text, this.list.len())));
            this.list.push(Declaration { tokens: start..end, keyword, name_at });
            start = end;
        }
        this
    }

    pub fn name(&self, index: usize) -> Option<&'a str> {
        self.list[index].name_at.map(|at| self.tokens[at].text)
    }

    /// Whether no name is declared twice.
    pub fn are_distinct(&self) -> bool {
        self.list.iter().filter(|declaration| declaration.name_at.is_some()).count() == self.by_name.len()
    }

    /// The tokens of a function up to and with its first brace, and all those of another declaration.
    pub fn head(&self, index: usize) -> Range<usize> {
        let Declaration { tokens, keyword, .. } = &self.list[index];
        let body = (*keyword == "fn").then(|| tokens.clone().find(|&at| self.tokens[at].text == "{")).flatten();
        tokens.start..body.map_or(tokens.end, |open| open + 1)
    }

    /// The places of names, each with the declaration that it means unless a local name hides that.
    pub fn named_in(&self, tokens: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        let places = tokens.filter(|&at| at == 0 || !matches!(self.tokens[at - 1].text, "." | "@"));
        places.filter_map(|at| Some((at, *self.by_name.get(self.tokens[at].text)?)))
    }

    /// The declarations that one may depend on.
    pub fn mentions(&self, index: usize) -> impl Iterator<Item = usize> {
        let in_function = self.list[index].keyword == "fn";
        let is_meant = move |&(at, named): &(usize, usize)| match text(self.tokens, at + 1) {
            next if self.list[named].keyword == "fn" => next == "(",
            next => in_function || next != ":",
        };
        self.named_in(self.list[index].tokens.clone()).filter(is_meant).map(|(_, named)| named)
    }

    /// These declarations and those that they depend on, each after its own.
    pub fn in_order(&self, roots: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (mut order, mut seen, mut open) = (Vec::new(), vec![false; self.list.len()], Vec::new());
        for root in roots {
            let mut next = Some(root);
            while next.is_some() || !open.is_empty() {
                if let Some(index) = next.filter(|&index| !std::mem::replace(&mut seen[index], true)) {
                    open.push((index, self.mentions(index)));
                }
                next = open.last_mut().and_then(|(_, mentions)| mentions.next());
                if next.is_none() {
                    order.extend(open.pop().map(|(index, _)| index));
                }
            }
        }
        order
    }

    /// What removes all but these declarations and those that they depend on.
    pub fn keep_only(&self, roots: impl IntoIterator<Item = usize>) -> Vec<Edit> {
        let mut is_kept = vec![false; self.list.len()];
        self.in_order(roots).into_iter().for_each(|index| is_kept[index] = true);
        let dropped = self.list.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept);
        dropped.map(|(declaration, _)| (bytes(self.tokens, declaration.tokens.clone()), " ".into())).collect()
    }
}
