//! Parsing long functions in pieces, since naga's time grows with the square of a function's length.
//!
//! A function is cut between its outermost statements. A piece is parsed as a function of its own, which first declares
//! stand-ins for the earlier names that it uses, and the pieces' IR is then joined. An empty `if name {}` marks each such
//! name at both ends, so that its expression can be found. Whatever goes wrong here, the text is parsed whole instead.

use super::declarations::{Declarations, after_attributes, after_statement, bytes, text};
use crate::{
    ir::{self, Expr, walk},
    source::{Edit, Text, scan::Token},
};
use naga::{
    Block, Expression, FastHashMap, FastIndexSet, Function, Module, Statement, common::wgsl::TypeContext,
    front::Typifier, proc::ResolveContext,
};
use std::ops::Range;

/// The tokens of a piece. A function is cut if it has several times as many.
const PIECE: usize = 500;
pub(super) const LONG: usize = 8 * PIECE;

/// Parses a whole text.
type Parse<'a> = &'a dyn Fn(&str) -> Option<Module>;

struct Piece<'a> {
    function: String,
    takes: Vec<&'a str>,
    gives: Vec<&'a str>,
}

/// The module, and the text that its spans point into. None if no function is long.
pub(super) fn parse(whole: &Text, tokens: &[Token], parse: Parse) -> Option<(Module, Text)> {
    let (declarations, mut edits, mut functions) = (Declarations::of(tokens), Vec::new(), Vec::new());
    for (index, declaration) in declarations.list.iter().enumerate() {
        if declaration.keyword == "fn" && declaration.tokens.len() > LONG {
            let Some((pieces, more)) = cut(&whole.string, &declarations, index, parse) else { continue };
            functions.push(pieces);
            edits.extend(more);
        }
    }
    let text = (!functions.is_empty()).then(|| whole.edited(edits))?;
    let mut module = parse(&text.string)?;
    functions.iter().try_for_each(|pieces| join(&mut module, pieces))?;
    Some((module, text))
}

fn body_start(tokens: &[Token], declaration: Range<usize>) -> Option<usize> {
    { declaration }.find(|&at| tokens[at].text == "{").map(|open| open + 1)
}

/// What a function depends on, with empty bodies.
fn context(source: &str, declarations: &Declarations, function: usize) -> String {
    let others = declarations.in_order([function]).into_iter().filter(|&index| index != function);
    let declaration = |index: usize| {
        let range = declarations.list[index].tokens.clone();
        let body = body_start(declarations.tokens, range.clone()).filter(|_| declarations.list[index].keyword == "fn");
        let text = &source[bytes(declarations.tokens, range.start..body.unwrap_or(range.end))];
        format!("{text}{}\n", if body.is_some() { "}" } else { "" })
    };
    others.map(declaration).collect()
}

