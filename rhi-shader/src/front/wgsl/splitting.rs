//! `modf` and `frexp` split a number into a struct, which naga cannot make as a constant, and gets wrong for `f16`. A
//! shader that meets either gets structs and functions of ours in their place.

use super::{
    PLAIN,
    declarations::{Declarations, after_brackets, bytes, text},
    sections::Parser,
};
use crate::{
    Result,
    source::{
        Text,
        scan::{self, Dialect, Token},
    },
};
use naga::front::wgsl::ParseError;
use std::ops::Range;

const FUNCTION: &str = "rhi_split_";
const STRUCT: &str = "RhiSplit_";
/// A section may be parsed once for each.
const MOST_CALLS: usize = 256;

/// For the text that [`replace`] gives.
pub(super) const PARSER: Parser =
    Parser { parse: choose_forms, prefix: Some(FUNCTION), long: 2 * PLAIN.piece, ..PLAIN };

/// The type of an argument: its number of components, and the suffix of its literals.
#[derive(Clone, Copy)]
pub(super) struct Form(pub usize, pub char);

impl Form {
    fn all(has_halves: bool) -> impl Iterator<Item = Self> {
        ['f', 'h'].into_iter().take(1 + usize::from(has_halves)).flat_map(|kind| (1..=4).map(move |it| Self(it, kind)))
    }

    /// Each is as long as any other.
    fn ending(self) -> String {
        format!("{}{}", self.0, self.1)
    }

    pub fn struct_name(self, built_in: &str) -> String {
        format!("{STRUCT}{built_in}_{}", self.ending())
    }

    fn in_full(self) -> String {
        let scalar = match self.1 {
            'h' => "f16",
            'i' => "i32",
            _ => "f32",
        };
        if self.0 == 1 { scalar.into() } else { format!("vec{}<{scalar}>", self.0) }
    }

    /// A shader that comes from GLSL may have a `vec3` of its own.
    fn spelled(self, declared: &Declarations) -> String {
        let vector = format!("vec{}", self.0);
        if declared.by_name.contains_key(&*vector) { format!("{vector}{}", self.1) } else { self.in_full() }
    }

    fn declarations(self, built_in: &str, declared: &Declarations) -> String {
        let (name, ending, second) = (self.struct_name(built_in), self.ending(), second_part(built_in));
        let kinds = [self.1, 'f', if built_in == "modf" { self.1 } else { 'i' }];
        let [own, wide, its_type] = kinds.map(|kind| Self(self.0, kind).spelled(declared));
        format!(
            "struct {name} {{ fract: {own}, {second}: {its_type} }}
            alias {FUNCTION}{built_in}_type_{ending} = {name};
            @must_use fn {FUNCTION}{built_in}_{ending}(x: {own}) -> {name} {{
                let both = {built_in}({wide}(x)); return {name}({own}(both.fract), {its_type}(both.{second}));
            }}\n"
        )
    }
}

fn second_part(built_in: &str) -> &'static str {
    if built_in == "modf" { "whole" } else { "exp" }
}

/// For a text whose constants are folded. It gives none if the built-ins can stay.
pub(super) fn replace(whole: &Text) -> Result<Option<Text>> {
    let has = |word: &str| whole.string.contains(word);
    if !((has("modf") || has("frexp")) && (has(STRUCT) || has("f16") || has("override"))) {
        return Ok(None);
    }
    let tokens: Vec<_> = scan::tokens(&whole.string, Dialect::Wgsl).collect();
    let declarations = Declarations::of(&tokens);
    // What we have written ourselves has the structs already.
    if declarations.by_name.keys().any(|name| name.starts_with(STRUCT)) {
        return Ok(None);
    }
    let of_kind = |keyword| declarations.list.iter().filter(move |it| it.keyword == keyword);
    let has_halves = of_kind("enable").flat_map(|it| &tokens[it.tokens.clone()]).any(|token| token.text == "f16");
    let has_structs = tokens.iter().any(|token| token.text.starts_with(STRUCT));
    let functions = || of_kind("fn").map(|it| (it.tokens.start, it.name_at.unwrap_or(it.tokens.end), it.tokens.end));
    let outside = of_kind("var").chain(of_kind("override")).flat_map(|it| it.tokens.clone());
    let outside = outside.chain(functions().flat_map(|(start, name, _)| start..name));
    let built_ins = Vec::from_iter(["modf", "frexp"].into_iter().filter(|it| !declarations.by_name.contains_key(it)));
    let is_call = |&at: &usize| built_ins.contains(&tokens[at].text) && text(&tokens, at + 1) == "(";
    let calls = functions().flat_map(|(_, name, end)| name..end).filter(is_call);
    let mut edits = Vec::from_iter(calls.map(|at| (tokens[at].range(), format!("{FUNCTION}{}_1f", tokens[at].text))));
    let in_functions = edits.len();
    // A call on an override needs only the right type, since the text is read again with a constant in its place.
    let is_override =
        |it: &Token| declarations.by_name.get(it.text).is_some_and(|&at| declarations.list[at].keyword == "override");
    for at in outside.filter(is_call).take(MOST_CALLS) {
        let (end, ty) = (after_brackets(&tokens, at + 1), format!("{FUNCTION}{}_type_1f", tokens[at].text));
        if tokens[at..end].iter().any(is_override) {
            let closing = bytes(&tokens, end - 1 - usize::from(tokens[end - 2].text == ",")..end);
            edits.extend([(closing, format!(", {ty}().{})", second_part(tokens[at].text))), (tokens[at].range(), ty)]);
        }
    }
    if !(has_structs || has_halves || edits.len() > in_functions) {
        return Ok(None);
    }
    ensure!(
        edits.len() <= MOST_CALLS,
        Limit,
        "a shader with `f16`, or with a variable that starts as a result of `modf` or `frexp`, may call those {MOST_CALLS} times"
    );
    let mut changed = whole.edited(edits);
    let ours =
        built_ins.iter().flat_map(|name| Form::all(has_halves).map(|form| form.declarations(name, &declarations)));
    changed.append(Text::of("built-ins".into(), ours.collect::<String>().into(), true));
    Ok(Some(changed))
}

