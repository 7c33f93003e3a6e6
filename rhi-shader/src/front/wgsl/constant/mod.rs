//! Evaluating the constant expressions that naga refuses or gets wrong, and writing their values in their place.
//!
//! Any other is left as it is, and so is one that has a mistake, which naga then reports.

mod built_in;
mod candidates;
mod expression;
mod operator;
mod value;

use super::declarations::{Declarations, after_attributes, after_brackets, bytes, text};
use crate::{
    Result,
    source::{
        Edit,
        scan::{Token, is_name, is_number},
    },
};
use candidates::Candidates;
use expression::{Meaning, Node, Trouble};
use naga::{FastHashMap, FastHashSet, FastIndexMap};
use std::rc::Rc;
use value::{Composite, StructType, Type, Value};

/// naga's time grows with the square of their number, so above this each use of a small one is replaced by its value.
const MANY_CONSTANTS: usize = 500;
/// In numbers.
const SMALL_CONSTANT: u64 = 16;

pub(super) fn fold(tokens: &[Token]) -> Result<Vec<Edit>> {
    let candidates = Candidates::new(tokens);
    let has_many = tokens.iter().filter(|token| token.text == "const").count() > MANY_CONSTANTS;
    if !has_many && !candidates.exist(tokens) {
        return Ok(Vec::new());
    }
    let declarations = Declarations::of(tokens);
    // A name that is declared twice must stay, for naga to report.
    let (inlines, candidates) = (has_many && declarations.are_distinct(), candidates.each(&declarations));
    let mut folder = Folder { tokens, inlines, ..Folder::default() };
    folder.names.extend(declarations.by_name.keys().map(|&name| (name, vec![Node::unknown()])));
    let (functions, others): (Vec<_>, Vec<_>) =
        (0..declarations.list.len()).partition(|&index| declarations.list[index].keyword == "fn");
    let others = declarations.in_order(others).into_iter().filter(|&index| declarations.list[index].keyword != "fn");
    for index in others.chain(functions.into_iter().filter(|&index| inlines || candidates[index])) {
        let declaration = &declarations.list[index];
        if !declaration.is_directive() {
            (folder.tokens, folder.at) = (&tokens[..declaration.tokens.end], declaration.tokens.start);
            folder.statements()?;
        }
    }
    let end = tokens.last().map_or(0, Token::end);
    folder.edits.extend(folder.tables.into_values().map(|(_, declaration)| (end..end, declaration)));
    Ok(folder.edits)
}

#[derive(Default)]
struct Folder<'a> {
    tokens: &'a [Token<'a>],
    at: usize,
    /// What each name has meant, up to its present meaning.
    names: FastHashMap<&'a str, Vec<Node>>,
    scopes: Vec<Scope<'a>>,
    local_constants: FastHashSet<&'a str>,
    inlines: bool,
    /// Whether it is in the initialiser of a constant, or of a variable outside functions.
    must_be_constant: bool,
    /// By address: each abstract array that is indexed at run time, and the constant that stands for it.
    tables: FastIndexMap<*const Composite, (Value, String)>,
    edits: Vec<Edit>,
}

struct Scope<'a> {
    names: Vec<&'a str>,
    /// It is the head of a function or loop, and so ends with the block after it.
    is_head: bool,
}

