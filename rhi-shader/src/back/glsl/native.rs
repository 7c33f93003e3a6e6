//! The driver's own GLSL, passed through with macros that tell it where its bindings are.

use super::{IMMEDIATES, Target, Unit};
use rhi_abi::{BindingKind, Stages};

/// The code between macros and a new `main`. Only directives come first, so its own `#extension`s stay valid.
pub fn wrap(code: &str, stage: Stages, entry_point: &str, target: &Target, units: &mut Vec<Unit>) -> String {
    let is_version = |line: &&str| line.trim_start().starts_with("#version");
    let mut lines =
        vec![code.lines().find(is_version).map_or_else(|| format!("#version {} core", target.version), str::to_owned)];
    lines.extend(stage.iter_names().map(|(name, _)| format!("#define RHI_{name} 1")));
    lines.extend([format!("#define RHI_IMMEDIATES {IMMEDIATES}"), format!("#define {entry_point} _group_main")]);
    for &(texture @ (group, binding), kind, slot) in &target.slots {
        let slot = match kind {
            BindingKind::Sampler => continue,
            // A texture shares its unit with the sampler at the next binding number, if that is one.
            BindingKind::Texture => {
                let next = target
                    .slots
                    .iter()
                    .find(|(at, kind, _)| (*at, *kind) == ((group, binding + 1), BindingKind::Sampler));
                Unit { texture, sampler: next.map(|(at, ..)| *at), first_mip: false }.number(units)
            }
            _ => slot.into(),
        };
        lines.push(format!("#define RHI_BINDING_{group}_{binding} binding = {slot}"));
    }
    lines.push("#line 1".into());
    lines.extend(code.lines().map(|line| if is_version(&line) { String::new() } else { line.into() }));
    lines.push(format!("#undef {entry_point}\nvoid main() {{ _group_main();"));
    if stage == Stages::VERTEX {
        lines.extend(target.to_clip_space());
    }
    lines.join("\n") + "}\n"
}
