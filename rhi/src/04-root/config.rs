//! `rhi.toml`.

use super::{adapter::KINDS, names};
use crate::{Error, ErrorKind, Result};
use std::{
    collections::HashSet,
    fmt::Display,
    fs::File,
    io::Read,
    path::{self, Path, PathBuf},
};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

const KEYS: [&str; 6] = ["backend", "fallback", "adapter", "plugins", "state", "backends"];
const MAX_BYTES: usize = 64 << 10;
const BACKSLASHES: &str = "; put a path with backslashes in single quotes";

#[derive(Clone, Default)]
pub(super) struct Config {
    source: Option<Source>,
    pub backend: Vec<Name>,
    pub fallback: Option<Vec<Name>>,
    pub adapter: Option<String>,
    pub plugins: Vec<PathBuf>,
    pub state: Option<PathBuf>,
    pub switches: Vec<(Name, bool)>,
}

/// A backend's canonical name, and where the file has it. It can be checked only once the plugins are there.
#[derive(Clone)]
pub(super) struct Name {
    pub name: String,
    offset: usize,
}

type Value<'a> = Spanned<DeValue<'a>>;

/// A file's text, for telling where a mistake is.
#[derive(Clone, Default)]
struct Source {
    file: PathBuf,
    text: String,
}

impl Config {
    pub fn read(file: &Path) -> Result<Self> {
        let unreadable = |cause: &dyn Display| {
            Error::new(ErrorKind::Config, format_args!("cannot read {}: {cause}", file.display()))
        };
        let mut bytes = Vec::new();
        let file = File::open(file)
            .and_then(|opened| opened.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
            .and_then(|_| path::absolute(file))
            .map_err(|error| unreadable(&error))?;
        if bytes.len() > MAX_BYTES {
            return Err(unreadable(&"a configuration may have at most 64 KiB"));
        }
        let text = str::from_utf8(&bytes).map_err(|error| unreadable(&format_args!("save it as UTF-8 ({error})")))?;
        let source = Source { file, text: text.trim_start_matches('\u{feff}').to_owned() };
        Ok(Self { source: Some(source.clone()), ..source.parse()? })
    }

    pub fn is_read(&self) -> bool {
        self.source.is_some()
    }

    /// None if it does not say. Of two spellings that disagree, the one that switches it off counts.
    pub fn allows(&self, backend: &str) -> Option<bool> {
        self.switches.iter().filter(|(switch, _)| switch.name == backend).map(|&(_, allowed)| allowed).min()
    }

    /// Refuses a name that looks like a slip. Any other may be that of a plugin which this machine does not have.
    pub fn check_names(&self, registered: &[&str]) -> Result<()> {
        let Some(source) = &self.source else { return Ok(()) };
        let switches = self.switches.iter().map(|(name, _)| name);
        for Name { name, offset } in self.backend.iter().chain(self.fallback.iter().flatten()).chain(switches) {
            if name != "auto" && !names::is_usual(name) && !registered.contains(&name.as_str()) {
                let nearest = names::nearest_backend(name, registered.iter().copied());
                let advice = names::advice(name, nearest.as_ref());
                let mistake = source.mistake(*offset, format_args!("there is no backend {name:?}{advice}"));
                if nearest.is_some() || names::stray(name).is_some() {
                    return Err(mistake);
                }
                log::warn!("{mistake}");
            }
        }
        Ok(())
    }
}

impl Source {
    fn parse(&self) -> Result<Config> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            if let Some(stray) = self.stray_behind(offset) {
                return self.mistake(offset, format_args!("there is {stray}"));
            }
            let advice = if self.line(offset).1.contains('\\') { BACKSLASHES } else { "" };
            self.mistake(offset, format_args!("{}{advice}", error.message()))
        })?;
        let mut config = Config::default();
        let mut entries: Vec<_> = table.get_ref().iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);
        let mut seen = HashSet::new();
        for (key, value) in entries {
            let name = key.get_ref().to_lowercase();
            if !seen.insert(name.clone()) {
                return Err(self.mistake(key.span().start, format_args!("`{name}` is given twice")));
            }
            match name.as_str() {
                "backend" => config.backend = self.choice(value)?,
                "fallback" => config.fallback = Some(self.names(value)?),
                "adapter" => config.adapter = Some(self.adapter(value)?),
                "plugins" => config.plugins = list(value).iter().map(|item| self.path(item)).collect::<Result<_>>()?,
                "state" => config.state = Some(self.path(value)?),
                "backends" => config.switches = self.switches(value)?,
                other => {
                    let (hint, keys) = (names::advice(other, names::nearest(other, KEYS)), KEYS.join(", "));
                    let message = format_args!("there is no key {other:?}{hint}; the keys are {keys}");
                    return Err(self.mistake(key.span().start, message));
                }
            }
        }
        Ok(config)
    }

    /// The stray character that spoils the line at `offset`, if the line would parse with plain ones.
    fn stray_behind(&self, offset: usize) -> Option<String> {
        let (number, line) = self.line(offset);
        let lines = self.text.split_inclusive('\n').zip(1..);
        let text = lines.map(|(line, at)| if at == number { names::plain(line) } else { line.into() }).collect();
        let mended = Self { text, file: PathBuf::new() };
        let next_error = DeTable::parse(&mended.text).err().map(|error| error.span().map_or(0, |span| span.start));
        if next_error.is_some_and(|offset| mended.line(offset).0 == number) {
            return None;
        }
        let rest = self.text.get(offset..).and_then(|rest| rest.lines().next());
        rest.filter(|rest| !rest.contains('#')).and_then(names::stray).or_else(|| names::stray(line))
    }

    fn string<'a>(&self, value: &'a Value) -> Result<&'a str> {
        let found = value.get_ref();
        found.as_str().ok_or_else(|| {
            self.mistake(value.span().start, format_args!("expected text in quotes, found {}", found.type_str()))
        })
    }

    fn names(&self, value: &Value) -> Result<Vec<Name>> {
        let mut found = Vec::new();
        for item in list(value) {
            found.extend(names::list(self.string(item)?).map(|name| Name { name, offset: item.span().start }));
        }
        Ok(found)
    }

    fn choice(&self, value: &Value) -> Result<Vec<Name>> {
        for item in list(value) {
            if names::list(self.string(item)?).next().is_none() {
                return Err(self.mistake(item.span().start, "the backend's name is empty; write one, or \"auto\""));
            }
        }
        self.names(value)
    }

    fn adapter(&self, value: &Value) -> Result<String> {
        let adapter = self.string(value)?;
        let message = match (names::stray(adapter.trim()), names::nearest(adapter, KINDS)) {
            (Some(stray), _) => format!("the adapter {adapter:?} has {stray}"),
            (None, None) => return Ok(adapter.to_owned()),
            (None, kind) => format!("there is no kind of adapter {adapter:?}{}", names::hint(kind)),
        };
        Err(self.mistake(value.span().start, message))
    }

    /// Relative to the file, and with either kind of slash, so that one file serves every system.
    fn path(&self, value: &Value) -> Result<PathBuf> {
        let path = self.string(value)?;
        if path.contains(char::is_control) {
            return Err(self.mistake(value.span().start, format_args!("{path:?} is not a path{BACKSLASHES}")));
        }
        Ok(self.file.with_file_name("").join(path.replace('\\', path::MAIN_SEPARATOR_STR)))
    }

    fn switches(&self, value: &Value) -> Result<Vec<(Name, bool)>> {
        let table = value.get_ref().as_table().ok_or_else(|| {
            let message = "`backends` is a table of switches such as `gl = false`; to choose one, write `backend`";
            self.mistake(value.span().start, message)
        })?;
        let mut switches = Vec::new();
        for (key, value) in table {
            let (name, offset) = (names::canonical(key.get_ref()), key.span().start);
            let allowed = value.get_ref().as_bool().ok_or_else(|| match KEYS.contains(&name.as_str()) {
                true => self.mistake(offset, format_args!("`{name}` belongs above `[backends]`")),
                false => self.mistake(offset, "a backend's switch is `true` or `false`"),
            })?;
            switches.push((Name { name, offset }, allowed));
        }
        Ok(switches)
    }

    fn line(&self, offset: usize) -> (usize, &str) {
        let index = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        (index + 1, self.text.lines().nth(index).unwrap_or_default())
    }

    fn mistake(&self, offset: usize, message: impl Display) -> Error {
        let (number, line) = self.line(offset);
        let line: String = line.trim().chars().filter(|letter| !letter.is_control()).take(200).collect();
        Error::new(ErrorKind::Config, format_args!("{}, line {number}: {message}\n    {line}", self.file.display()))
    }
}

/// A list, or one value in its place.
fn list<'a, 'b>(value: &'a Value<'b>) -> &'a [Value<'b>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items)
}
