//! What must hold before glslang reads the code. It recurses as deep as a statement nests, and goes through each part
//! of a type or constant wherever that is used, so forty that each hold the last twice would never compile.

use super::preprocess::Unit;
use crate::{Result, limits, source::scan::is_name};
use naga::FastHashMap;

const MAX_PARTS: u64 = 1 << 20;

/// A struct, or a constant of a struct or array type, that is being declared.
struct Open<'a> {
    name: &'a str,
    is_struct: bool,
    /// The depth of brackets around it.
    depth: usize,
    parts: u64,
    /// The parts of the type of the members that are being declared.
    member: u64,
}

pub(super) fn check(unit: &Unit) -> Result<()> {
    let word = |at: usize| unit.tokens.get(at).map_or("", |token| &*token.text);
    let (mut height, mut weights) = (limits::Height::default(), FastHashMap::<&str, u64>::default());
    let (mut depth, mut open, mut declares_array) = (0usize, None::<Open>, None);
    for (at, token) in unit.tokens.iter().enumerate().filter(|(_, token)| !token.text.starts_with('#')) {
        height.add(&token.text).map_err(|error| unit.explain(error, token.place))?;
        depth = (depth + usize::from(matches!(word(at), "(" | "[" | "{")))
            .saturating_sub(usize::from(matches!(word(at), ")" | "]" | "}")));
        let weight = weights.get(word(at)).copied();
        match (&mut open, word(at)) {
            (None, "struct") => open = Some(Open { name: word(at + 1), is_struct: true, depth, parts: 0, member: 1 }),
            (None, "const") => declares_array = Some((false, "", depth)),
            (None, ";" | "{") => declares_array = None,
            (None, text) => match (&mut declares_array, text) {
                (Some((true, name, _)), "=") => {
                    open = Some(Open { name, is_struct: false, depth, parts: 0, member: 1 })
                }
                (Some((is_array, ..)), "[") => *is_array = true,
                (Some((is_array, name, outer)), _) if is_name(text) && depth == *outer => {
                    (*is_array, *name) = (*is_array || weight.is_some(), text)
                }
                _ => {}
            },
            (Some(it), text) => {
                match text {
                    "," | ";" if it.is_struct => {
                        it.parts += if text == ";" { std::mem::replace(&mut it.member, 1) } else { it.member }
                    }
                    _ if it.is_struct => it.member = it.member.max(weight.unwrap_or(1)),
                    _ => it.parts += weight.unwrap_or(1),
                }
                if it.parts > MAX_PARTS {
                    return Err(
                        unit.explain(error!(Limit, "a struct or a constant may have {MAX_PARTS} parts"), token.place)
                    );
                }
                if depth <= it.depth && matches!((it.is_struct, text), (true, "}") | (false, "," | ";")) {
                    weights.insert(it.name, it.parts);
                    open = None;
                    declares_array = declares_array.filter(|_| text == ",");
                }
            }
        }
    }
    Ok(())
}
