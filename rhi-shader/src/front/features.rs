//! What lies beyond core WGSL, and the feature that a device needs for each part of it.

use crate::{Error, Result, ir};
use naga::{
    Module,
    valid::{Capabilities as C, ValidationFlags, Validator},
};
use rhi_abi::Features;

/// Core WGSL, and immediates.
pub(super) const PORTABLE: C = C::IMMEDIATES
    .union(C::MULTISAMPLED_SHADING)
    .union(C::CUBE_ARRAY_TEXTURES)
    .union(C::LINEAR_INTERPOLATION)
    .union(C::STORAGE_TEXTURE_16BIT_NORM_FORMATS);

const OPTIONAL: [(Features, C); 12] = [
    (Features::F16, C::SHADER_FLOAT16),
    (Features::SUBGROUPS, C::SUBGROUP.union(C::SUBGROUP_BARRIER)),
    (Features::INT64, C::SHADER_INT64),
    (Features::INT64_ATOMICS, C::SHADER_INT64_ATOMIC_ALL_OPS.union(C::SHADER_INT64_ATOMIC_MIN_MAX)),
    (Features::TEXTURE_ATOMICS, C::TEXTURE_ATOMIC),
    (Features::FLOAT_ATOMICS, C::SHADER_FLOAT32_ATOMIC),
    (Features::PRIMITIVE_INDEX, C::PRIMITIVE_INDEX),
    (Features::CLIP_DISTANCES, C::CLIP_DISTANCES),
    (Features::DUAL_SOURCE_BLENDING, C::DUAL_SOURCE_BLENDING),
    (
        Features::BINDLESS,
        C::TEXTURE_AND_SAMPLER_BINDING_ARRAY
            .union(C::TEXTURE_AND_SAMPLER_BINDING_ARRAY_NON_UNIFORM_INDEXING)
            .union(C::STORAGE_BUFFER_BINDING_ARRAY)
            .union(C::STORAGE_BUFFER_BINDING_ARRAY_NON_UNIFORM_INDEXING),
    ),
    (Features::RAY_QUERY, C::RAY_QUERY),
    (Features::MESH_SHADERS, C::MESH_SHADER.union(C::MESH_SHADER_POINT_TOPOLOGY)),
];

/// All that a module may use. The index of the view becomes a constant, so it needs no feature.
pub(super) fn accepted() -> C {
    OPTIONAL.iter().fold(PORTABLE | C::MULTIVIEW, |all, (_, more)| all | *more)
}

/// Names what naga parses and no device here has, where its own error would name a capability.
pub(super) fn refuse_absent(module: &Module) -> Result<()> {
    match module.types.iter().any(|(_, ty)| ty.inner.is_external_image()) {
        true => Err(Error::not_portable("`texture_external`")),
        false => Ok(()),
    }
}

/// What the entry points of a valid module use: each feature without which they would not be valid.
pub(super) fn needed(module: &Module) -> Features {
    let mut used = module.clone();
    ir::compact(&mut used);
    let is_needed = |part: C| Validator::new(ValidationFlags::all(), accepted() - part).validate(&used).is_err();
    OPTIONAL.iter().filter(|(_, part)| is_needed(*part)).map(|(feature, _)| *feature).collect()
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, Stages};
    use rhi_abi::Features;

    #[test]
    fn they_work_in_a_function_that_is_read_in_pieces() {
        let step = "sum += subgroupAdd(sum) + subgroupBallot(sum > 1).x + subgroupShuffle(sum, lane) + u32(half * wide.x) + u32(long + 1);
            textureAtomicMax(image, vec2u(), sum);";
        let text = format!(
            "enable f16; @group(0) @binding(0) var image: texture_storage_2d<r32uint, atomic>;
            @compute @workgroup_size(1) fn main(@builtin(subgroup_invocation_id) index: u32) {{
                let lane = subgroupMax(index); let half = f16(lane); let wide = vec2h(half); let long = u64(lane);
                var sum = lane; {}
            }}",
            step.repeat(300)
        );
        let stage = Module::new(&Source::wgsl(text)).unwrap().stage_alone(Stages::COMPUTE, "main").unwrap();
        assert_eq!(stage.wgsl().unwrap().text.matches("subgroupBallot(").count(), 300);
    }

    #[test]
    fn what_no_device_has_is_named() {
        let error = Module::new(&Source::wgsl("@group(0) @binding(0) var video: texture_external;")).unwrap_err();
        crate::testing::assert_has(&error.message, &["`texture_external`"]);
    }

    #[test]
    fn immediates_hold_no_halves() {
        let text = "enable f16; var<immediate> h: vec2h; @fragment fn main() -> @location(0) f32 { return f32(h.x); }";
        let error = Module::new(&Source::wgsl(text)).unwrap().stage_alone(Stages::FRAGMENT, "main").err().unwrap();
        crate::testing::assert_has(&error.message, &["immediates", "`f16`"]);
    }

    #[test]
    fn an_entry_point_needs_only_what_it_uses() {
        let text = "enable f16, subgroups;
            @group(0) @binding(0) var<storage, read_write> half: f16;
            @group(0) @binding(1) var<storage, read_write> wide: atomic<u64>;
            @group(0) @binding(2) var<storage, read_write> plain: u32;
            @compute @workgroup_size(1) fn halves() { half *= 2; }
            @compute @workgroup_size(1) fn counts() { atomicAdd(&wide, u64(subgroupAdd(1u))); }
            @compute @workgroup_size(1) fn neither() { plain = 1; }";
        let module = Module::new(&Source::wgsl(text)).unwrap();
        let stage = |name| module.stage_alone(Stages::COMPUTE, name).unwrap();
        assert_eq!(
            ["halves", "counts", "neither"].map(|name| stage(name).reflection().features),
            [Features::F16, Features::SUBGROUPS | Features::INT64 | Features::INT64_ATOMICS, Features::empty()]
        );
        let text = stage("neither").wgsl().unwrap().text.into_owned();
        assert!(!text.contains("f16") && !text.contains("u64"), "{text}");
    }
}
