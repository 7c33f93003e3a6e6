//! Expanding macros. Each token that is handled is counted, so no way of writing one takes long or much memory.

use crate::{Result, source::scan::is_name};
use naga::{FastHashMap, FastHashSet};
use std::{ops::Range, rc::Rc};

const MAX_TOKENS: usize = 1 << 22;
const MAX_DEPTH: usize = 64;

/// Where a token was written, or the macro that it came out of.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub file: u32,
    pub line: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone)]
pub(super) struct Token {
    pub text: Rc<str>,
    pub place: Place,
    /// Whether it is a macro's name that was met inside that macro. It stays a plain name wherever it is passed on to.
    is_plain: bool,
}

struct Macro {
    parameters: Option<Vec<Rc<str>>>,
    body: Vec<Rc<str>>,
}

#[derive(Default)]
pub(super) struct Macros {
    defined: FastHashMap<Rc<str>, Rc<Macro>>,
    /// Those that are being expanded.
    active: FastHashSet<Rc<str>>,
    tokens: usize,
    /// The token that was last looked at.
    pub place: Place,
}

/// What is still to be read, last first.
enum Input {
    Token(Token),
    EndOf(Rc<str>),
}

impl Place {
    pub fn bytes(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

impl Token {
    pub fn new(text: impl Into<Rc<str>>, place: Place) -> Self {
        Self { text: text.into(), place, is_plain: false }
    }

    pub fn is(&self, text: &str) -> bool {
        *self.text == *text
    }

    /// Another token in its place.
    pub fn with(&self, text: impl Into<Rc<str>>) -> Self {
        Self::new(text, self.place)
    }

    /// Tokens in its place, one for each word of a text.
    pub fn with_words(&self, text: &str) -> Vec<Self> {
        text.split_whitespace().map(|word| self.with(word)).collect()
    }
}

impl Macros {
    pub fn spend(&mut self, tokens: usize) -> Result<()> {
        self.tokens += tokens;
        ensure!(self.tokens <= MAX_TOKENS, Limit, "macros and includes may expand a shader to {MAX_TOKENS} tokens");
        Ok(())
    }

    pub fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    pub fn set(&mut self, name: &str, value: Option<u32>) {
        match value {
            Some(value) => self
                .defined
                .insert(name.into(), Macro { parameters: None, body: vec![value.to_string().into()] }.into()),
            None => self.defined.remove(name),
        };
    }

    /// Takes what follows `#define`.
    pub fn define(&mut self, tokens: Vec<Token>) -> Result<()> {
        let (name, mut rest) = tokens
            .split_first()
            .filter(|(name, _)| is_name(&name.text))
            .ok_or_else(|| error!(Invalid, "a macro needs a name"))?;
        let mut parameters = None;
        if rest.first().is_some_and(|open| open.is("(") && open.place.start == name.place.end) {
            let end = rest
                .iter()
                .position(|token| token.is(")"))
                .ok_or_else(|| error!(Invalid, "the parameters have no end"))?;
            ensure!(end <= 512, Limit, "a macro may have 256 parameters");
            parameters =
                Some(rest[1..end].iter().filter(|token| !token.is(",")).map(|token| token.text.clone()).collect());
            rest = &rest[end + 1..];
        }
        let body = rest.iter().map(|token| token.text.clone()).collect();
        self.defined.insert(name.text.clone(), Macro { parameters, body }.into());
        Ok(())
    }

    pub fn expand(&mut self, tokens: Vec<Token>) -> Result<Vec<Token>> {
        self.expand_inside(tokens, 0)
    }

    fn next(&mut self, input: &mut Vec<Input>) -> Option<Token> {
        loop {
            match input.pop()? {
                Input::Token(token) => {
                    return Some(Token { is_plain: token.is_plain || self.active.contains(&token.text), ..token });
                }
                Input::EndOf(name) => self.active.remove(&name),
            };
        }
    }

    /// `depth` counts the arguments that the tokens are inside.
    fn expand_inside(&mut self, tokens: Vec<Token>, depth: usize) -> Result<Vec<Token>> {
        let (mut input, mut output): (Vec<_>, _) = (tokens.into_iter().rev().map(Input::Token).collect(), Vec::new());
        while let Some(token) = self.next(&mut input) {
            self.place = token.place;
            let upcoming =
                || input.iter().rev().find_map(|it| if let Input::Token(token) = it { Some(token) } else { None });
            let is_called = |it: &&Rc<Macro>| it.parameters.is_none() || upcoming().is_some_and(|open| open.is("("));
            let Some(definition) = self.defined.get(&token.text).filter(|_| !token.is_plain).filter(is_called).cloned()
            else {
                output.push(match &*token.text {
                    "__LINE__" => token.with(token.place.line.to_string()),
                    "__FILE__" => token.with("0"),
                    _ => token,
                });
                continue;
            };
            ensure!(depth + self.active.len() < MAX_DEPTH, Limit, "macros may nest {MAX_DEPTH} deep");
            let parameters = definition.parameters.as_deref().unwrap_or_default();
            let arguments = if definition.parameters.is_some() {
                self.arguments(&mut input, &token, parameters.len())?
            } else {
                Vec::new()
            };
            let body = self.substitute(&definition, &token, &arguments, depth)?;
            self.active.insert(token.text.clone());
            input.push(Input::EndOf(token.text));
            input.extend(body.into_iter().rev().map(Input::Token));
        }
        Ok(output)
    }

    fn arguments(&mut self, input: &mut Vec<Input>, name: &Token, count: usize) -> Result<Vec<Vec<Token>>> {
        let (mut arguments, mut last, mut depth) = (Vec::new(), Vec::new(), 0);
        loop {
            let token =
                self.next(input).ok_or_else(|| error!(Invalid, "the arguments of {} have no end", name.text))?;
            self.spend(1)?;
            depth += i32::from(token.is("(")) - i32::from(token.is(")"));
            match (&*token.text, depth) {
                ("(", 1) => {}
                (",", 1) => arguments.push(std::mem::take(&mut last)),
                (")", 0) => break,
                _ => last.push(token),
            }
        }
        arguments.extend((count > 0 || !last.is_empty()).then_some(last));
        ensure!(arguments.len() == count, Invalid, "{} takes {count} arguments, not {}", name.text, arguments.len());
        Ok(arguments)
    }

    fn substitute(
        &mut self,
        definition: &Macro,
        name: &Token,
        arguments: &[Vec<Token>],
        depth: usize,
    ) -> Result<Vec<Token>> {
        let (mut body, mut expanded) = (Vec::<Token>::new(), vec![None; arguments.len()]);
        let is_paste = |at: usize| definition.body.get(at).is_some_and(|word| &**word == "##");
        // Whether the left side of a `##` gave a token.
        let mut has_left = false;
        for (at, word) in definition.body.iter().enumerate().filter(|(at, _)| !is_paste(*at)) {
            let is_joined = at > 0 && is_paste(at - 1);
            let mut tokens = match definition.parameters.iter().flatten().position(|parameter| parameter == word) {
                None => vec![name.with(word.clone())],
                Some(index) if is_joined || is_paste(at + 1) => arguments[index].clone(),
                Some(index) => match &expanded[index] {
                    Some(tokens) => Vec::clone(tokens),
                    None => expanded[index].insert(self.expand_inside(arguments[index].clone(), depth + 1)?).clone(),
                },
            };
            let cost = tokens.iter().map(|token| 1 + token.text.len() / 16).sum::<usize>();
            self.spend(cost.max(1))?;
            let joins = is_joined && has_left;
            has_left = joins || !tokens.is_empty();
            if let (Some(left), true) = (body.last_mut(), joins && !tokens.is_empty()) {
                *left = left.with([&*left.text, &tokens.remove(0).text].concat());
                self.spend(left.text.len())?;
            }
            body.extend(tokens.into_iter().map(|token| Token { place: name.place, ..token }));
        }
        Ok(body)
    }
}
