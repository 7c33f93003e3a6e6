//! Giving overrides their values without reading the shader again, where no constant expression depends on one.

use super::{finish, overrides};
use crate::{
    Override, Scalar,
    front::Ir,
    ir::{self, walk},
    source::Text,
};
use naga::{ArraySize, Expression, Function, Literal, TypeInner};

/// None if it must be read again, which also finds the words for a mistake.
pub(crate) fn fill(open: &Ir, values: &[(&Override, Option<u32>)]) -> Option<Ir> {
    let module = &open.module;
    let is_plain = module.overrides.len() == values.len()
        && module
            .entry_points
            .iter()
            .all(|entry| entry.workgroup_size_overrides.is_none() && entry.mesh_info.is_none())
        && !module.types.iter().any(|(_, ty)| has_open_size(&ty.inner))
        && !module.global_expressions.iter().any(|(_, it)| matches!(it, Expression::Override(_)))
        && !ir::functions(module).any(computes_constant);
    let literal = |((_, declared), &(constant, bits)): ((_, &naga::Override), &(&Override, Option<u32>))| {
        let Some(bits) = bits else {
            let Expression::Literal(default) = module.global_expressions[declared.init?] else { return None };
            return Some(default);
        };
        match constant.scalar {
            Scalar::Bool => Some(Literal::Bool(bits != 0)),
            Scalar::Uint => Some(Literal::U32(bits)),
            Scalar::Sint => Some(Literal::I32(bits.cast_signed())),
            Scalar::Float => Some(Literal::F32(f32::from_bits(bits))),
            _ => None,
        }
    };
    let literals = module.overrides.iter().zip(values).map(literal).collect::<Option<Vec<_>>>().filter(|_| is_plain)?;

    let mut module = module.clone();
    module.overrides.clear();
    for (_, expression) in ir::functions_mut(&mut module).flat_map(|function| function.expressions.iter_mut()) {
        if let Expression::Override(handle) = *expression {
            *expression = Expression::Literal(literals[handle.index()]);
        }
    }
    let text = |wgsl: &str| overrides::specialise(&Text::of("".into(), wgsl.into(), false), None, values).0.string;
    finish(module, open.wgsl.as_deref().map(text), None).ok()
}

fn has_open_size(ty: &TypeInner) -> bool {
    matches!(
        ty,
        TypeInner::Array { size: ArraySize::Pending(_), .. }
            | TypeInner::BindingArray { size: ArraySize::Pending(_), .. }
    )
}

/// Whether something is computed from an override and otherwise from constants alone.
fn computes_constant(function: &Function) -> bool {
    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
    enum Known {
        Always,
        WithPipeline,
        AtRunTime,
    }
    let mut all = Vec::with_capacity(function.expressions.len());
    function.expressions.iter().any(|(_, expression)| {
        let mut latest = None;
        walk::operands(expression, |operand| latest = latest.max(Some(all[operand.index()])));
        all.push(match expression {
            Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => Known::Always,
            Expression::Override(_) => Known::WithPipeline,
            _ => latest.unwrap_or(Known::AtRunTime),
        });
        latest == Some(Known::WithPipeline) && !matches!(expression, Expression::Splat { .. })
    })
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, StageOptions, Stages, testing::written};

    fn wgsl(keyword: &str, [count, gain]: [&str; 2], value: &str) -> String {
        format!(
            "{keyword} COUNT = {count}; {keyword} GAIN: f32 = {gain}; {keyword} ON = true;
            @fragment fn main(@location(0) x: vec2f) -> @location(0) vec2f {{
                var sum = x;
                for (var i = 0u; i < COUNT; i++) {{ if ON {{ sum += {value}; }} }}
                return sum;
            }}"
        )
    }

    fn is_filled(text: &str) -> bool {
        let ir = super::super::read(&crate::source::Text::of("".into(), text.into(), false)).unwrap();
        let module = Module::new(&Source::wgsl(text)).unwrap();
        super::fill(&ir, &Vec::from_iter(module.overrides().iter().map(|constant| (constant, None)))).is_some()
    }

    #[test]
    fn only_overrides_that_nothing_constant_depends_on_are_filled_in() {
        let with = |gain, value| wgsl("override", ["2u", gain], value);
        assert!(is_filled(&with("1", "x / GAIN")));
        assert!(!is_filled(&with("1", "x * (2 * GAIN)")) && !is_filled(&with("1", "mix(vec2f(), vec2f(1), GAIN)")));
        assert!(!is_filled(&with("f32(COUNT)", "x / GAIN")));
        assert!(!is_filled("override N = 2u; @compute @workgroup_size(N) fn main() {}"));
        assert!(!is_filled(
            "override N = 2u; var<workgroup> a: array<u32, N>; @compute @workgroup_size(1) fn main() { a[0] = 1; }"
        ));
    }

    #[test]
    fn the_module_and_the_text_have_the_values_and_a_wrong_one_is_refused() {
        let stage = |value, count| {
            let module = Module::new(&Source::wgsl(wgsl("override", ["2u", "1"], value))).unwrap();
            let constants = vec![("COUNT".into(), count), ("GAIN".into(), -2.5)];
            module.stage(Stages::FRAGMENT, None, StageOptions { constants, ..Default::default() })
        };
        let filled = stage("x / GAIN", 3.0).unwrap();
        let from_text = naga::front::wgsl::parse_str(&filled.plain_wgsl().unwrap().text).unwrap();
        crate::testing::assert_has(&written(filled.ir.module.clone()), &["< 3u", "if true", "vec2(-2.5f)"]);
        crate::testing::assert_has(&written(from_text), &["COUNT: u32 = 3u", "ON: bool = true", "GAIN: f32 = -2.5f"]);
        for (value, count) in [("x[COUNT]", 2.0), ("f32(i / COUNT)", 0.0), ("f32(i << COUNT)", 32.0)] {
            assert!(
                stage(value, 1.0).is_ok() && stage(value, count).unwrap_err().message.contains("do not fit"),
                "{value}"
            );
        }
    }
}
