//! HLSL's arrays have at most 65,536 elements (X3059). A larger struct can only lie in a storage buffer, which is read by
//! offsets, so it needs no declaration.

use crate::{ir::stand_in, limits::MAX_VALUE_BYTES};
use naga::{Module, Type, TypeInner};

/// Starts the name of such a struct.
const MARK: &str = "rhi_huge";

/// Tells whether there are any.
pub(super) fn mark(module: &mut Module) -> bool {
    let is_huge = |ty: &Type| matches!(ty.inner, TypeInner::Struct { span, .. } if u64::from(span) > MAX_VALUE_BYTES);
    if !module.types.iter().any(|(_, ty)| is_huge(ty)) {
        return false;
    }
    for (handle, ty) in module.types.clone().iter() {
        // The author's name must not pass for a mark.
        if is_huge(ty) || ty.name.as_ref().is_some_and(|name| name.contains(MARK)) {
            let name = format!("{}{}", if is_huge(ty) { MARK } else { "" }, stand_in::name('t', handle.index()));
            stand_in::replace_type(module, handle, Type { name: Some(name), ..ty.clone() });
        }
    }
    true
}

pub(super) fn leave_out(source: &str) -> String {
    let mut is_inside = false;
    let is_kept = |line: &&str| {
        let is_left_out = is_inside || line.strip_prefix("struct ").is_some_and(|name| name.starts_with(MARK));
        is_inside = is_left_out && !line.starts_with('}');
        !is_left_out
    };
    source.split_inclusive('\n').filter(is_kept).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, Stages, testing::assert_has};

    #[test]
    fn only_a_huge_struct_goes() {
        let wgsl = "struct rhi_huge { n: u32 } struct All { first: rhi_huge, rest: array<u32, 70000> }
            @group(0) @binding(0) var<storage, read_write> all: All;
            @compute @workgroup_size(1) fn main() { let first = all.first; all.rest[69999] = first.n; }";
        let stage = Module::new(&Source::wgsl(wgsl)).unwrap().stage_alone(Stages::COMPUTE, "main").unwrap();
        let hlsl = super::super::standalone(&stage).unwrap();
        assert_has(&hlsl, &["uint n;", "279996"]);
        assert!(!hlsl.contains("70000"), "{hlsl}");
    }
}
