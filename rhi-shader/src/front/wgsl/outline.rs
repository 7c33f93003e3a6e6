//! Which declarations need which, so that each of many entry points costs only what it uses.

use super::declarations::{Declarations, bytes};
use crate::source::{
    Text,
    scan::{self, Dialect},
};
use naga::FastHashMap;
use std::{collections::BTreeSet, ops::Range};

/// With fewer, it is quicker to share one module.
const MANY_ENTRY_POINTS: usize = 16;

pub(crate) struct Outline {
    /// The bytes of each declaration, and those that it may depend on.
    parts: Vec<(Range<usize>, Vec<usize>)>,
    directives: usize,
    by_name: FastHashMap<String, usize>,
}

impl Outline {
    /// For a valid text.
    pub fn of(text: &Text, entry_points: usize) -> Option<Self> {
        if entry_points <= MANY_ENTRY_POINTS {
            return None;
        }
        let tokens: Vec<_> = scan::tokens(&text.string, Dialect::Wgsl).collect();
        let declarations = Declarations::of(&tokens);
        let parts = declarations.list.iter().enumerate();
        Some(Self {
            parts: parts
                .map(|(at, it)| (bytes(&tokens, it.tokens.clone()), declarations.mentions(at).collect()))
                .collect(),
            directives: declarations.list.iter().take_while(|it| it.is_directive()).count(),
            by_name: declarations.by_name.iter().map(|(&name, &index)| (name.into(), index)).collect(),
        })
    }

    /// The text of one entry point, if that is a small part of the whole.
    pub fn excerpt(&self, text: &Text, entry_point: &str) -> Option<Text> {
        let (mut kept, mut open) = (BTreeSet::from_iter(0..self.directives), vec![*self.by_name.get(entry_point)?]);
        while let Some(index) = open.pop() {
            if kept.insert(index) {
                open.extend(&self.parts[index].1);
            }
        }
        let kept = || kept.iter().map(|&index| &self.parts[index].0);
        let starts = [0].into_iter().chain(kept().map(|part| part.end));
        let ends = kept().map(|part| part.start).chain([text.string.len()]);
        let is_small = kept().map(Range::len).sum::<usize>() < text.string.len() / 4;
        is_small.then(|| text.edited(starts.zip(ends).map(|(start, end)| (start..end, "\n".into())).collect()))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, Stages, testing::squeezed};

    #[test]
    fn one_of_many_entry_points_has_a_text_of_its_own() {
        let entry = |n| format!("@compute @workgroup_size(size{n}) fn main{n}() {{ let main0 = half(); }}");
        let (start, end) = ("diagnostic(off, derivative_uniformity);", "fn half() -> f32 { return 0.5; }");
        let all: String = (0..20).map(|n| format!("{} override size{n} = {n} + 1;", entry(n))).collect();
        let module = Module::new(&Source::wgsl(format!("{start} {all} {end}"))).unwrap();
        let stage = module.stage_alone(Stages::COMPUTE, "main7").unwrap();
        assert_eq!(stage.reflection().workgroup_size[0], 8);
        let text = squeezed(&stage.wgsl().unwrap().text);
        assert_eq!(text, format!("{start} {} const size7 = i32( 7 + 1); {end}", entry(7)));
    }
}
