//! Values from outside. Defines and overrides become constants, so that one evaluator gives all three their values.

use super::{
    checked_tokens,
    declarations::{Declarations, after_attributes, bytes},
};
use crate::{
    Override, Result, Scalar,
    source::{
        Edit, Text,
        scan::{self, Dialect},
    },
};

impl Declarations<'_> {
    /// What gives a constant or override another initialiser, of which `wrap` has what goes before and after the old.
    fn initialise(&self, index: usize, value: Option<&str>, wrap: [&str; 2]) -> Vec<Edit> {
        let range = self.list[index].tokens.clone();
        let end = self.tokens[range.end - 1].start;
        let old = range.clone().find(|&at| self.tokens[at].text == "=").map(|at| self.tokens[at].end());
        match (old, value) {
            (Some(start), Some(value)) => vec![(start..end, format!(" {value}"))],
            (None, Some(value)) => vec![(end..end, format!(" = {value}"))],
            (Some(start), None) => vec![(start..start, wrap[0].into()), (end..end, wrap[1].into())],
            (None, None) => Vec::new(),
        }
    }
}

/// Gives each define to the constant or override of its name, or else declares one if the name is used.
pub(super) fn define(text: &Text, defines: &[(String, String)]) -> Result<Text> {
    let tokens = checked_tokens(text)?;
    let (declarations, mut edits, mut added) = (Declarations::of(&tokens), Vec::new(), String::new());
    for (index, (name, value)) in defines.iter().enumerate() {
        if defines[index + 1..].iter().any(|(later, _)| later == name) || tokens.iter().all(|token| token.text != name)
        {
            continue;
        }
        let ends_early = value.contains([';', '{', '}']) || value.contains("//") || value.contains("/*");
        ensure!(!ends_early, Invalid, "the value of the define {name} must be one expression");
        let value = if value.trim().is_empty() { "true" } else { value };
        match declarations.by_name.get(name.as_str()) {
            Some(&at) if matches!(declarations.list[at].keyword, "const" | "override") => {
                edits.extend(declarations.initialise(at, Some(value), [""; 2]));
            }
            Some(_) => return Err(error!(Invalid, "{name} is defined, and the shader declares it as no constant")),
            None => added += &format!("const {name} = {value};\n"),
        }
    }
    let mut text = text.edited(edits);
    if !added.is_empty() {
        text.append(Text::of("defines".into(), added.into(), true));
    }
    Ok(text)
}

/// The text of one entry point or of all, with a constant for each override, and the overrides that it needs a value for.
pub(crate) fn specialise<'a>(
    text: &Text,
    entry_point: Option<&str>,
    overrides: &[(&'a Override, Option<u32>)],
) -> (Text, Vec<&'a Override>) {
    let tokens: Vec<_> = scan::tokens(&text.string, Dialect::Wgsl).collect();
    let declarations = Declarations::of(&tokens);
    let directives = declarations.list.iter().enumerate();
    let directives = directives.filter(|(_, it)| it.is_directive());
    let (mut edits, kept) = match entry_point {
        Some(name) => {
            let roots = directives.map(|(index, _)| index).chain(declarations.by_name.get(name).copied());
            let kept = declarations.in_order(roots);
            (declarations.keep_only(kept.clone()), kept)
        }
        None => (Vec::new(), (0..declarations.list.len()).collect()),
    };
    let mut open = Vec::new();
    let by_name: naga::FastHashMap<_, _> = overrides.iter().map(|pair| (pair.0.name.as_str(), pair)).collect();
    for index in kept {
        let Some(&&(constant, bits)) = declarations.name(index).and_then(|name| by_name.get(name)) else { continue };
        if bits.is_none() && !constant.has_default {
            open.push(constant);
        }
        let start = declarations.list[index].tokens.start;
        edits.push((bytes(&tokens, start..after_attributes(&tokens, start) + 1), "const".into()));
        // An override is never abstract.
        let value = bits.map(|bits| literal(constant.scalar, bits));
        let value = value.or_else(|| (!constant.has_default).then(|| format!("{}(1)", constant.scalar)));
        edits.extend(declarations.initialise(index, value.as_deref(), [&format!(" {}(", constant.scalar), ")"]));
    }
    (text.edited(edits), open)
}

fn literal(scalar: Scalar, bits: u32) -> String {
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::Uint => format!("{bits}u"),
        Scalar::Sint | Scalar::Sint64 => format!("{scalar}({})", bits as i32),
        Scalar::Uint64 => format!("u64({bits})"),
        Scalar::Half => format!("f16({:e})", f32::from_bits(bits)),
        Scalar::Float => format!("{:e}f", f32::from_bits(bits)),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, StageOptions, Stages, testing::expanded};

    #[test]
    fn a_define_is_a_constant() {
        let source =
            Source::wgsl("const A: u32 = 1; const c = A + B;").define("A", "2").define("B", "4").define("Z", ";");
        assert_eq!(expanded(&source).unwrap(), "const A: u32 = 2; const c = A + B; const B = 4;");
        assert!(expanded(&source.define("B", "1; fn f() {}")).unwrap_err().message.contains("one expression"));
    }

    #[test]
    fn a_local_may_have_the_name_of_another_entry_point() {
        let text = "override n = 2; @compute @workgroup_size(1) fn one() {}
            @compute @workgroup_size(n) fn two() { let one = 1; }";
        let stage = Module::new(&Source::wgsl(text)).unwrap().stage_alone(Stages::COMPUTE, "two").unwrap();
        assert_eq!((&*stage.reflection().name, stage.reflection().workgroup_size[0]), ("two", 2));
    }

    #[test]
    fn only_the_overrides_of_the_entry_point_need_values() {
        let text = "override a: u32; @id(3) override b = 2; override c = u32(mix(0.0, f32(b), 2.0)); override d: f32;
            @compute @workgroup_size(c) fn one() { let d = 1; }
            @compute @workgroup_size(a) fn two() { _ = 1 / (b - 5); }";
        let module = Module::new(&Source::wgsl(text)).unwrap();
        let size = |name, constants: &[(&str, f64)]| {
            let constants = constants.iter().map(|&(key, value)| (key.into(), value)).collect();
            let stage = module.stage(Stages::COMPUTE, Some(name), StageOptions { constants, ..Default::default() });
            stage.map(|stage| stage.reflection().workgroup_size[0]).map_err(|error| error.message)
        };
        assert_eq!([size("one", &[]), size("one", &[("3", 5.0)]), size("two", &[("a", 7.0)])], [Ok(4), Ok(10), Ok(7)]);
        assert!(size("two", &[]).unwrap_err().contains("\"a\" has no default"));
        assert!(size("two", &[("a", -1.0)]).unwrap_err().contains("-1 does not fit"));
    }
}
