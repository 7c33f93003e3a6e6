//! Cutting one function's text into pieces that each parse alone.

use super::{
    join::{END, START},
    section::{Context, Section},
};
use crate::{
    front::wgsl::declarations::{Declarations, after_attributes, after_brackets, after_statement, bytes, text},
    source::scan::Token,
};
use naga::{FastHashMap, FastIndexSet};
use std::{ops::Range, rc::Rc};

/// The types of their results have no names, so there can be no stand-in for one.
const WITH_NAMELESS_RESULTS: [&str; 3] = ["modf", "frexp", "atomicCompareExchangeWeak"];

const CONTINUING: &str = "continuing {";

/// What crosses the ends of a piece. Locals are known by their numbers, since one may hide another.
pub(super) struct Ends {
    pub is_first: bool,
    pub is_last: bool,
    /// From the outermost block inwards.
    pub takes: Vec<usize>,
    /// From the innermost block outwards, each with whether it is a variable.
    pub gives: Vec<(usize, bool)>,
}

struct Local<'a> {
    name: &'a str,
    is_variable: bool,
    /// Known once a piece has given it.
    ty: String,
}

/// A block that is open.
#[derive(Clone, Default)]
struct Frame<'a> {
    /// What opens a block of the same shape.
    opening: String,
    /// For the body of a `switch`, the local that stands for its selector.
    selector: Option<usize>,
    /// The locals of earlier pieces that later ones may use.
    given: Rc<FastHashMap<&'a str, usize>>,
    declared: Vec<usize>,
    constants: String,
}

pub(super) struct Cutter<'a> {
    source: &'a str,
    tokens: &'a [Token<'a>],
    /// The function's place among the declarations, and its name.
    function: (usize, &'a str),
    head: Range<usize>,
    /// The tokens of its body that are in no piece yet.
    rest: Range<usize>,
    piece: usize,
    last_use: FastHashMap<&'a str, usize>,
    /// The last token that no cut may come before.
    bound: usize,
    frames: Vec<Frame<'a>>,
    locals: Vec<Local<'a>>,
    /// The opening of the block that was closed last, which an `else` continues.
    closed: String,
}

impl<'a> Cutter<'a> {
    pub fn new(source: &'a str, declarations: &Declarations<'a>, index: usize, piece: usize) -> Option<Self> {
        let (tokens, head) = (declarations.tokens, declarations.head(index));
        let rest = head.end..declarations.list[index].tokens.end - 1;
        let mut this = Self {
            source,
            tokens,
            function: (index, declarations.name(index).filter(|_| text(tokens, rest.end) == "}")?),
            head: head.clone(),
            last_use: rest.clone().map(|at| (tokens[at].text, at)).collect(),
            rest,
            piece,
            bound: 0,
            frames: vec![Frame::default()],
            locals: Vec::new(),
            closed: String::new(),
        };
        for at in head.filter(|&at| text(tokens, at + 1) == ":") {
            this.declare(tokens[at].text, false)?;
        }
        Some(this)
    }

    pub fn is_done(&self) -> bool {
        self.frames.is_empty()
    }

    /// The types of the locals that the last piece gave must have been noted.
    pub fn next_piece(&mut self, mut context: Context) -> Option<(Section, Ends)> {
        let Range { start, end } = self.rest;
        let (is_first, open_blocks, mut stop) = (start == self.head.end, self.frames.clone(), start);
        loop {
            let cut = self.next_cut(stop, (stop + self.piece).max(self.bound + 1));
            context.add_for(stop..cut);
            let given = |token: &Token| open_blocks.iter().rev().find_map(|frame| frame.given.get(token.text));
            self.tokens[stop..cut].iter().filter_map(given).for_each(|&it| context.add_for_text(&self.locals[it].ty));
            while stop < cut {
                stop = self.step(stop)?;
            }
            (stop == cut).then_some(())?;
            if stop == end || stop > self.bound && context.is_full(stop - start) {
                break;
            }
        }
        let (head, takes) = if is_first { Default::default() } else { self.reopen(open_blocks, start..stop) };
        context.add_for(self.head.clone());
        context.add_for_text(&head);
        let mut section = context.write(self.source, Some(self.function.0), &[]);
        section.text += &head;
        section.copy(self.source, bytes(self.tokens, if is_first { self.head.start } else { start }..stop));
        self.rest.start = stop;
        if stop == end {
            self.frames.clear();
        }
        let (tail, gives) = if stop == end { Default::default() } else { self.close() };
        section.text.extend([&*tail, "}"]);
        Some((section, Ends { is_first, is_last: stop == end, takes, gives }))
    }

