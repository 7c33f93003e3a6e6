//! GLSL's preprocessor. glslang's own has no limits, and does not tell where a token came from.

use super::{
    condition,
    joined::Joined,
    macros::{Macros, Place, Token},
};
use crate::{
    Error, Result, Source,
    source::{
        File, Files, Text,
        scan::{self, Dialect},
    },
};
use naga::FastHashSet;
use std::sync::Arc;

const MAX_INCLUDE_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Version {
    pub number: u32,
    pub is_es: bool,
}

/// Preprocessed code. A directive that is left for glslang is one token.
pub(super) struct Unit {
    pub version: Version,
    pub tokens: Vec<Token>,
    files: Vec<File>,
}

struct Preprocessor<'a, 'f> {
    unit: Unit,
    macros: Macros,
    reader: &'a mut Files<'f>,
    /// The files that have `#pragma once`.
    once: FastHashSet<Arc<str>>,
    /// The lines of code since the last directive that was no condition, over which a macro's arguments may go.
    pending: Vec<Token>,
}

#[derive(Clone, Copy)]
struct Branch {
    is_active: bool,
    /// Whether no later `#elif` or `#else` counts.
    is_decided: bool,
    place: Place,
}

pub(super) fn run(code: &str, source: &Source, reader: &mut Files) -> Result<Unit> {
    let unit = Unit { version: Version { number: 450, is_es: false }, tokens: Vec::new(), files: Vec::new() };
    let mut this =
        Preprocessor { unit, macros: Macros::default(), reader, once: Default::default(), pending: Vec::new() };
    this.set_version(this.unit.version);
    let defines: String = source.defines.iter().map(|(name, value)| format!("#define {name} {value} \n")).collect();
    this.file("defines".into(), defines.into(), 1)?;
    this.file(source.name.as_str().into(), code.into(), 0)?;
    Ok(this.unit)
}

impl Unit {
    pub fn explain(&self, mut error: Error, place: Place) -> Error {
        self.files[place.file as usize].annotate(&mut error, place.bytes(), "");
        error
    }

    /// The code, with a line for each of the author's.
    pub fn text(&self) -> Text {
        let mut text = Text::default();
        text.files.clone_from(&self.files);
        text.string = format!("#version {}{}", self.version.number, if self.version.is_es { " es" } else { "" });
        let mut last = None;
        for Token { text: word, place, .. } in &self.tokens {
            let line = Some((place.file, place.line)).filter(|_| !word.starts_with('#'));
            text.string.push(if std::mem::replace(&mut last, line) == line && line.is_some() { ' ' } else { '\n' });
            text.push(word, place.file as usize, place.bytes());
        }
        text.string.push('\n');
        text
    }
}

impl Preprocessor<'_, '_> {
    fn set_version(&mut self, version: Version) {
        self.unit.version = version;
        self.macros.set("__VERSION__", Some(version.number));
        self.macros.set("VULKAN", Some(100));
        self.macros.set("GL_FRAGMENT_PRECISION_HIGH", Some(1));
        self.macros.set("GL_ES", version.is_es.then_some(1));
        self.macros.set("GL_core_profile", (!version.is_es).then_some(1));
    }

    fn file(&mut self, name: Arc<str>, text: Arc<str>, depth: usize) -> Result<()> {
        let path = name.clone();
        self.unit.files.push(File { name, text: text.clone(), line_shift: 0, is_included: depth > 0 });
        let (mut file, mut line, mut counted) = (self.unit.files.len() - 1, 1, 0);
        let joined = Joined::of(&text);
        let (mut branches, mut tokens) = (Vec::<Branch>::new(), scan::tokens(&joined.text, Dialect::Glsl).peekable());
        while tokens.peek().is_some() {
            let written: Vec<_> = tokens.by_ref().take_while(|token| token.text != "\n").collect();
            let (Some(first), Some(last)) = (written.first(), written.last()) else { continue };
            let start = joined.origin(first.start);
            line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u32;
            let shifted = (i64::from(line) + self.unit.files[file].line_shift) as u32;
            let place = |start, end| {
                let [start, end] = [start, end].map(|offset| joined.origin(offset) as u32);
                Place { file: file as u32, line: shifted, start, end }
            };
            let whole = place(first.start, last.end());
            let is_active = branches.last().is_none_or(|branch| branch.is_active);
            self.macros.spend(written.len()).map_err(|error| self.unit.explain(error, whole))?;
            for token in written.iter().filter(|_| is_active) {
                token.check_visible().map_err(|error| {
                    self.unit.explain(Error { span: None, ..error }, place(token.start, token.end()))
                })?;
            }
            let line_tokens = written.iter().map(|token| Token::new(token.text, place(token.start, token.end())));
            if first.text != "#" {
                self.pending.extend(line_tokens.filter(|_| is_active));
                continue;
            }
            let (name, rest) = (written.get(1).map_or("", |token| token.text), line_tokens.skip(2).collect::<Vec<_>>());
            let is_conditional = matches!(name, "if" | "ifdef" | "ifndef" | "elif" | "else" | "endif");
            if is_active && !is_conditional {
                self.flush()?;
            }
            let outcome = match name {
                _ if is_conditional => self.branch(name, rest, whole, &mut branches),
                _ if !is_active => Ok(()),
                "include" => match self.find(&rest, &path, depth) {
                    Ok(Some((name, text))) => Ok(self.file(name, text, depth + 1)?),
                    other => other.map(drop),
                },
                "line" => self.renumber(rest, file, line).map(|renumbered| file = renumbered),
                "pragma" if rest.first().is_some_and(|token| token.is("once")) => {
                    Ok(_ = self.once.insert(path.clone()))
                }
                _ => self.directive(name, rest, &joined.text[first.start..last.end()], whole),
            };
            outcome.map_err(|error| self.unit.explain(error, whole))?;
        }
        match branches.last() {
            Some(branch) => Err(self.unit.explain(error!(Invalid, "this has no #endif"), branch.place)),
            None => self.flush(),
        }
    }

