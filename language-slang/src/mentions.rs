//! The places where a file names another. Conditions are not followed, so some of them may never be read.

use std::ops::Range;

pub(crate) struct Mention {
    /// The bytes that name the file, with any quotes.
    pub place: Range<usize>,
    /// What the file may be called, the likeliest first.
    pub names: Vec<String>,
}

pub(crate) fn mentions(text: &str) -> Vec<Mention> {
    let (mut found, mut start) = (Vec::new(), 0);
    for statement in text.split_inclusive(['\n', ';']) {
        start += statement.len();
        let place = |rest: &str, length: usize| start - rest.len()..start - rest.len() + length;
        if let Some(rest) = after(statement, "#").and_then(|rest| after(rest, "include")) {
            found.extend(
                quoted(rest).map(|name| Mention { place: place(rest, name.len() + 2), names: vec![name.into()] }),
            );
        } else if let Some(rest) = imported(statement) {
            let written = rest.trim_end_matches(';').trim_end();
            let stem = quoted(written)
                .map_or_else(|| written.replace('.', "/"), |name| name.trim_end_matches(".slang").into());
            let mut names = vec![format!("{stem}.slang"), format!("{}.slang", stem.replace('_', "-"))];
            names.dedup();
            found.push(Mention { place: place(rest, written.len()), names });
        }
    }
    found
}

fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.trim_start().strip_prefix(word).map(str::trim_start)
}

fn quoted(text: &str) -> Option<&str> {
    let (name, _) = text.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
    Some(name)
}

/// The rest of a statement that imports a module or includes a part of one.
fn imported(statement: &str) -> Option<&str> {
    let statement = after(statement, "__exported").unwrap_or(statement).trim_start();
    let rest = ["import", "__import", "__include"].into_iter().find_map(|word| statement.strip_prefix(word))?;
    (rest.starts_with([' ', '\t', '"']) && rest.ends_with(';')).then(|| rest.trim_start())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn includes_and_imports_are_found_with_their_places() {
        let text =
            "  # include <a b.h> // é\r\nimport sky.sun_light ; __exported import \"c.slang\";\nfloat important;";
        let found: Vec<_> = mentions(text).into_iter().map(|it| (&text[it.place], it.names.join(" "))).collect();
        assert_eq!(
            found,
            [
                ("<a b.h>", "a b.h".into()),
                ("sky.sun_light", "sky/sun_light.slang sky/sun-light.slang".into()),
                ("\"c.slang\"", "c.slang".into()),
            ]
        );
    }
}
