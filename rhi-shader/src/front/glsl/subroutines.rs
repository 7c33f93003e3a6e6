//! OpenGL's subroutines, which glslang lacks. A subroutine uniform becomes a `uint`, and a call through it goes to a
//! function that switches on that.

use super::{RENAMED, condition::integer, macros::Token, outline::Outline, preprocess::Unit};
use crate::Result;
use naga::{FastHashMap, FastHashSet, FastIndexMap};
use std::ops::Range;

/// Counts each subroutine and each of its arguments, once for each of its types.
const MAX_CASES: usize = 1 << 16;

struct Subroutine<'a> {
    name: &'a Token,
    /// The expression of its `index`.
    index: &'a [Token],
}

/// A subroutine type.
struct Kind<'a> {
    /// The function that switches, up to its body.
    header: Vec<Token>,
    parameters: usize,
    members: Vec<&'a str>,
    is_called: bool,
}

#[derive(Default)]
struct Lowering<'a> {
    kinds: FastIndexMap<&'a str, Kind<'a>>,
    subroutines: FastIndexMap<&'a str, Subroutine<'a>>,
    /// The type of each subroutine uniform.
    uniforms: FastHashMap<&'a str, &'a str>,
    out: Vec<Token>,
}

pub(super) fn lower(unit: &Unit) -> Result<Vec<Token>> {
    let (code, mut this) = (Outline::of(&unit.tokens), Lowering::default());
    for declaration in code.declarations() {
        let ty = code.after_qualifiers(declaration.start).min(declaration.end);
        let qualifiers = declaration.start..ty;
        match code.find(qualifiers.clone(), "subroutine") {
            None => this.copy(&code, declaration),
            Some(keyword) => {
                let outcome = if code.find(qualifiers, "uniform").is_some() {
                    this.uniform(&code, ty..declaration.end)
                } else if code.word(keyword + 1) == "(" {
                    this.subroutine(&code, declaration, keyword)
                } else {
                    this.kind(&code, keyword + 1)
                };
                outcome.map_err(|error| unit.explain(error, unit.tokens[keyword].place))?;
            }
        }
    }
    this.finish(unit)
}

fn switcher(kind: &str) -> String {
    format!("{kind}{RENAMED}")
}

impl<'a> Lowering<'a> {
    fn kind(&mut self, code: &Outline<'a>, start: usize) -> Result<()> {
        let name = code.function_name(start).ok_or_else(|| error!(Invalid, "a subroutine type needs parameters"))?;
        let (word, parameters) = (|text: &str| code.tokens[name].with(text), code.list(code.inside(name + 1)));
        let mut header = code.part(start..name).to_vec();
        header.extend(code.tokens[name].with_words(&format!("{} ( uint which{RENAMED}", switcher(code.word(name)))));
        for (index, parameter) in parameters.iter().enumerate() {
            let own_name = code.after_subscripts(code.after_qualifiers(parameter.start) + 1).min(parameter.end);
            header.push(word(","));
            header.extend_from_slice(code.part(parameter.start..own_name));
            header.push(word(&format!("p{index}{RENAMED}")));
            header.extend_from_slice(code.part(own_name + 1..parameter.end));
        }
        header.push(word(")"));
        self.out.extend(header.iter().cloned().chain([word(";")]));
        let kind = Kind { header, parameters: parameters.len(), members: Vec::new(), is_called: false };
        self.kinds.entry(code.word(name)).or_insert(kind);
        Ok(())
    }

