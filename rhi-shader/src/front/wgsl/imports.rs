//! WESL's `import`: the files' texts follow one another, and a name is changed only where it would clash.

use super::{
    checked_tokens, conditions,
    declarations::{Declarations, after_brackets, bytes, text},
};
use crate::{
    Result, Source,
    source::{
        Edit, Files, Text,
        scan::{self, Dialect, Token, is_name},
    },
};
use naga::{FastHashMap, FastHashSet};
use std::{ops::Range, sync::Arc};

const MAX_FILES: usize = 1024;

/// The names of modules from the package's root, which for an item end in the item's.
type Path = Vec<String>;
/// A file, and a name that it declares.
type Item = (usize, String);

struct File {
    path: Path,
    text: Text,
    declared: FastHashSet<String>,
    /// The bytes of each name or path, with the item that it stands for if it is one.
    names: Vec<(Range<usize>, Option<Item>)>,
    removed: Vec<Edit>,
}

struct Linker<'a, 'f> {
    source: &'a Source,
    reader: &'a mut Files<'f>,
    files: Vec<File>,
    by_path: FastHashMap<Path, Option<usize>>,
}

pub(super) fn link(root: Text, source: &Source, reader: &mut Files) -> Result<Text> {
    let stem = std::path::Path::new(&source.name).file_stem().unwrap_or_default().to_string_lossy();
    let mut linker = Linker { source, reader, files: Vec::new(), by_path: FastHashMap::default() };
    linker.add(vec![stem.into()], root)?;
    linker.by_path.insert(Path::new(), Some(0));
    let mut next = 0;
    while let Some(file) = linker.files.get(next) {
        let text = file.text.clone();
        linker.resolve(next, &text).map_err(|error| text.explain(error))?;
        next += 1;
    }
    Ok(join(&linker.files))
}

impl Linker<'_, '_> {
    fn add(&mut self, path: Path, text: Text) -> Result<usize> {
        ensure!(self.files.len() < MAX_FILES, Limit, "a shader may import {MAX_FILES} files");
        let edits = conditions::apply(&checked_tokens(&text)?, &self.source.defines);
        let text = text.edited(edits.map_err(|error| text.explain(error))?);
        let tokens: Vec<_> = scan::tokens(&text.string, Dialect::Wgsl).collect();
        let declared = Declarations::of(&tokens).by_name.keys().map(|&name| name.into()).collect();
        self.by_path.insert(path.clone(), Some(self.files.len()));
        self.files.push(File { path, text, declared, names: Vec::new(), removed: Vec::new() });
        Ok(self.files.len() - 1)
    }

    fn module(&mut self, path: &[String]) -> Result<Option<usize>> {
        if let Some(&known) = self.by_path.get(path) {
            return Ok(known);
        }
        for extension in ["wesl", "wgsl"] {
            if let Some((name, text)) =
                self.reader.read(&format!("{}.{extension}", path.join("/")), &self.source.name)?
            {
                return self.add(path.into(), Text::of(name, Arc::clone(&text), true)).map(Some);
            }
        }
        self.by_path.insert(path.into(), None);
        Ok(None)
    }

    fn item(&mut self, path: &[String]) -> Result<Option<Item>> {
        let Some((name, module)) = path.split_last() else { return Ok(None) };
        Ok(self
            .module(module)?
            .filter(|&file| self.files[file].declared.contains(name))
            .map(|file| (file, name.clone())))
    }

    fn absolute(&self, file: usize, written: &[&str], imported: &FastHashMap<&str, Path>) -> Result<Path> {
        let ups = written.iter().take_while(|&&name| name == "super").count();
        let (base, rest) = match written {
            ["package", rest @ ..] => (&[][..], rest),
            [first, rest @ ..] if imported.contains_key(first) => (&imported[first][..], rest),
            _ if ups == 0 => (&[][..], written),
            _ => {
                let own = &self.files[file].path;
                let kept = own.len().checked_sub(ups).ok_or_else(|| error!(Invalid, "`super` leaves the package"))?;
                (&own[..kept], &written[ups..])
            }
        };
        Ok(base.iter().cloned().chain(rest.iter().map(|&name| name.into())).collect())
    }

    /// Finds what each of a file's names stands for.
    fn resolve(&mut self, file: usize, own: &Text) -> Result<()> {
        let tokens: Vec<_> = scan::tokens(&own.string, Dialect::Wgsl).collect();
        let (mut imported, mut items) = (FastHashMap::default(), FastHashMap::default());
        for declaration in Declarations::of(&tokens).list {
            let (range, span) = (declaration.tokens.clone(), bytes(&tokens, declaration.tokens));
            if declaration.keyword == "import" {
                for (name, written) in
                    leaves(&tokens[range.start + 1..range.end]).map_err(|error| error.at(span.clone()))?
                {
                    let mut import = || {
                        let path = self.absolute(file, &written, &FastHashMap::default())?;
                        match self.item(&path)? {
                            Some(item) => _ = items.insert(name, item),
                            None => _ = self.module(&path)?.ok_or_else(|| missing(&path))?,
                        }
                        ensure!(
                            !self.files[file].declared.contains(name),
                            Invalid,
                            "`{name}` is imported and declared"
                        );
                        Ok(path)
                    };
                    imported.insert(name, import().map_err(|error| error.at(span.clone()))?);
                }
            }
            if declaration.keyword == "import" || file > 0 && declaration.name_at.is_none() {
                self.files[file].removed.push((span, " ".into()));
                continue;
            }
            let mut at = range.start;
            while at < range.end {
                let is_member = declaration.keyword == "struct" && text(&tokens, at + 1) == ":";
                at = match (tokens[at].text, text(&tokens, at + 1)) {
                    ("@", "builtin" | "interpolate" | "diagnostic") => after_brackets(&tokens, at + 2),
                    ("@" | ".", _) => at + 2,
                    (name, _) if is_member || !is_name(name) => at + 1,
                    (name, _) => {
                        let joints = (at + 1..range.end).step_by(2).take_while(|&at| tokens[at].text == "::").count();
                        let end = (at + 1 + 2 * joints).min(range.end);
                        let span = bytes(&tokens, at..end);
                        let item = if joints > 0 {
                            let written: Vec<_> = tokens[at..end].iter().step_by(2).map(|token| token.text).collect();
                            let path = self.absolute(file, &written, &imported);
                            let item = path.and_then(|path| self.item(&path)?.ok_or_else(|| missing(&path)));
                            Some(item.map_err(|error| error.at(span.clone()))?)
                        } else if self.files[file].declared.contains(name) {
                            Some((file, name.into()))
                        } else {
                            items.get(name).cloned()
                        };
                        self.files[file].names.push((span, item));
                        end
                    }
                }
            }
        }
        Ok(())
    }
}