    pub fn note_types(&mut self, gives: &[(usize, bool)], types: Vec<String>) {
        gives.iter().zip(types).for_each(|(&(local, _), ty)| self.locals[local].ty = ty);
    }

    fn written(&self, range: Range<usize>) -> &'a str {
        &self.source[bytes(self.tokens, range)]
    }

    /// The first start of a statement from `least` on, outside a `for`'s head.
    fn next_cut(&self, mut at: usize, least: usize) -> usize {
        let text = |at: usize| text(self.tokens, at);
        while at < self.rest.end {
            let follows_statement = matches!(text(at - 1), ";" | "{" | "}");
            at = match text(at) {
                "}" | "else" | "case" | "default" => at + 1,
                _ if follows_statement && at >= least => return at,
                "for" => after_brackets(self.tokens, at + 1),
                _ => at + 1,
            }
        }
        self.rest.end
    }

    fn declare(&mut self, name: &'a str, is_variable: bool) -> Option<()> {
        self.frames.last_mut()?.declared.push(self.locals.len());
        self.locals.push(Local { name, is_variable, ty: String::new() });
        Some(())
    }

    fn declare_any(&mut self, at: usize) -> Option<()> {
        match (text(self.tokens, at), text(self.tokens, at + 1)) {
            ("var", "<") => self.declare(text(self.tokens, at + 4), true)?,
            (keyword @ ("var" | "let"), name) => {
                if WITH_NAMELESS_RESULTS.contains(&text(self.tokens, at + 3)) {
                    self.bound = self.bound.max(*self.last_use.get(name)?);
                }
                self.declare(name, keyword == "var")?
            }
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
            ("continuing", _) => CONTINUING.into(),
            ("{" | "switch", _) => "{".into(),
            _ => return self.declare_any(at).map(|()| after_statement(self.tokens, at).max(at + 1)),
        };
        let selector = (text(self.tokens, at) == "switch").then_some(self.locals.len());
        self.locals.extend(selector.map(|_| Local { name: "", is_variable: false, ty: String::new() }));
        self.frames.push(Frame { opening, selector, ..Frame::default() });
        if text(self.tokens, at) == "for" {
            self.declare_any(at + 2)?;
        }
        (at..self.rest.end).find(|&at| self.tokens[at].text == "{").map(|open| open + 1)
    }

    fn mark(&self, local: usize) -> String {
        let Local { name, is_variable, .. } = self.locals[local];
        format!("if {}{name} {{}}", if is_variable { "&" } else { "" })
    }

    /// What ends a piece here, short of its last brace, and the locals that it gives.
    fn close(&mut self) -> (String, Vec<(usize, bool)>) {
        let (mut tail, mut gives) = (format!("if {END}u {{}}"), Vec::new());
        for depth in (0..self.frames.len()).rev() {
            // Nothing may follow a `continuing` block, so it has the marks of its loop too.
            let continuing = self.frames.get(depth + 1).filter(|inner| inner.opening == CONTINUING).cloned();
            for local in std::mem::take(&mut self.frames[depth].declared) {
                let Local { name, is_variable, .. } = self.locals[local];
                let is_hidden = continuing.as_ref().is_some_and(|inner| inner.given.contains_key(name));
                if !is_hidden && self.last_use.get(name).is_some_and(|&last| last >= self.rest.start) {
                    Rc::make_mut(&mut self.frames[depth].given).insert(name, local);
                    tail += &self.mark(local);
                    gives.push((local, is_variable));
                }
            }
            gives.extend(self.frames[depth].selector.map(|selector| (selector, false)));
            tail += match (depth, &*self.frames[depth].opening, continuing) {
                // naga adds the function's `return` to its last statement.
                (0, ..) => "if true {}",
                (_, CONTINUING, _) => "",
                (.., Some(_)) => "}}",
                _ => "}",
            };
        }
        (tail, gives)
    }

    /// What begins the piece with these tokens, and the locals that it takes. Values come as parameters, since not
    /// every type has a constructor.
    fn reopen(&self, frames: Vec<Frame>, piece: Range<usize>) -> (String, Vec<usize>) {
        let used: FastIndexSet<_> = self.tokens[piece].iter().map(|token| token.text).collect();
        let (mut parameters, mut body, mut takes) = (String::new(), String::new(), Vec::new());
        for (depth, frame) in frames.iter().enumerate() {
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
        let arrow = self.head.clone().find(|&at| self.tokens[at].text == "->");
        let result = arrow.map(|at| self.written(after_attributes(self.tokens, at + 1)..self.head.end - 1));
        let (function, result) = (self.function.1, result.map_or(String::new(), |ty| format!("-> {ty}")));
        (format!("fn {function}({parameters}) {result} {{ {body} if {START}u {{}}"), takes)
    }
}