    fn known(&mut self, kind: &str) -> Result<&mut Kind<'a>> {
        self.kinds.get_mut(kind).ok_or_else(|| error!(Invalid, "there is no subroutine type {kind:?}"))
    }

    fn uniform(&mut self, code: &Outline<'a>, Range { start, end }: Range<usize>) -> Result<()> {
        self.known(code.word(start))?;
        let names = code.list(code.after_subscripts(start + 1)..end);
        self.uniforms.extend(names.iter().map(|name| (code.word(name.start), code.word(start))));
        self.out.extend(code.tokens[start].with_words("uniform uint"));
        self.out.extend_from_slice(code.part(start + 1..end));
        Ok(())
    }

    fn subroutine(&mut self, code: &Outline<'a>, declaration: Range<usize>, keyword: usize) -> Result<()> {
        let name = code.function_name(keyword).ok_or_else(|| error!(Invalid, "a subroutine is a function"))?;
        let layout = code.find(declaration.start..name, "layout");
        let mut options = layout.into_iter().flat_map(|layout| code.list(code.inside(layout + 1)));
        let index = options.find(|option| code.word(option.start).eq_ignore_ascii_case("index"));
        let index = index.map_or(&[][..], |option| code.part(option.start + 2..option.end));
        if self.subroutines.insert(code.word(name), Subroutine { name: &code.tokens[name], index }).is_none() {
            for kind in code.list(code.inside(keyword + 1)) {
                self.known(code.word(kind.start))?.members.push(code.word(name));
            }
        }
        self.copy(code, code.after_qualifiers(keyword)..declaration.end);
        Ok(())
    }

    /// `chosen[i](x)` becomes `Kind_rhi(chosen[i], x)`.
    fn copy(&mut self, code: &Outline<'a>, range: Range<usize>) {
        let mut opened = FastHashSet::default();
        for (at, token) in range.clone().zip(code.part(range)) {
            if let Some(&kind) = self.uniforms.get(&*token.text)
                && let arguments = code.after_subscripts(at + 1)
                && code.word(arguments) == "("
            {
                self.kinds[kind].is_called = true;
                self.out.extend([token.with(switcher(kind)), token.with("(")]);
                opened.insert(arguments);
            }
            match opened.remove(&at) {
                true => self.out.extend((code.word(at + 1) != ")").then(|| token.with(","))),
                false => self.out.push(token.clone()),
            }
        }
    }

    fn finish(mut self, unit: &Unit) -> Result<Vec<Token>> {
        let literal = |it: &Subroutine| if let [index] = it.index { integer(&index.text) } else { None };
        let taken: FastHashSet<_> = self.subroutines.values().filter_map(literal).collect();
        let unnumbered = self.subroutines.iter().filter(|(_, it)| it.index.is_empty()).map(|(name, _)| *name);
        let numbers: FastHashMap<_, _> = unnumbered.zip((0..).filter(|number| !taken.contains(number))).collect();
        let computed = self.subroutines.values().find(|it| !it.index.is_empty() && literal(it).is_none());
        if let Some(it) = computed.filter(|_| !numbers.is_empty()) {
            let error = error!(Unsupported, "this `index` is no plain number, so every subroutine needs an `index`");
            return Err(unit.explain(error, it.index[0].place));
        }
        let mut cases = 0;
        for (name, kind) in self.kinds.iter().filter(|(_, kind)| kind.is_called) {
            let first = &kind.header[0];
            let refuse = |error| Err(unit.explain(error, first.place));
            cases +=
                kind.members.iter().map(|&it| 1 + kind.parameters + self.subroutines[it].index.len()).sum::<usize>();
            if cases > MAX_CASES {
                return refuse(error!(Limit, "subroutines and their arguments may count {MAX_CASES}, over all types"));
            } else if kind.members.is_empty() {
                return refuse(error!(Invalid, "no subroutine has the type {name:?}"));
            }
            let arguments = Vec::from_iter((0..kind.parameters).map(|index| format!("p{index}{RENAMED}"))).join(" , ");
            let call = |name: &Token| match first.is("void") {
                true => name.with_words(&format!("{} ( {arguments} ) ; return ;", name.text)),
                false => name.with_words(&format!("return {} ( {arguments} ) ;", name.text)),
            };
            self.out
                .extend([&kind.header[..], &first.with_words(&format!("{{ switch ( which{RENAMED} ) {{"))].concat());
            for &member in &kind.members {
                let Subroutine { name, index } = self.subroutines[member];
                let index = numbers.get(member).map_or(index.to_vec(), |number| name.with_words(&number.to_string()));
                self.out.extend([name.with_words("case uint ("), index, name.with_words(") :"), call(name)].concat());
            }
            let fallback = call(self.subroutines[kind.members[0]].name);
            self.out.extend([first.with_words("default : break ; }"), fallback, first.with_words("}")].concat());
        }
        Ok(self.out)
    }
}