fn cut<'a>(
    source: &str,
    declarations: &Declarations<'a>,
    index: usize,
    parse: Parse,
) -> Option<(Vec<Piece<'a>>, Vec<Edit>)> {
    let (tokens, range, context) =
        (declarations.tokens, declarations.list[index].tokens.clone(), context(source, declarations, index));
    let (body, end, written) =
        (body_start(tokens, range.clone())?, range.end - 1, |range| &source[bytes(tokens, range)]);
    let arrow = (range.start..body).find(|&at| tokens[at].text == "->");
    let result =
        arrow.map_or(String::new(), |at| format!("-> {}", written(after_attributes(tokens, at + 1)..body - 1)));
    let last_use: FastHashMap<_, _> = (body..end).map(|at| (tokens[at].text, at)).collect();
    // The context is parsed with each piece, so no piece is much shorter than that.
    let length = PIECE.max(context.len() / 8);

    let (mut pieces, mut edits, mut constants) = (Vec::<Piece>::new(), Vec::new(), String::new());
    // For each name so far: whether it is a variable, and its type.
    let mut known = FastHashMap::<&str, (bool, String)>::default();
    let mut declared: Vec<_> =
        (range.start..body).filter(|&at| text(tokens, at + 1) == ":").map(|at| (tokens[at].text, false)).collect();
    let mut at = body;
    while at < end {
        let (start, earlier_constants) = (at, constants.len());
        while at < end.min(start + length) {
            let next = after_statement(tokens, at).max(at + 1);
            match (text(tokens, at), text(tokens, at + 1)) {
                ("var", "<") => declared.push((text(tokens, at + 4), true)),
                (keyword @ ("var" | "let"), name) => declared.push((name, keyword == "var")),
                ("const", _) => constants += written(at..next),
                _ => {}
            }
            at = next;
        }
        let mark = |name: &str, is_variable: bool| format!("if {}{name} {{}}", if is_variable { "&" } else { "" });
        let takes: FastIndexSet<_> =
            tokens[start..at].iter().map(|token| token.text).filter(|name| known.contains_key(name)).collect();
        let stand_in = |name: &&str| match &known[name] {
            (true, ty) => format!("var {name}: {ty}; {}", mark(name, true)),
            (false, ty) => format!("let {name} = {ty}(); {}", mark(name, false)),
        };
        let (function, head) = match pieces.len() {
            0 => (declarations.name(index)?.into(), written(range.start..body).into()),
            number => {
                let (name, stand_ins) =
                    (format!("rhi_piece_{index}_{number}"), takes.iter().map(stand_in).collect::<String>());
                let head = format!("fn {name}() {result} {{ {} {stand_ins}", &constants[..earlier_constants]);
                edits.push((tokens[start].start..tokens[start].start, format!("}} {head}")));
                (name, head)
            }
        };
        let gives: Vec<_> =
            declared.drain(..).filter(|(name, _)| last_use.get(name).is_some_and(|&last| last >= at)).collect();
        if at < end {
            let tail: String =
                gives.iter().map(|&(name, is_variable)| mark(name, is_variable)).chain([mark("true", false)]).collect();
            let types = types_given(
                &parse(&format!("{context}{head}{}{tail}}}", written(start..at)))?,
                &function,
                gives.len(),
            )?;
            known.extend(gives.iter().zip(types).map(|(&(name, is_variable), ty)| (name, (is_variable, ty))));
            // The joined function must come after all that its pieces call.
            let order = if pieces.is_empty() { format!("rhi_pieces_of_{function}();") } else { String::new() };
            edits.push((tokens[at - 1].end()..tokens[at - 1].end(), tail + &order));
        }
        pieces.push(Piece {
            function,
            takes: takes.into_iter().collect(),
            gives: gives.into_iter().map(|(name, _)| name).collect(),
        });
    }
    let (first, later) = pieces.split_first().filter(|(_, later)| !later.is_empty())?;
    let calls: String = later.iter().map(|piece| format!("{}();", piece.function)).collect();
    edits.push((tokens[end].end()..tokens[end].end(), format!("fn rhi_pieces_of_{}() {{ {calls} }}", first.function)));
    Some((pieces, edits))
}

/// The place and the condition of each `if` of a function's outermost block.
fn marks(function: &Function) -> Vec<(usize, Expr)> {
    let condition = |(at, statement): (usize, &Statement)| match *statement {
        Statement::If { condition, .. } => Some((at, condition)),
        _ => None,
    };
    function.body.iter().enumerate().filter_map(condition).collect()
}

fn types_given(module: &Module, name: &str, count: usize) -> Option<Vec<String>> {
    let function = ir::functions(module).find(|function| function.name.as_deref() == Some(name))?;
    let (context, marks) =
        (ResolveContext::with_locals(module, &function.local_variables, &function.arguments), marks(function));
    let mut types = Typifier::new();
    let spell = |&(_, value): &(usize, Expr)| {
        types.grow(value, &function.expressions, &context).ok()?;
        Some(match function.expressions[value] {
            Expression::LocalVariable(local) => module.to_ctx().type_to_string(function.local_variables[local].ty),
            _ => module.to_ctx().type_resolution_to_string(&types[value]),
        })
    };
    marks[marks.len().checked_sub(count + 1)?..][..count].iter().map(spell).collect()
}

fn named<'m>(module: &'m mut Module, name: &str) -> Option<&'m mut Function> {
    ir::functions_mut(module).find(|function| function.name.as_deref() == Some(name))
}

