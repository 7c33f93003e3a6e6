//! naga's errors, in the author's terms.

use crate::{Error, source::Text};
use naga::{Span, WithSpan, front::wgsl::ParseError, valid::ValidationError};

/// `place` finds a span of the error in `text`.
pub(super) fn of_parsing(error: &ParseError, text: &Text, place: impl Fn(Span) -> Span) -> Error {
    explain(error.message(), error.labels().map(|(span, label)| (place(span), label)), error.notes(), Some(text))
}

pub(super) fn of_validation(error: &WithSpan<ValidationError>, text: Option<&Text>) -> Error {
    let first: &dyn std::error::Error = error.as_inner();
    let causes: Vec<_> = std::iter::successors(Some(first), |error| error.source()).map(ToString::to_string).collect();
    // The spans narrow down from the function to the expression, and their labels name naga's types.
    let narrowest = error.spans().filter(|(span, _)| span.is_defined()).last().map(|(span, _)| (*span, ""));
    explain(&causes.join(": "), narrowest.into_iter(), std::iter::empty(), text)
}

fn explain<'a>(
    message: &str,
    labels: impl Iterator<Item = (Span, &'a str)>,
    notes: impl Iterator<Item = &'a str>,
    text: Option<&Text>,
) -> Error {
    let mut error = error!(Invalid, "{}", plain(message));
    for (span, label) in labels {
        if let Some((text, span)) = text.zip(span.to_range()) {
            text.annotate(&mut error, span, &plain(label.strip_prefix("see msg").unwrap_or(label)));
        }
    }
    error.message.extend(notes.map(|note| format!("\nnote: {}", plain(note))));
    error
}

/// Common messages that make no sense without their handles, or name nothing.
const REWORDED: [(&str, &str); 6] = [
    (" varying error: ", ": "),
    ("More than 1 immediate data variable is used", "it uses more than one block of immediates or push constants"),
    (
        "Uses operations forbidden at this stage",
        "only a fragment shader can discard, take a derivative or let a sample choose its mip, and only a compute shader has barriers",
    ),
    (
        "The type of doesn't match the type stored in",
        "the value's type is not that of the place that it is assigned to",
    ),
    ("can't work with (of type", "can't work with a value (of type"),
    (") and (of type", ") and one (of type"),
];

/// The message with types spelled as in WGSL, and without the numbers of naga's handles.
fn plain(message: &str) -> String {
    let (mut plain, mut rest) = (String::new(), message);
    while let Some(first) = rest.chars().next() {
        let starts_word = !plain.ends_with(char::is_alphanumeric);
        let (length, spelling) = match handle(rest).or_else(|| starts_word.then(|| internal(rest)).flatten()) {
            Some(found) => found,
            None => (first.len_utf8(), if first.is_control() && first != '\n' { " ".into() } else { first.into() }),
        };
        plain += &spelling;
        rest = &rest[length..];
    }
    REWORDED.iter().fold(plain, |text, (bare, whole)| text.replace(bare, whole))
}

fn handle(text: &str) -> Option<(usize, String)> {
    let after = text.strip_prefix(" [")?.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let rest = after.strip_prefix(']').filter(|_| after.len() + 2 < text.len())?;
    Some((text.len() - rest.len(), String::new()))
}

/// The length and the spelling of a value in Rust's debug form, if `text` starts with one.
fn internal(text: &str) -> Option<(usize, String)> {
    let name = &text[..text.find(|letter: char| !letter.is_ascii_alphanumeric())?];
    let opens = text[name.len()..].starts_with(" { ") || text[name.len()..].starts_with('(');
    if !opens || !name.starts_with(|letter: char| letter.is_ascii_uppercase()) {
        return None;
    }
    let mut depth = 0;
    let end = text.find(|letter| {
        depth += i32::from("({".contains(letter)) - i32::from(")}".contains(letter));
        depth == 0 && ")}".contains(letter)
    })?;
    let inside = text[name.len()..end].trim_start_matches([' ', '{', '(']).trim_end();
    let field = |key: &str| inside.split_once(key).and_then(|(_, rest)| rest.split([',', ' ']).next()).unwrap_or("");
    let count = |key: &str| ["Bi", "Tri", "Quad"].iter().position(|size| *size == field(key)).unwrap_or(0) + 2;
    let scalar = match field("kind: ") {
        "Bool" => "bool".into(),
        "AbstractInt" => "integer".into(),
        "AbstractFloat" => "float".into(),
        kind => {
            let letter =
                [("Sint", 'i'), ("Uint", 'u')].iter().find(|(name, _)| *name == kind).map_or('f', |pair| pair.1);
            format!("{letter}{}", 8 * field("width: ").parse().unwrap_or(4))
        }
    };
    let spelling = match name {
        "Scalar" => scalar,
        "Vector" => format!("vec{}<{scalar}>", count("size: ")),
        "Matrix" => format!("mat{}x{}<{scalar}>", count("columns: "), count("rows: ")),
        "Atomic" => format!("atomic<{scalar}>"),
        "Value" | "Some" if !inside.starts_with('[') => plain(inside),
        "Handle" | "Some" => "another type".into(),
        "Pointer" | "ValuePointer" => "a pointer".into(),
        "Array" => "an array".into(),
        "Struct" => "a struct".into(),
        "Image" => "a texture".into(),
        "Capabilities" | "StorageAccess" | "GlobalUse" | "TypeFlags" | "ShaderStages" => {
            inside.to_lowercase().replace('_', " ")
        }
        _ => name.to_lowercase(),
    };
    Some((end + 1, spelling))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_wrong_assignment_is_a_whole_sentence() {
        let source = crate::Source::wgsl("fn f(x: f32) { var a = vec2f(); a = vec3(x); }");
        crate::testing::assert_has(&crate::Module::new(&source).unwrap_err().message, &["the value's type is not"]);
    }

    #[test]
    fn types_are_spelled_as_in_wgsl() {
        let scalar = "Scalar { kind: Float, width: 4 }";
        let message = format!(
            "Function [3] 'f': Add can't work with [1] (of type Matrix {{ columns: Quad, rows: Bi, scalar: {scalar} }}) \
             and Value(Scalar(Scalar {{ kind: Uint, width: 4 }})), as in vec2(a[1])"
        );
        assert_eq!(
            super::plain(&message),
            "Function 'f': Add can't work with a value (of type mat4x2<f32>) and u32, as in vec2(a[1])"
        );
    }
}