    fn flush(&mut self) -> Result<()> {
        let expanded = self.macros.expand(std::mem::take(&mut self.pending));
        self.unit.tokens.extend(expanded.map_err(|error| self.unit.explain(error, self.macros.place))?);
        Ok(())
    }

    fn branch(&mut self, name: &str, rest: Vec<Token>, place: Place, branches: &mut Vec<Branch>) -> Result<()> {
        if name.starts_with("if") {
            let is_decided = branches.last().is_some_and(|outer| !outer.is_active);
            branches.push(Branch { is_active: false, is_decided, place });
        }
        let branch = branches.last_mut().ok_or_else(|| error!(Invalid, "there is no #if before this"))?;
        branch.is_active = match name {
            "endif" => return Ok(_ = branches.pop()),
            _ if branch.is_decided => false,
            "else" => true,
            "ifdef" | "ifndef" => rest.first().is_some_and(|token| self.macros.has(&token.text)) == (name == "ifdef"),
            _ => condition::holds(rest, &mut self.macros)?,
        };
        branch.is_decided |= branch.is_active;
        Ok(())
    }

    /// None if it may be included only once, and has been.
    fn find(&mut self, rest: &[Token], from: &str, depth: usize) -> Result<Option<(Arc<str>, Arc<str>)>> {
        ensure!(depth < MAX_INCLUDE_DEPTH, Limit, "includes may nest {MAX_INCLUDE_DEPTH} deep");
        let is_written_out = rest.first().is_some_and(|token| token.text.starts_with(['"', '<']));
        let written: String = match rest {
            [first, .., last] if is_written_out => self.unit.files[first.place.file as usize].text
                [first.place.start as usize..last.place.end as usize]
                .into(),
            _ => self.macros.expand(rest.into())?.iter().map(|token| &*token.text).collect(),
        };
        let name = written.strip_prefix(['"', '<']).and_then(|name| name.strip_suffix(['"', '>']));
        let name = name.ok_or_else(|| error!(Invalid, "a file's name goes in quotes"))?;
        let found =
            self.reader.read(name, from)?.ok_or_else(|| error!(Invalid, "there is no file {name:?} to include"))?;
        self.macros.spend(found.1.len() / 16 + 16)?;
        Ok(Some(found).filter(|(path, _)| !self.once.contains(path)))
    }

    /// Carries out a `#line`, and gives the file that the next lines are said to be in.
    fn renumber(&mut self, rest: Vec<Token>, file: usize, line: u32) -> Result<usize> {
        let rest = self.macros.expand(rest)?;
        let number: u32 = rest
            .first()
            .and_then(|token| token.text.parse().ok())
            .ok_or_else(|| error!(Invalid, "#line takes a number"))?;
        let (old, name) =
            (&self.unit.files[file], rest.get(1).and_then(|token| token.text.strip_prefix('"')?.strip_suffix('"')));
        let name = name.map_or(old.name.clone(), Arc::from);
        self.unit.files.push(File { name, line_shift: i64::from(number) - i64::from(line) - 1, ..old.clone() });
        Ok(self.unit.files.len() - 1)
    }

    fn directive(&mut self, name: &str, rest: Vec<Token>, whole: &str, place: Place) -> Result<()> {
        match (name, &rest[..]) {
            ("define", _) => self.macros.define(rest)?,
            ("undef", [name, ..]) => self.macros.set(&name.text, None),
            ("version", [number, profile @ ..]) if let Ok(number) = number.text.parse() => {
                self.set_version(Version {
                    number,
                    is_es: number == 100 || profile.first().is_some_and(|it| it.is("es")),
                });
            }
            // These are carried out here.
            ("extension", [name, ..])
                if name.text.starts_with("GL_GOOGLE_") || name.is("GL_ARB_shading_language_include") => {}
            ("extension" | "pragma", _) => {
                let words: Vec<_> = rest.iter().map(|token| &*token.text).collect();
                self.unit.tokens.push(Token::new(format!("#{name} {}", words.join(" ")), place));
            }
            ("", _) => {}
            ("error", _) => return Err(error!(Invalid, "{}", whole.replace(char::is_control, " "))),
            _ => return Err(error!(Invalid, "this directive is unknown or incomplete")),
        }
        Ok(())
    }
}