/// Leaves the functions of the later pieces empty.
fn join(module: &mut Module, pieces: &[Piece]) -> Option<()> {
    let name = &pieces[0].function;
    *named(module, &format!("rhi_pieces_of_{name}"))? = Function::default();
    let Function { name: own, arguments, result, diagnostic_filter_leaf, .. } = named(module, name)?.clone();
    let mut whole = Function { name: own, arguments, result, diagnostic_filter_leaf, ..Function::default() };
    let mut values = FastHashMap::<&str, Expr>::default();
    for (index, Piece { function, takes, gives }) in pieces.iter().enumerate() {
        let mut piece = std::mem::replace(
            named(module, function)?,
            Function { name: Some(function.clone()), ..Function::default() },
        );
        let marks = marks(&piece);
        let (taken, given) = (marks.get(..takes.len())?, &marks[marks.len().saturating_sub(gives.len() + 1)..]);
        piece.body.cull(if index + 1 == pieces.len() { piece.body.len() } else { given.first()?.0 }..);
        piece.body.cull(..taken.last().map_or(0, |(at, _)| at + 1));
        let stand_ins = taken.iter().zip(takes).map(|(&(_, stand_in), name)| Some((stand_in, *values.get(name)?)));
        let moved = append(&mut whole, piece, &stand_ins.collect::<Option<_>>()?);
        values.extend(gives.iter().zip(given).map(|(&name, (_, value))| (name, moved[value.index()])));
    }
    *named(module, name)? = whole;
    Some(())
}

/// Gives the new handle of each of the piece's expressions.
fn append(whole: &mut Function, mut piece: Function, stand_ins: &FastHashMap<Expr, Expr>) -> Vec<Expr> {
    let (mut moved, mut locals) = (Vec::<Expr>::new(), FastHashMap::default());
    for (old, mut expression, span) in piece.expressions.drain() {
        if let Some(&value) = stand_ins.get(&old) {
            moved.push(value);
            continue;
        }
        // A variable of the source has one such expression, and that of a short circuit has several.
        if let Expression::LocalVariable(local) = &mut expression {
            let (variable, span) = (piece.local_variables[*local].clone(), piece.local_variables.get_span(*local));
            *local = *locals.entry(*local).or_insert_with(|| whole.local_variables.append(variable, span));
        }
        walk::operands_mut(&mut expression, |operand| *operand = moved[operand.index()]);
        moved.push(whole.expressions.append(expression, span));
    }
    for local in locals.into_values() {
        whole.local_variables[local].init.iter_mut().for_each(|init| *init = moved[init.index()]);
    }
    whole.named_expressions.extend(piece.named_expressions.into_iter().map(|(old, name)| (moved[old.index()], name)));
    renumber(&mut piece.body, &moved);
    whole.body.extend_block(piece.body);
    moved
}

fn renumber(block: &mut Block, moved: &[Expr]) {
    for statement in block.iter_mut() {
        match statement {
            Statement::Emit(range) => {
                let bounds = range.first_and_last().map(|(first, last)| (moved[first.index()], moved[last.index()]));
                bounds.into_iter().for_each(|(first, last)| *range = naga::Range::new_from_bounds(first, last));
            }
            Statement::Loop { break_if: Some(value), .. }
            | Statement::Call { result: Some(value), .. }
            | Statement::Atomic { result: Some(value), .. }
            | Statement::WorkGroupUniformLoad { result: value, .. } => *value = moved[value.index()],
            _ => {}
        }
        walk::inputs_mut(statement, |input| *input = moved[input.index()]);
        walk::blocks_mut(statement).into_iter().for_each(|block| renumber(block, moved));
    }
}

#[cfg(test)]
mod tests {
    use crate::{
        Module, Source,
        source::{Text, scan},
        testing::written,
    };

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

    #[test]
    fn the_pieces_make_the_module_that_the_whole_does() {
        let text = long("loop { one += late(); continuing { break if one > b7; } } return vec4(a0, one, same.w);");
        let tokens: Vec<_> = scan::tokens(&text, scan::Dialect::Wgsl).collect();
        let parse = |text: &str| naga::front::wgsl::parse_str(text).ok();
        let (joined, cut) = super::parse(&Text::of("".into(), (&*text).into(), false), &tokens, &parse).unwrap();
        assert!(cut.string.matches("fn rhi_piece_").count() > 8);
        assert_eq!(written(joined), written(parse(&text).unwrap()));
    }

    #[test]
    fn a_mistake_is_still_found_in_its_line() {
        for mistake in ["let a0 = 1; return p;", "return absent;", "return a0;", "break;"] {
            let error = Module::new(&Source::wgsl(long(mistake))).unwrap_err();
            assert!(error.message.contains("wgsl:153:"), "{error}");
        }
    }
}