fn missing(path: &[String]) -> crate::Error {
    let (name, module) = path.split_last().map_or(("", path), |(name, module)| (name, module));
    let files = if module.is_empty() { name.into() } else { module.join("/") };
    error!(Invalid, "there is no `{}`; look for `{name}` in {files}.wesl or {files}.wgsl", path.join("::"))
}

/// Each name that an import brings in, with its path as written.
fn leaves<'a>(tokens: &[Token<'a>]) -> Result<Vec<(&'a str, Vec<&'a str>)>> {
    let (mut leaves, mut path, mut prefixes, mut alias) = (Vec::new(), Vec::new(), vec![0], None);
    let mut words = tokens.iter().map(|token| token.text);
    while let Some(word) = words.next() {
        match word {
            "{" => prefixes.push(path.len()),
            "," | "}" | ";" => {
                if let Some(&name) = path.last().filter(|_| Some(&path.len()) > prefixes.last()) {
                    leaves.push((alias.take().unwrap_or(name), path.clone()));
                }
                if word == "}" {
                    prefixes.pop();
                }
                path.truncate(prefixes.last().copied().unwrap_or(0));
            }
            "as" => alias = words.next(),
            "::" => {}
            name if is_name(name) => path.push(name),
            other => return Err(error!(Invalid, "`{other}` cannot be in an import")),
        }
    }
    Ok(leaves)
}

fn join(files: &[File]) -> Text {
    // A name stays where it means one thing everywhere. A local name that hides an item is changed along with it.
    let mut meanings = FastHashMap::<&str, FastHashSet<_>>::default();
    for file in files {
        for (span, item) in &file.names {
            meanings.entry(&file.text.string[span.clone()]).or_default().insert(item.as_ref());
        }
    }
    let spelling = |(file, name): &Item| match *file > 0 && meanings.get(&**name).is_some_and(|all| all.len() > 1) {
        true => format!("{}_{file}_{name}", files[*file].path.join("_")),
        false => name.clone(),
    };
    let mut texts = files.iter().map(|file| {
        let renamed = file.names.iter().filter_map(|(span, item)| Some((span.clone(), spelling(item.as_ref()?))));
        let renamed = renamed.filter(|(span, name)| file.text.string[span.clone()] != *name);
        file.text.edited(renamed.chain(file.removed.iter().cloned()).collect())
    });
    let mut all = texts.next().unwrap_or_default();
    let root_end = all.string.len();
    texts.for_each(|text| all.append(text));

    let tokens: Vec<_> = scan::tokens(&all.string, Dialect::Wgsl).collect();
    let declarations = Declarations::of(&tokens);
    let roots = declarations.list.iter().take_while(|declaration| tokens[declaration.tokens.start].start < root_end);
    all.edited(declarations.keep_only(0..roots.count()))
}

#[cfg(test)]
mod tests {
    use crate::{
        Module, Source,
        testing::{expanded, files},
    };

    #[test]
    fn what_is_used_is_brought_in_and_renamed_only_where_it_clashes() {
        let includes = files(&[
            (
                "light/point.wesl",
                "import super::super::util; struct Lamp { min: f32 } fn shine() -> f32 { return util::min; } fn idle() {}",
            ),
            ("util.wgsl", "import package::light::point::Lamp; @if(A) const min = 1.0; @else const min = Lamp(2).min;"),
        ]);
        let text = "import package::{light::point::{shine as glow, Lamp}}; fn f(l: Lamp) -> f32 { return min(glow(), l.min); }";
        let source = Source::wgsl(text).includes(includes);
        assert_eq!(
            expanded(&source).unwrap(),
            "fn f(l: Lamp) -> f32 { return min(shine(), l.min); } struct Lamp { min: f32 } \
             fn shine() -> f32 { return util_2_min; } const util_2_min = Lamp(2).min;"
        );
        assert_eq!(Module::new(&source).unwrap().included(), ["light/point.wesl", "util.wgsl"]);
    }

    #[test]
    fn errors_point_into_the_file_that_has_them() {
        let includes = files(&[("lib.wesl", "\n\nfn f() -> f32 { return absent; }")]);
        let error = |text: &str| Module::new(&Source::wgsl(text).includes(includes.clone())).unwrap_err();
        let inside = error("fn g() { _ = package::lib::f(); }");
        assert!(inside.message.contains("lib.wesl:3:24") && inside.span.is_none(), "{inside}");
        let outside = error("\nimport lib::g;");
        assert!(outside.message.contains("there is no `lib::g`") && outside.span == Some(1..15), "{outside}");
    }
}
