//! Cutting one function's text into pieces that each parse alone.

use super::{
    Parse,
    join::{END, START, trim_end},
};
use crate::{
    front::wgsl::declarations::{Declarations, after_attributes, after_brackets, after_statement, bytes, text},
    ir,
    source::{Edit, scan::Token},
};
use naga::{Expression, FastHashMap, FastIndexSet, common::wgsl::TypeContext, front::Typifier, proc::ResolveContext};
use std::ops::Range;

/// The tokens of a piece.
pub(super) const PIECE: usize = 500;

/// Locals are known by their numbers, since one may hide another.
pub(super) struct Piece {
    pub function: String,
    /// From the outermost block inwards.
    pub takes: Vec<usize>,
    /// From the innermost block outwards.
    pub gives: Vec<usize>,
}

struct Local<'a> {
    name: &'a str,
    is_variable: bool,
    /// Known once a piece has given it.
    ty: String,
}

/// A block that is open.
#[derive(Default)]
struct Frame<'a> {
    /// What opens a block of the same shape.
    opening: String,
    /// For the body of a `switch`, the local that stands for its selector.
    selector: Option<usize>,
    /// The locals of earlier pieces that later ones may use.
    given: FastHashMap<&'a str, usize>,
    declared: Vec<usize>,
    constants: String,
}

pub(super) struct Cutter<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    frames: Vec<Frame<'a>>,
    locals: Vec<Local<'a>>,
    /// The opening of the block that was closed last, which an `else` continues.
    closed: String,
}

