//! The text of one section: a part of the shader, and the declarations that it needs.

use crate::{
    front::wgsl::declarations::{Declarations, bytes},
    source::scan::{self, Dialect},
};
use naga::{FastHashSet, Span};
use std::ops::Range;

#[derive(Default)]
pub(super) struct Section {
    pub text: String,
    /// Where each copied part lies here, and where it starts in the whole text.
    copies: Vec<(Range<usize>, usize)>,
}

impl Section {
    pub fn copy(&mut self, source: &str, range: Range<usize>) {
        self.copies.push((self.text.len()..self.text.len() + range.len(), range.start));
        self.text.extend([&source[range], "\n"]);
    }

    /// Text that the author did not write has no place.
    pub fn place(&self, span: Span) -> Span {
        let moved = span.to_range().and_then(|span| {
            let (own, origin) =
                self.copies[..self.copies.partition_point(|(own, _)| own.start <= span.start)].last()?;
            let moved = |offset: usize| origin + offset.min(own.end) - own.start;
            own.contains(&span.start).then(|| moved(span.start)..moved(span.end))
        });
        moved.map_or(Span::UNDEFINED, Span::from)
    }
}

/// The declarations that some code may depend on. Of a function, that is only its head.
#[derive(Clone)]
pub(super) struct Context<'a> {
    declarations: &'a Declarations<'a>,
    needed: FastHashSet<usize>,
    tokens: usize,
    /// The tokens when it was first asked whether it is full.
    at_first: Option<usize>,
}

impl<'a> Context<'a> {
    pub fn new(declarations: &'a Declarations<'a>) -> Self {
        Self { declarations, needed: FastHashSet::default(), tokens: 0, at_first: None }
    }

    pub fn add(&mut self, declarations: impl IntoIterator<Item = usize>) {
        let mut open = Vec::from_iter(declarations);
        while let Some(index) = open.pop() {
            if self.needed.insert(index) {
                let head = self.declarations.head(index);
                self.tokens += head.len();
                open.extend(self.declarations.named_in(head).map(|(_, index)| index));
            }
        }
    }

    pub fn add_for(&mut self, tokens: Range<usize>) {
        self.add(self.declarations.named_in(tokens).map(|(_, index)| index));
    }

    pub fn add_for_text(&mut self, text: &str) {
        let names = &self.declarations.by_name;
        self.add(scan::tokens(text, Dialect::Wgsl).filter_map(|token| names.get(token.text).copied()));
    }

    /// Whether a section should end after this many tokens of its own. It goes on while much is parsed for it that the
    /// next would need again.
    pub fn is_full(&mut self, own: usize) -> bool {
        let at_first = *self.at_first.get_or_insert(self.tokens);
        own >= at_first / 2 || self.tokens >= 2 * at_first
    }

    /// The declarations in the order of the source. Functions have empty bodies, unless they are `own`.
    pub fn write(&self, source: &str, left_out: Option<usize>, own: &[usize]) -> Section {
        let (mut section, own) = (Section::default(), FastHashSet::from_iter(own));
        let mut needed = Vec::from_iter(self.needed.iter().copied().filter(|&index| Some(index) != left_out));
        needed.sort_unstable();
        for index in needed {
            let all = self.declarations.list[index].tokens.clone();
            let kept = if own.contains(&index) { all.clone() } else { self.declarations.head(index) };
            section.copy(source, bytes(self.declarations.tokens, kept.clone()));
            section.text.extend((kept != all).then_some("}\n"));
        }
        section
    }
}
