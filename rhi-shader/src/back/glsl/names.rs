//! What a backend finds by name in a shader. No name from a source becomes one of these, since none keeps a leading `_`.

/// The `uvec4` array that holds the immediates, for both stages.
pub const IMMEDIATES: &str = "_group_immediates";
/// Without `gl_BaseInstanceARB`, a `uvec2`: the first instance, and whether to read it from [`INDIRECT_SLOT`] instead.
pub const FIRST_INSTANCE: &str = "_group_first_instance";
/// A `vec4`: what is added to the scale of X and Y in clip space, and then their offsets.
pub const VIEWPORT: &str = "_group_viewport";

/// The uniform binding point from which a shader reads an indirect draw's first instance, without `draw_parameters`.
pub const INDIRECT_SLOT: u32 = 0;

pub(super) const FIRST_VERTEX: &str = "// Flat values come from the first vertex.\n";

/// The `uint` that holds the samples of the texture in a unit if it has several, and otherwise its mips.
pub fn count_uniform(unit: usize) -> String {
    format!("_group_count_{unit}")
}

/// Whether this fragment stage for OpenGL ES has a flat input that must come from a primitive's first vertex.
pub fn needs_first_vertex(glsl: &str) -> bool {
    glsl.ends_with(FIRST_VERTEX)
}

/// As much of an author's name as GLSL allows, and a number. No keyword or built-in function ends in one like that.
pub(super) fn identifier(wanted: Option<&str>, number: usize) -> String {
    const MOST_WORDS: usize = 6;
    const MOST_LETTERS: usize = 24;
    let words = wanted.unwrap_or_default().split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut name = String::with_capacity(MOST_LETTERS);
    words.take(MOST_WORDS).for_each(|word| name.extend([&word[..word.len().min(MOST_LETTERS)], "_"]));
    if !name.starts_with(|it: char| it.is_ascii_alphabetic()) || name.starts_with("gl_") || name.starts_with("GL_") {
        name.insert_str(0, "v_");
    }
    name + &number.to_string()
}

#[cfg(test)]
mod tests {
    #[test]
    fn no_name_is_reserved() {
        let names = ["to_eye", "gl", "GL_ES", "__a__b", "_group_immediates", "größe", "影1", ""];
        assert_eq!(
            names.map(|name| super::identifier(Some(name), 7)),
            ["to_eye_7", "v_gl_7", "v_GL_ES_7", "a_b_7", "group_immediates_7", "gr_e_7", "v_1_7", "v_7"]
        );
    }
}
