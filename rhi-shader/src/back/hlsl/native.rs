//! HLSL that a game wrote, passed through with macros that tell it where its bindings are.

use super::{Hlsl, Register, is_dynamic_storage};
use rhi_abi::{Access, BindingKind, LayoutEntry, Stages};

fn register(class: char, Register { index, space }: Register) -> String {
    format!("register({class}{index}, space{space})")
}

/// The code, after the macros for a pipeline layout that has `groups`.
pub fn wrap(code: &str, stage: Stages, entry_point: &str, groups: &[&[LayoutEntry]]) -> Hlsl {
    let mut lines: Vec<_> = stage.iter_names().map(|(name, _)| format!("#define RHI_{name} 1")).collect();
    lines.extend([
        // The compiler's cache tells shaders apart by their text alone.
        format!("// {entry_point}"),
        format!("#define RHI_IMMEDIATES {}", register('b', Register::IMMEDIATES)),
        format!("SamplerState rhi_samplers[2048] : {};", register('s', Register::SAMPLERS)),
        format!("SamplerComparisonState rhi_comparisons[2048] : {};", register('s', Register::COMPARISON_SAMPLERS)),
    ]);
    for (group, entries) in groups.iter().enumerate() {
        let (mut samplers, mut offsets) = (0, String::new());
        lines.push(format!(
            "StructuredBuffer<uint> rhi_indices_{group} : {};",
            register('t', Register::sampler_indices(group))
        ));
        for entry in *entries {
            let place = Register::binding(group, entry.binding);
            let binding = match entry.kind {
                BindingKind::Sampler => {
                    let compares = entry.sampler_kind == rhi_abi::SamplerKind::Comparison;
                    let heap = if compares { "rhi_comparisons" } else { "rhi_samplers" };
                    samplers += 1;
                    format!("{heap}[rhi_indices_{group}[{}]]", samplers - 1)
                }
                BindingKind::UniformBuffer => register('b', place),
                BindingKind::Texture => register('t', place),
                BindingKind::StorageBuffer if entry.access == Access::Read => register('t', place),
                _ => register('u', place),
            };
            lines.push(format!("#define RHI_BINDING_{group}_{} {binding}", entry.binding));
            if is_dynamic_storage(entry) {
                offsets += &format!("uint RHI_OFFSET_{group}_{}; ", entry.binding);
            }
        }
        if !offsets.is_empty() {
            let place = register('b', Register::storage_offsets(group));
            lines.push(format!("cbuffer rhi_offsets_{group} : {place} {{ {offsets}}};"));
        }
    }
    let source = format!("{}\n#line 1\n{}", lines.join("\n"), code);
    Hlsl {
        source,
        entry_point: entry_point.into(),
        stage,
        reads_base: false,
        array_length: None,
        skips_optimiser: false,
    }
}
