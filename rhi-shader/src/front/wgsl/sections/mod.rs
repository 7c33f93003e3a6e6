//! Parsing a long text in sections, since naga's time grows with the square of a function's length, and of the number of
//! values and types outside functions.
//!
//! A section has a few declarations or a piece of a long function, and what those need. Each is parsed alone, and linked
//! into one module. A function is cut before a statement, at any depth. A piece first opens blocks like those that were
//! open, with stand-ins for the earlier names that it uses. An empty `if name {}` marks each such name at both ends, so that
//! its expression can be found. If anything but the author's own text is at fault, the text is parsed whole instead.

mod cut;
mod join;
mod link;
mod section;
mod type_names;

use super::declarations::{Declarations, bytes};
use crate::{
    Error,
    front::message,
    source::{
        Text,
        scan::{self, Dialect},
    },
};
use cut::Cutter;
use join::Joiner;
use link::{Linker, Whole};
use naga::{FastHashSet, Module, Span, front::wgsl::ParseError};
use section::{Context, Section};

/// How a text is parsed.
#[derive(Clone, Copy)]
pub(super) struct Parser {
    /// It may mend the text, in ways that move no byte.
    pub parse: fn(&mut String) -> Result<Module, ParseError>,
    /// The declarations whose names start with it may be needed by mended text.
    pub prefix: Option<&'static str>,
    /// The tokens of a piece of a function.
    pub piece: usize,
    /// A function with more tokens is cut.
    pub long: usize,
}

/// The author's mistake, or none if sections are of no use.
type Failure = Option<Error>;

struct Sections<'a> {
    text: &'a Text,
    parser: Parser,
    declarations: &'a Declarations<'a>,
    /// What every section has.
    common: Context<'a>,
    whole: Whole,
}

/// None if the text is better parsed whole.
pub(super) fn parse(text: &Text, parser: Parser) -> Option<crate::Result<Module>> {
    // Few tokens have only one byte.
    if text.string.len() <= 2 * parser.long {
        return None;
    }
    let tokens: Vec<_> = scan::tokens(&text.string, Dialect::Wgsl).collect();
    let declarations = &Declarations::of(&tokens);
    let (list, all) = (&declarations.list, 0..declarations.list.len());
    let is_large = all.clone().map(|index| declarations.head(index).len()).sum::<usize>() > parser.long
        || list.iter().any(|it| it.tokens.len() > parser.long);
    let directives = list.iter().take_while(|it| it.is_directive()).count();
    // No one section would show these mistakes.
    let is_in_order = declarations.are_distinct() && !list[directives..].iter().any(|it| it.is_directive());
    if !((is_large || parser.prefix.is_some()) && is_in_order) {
        return None;
    }
    let is_common = |&index: &usize| {
        index < directives
            || parser.prefix.zip(declarations.name(index)).is_some_and(|(start, it)| it.starts_with(start))
    };
    let mut common = Context::new(declarations);
    common.add(all.clone().filter(is_common));
    let sections = Sections { text, parser, declarations, common, whole: Whole::default() };
    match sections.link(&declarations.in_order(all.clone().filter(is_common).chain(all))) {
        Ok(module) => Some(Ok(module)),
        Err(mistake) => mistake.filter(|_| is_well_formed(&text.string)).map(Err),
    }
}

/// Whether the declarations were told apart rightly. naga stops at a name that is declared twice before its slow part.
fn is_well_formed(text: &str) -> bool {
    let error = (super::PLAIN.parse)(&mut format!("{text}\nalias rhi_twice = f32; alias rhi_twice = f32;")).err();
    error.is_some_and(|error| error.message().contains("`rhi_twice`"))
}

