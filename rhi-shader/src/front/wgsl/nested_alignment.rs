//! A struct is as aligned as its members' `@align` says. naga forgets that where the struct is a member of another, so
//! such members get an `@align` of their own.

use super::declarations::{Declarations, after_brackets, bytes, text};
use crate::source::{
    Edit,
    scan::{self, Dialect, Token},
};
use naga::{FastHashMap, Module, proc::Layouter};
use std::ops::Range;

struct Member {
    name_at: usize,
    /// The bytes of its `@align`'s argument.
    align: Option<Range<usize>>,
    ty: Range<usize>,
}

/// `module` is what naga has made of `code`.
pub(super) fn edits(code: &str, module: &Module) -> Vec<Edit> {
    let mut layouter = Layouter::default();
    if !code.contains("align") || layouter.update(module.to_ctx()).is_err() {
        return Vec::new();
    }
    let natural: FastHashMap<_, _> = module
        .types
        .iter()
        .filter_map(|(handle, ty)| Some((ty.name.as_deref()?, layouter[handle].alignment)))
        .collect();
    let tokens: Vec<_> = scan::tokens(code, Dialect::Wgsl).collect();
    let declarations = Declarations::of(&tokens);
    // For each type that holds an `@align`, the constant with its alignment.
    let (mut raised, mut constants, mut edits) = (FastHashMap::<&str, String>::default(), String::new(), Vec::new());
    let types = (0..declarations.list.len()).filter(|&at| matches!(declarations.list[at].keyword, "struct" | "alias"));
    for index in declarations.in_order(types) {
        let (declaration, name) = (&declarations.list[index], declarations.name(index).unwrap_or_default());
        let body = declaration.name_at.map_or(0..0, |at| at + 2..declaration.tokens.end - 1);
        let held = |ty: Range<usize>| tokens[ty].iter().find_map(|token| raised.get(token.text)).cloned();
        let alignment = match declaration.keyword {
            "alias" => held(body),
            "struct" => {
                let mut greatest = None;
                for Member { name_at, align, ty } in members(&tokens, body) {
                    let inherited = held(ty).filter(|_| align.is_none());
                    let start = tokens[name_at].start;
                    edits.extend(inherited.as_ref().map(|constant| (start..start, format!("@align({constant}) "))));
                    let Some(own) = align.map(|bytes| format!("u32{}", &code[bytes])).or(inherited) else { continue };
                    let before = greatest.unwrap_or_else(|| natural.get(name).map_or("1".into(), ToString::to_string));
                    let constant = format!("rhi_alignment_{name_at}");
                    constants += &format!("\nconst {constant} = max({before}, {own});");
                    greatest = Some(constant);
                }
                greatest
            }
            _ => None,
        };
        raised.extend(alignment.map(|constant| (name, constant)));
    }
    if !edits.is_empty() {
        edits.push((code.len()..code.len(), constants));
    }
    edits
}

fn members(tokens: &[Token], body: Range<usize>) -> Vec<Member> {
    let (mut members, mut align, mut at) = (Vec::<Member>::new(), None, body.start);
    while at < body.end {
        at = match (text(tokens, at), text(tokens, at + 1)) {
            ("@", attribute) if text(tokens, at + 2) == "(" => {
                let end = after_brackets(tokens, at + 2);
                align = (attribute == "align").then(|| bytes(tokens, at + 2..end)).or(align);
                end
            }
            ("@", _) => at + 2,
            (_, ":") => {
                members.push(Member { name_at: at, align: align.take(), ty: at + 2..at + 2 });
                at + 2
            }
            _ => {
                members.last_mut().into_iter().for_each(|member| member.ty.end = at + 1);
                at + 1
            }
        };
    }
    members
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, Stages};

    #[test]
    fn a_struct_keeps_its_alignment_inside_another() {
        let text = "const WIDE = 32; alias Pair = array<Inner, 2>;
            struct Inner { @align(WIDE) a: f32 }
            struct Loose { @align(8) a: f32, b: vec4f }
            struct Middle { a: f32, pair: Pair }
            struct Outer { a: f32, loose: Loose, b: f32, @size(128) middle: Middle, c: f32 }
            @group(0) @binding(0) var<storage, read_write> outer: Outer;
            @compute @workgroup_size(1) fn main() { outer.c = 1; }";
        let stage = Module::new(&Source::wgsl(text)).unwrap().stage_alone(Stages::COMPUTE, "main").unwrap();
        let offset = |path| stage.reflection().field(path).unwrap().offset;
        assert_eq!(["loose", "middle", "middle.pair[1]", "c"].map(offset), [16, 64, 128, 192]);
    }
}
