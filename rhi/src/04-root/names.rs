//! Names as people type them.

/// This project's backends, each with its other spellings.
const BACKENDS: &[&[&str]] = &[
    &["vulkan", "vk"],
    &["gl", "opengl", "ogl"],
    &["gles", "opengles", "es"],
    &["dx12", "d3d12", "direct3d12", "directx12"],
    &["wgpu", "webgpu"],
    &["null"],
];

/// The name under which a backend is registered.
pub(super) fn canonical(typed: &str) -> String {
    let name = typed.trim().to_lowercase();
    let joined = name.replace([' ', '-', '_'], "");
    BACKENDS.iter().find(|spellings| spellings.contains(&&*joined)).map_or(name, |spellings| spellings[0].into())
}

/// Whether a canonical name is that of one of this project's backends, installed or not.
pub(super) fn is_usual(name: &str) -> bool {
    BACKENDS.iter().any(|spellings| spellings[0] == name)
}

/// The canonical name of the backend that `typed` is a slip for.
pub(super) fn nearest_backend<'a>(typed: &str, registered: impl Iterator<Item = &'a str>) -> Option<String> {
    let spellings = BACKENDS.iter().flat_map(|spellings| spellings.iter().copied()).chain(["auto"]);
    nearest(typed, registered.chain(spellings.map(|name| -> &'a str { name }))).map(canonical)
}

/// The candidate that `typed` is a slip for.
pub(super) fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.trim().to_lowercase();
    let is_near = |distance: usize, candidate: &str| distance <= candidate.len().max(typed.len()).div_ceil(3).min(3);
    let plausible = candidates.into_iter().filter(|candidate| candidate.len().abs_diff(typed.len()) <= 3);
    let measured = plausible.map(|candidate| (strsim::osa_distance(&typed, candidate), candidate));
    let near = measured.filter(|&(distance, candidate)| distance > 0 && is_near(distance, candidate));
    near.min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// The end of a message about a name that is not known.
pub(super) fn hint(nearest: Option<impl AsRef<str>>) -> String {
    nearest.map_or_else(String::new, |name| format!(" (did you mean {:?}?)", name.as_ref()))
}

/// The canonical names in a list with commas.
pub(super) fn list(typed: &str) -> impl Iterator<Item = String> {
    typed.split(',').map(canonical).filter(|name| !name.is_empty())
}

/// For a character that an input method or a word processor puts in place of a plain one: what it is, and that one.
fn look_alike(letter: char) -> Option<(&'static str, Option<char>)> {
    Some(match letter {
        '\u{ff01}'..='\u{ff5e}' => ("a full-width character", char::from_u32(u32::from(letter) - 0xfee0)),
        '\u{a0}' | '\u{2007}' | '\u{202f}' => ("a no-break space", Some(' ')),
        _ if letter.is_whitespace() && !letter.is_ascii() => ("a special space", Some(' ')),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => ("an invisible character", None),
        '\u{201c}'..='\u{201e}' => ("a curly quote", Some('"')),
        '\u{2018}'..='\u{201a}' => ("a curly quote", Some('\'')),
        '\u{2010}'..='\u{2015}' | '\u{2212}' => ("a dash", Some('-')),
        '\u{3001}' => ("an ideographic comma", Some(',')),
        _ => return None,
    })
}

/// The text with plain characters in place of those that only look like them.
pub(super) fn plain(typed: &str) -> String {
    typed.chars().filter_map(|letter| look_alike(letter).map_or(Some(letter), |(_, plain)| plain)).collect()
}

/// Names the first character that only looks like a plain one.
pub(super) fn stray(typed: &str) -> Option<String> {
    typed.chars().find_map(|letter| {
        let (what, plain) = look_alike(letter)?;
        let advice = match plain {
            None => "delete it".into(),
            Some(' ') => "type a plain space".into(),
            Some(plain) => format!("type a plain {plain}"),
        };
        Some(format!("{what} (U+{:04X}); {advice}", u32::from(letter)))
    })
}

/// The end of a message about a name that is not known: its stray character, or else as [`hint`].
pub(super) fn advice(typed: &str, nearest: Option<impl AsRef<str>>) -> String {
    stray(typed).map_or_else(|| hint(nearest), |stray| format!(": it has {stray}"))
}

/// Why one of this project's backends cannot exist here.
pub(super) fn needs_another_system(backend: &str) -> Option<&'static str> {
    (backend == "dx12" && !cfg!(windows)).then_some("Direct3D 12 needs Windows")
}