impl Sections<'_> {
    fn link(mut self, order: &[usize]) -> Result<Module, Failure> {
        let (declarations, long) = (self.declarations, self.parser.long);
        let is_long =
            |index: usize| declarations.list[index].keyword == "fn" && declarations.list[index].tokens.len() > long;
        let (mut own, mut tokens, mut context) = (Vec::new(), 0, self.common.clone());
        for (place, &index) in order.iter().enumerate() {
            if is_long(index) {
                self.link_in_pieces(index)?;
                continue;
            }
            own.push(index);
            tokens += declarations.list[index].tokens.len();
            context.add([index]);
            context.add_for(declarations.list[index].tokens.clone());
            if order.get(place + 1).is_none_or(|&next| is_long(next)) || tokens > long / 2 && context.is_full(tokens) {
                self.link_together(&own, &context)?;
                (own, tokens, context) = (Vec::new(), 0, self.common.clone());
            }
        }
        Ok(self.whole.module)
    }

    fn parse(&self, section: &mut Section) -> Result<Module, Failure> {
        (self.parser.parse)(&mut section.text).map_err(|error| {
            let (first, _) = error.labels().next()?;
            section.place(first).is_defined().then(|| message::of_parsing(&error, self.text, |it| section.place(it)))
        })
    }

    fn link_together(&mut self, own: &[usize], context: &Context) -> Result<(), Failure> {
        let mut section = context.write(&self.text.string, None, own);
        let mut module = self.parse(&mut section)?;
        let names = FastHashSet::from_iter(own.iter().filter_map(|&index| self.declarations.name(index)));
        let is_own = |name: Option<&str>| name.is_some_and(|name| names.contains(name));
        let entry_points = std::mem::take(&mut module.entry_points);
        let mut linker = Linker::new(&mut self.whole, &module, &section);
        for (handle, function) in module.functions.iter().filter(|(_, function)| is_own(function.name.as_deref())) {
            let function = linker.function(function.clone()).ok_or(None)?;
            linker.whole.add_function(function, section.place(module.functions.get_span(handle)));
        }
        for entry in entry_points.into_iter().filter(|entry| is_own(Some(&entry.name))) {
            let entry = linker.entry_point(entry).ok_or(None)?;
            linker.whole.module.entry_points.push(entry);
        }
        Ok(())
    }

    fn link_in_pieces(&mut self, index: usize) -> Result<(), Failure> {
        let (source, name) = (&self.text.string, self.declarations.name(index).ok_or(None)?);
        let mut cutter = Cutter::new(source, self.declarations, index, self.parser.piece).ok_or(None)?;
        let (mut joiner, mut entry_point) = (Joiner::default(), None);
        while !cutter.is_done() {
            let (mut section, ends) = cutter.next_piece(self.common.clone()).ok_or(None)?;
            let mut module = self.parse(&mut section)?;
            let entry = module.entry_points.extract_if(.., |entry| entry.name == name).next();
            let mut linker = Linker::new(&mut self.whole, &module, &section);
            let piece = match entry {
                Some(entry) => linker.entry_point(entry).map(|it| std::mem::take(&mut entry_point.insert(it).function)),
                None => (module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name)))
                    .and_then(|(_, function)| linker.function(function.clone())),
            };
            let types = piece.and_then(|piece| joiner.add(&self.whole.module, piece, &ends));
            cutter.note_types(&ends.gives, types.ok_or(None)?);
        }
        let span = Span::from(bytes(self.declarations.tokens, self.declarations.list[index].tokens.clone()));
        match (entry_point, joiner.finish()) {
            (Some(entry), function) => self.whole.module.entry_points.push(naga::EntryPoint { function, ..entry }),
            (None, function) => self.whole.add_function(function, span),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, front::wgsl::PLAIN, source::Text, testing::written};

    fn long(last: &str) -> String {
        let step = |i| {
            format!(
                "let a{i} = s.v * K + p.xy; var b{i} = twice(a{i}.x); if b{i} > 3 && p.x > 0 {{ return p; }} s.v.x += b{i};\n"
            )
        };
        format!(
            "struct S {{ v: vec2f }} @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{
                const K = 2; var s: S; var one = 1.0; let same = p;\n{}{last} }}
            fn twice(x: f32) -> f32 {{ return 2 * x; }} fn late() -> f32 {{ return 1; }}",
            (0..150).map(step).collect::<String>()
        )
    }

    #[track_caller]
    fn assert_same_in_pieces(text: &str) {
        let whole = written(naga::front::wgsl::parse_str(text).unwrap());
        for piece in [20, 77] {
            let parser = super::Parser { piece, long: 2 * piece, ..PLAIN };
            let linked = super::parse(&Text::of("".into(), text.into(), false), parser).unwrap();
            assert_eq!(written(linked.unwrap()), whole);
        }
    }

    #[test]
    fn the_pieces_make_the_module_that_the_whole_does() {
        assert_same_in_pieces(&long(
            "loop { one += late(); continuing { break if one > b7; } } return vec4(a0, one, same.w);",
        ));
    }

    #[test]
    fn a_function_is_cut_inside_every_kind_of_block() {
        let steps: String = (0..200)
            .map(|i| {
                format!(
                    "var w{i} = x + K; *sum += w{i} + textureLoad(image, vec2(n), 0).x; if w{i} > 9 {{ x = w0; }}\n"
                )
            })
            .collect();
        let cases: String = (1..400).map(|i| format!("case {i}, 1000 + {i}: {{ x += {i}; break; }} ")).collect();
        for shape in [
            "{ let x2 = x; var x = x2; const K = 3; STEPS } x += K;",
            "if n > 0 { STEPS } else { x = 1; }",
            "if n > 0 { x = 1; } else if n > 1 { STEPS } else if n > 2 { return 2; } else { STEPS }",
            "for (var i = 0u; i < n; i++) { let n = i; STEPS if x > 1 { continue; } }",
            "while x < 9 { loop { STEPS continuing { x += w199; { STEPS } break if x > w0; } } }",
            "loop { let k = x; var m = n; continuing { x += k; let k = 2u; STEPS m += k; break if m > 9; } }",
            "let split = modf(x); x += 1; x *= 2; x += 3; x *= 4; x += 5; x += split.whole; STEPS",
            "switch n { case 0: { STEPS } CASES default: { if n > 5 { STEPS } } }",
        ] {
            assert_same_in_pieces(&format!(
                "@group(0) @binding(0) var picture: texture_2d<f32>; @group(0) @binding(1) var<storage, read_write> out: f32;
                fn f(image: texture_2d<f32>, n: u32) -> f32 {{ const K = 2; var x = 1.0; let sum = &out; {} return x; }}
                @compute @workgroup_size(1) fn main() {{ out = f(picture, 3); }}",
                shape.replace("STEPS", &steps).replace("CASES", &cases)
            ));
        }
    }

    #[test]
    fn every_kind_of_declaration_is_linked() {
        let group = |n| {
            format!(
                "fn f{n}(s: S{n}) -> f16 {{ let f0 = v{n}[1]; w{n}[0] = bitcast<i32>(u32(f0)); return f16(s.a.x + c{n}[f0] + frexp(s.a).fract.y); }}
                struct S{n} {{ a: V{n} }} alias V{n} = vec2f; const c{n} = array<f32, 2>({n}, k); var<private> v{n} = vec2({n});
                var<workgroup> w{n}: array<i32, {n} + 1>; const_assert k > 1;"
            )
        };
        let calls: String = (0..9).map(|n| format!("x += f{n}(S{n}(vec2(f32(x))));")).collect();
        let groups: String = (0..9).map(group).collect();
        assert_same_in_pieces(&format!(
            "enable f16; const k = 2; {groups} @compute @workgroup_size(k) fn main() {{ var x = 1h; {calls} }}"
        ));
    }

    #[test]
    fn a_long_function_may_trace_rays() {
        let steps = "rayQueryInitialize(&query, world, RayDesc()); if rayQueryProceed(&query) { t += 1; }".repeat(400);
        let wgsl = format!(
            "enable wgpu_ray_query; @group(0) @binding(0) var world: acceleration_structure;
            @compute @workgroup_size(1) fn main() {{ var query: ray_query; var t = 0; {steps} }}"
        );
        assert!(super::parse(&Text::of("".into(), wgsl.as_str().into(), false), PLAIN).is_some());
        Module::new(&Source::wgsl(wgsl)).unwrap();
    }

    #[test]
    fn a_mistake_needs_no_parse_of_the_whole_unless_it_hides_a_declaration() {
        let parse = |wgsl: String| super::parse(&Text::of("wgsl".into(), wgsl.into(), false), PLAIN);
        assert!(parse(long("return absent;")).unwrap().unwrap_err().message.contains("wgsl:153:"));
        assert!(parse(long("return vec4(b);") + "const a = 1 const b = 2.0;").is_none());
    }

    #[test]
    fn a_mistake_is_still_found_in_its_line() {
        for mistake in ["let a0 = 1; return p;", "return absent;", "return a0;", "break;"] {
            let error = Module::new(&Source::wgsl(long(mistake))).unwrap_err();
            assert!(error.message.contains("wgsl:153:"), "{error}");
        }
    }
}