impl<'a> Folder<'a> {
    fn peek(&self) -> &'a str {
        text(self.tokens, self.at)
    }

    fn next(&mut self) -> &'a str {
        self.at += 1;
        text(self.tokens, self.at - 1)
    }

    fn take(&mut self, sign: &str) -> bool {
        let is_there = self.peek() == sign;
        self.at += usize::from(is_there);
        is_there
    }

    fn declare(&mut self, name: &'a str, meaning: Node) {
        self.names.entry(name).or_default().push(meaning);
        if let Some(scope) = self.scopes.last_mut() {
            scope.names.push(name);
        }
    }

    fn close_scope(&mut self) {
        for name in self.scopes.pop().into_iter().flat_map(|scope| scope.names) {
            self.names.entry(name).or_default().pop();
        }
    }

    /// Goes through declarations and statements, of which only the scopes and the expressions matter.
    fn statements(&mut self) -> Result<()> {
        while self.at < self.tokens.len() {
            match self.next() {
                "@" => self.attribute()?,
                "{" => self.scopes.push(Scope { names: Vec::new(), is_head: false }),
                "}" => {
                    self.close_scope();
                    if self.scopes.last().is_some_and(|scope| scope.is_head) {
                        self.close_scope();
                    }
                }
                "for" => {
                    self.scopes.push(Scope { names: Vec::new(), is_head: true });
                    self.take("(");
                }
                "fn" => {
                    let parameters = self.typed_names()?;
                    self.scopes.push(Scope { names: Vec::new(), is_head: true });
                    parameters.into_iter().for_each(|(name, _)| self.declare(name, Node::unknown()));
                }
                "struct" => {
                    let name = self.peek();
                    let members = self.typed_names()?.into_iter().map(|(name, ty)| Some((name.into(), ty?)));
                    let ty = members.collect::<Option<_>>().map(|members| StructType::new(name, members));
                    self.declare(name, ty.map_or(Node::unknown(), |ty| Node::of(Meaning::Type(Type::Struct(ty)))));
                }
                keyword @ ("let" | "var" | "const" | "override" | "alias") => self.declaration(keyword)?,
                "if" | "else" | "return" | "while" | "loop" | "switch" | "case" | "default" | "break" | "continue"
                | "continuing" | "discard" | "const_assert" => {}
                word if is_name(word) || is_number(word) || matches!(word, "(" | "-" | "!" | "~") => {
                    self.at -= 1;
                    let node = self.expression()?;
                    self.settle(&node);
                }
                _ => {}
            }
        }
        while !self.scopes.is_empty() {
            self.close_scope();
        }
        Ok(())
    }

    fn attribute(&mut self) -> Result<()> {
        match self.next() {
            "builtin" | "interpolate" | "diagnostic" => self.at = after_brackets(self.tokens, self.at),
            _ if self.take("(") => self.list(")")?.iter().for_each(|argument| self.settle(argument)),
            _ => {}
        }
        Ok(())
    }

    fn ty(&mut self) -> Result<Option<Type>> {
        Ok(if let Meaning::Type(ty) = self.primary()?.meaning { Some(ty) } else { None })
    }

    /// The parameters of a function or the members of a struct, whose name comes next.
    fn typed_names(&mut self) -> Result<Vec<(&'a str, Option<Type>)>> {
        let mut all = Vec::new();
        self.at += 2;
        while text(self.tokens, after_attributes(self.tokens, self.at) + 1) == ":" {
            while self.take("@") {
                self.attribute()?;
            }
            let name = self.next();
            self.take(":");
            all.push((name, self.ty()?));
            self.take(",");
        }
        self.at += 1;
        Ok(all)
    }

    fn declaration(&mut self, keyword: &str) -> Result<()> {
        let first = self.at - 1;
        if self.take("<") {
            self.list(">")?;
        }
        let name = self.next();
        let ty = if self.take(":") { Some(self.ty()?) } else { None };
        let start = self.at;
        self.must_be_constant = keyword == "const" || self.scopes.is_empty();
        let mut init = if self.take("=") { self.expression()? } else { Node::unknown() };
        // naga would share the constant's expression, and from then on take it for a run-time one.
        let mut used = self.tokens.iter().take(self.at).skip(start);
        if keyword == "let"
            && !self.local_constants.is_empty()
            && used.any(|token| self.local_constants.contains(token.text))
        {
            init.trouble = Trouble::Always;
        }
        if keyword == "const" && !self.scopes.is_empty() {
            self.local_constants.insert(name);
        }
        let meaning = match (keyword, &init.meaning, ty) {
            ("alias", Meaning::Type(_), _) | ("const", Meaning::Value(_), None) => init.meaning.clone(),
            ("const", Meaning::Value(value), Some(Some(ty))) => {
                value.converted(&ty).map_or(Meaning::Unknown, Meaning::Value)
            }
            _ => Meaning::Unknown,
        };
        let trouble = match &meaning {
            Meaning::Value(value) if self.inlines && value.count() <= SMALL_CONSTANT => {
                self.edits.push((bytes(self.tokens, first..self.at), " ".into()));
                Trouble::Always
            }
            // It may be abstract, which no struct is, so each use is replaced.
            Meaning::Value(value) if value.is_result_of_built_in() => {
                self.edits.push((init.bytes, "0".into()));
                Trouble::Always
            }
            _ => {
                self.settle(&init);
                let is_awkward = |value: &Value| init.trouble == Trouble::Inside || value.count() > SMALL_CONSTANT;
                match &meaning {
                    Meaning::Value(value @ Value::Composite(_)) if is_awkward(value) => Trouble::Inside,
                    _ => Trouble::None,
                }
            }
        };
        self.must_be_constant = false;
        self.declare(name, Node { trouble, ..Node::of(meaning) });
        Ok(())
    }

    /// naga copies an abstract array wherever it is indexed at run time, so a large one gets a constant with a type.
    fn share_table(&mut self, node: Node) -> Node {
        let Meaning::Value(value @ Value::Composite(table)) = &node.meaning else { return node };
        let known = self.tables.get_index_of(&Rc::as_ptr(table));
        let name = format!("rhi_table_{}", known.unwrap_or(self.tables.len()));
        if known.is_none() {
            let is_new = value.count() > SMALL_CONSTANT && !self.names.contains_key(&*name);
            let Some(concrete) = is_new.then(|| value.made_concrete()).flatten() else { return node };
            let declaration = format!("\nconst {name} = {};", concrete.spelled(true));
            self.tables.insert(Rc::as_ptr(table), (value.clone(), declaration));
        }
        self.edits.push((node.bytes, name));
        Node::unknown()
    }

    /// Deals with an expression that is part of no larger constant one.
    fn settle(&mut self, node: &Node) {
        if let (Meaning::Value(value), Trouble::Always) = (&node.meaning, node.trouble) {
            self.edits.push((node.bytes.clone(), value.spelled(self.must_be_constant)));
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{
        ErrorKind, Module, Source,
        source::{Text, scan},
    };

    fn folded(text: &str) -> String {
        let tokens: Vec<_> = scan::tokens(text, scan::Dialect::Wgsl).collect();
        let folded = Text::of("".into(), text.into(), false).edited(super::fold(&tokens).unwrap()).string;
        Module::new(&Source::wgsl(text)).unwrap();
        folded
    }

    #[test]
    fn what_naga_lacks_is_evaluated() {
        for (expression, value) in [
            ("mix(0.0, 4, 0.5)", "2e0"),
            ("2 * smoothstep(0f, 2, 1)", "1e0f"),
            ("vec4f(vec3f(vec2f(), 1).y, vec2f(), 1)", "vec4(0e0f, 0e0f, 0e0f, 1e0f)"),
            ("bitcast<u32>(1f) >> 23", "127u"),
            ("bitcast<vec2i>(vec2(0x80000000u, 3)).yx", "vec2(3i, i32(-2147483648))"),
            ("transpose(mat2x3(1, 2, 3, 4, 5, 6))[2]", "vec2(3e0, 6e0)"),
            ("determinant(mat3x3f(2, 0, 0, 0, 3, 1, 0, 1, 1))", "4e0f"),
            ("frexp(12.0).exp + i32(modf(-2.5).whole)", "2i"),
            ("ldexp(0.75f, 4)", "1.2e1f"),
            ("pack4x8unorm(vec4(0, 0.5, 1, 2))", "4294934528u"),
            ("unpack2x16float(pack2x16float(vec2(1.5, -2)))", "vec2(1.5e0f, (-2e0f))"),
            ("unpack4xI8(pack4xI8Clamp(vec4(-200, -1, 1, 200)))", "vec4((-128i), (-1i), 1i, 127i)"),
            ("array<vec2u, 2>()[1] + 1", "vec2(1u, 1u)"),
        ] {
            assert_eq!(folded(&format!("const c = {expression};")), format!("const c = {value};"));
        }
    }

    #[test]
    fn names_have_their_scopes() {
        let text = |[early, hidden, late]: [&str; 3]| {
            format!(
                "fn f(b: f32) -> f32 {{ for (var A = {early}; A < {hidden}; A += mix(b, 1, 1)) {{}} return b * {late}; }}
                const A = B.x; const B = V(2); alias V = vec2f;"
            )
        };
        let written = ["mix(A, 4, 0.5)", "mix(A, 4, 0.5)", "mix(0, A, 0.5)"];
        assert_eq!(folded(&text(written)), text(["3e0f", written[1], "1e0f"]));
        let own = "fn mix(a: f32) -> f32 { return a; } fn f() { _ = mix(1.0); }";
        assert_eq!(folded(own), own);
    }

    #[test]
    fn a_result_of_modf_can_be_a_constant() {
        let text = folded("const r = modf(1.5f); fn f() { let a = r; let b = r.fract; }");
        assert_eq!(text, "const r = 0; fn f() { let a = modf(1.5e0f); let b = 5e-1f; }");
    }

    #[test]
    fn a_constant_is_still_one_after_a_let_has_named_it() {
        let text = |all: &str, part: &str| {
            format!("fn f() {{ const a = array(1u, 2u); let b = {all}; let c = {part}; var d: array<u32, a[1]>; }}")
        };
        assert_eq!(folded(&text("a", "a[1]")), text("array(1u, 2u)", "2u"));
    }

    #[test]
    fn many_constants_are_replaced_by_their_values() {
        let chain: String =
            (1..=super::MANY_CONSTANTS).map(|step| format!("const c{step} = c{} + 1;", step - 1)).collect();
        let text = folded(&format!(
            "const c0 = 0u; {chain} const t = array<u32, c17>(); var<private> a: array<f32, c3>;
            @compute @workgroup_size(c4) fn main() {{ const c1 = vec2(c5, 1); switch c6 {{ case c7, default {{ a[c1.y] = 1; }} }} }}"
        ));
        assert_eq!(
            crate::testing::squeezed(&text.replace(" ;", "")),
            "const t = array<u32, 17u>(); var<private> a: array<f32, 3u>; \
            @compute @workgroup_size(4u) fn main() { switch 6u { case 7u, default { a[1u] = 1; } } }"
        );
        assert!(Module::new(&Source::wgsl(format!("const c0 = 0; const c0 = 1; {chain}"))).is_err());
    }

    #[test]
    fn a_table_is_not_copied_for_each_use() {
        let table = |suffix| Vec::from_iter((0..17).map(|number| format!("{number}{suffix}"))).join(", ");
        let text = |body| format!("const t = array({}); fn f(i: u32) -> u32 {{ return {body}; }}", table(""));
        let shared = text("u32(rhi_table_0[i] + rhi_table_0[i + 1]) + 16");
        assert_eq!(
            folded(&text("u32(t[i] + t[i + 1]) + t[16]")),
            format!("{shared}\nconst rhi_table_0 = array({});", table("i"))
        );
    }

    #[test]
    fn constants_that_double_are_refused() {
        let steps: String = (1..30).map(|step| format!("const c{step} = array(c{0}, c{0});", step - 1)).collect();
        assert_eq!(Module::new(&Source::wgsl(format!("const c0 = 1; {steps}"))).unwrap_err().kind, ErrorKind::Limit);
    }
}