fn body_start(tokens: &[Token], statement: Range<usize>) -> Option<usize> {
    { statement }.find(|&at| tokens[at].text == "{").map(|open| open + 1)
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

impl<'a> Cutter<'a> {
    pub fn cut(
        source: &'a str,
        declarations: &Declarations<'a>,
        index: usize,
        parse: Parse,
    ) -> Option<(Vec<Piece>, Vec<Edit>)> {
        let (tokens, range) = (declarations.tokens, declarations.list[index].tokens.clone());
        let mut this =
            Self { source, tokens, frames: vec![Frame::default()], locals: Vec::new(), closed: String::new() };
        let (body, end) = (body_start(tokens, range.clone())?, range.end - 1);
        let arrow = (range.start..body).find(|&at| tokens[at].text == "->");
        let result = arrow
            .map_or(String::new(), |at| format!("-> {}", this.written(after_attributes(tokens, at + 1)..body - 1)));
        for at in (range.start..body).filter(|&at| text(tokens, at + 1) == ":") {
            this.declare(tokens[at].text, false)?;
        }
        let last_use: FastHashMap<_, _> = (body..end).map(|at| (tokens[at].text, at)).collect();
        let context = context(source, declarations, index);
        // The context is parsed with each piece, so no piece is much shorter than that.
        let length = PIECE.max(context.len() / 8);

        let (mut pieces, mut edits, mut start) = (Vec::<Piece>::new(), Vec::new(), body);
        let (mut function, mut head) =
            (declarations.name(index)?.to_owned(), this.written(range.start..body).to_owned());
        let (mut takes, mut stop) = (Vec::new(), this.next_cut(body, length, end));
        loop {
            while start < stop {
                start = this.step(start)?;
            }
            if stop == end {
                break;
            }
            let from = edits.last().map_or(tokens[body].start, |(range, _): &Edit| range.start);
            let (tail, gives) = this.close(|name| last_use.get(name).is_some_and(|&last| last >= stop));
            let piece = format!("{context}{head}{}{tail}}}", &source[from..tokens[stop].start]);
            this.note_types(parse(&piece)?, &function, &gives)?;
            // The joined function must come after all that its pieces call.
            let order = if pieces.is_empty() { format!("rhi_pieces_of_{function}();") } else { String::new() };
            pieces.push(Piece { function, takes, gives });

            (function, stop) = (format!("rhi_piece_{index}_{}", pieces.len()), this.next_cut(start, length, end));
            (head, takes) = this.reopen(&function, &result, start..stop);
            edits.push((tokens[start].start..tokens[start].start, format!("{tail}{order}}} {head}")));
        }
        pieces.push(Piece { function, takes, gives: Vec::new() });
        let (first, later) = pieces.split_first().filter(|(_, later)| !later.is_empty())?;
        let calls: String = later.iter().map(|piece| format!("{}();", piece.function)).collect();
        edits.push((
            tokens[end].end()..tokens[end].end(),
            format!("fn rhi_pieces_of_{}() {{ {calls} }}", first.function),
        ));
        Some((pieces, edits))
    }

    fn written(&self, range: Range<usize>) -> &'a str {
        &self.source[bytes(self.tokens, range)]
    }

    /// The first start of a statement that lies this far on, outside a `for`'s head and a `continuing` block.
    fn next_cut(&self, start: usize, length: usize, end: usize) -> usize {
        let (text, mut at) = (|at: usize| text(self.tokens, at), start);
        while at < end {
            let follows_statement = matches!(text(at - 1), ";" | "{" | "}");
            at = match text(at) {
                "for" | "continuing" if at < start + length => after_brackets(self.tokens, at + 1),
                "}" | "else" | "case" | "default" => at + 1,
                _ if follows_statement && at >= start + length => return at,
                _ => at + 1,
            }
        }
        end
    }

    fn declare(&mut self, name: &'a str, is_variable: bool) -> Option<()> {
        self.frames.last_mut()?.declared.push(self.locals.len());
        self.locals.push(Local { name, is_variable, ty: String::new() });
        Some(())
    }

    fn declare_any(&mut self, at: usize) -> Option<()> {
        match (text(self.tokens, at), text(self.tokens, at + 1)) {
            ("var", "<") => self.declare(text(self.tokens, at + 4), true)?,
            (keyword @ ("var" | "let"), name) => self.declare(name, keyword == "var")?,
            ("const", _) => {
                let written = self.written(at..after_statement(self.tokens, at));
                self.frames.last_mut()?.constants += written;
            }
            _ => {}
        }
        Some(())
    }

    /// Follows a simple statement, the head of another, or the end of a block. Gives the place after it.
    fn step(&mut self, at: usize) -> Option<usize> {
        let at = after_attributes(self.tokens, at);
        let opening = match (text(self.tokens, at), text(self.tokens, at + 1)) {
            ("}", _) => {
                self.closed = self.frames.pop()?.opening;
                return Some(at + 1);
            }
            ("else", "if") => format!("{}}} else if true {{", self.closed),
            ("else", _) => format!("{}}} else {{", self.closed),
            ("if", _) => "if true {".into(),
            ("for" | "while", _) => "for (;;) {".into(),
            ("case" | "default", _) => "default {".into(),
            ("loop", _) => "loop {".into(),
            ("{" | "switch", _) => "{".into(),
            _ => return self.declare_any(at).map(|()| after_statement(self.tokens, at).max(at + 1)),
        };
        let selector = (text(self.tokens, at) == "switch").then_some(self.locals.len());
        self.locals.extend(selector.map(|_| Local { name: "", is_variable: false, ty: String::new() }));
        self.frames.push(Frame { opening, selector, ..Frame::default() });
        if text(self.tokens, at) == "for" {
            self.declare_any(at + 2)?;
        }
        body_start(self.tokens, at..self.tokens.len())
    }

    fn mark(&self, local: usize) -> String {
        let Local { name, is_variable, .. } = self.locals[local];
        format!("if {}{name} {{}}", if is_variable { "&" } else { "" })
    }

    /// What ends a piece here, short of its last brace, and the locals that it gives.
    fn close(&mut self, is_used_later: impl Fn(&str) -> bool) -> (String, Vec<usize>) {
        let (mut tail, mut gives) = (format!("if {END}u {{}}"), Vec::new());
        for depth in (0..self.frames.len()).rev() {
            for local in std::mem::take(&mut self.frames[depth].declared) {
                if is_used_later(self.locals[local].name) {
                    self.frames[depth].given.insert(self.locals[local].name, local);
                    tail += &self.mark(local);
                    gives.push(local);
                }
            }
            gives.extend(self.frames[depth].selector);
            // naga adds the function's `return` to its last statement.
            tail += if depth == 0 { "if true {}" } else { "}" };
        }
        (tail, gives)
    }

    fn note_types(&mut self, mut module: naga::Module, name: &str, gives: &[usize]) -> Option<()> {
        let marks = trim_end(super::named(&mut module, name)?).filter(|marks| marks.len() == gives.len())?;
        let function = ir::functions(&module).find(|function| function.name.as_deref() == Some(name))?;
        let context = ResolveContext::with_locals(&module, &function.local_variables, &function.arguments);
        let mut types = Typifier::new();
        for (&local, value) in gives.iter().zip(marks) {
            types.grow(value, &function.expressions, &context).ok()?;
            self.locals[local].ty = match function.expressions[value] {
                Expression::LocalVariable(variable) if self.locals[local].is_variable => {
                    module.to_ctx().type_to_string(function.local_variables[variable].ty)
                }
                _ => module.to_ctx().type_resolution_to_string(&types[value]),
            };
        }
        Some(())
    }

    /// What begins the piece with these tokens, and the locals that it takes. Values come as parameters, since not
    /// every type has a constructor.
    fn reopen(&self, function: &str, result: &str, piece: Range<usize>) -> (String, Vec<usize>) {
        let used: FastIndexSet<_> = self.tokens[piece].iter().map(|token| token.text).collect();
        let (mut parameters, mut body, mut takes) = (String::new(), String::new(), Vec::new());
        for (depth, frame) in self.frames.iter().enumerate() {
            body.extend(frame.selector.map(|selector| format!("switch {}() ", self.locals[selector].ty)));
            body.extend([&*frame.opening, &frame.constants]);
            for &local in used.iter().filter_map(|name| frame.given.get(name)) {
                let Local { name, is_variable, ty } = &self.locals[local];
                if *is_variable {
                    body += &format!("var {name}: {ty};");
                } else if depth == 0 {
                    parameters += &format!("{name}: {ty},");
                } else {
                    parameters += &format!("rhi_local_{local}: {ty},");
                    body += &format!("let {name} = rhi_local_{local};");
                }
                body += &self.mark(local);
                takes.push(local);
            }
        }
        (format!("fn {function}({parameters}) {result} {{ {body} if {START}u {{}}"), takes)
    }
}