/// The brackets of each call to a function of ours, whose name ends at the first of these offsets.
fn calls_in(text: &str) -> Vec<Range<usize>> {
    let tokens: Vec<_> = scan::tokens(text, Dialect::Wgsl).collect();
    let is_call = |&at: &usize| tokens[at].text.starts_with(FUNCTION) && !matches!(tokens[at - 1].text, "fn" | "alias");
    let names = (1..tokens.len()).filter(is_call);
    names.map(|at| tokens[at].end()..tokens[after_brackets(&tokens, at + 1) - 1].end()).collect()
}

/// Only naga knows an argument's type, which it names when it refuses a wrong guess. The other calls then try that one too.
fn choose_forms(text: &mut String) -> Result<naga::Module, ParseError> {
    let (mut unsettled, mut parsed) = (calls_in(text), (PLAIN.parse)(text));
    while let Err(error) = &parsed
        && let Some(form) = Form::all(true).find(|it| error.message().ends_with(&format!("found `{}`", it.in_full())))
        && let Some(blamed) = error.labels().filter_map(|(span, _)| around(&unsettled, span.to_range()?)).last()
    {
        unsettled.iter().for_each(|call| text.replace_range(call.start - 2..call.start, &form.ending()));
        let call = unsettled.remove(blamed);
        // The zero that ends a call on an override has the same form.
        let zero = unsettled.iter().rposition(|inner| inner.len() == "()".len() && call.contains(&inner.start));
        zero.map(|zero| unsettled.remove(zero));
        parsed = (PLAIN.parse)(text);
    }
    parsed
}

/// The innermost call that holds these bytes.
fn around(calls: &[Range<usize>], argument: Range<usize>) -> Option<usize> {
    calls.iter().rposition(|call| call.start < argument.start && argument.end < call.end)
}

#[cfg(test)]
mod tests {
    use crate::{ErrorKind, Module, Result, Source};

    fn read(wgsl: &str) -> Result<()> {
        Module::new(&Source::wgsl(wgsl)).map(drop)
    }

    #[test]
    fn each_call_gets_the_form_of_its_argument() {
        read(
            "enable f16; fn f(h: f16, v: vec3h, x: vec2f) -> i32 {
                let named = v; var r = frexp(named); r = frexp(frexp((v)).fract); let e: vec3i = r.exp;
                return frexp(h).exp + e.x + frexp(x).exp.y + g(modf(h).whole);
            }
            fn g(h: f16) -> i32 { return frexp(vec4(h)).exp.w + frexp(2.5h).exp; }",
        )
        .unwrap();
    }

    #[test]
    fn a_variable_may_start_as_a_result_and_take_another() {
        read("enable f16; override h = 3h; override e = frexp(vec2(h),).exp.y + 1i + frexp(f32(h)).exp;").unwrap();
        read(
            "override o = 2.5f; const c = frexp(vec2(1.5)); var<private> a = modf(1.5); var<private> b = array(c, c);
            var<private> d = modf(o); fn f(x: f32) { a = modf(x); b[1] = frexp(vec2(x)); d = a; }",
        )
        .unwrap();
    }

    #[test]
    fn the_authors_names_comments_and_attributes_are_no_obstacle() {
        read(
            "enable f16; alias vec3 = vec3f; override o = 4f; // struct RhiSplit_
            @compute @workgroup_size(frexp(o).exp) fn main() { var v = vec3(1); v = modf(v).whole; }",
        )
        .unwrap();
    }

    #[test]
    fn what_is_written_can_be_read() {
        let wgsl = "enable f16; @fragment fn main() -> @location(0) f32 { var r = frexp(1h); return f32(r.exp); }";
        let stage = Module::new(&Source::wgsl(wgsl)).unwrap().stage_alone(crate::Stages::FRAGMENT, "main").unwrap();
        read(&stage.wgsl().unwrap().text).unwrap();
    }

    #[test]
    fn mistakes_are_still_reported() {
        let error =
            read("enable f16; fn g(x: f32) -> f16 { return 1; } fn f(h: f16) { _ = frexp(g(h)); }").unwrap_err();
        crate::testing::assert_has(&error.message, &["expected `f32`, found `f16`", "frexp(g(h))"]);
        let many = format!("enable f16; fn f(h: f16) {{ {} }}", "_ = modf(h);".repeat(super::MOST_CALLS + 1));
        assert_eq!(read(&many).unwrap_err().kind, ErrorKind::Limit);
    }
}
