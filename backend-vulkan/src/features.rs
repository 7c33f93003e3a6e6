//! The contract's opt-in features that are features of Vulkan's, and are enabled only when a device asks for them.

use crate::instance::lists;
use ash::{ext, khr, vk};
use rhi_abi::Features;
use std::ffi::CStr;

const EXTENSIONS: [(Features, &CStr); 5] = [
    (Features::FLOAT_ATOMICS, ext::shader_atomic_float::NAME),
    (Features::RAY_QUERY, khr::acceleration_structure::NAME),
    (Features::RAY_QUERY, khr::deferred_host_operations::NAME),
    (Features::RAY_QUERY, khr::ray_query::NAME),
    (Features::MESH_SHADERS, ext::mesh_shader::NAME),
];

/// The extensions that define the switches of `features`.
pub(crate) fn extensions_of(features: Features) -> impl Iterator<Item = &'static CStr> {
    EXTENSIONS.into_iter().filter(move |(feature, _)| features.contains(*feature)).map(|(_, name)| name)
}

/// Vulkan's structs that hold them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Switches {
    pub core: vk::PhysicalDeviceFeatures,
    pub vulkan_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    pub vulkan_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    pub float_atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    pub structures: vk::PhysicalDeviceAccelerationStructureFeaturesKHR<'static>,
    pub ray_query: vk::PhysicalDeviceRayQueryFeaturesKHR<'static>,
    pub mesh: vk::PhysicalDeviceMeshShaderFeaturesEXT<'static>,
}

macro_rules! switches {
    ($($feature:ident: $($group:ident.$field:ident),*;)*) => {
        impl Switches {
            /// The features all of whose switches are on.
            pub fn features(&self) -> Features {
                let mut features = Features::empty();
                $(features.set(Features::$feature, $(self.$group.$field == vk::TRUE)&&*);)*
                features
            }

            /// Turns on the switches of `features`, and turns off those of every other.
            pub fn choose(&mut self, features: Features) {
                $($(self.$group.$field = vk::FALSE;)*)*
                $($(self.$group.$field |= vk::Bool32::from(features.contains(Features::$feature));)*)*
            }
        }
    };
}

switches! {
    BC: core.texture_compression_bc;
    ETC2: core.texture_compression_etc2;
    ASTC: core.texture_compression_astc_ldr;
    DEPTH_CLAMP: core.depth_clamp;
    WIREFRAME: core.fill_mode_non_solid;
    PIPELINE_STATISTICS: core.pipeline_statistics_query;
    EXACT_OCCLUSION: core.occlusion_query_precise;
    F16: vulkan_1_2.shader_float16, vulkan_1_1.storage_buffer16_bit_access,
        vulkan_1_1.uniform_and_storage_buffer16_bit_access;
    SUBGROUPS: vulkan_1_2.shader_subgroup_extended_types;
    INT64: core.shader_int64;
    INT64_ATOMICS: core.shader_int64, vulkan_1_2.shader_buffer_int64_atomics, vulkan_1_2.shader_shared_int64_atomics;
    FLOAT_ATOMICS: float_atomics.shader_buffer_float32_atomics, float_atomics.shader_buffer_float32_atomic_add;
    PRIMITIVE_INDEX: core.geometry_shader;
    CLIP_DISTANCES: core.shader_clip_distance;
    DUAL_SOURCE_BLENDING: core.dual_src_blend;
    BINDLESS: core.shader_sampled_image_array_dynamic_indexing, core.shader_storage_buffer_array_dynamic_indexing,
        vulkan_1_2.descriptor_indexing, vulkan_1_2.descriptor_binding_partially_bound,
        vulkan_1_2.descriptor_binding_update_unused_while_pending,
        vulkan_1_2.descriptor_binding_sampled_image_update_after_bind,
        vulkan_1_2.descriptor_binding_storage_buffer_update_after_bind,
        vulkan_1_2.shader_sampled_image_array_non_uniform_indexing,
        vulkan_1_2.shader_storage_buffer_array_non_uniform_indexing;
    RAY_QUERY: structures.acceleration_structure, ray_query.ray_query, vulkan_1_2.buffer_device_address;
    MESH_SHADERS: mesh.mesh_shader, mesh.task_shader;
}

impl Switches {
    /// What a device of Vulkan 1.2 with these extensions offers.
    pub fn offered(
        instance: &ash::Instance,
        device: vk::PhysicalDevice,
        extensions: &[vk::ExtensionProperties],
    ) -> Self {
        let Self { mut vulkan_1_1, mut vulkan_1_2, mut float_atomics, mut structures, mut ray_query, mut mesh, .. } =
            Self::default();
        let has = |feature| extensions_of(feature).all(|name| lists(extensions, name));
        let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut vulkan_1_1).push_next(&mut vulkan_1_2);
        if has(Features::FLOAT_ATOMICS) {
            all = all.push_next(&mut float_atomics);
        }
        if has(Features::RAY_QUERY) {
            all = all.push_next(&mut structures).push_next(&mut ray_query);
        }
        if has(Features::MESH_SHADERS) {
            all = all.push_next(&mut mesh);
        }
        // SAFETY: the device has Vulkan 1.2 and the extensions of the structs in the chain.
        unsafe { instance.get_physical_device_features2(device, &mut all) };
        Self { core: all.features, vulkan_1_1, vulkan_1_2, float_atomics, structures, ray_query, mesh }
    }
}

/// Whether compute and fragment shaders have every subgroup operation of WGSL.
pub(crate) fn has_subgroups(properties: &vk::PhysicalDeviceSubgroupProperties) -> bool {
    use vk::SubgroupFeatureFlags as S;
    let operations = S::BASIC | S::VOTE | S::ARITHMETIC | S::BALLOT | S::SHUFFLE | S::SHUFFLE_RELATIVE | S::QUAD;
    properties.supported_operations.contains(operations)
        && properties.supported_stages.contains(vk::ShaderStageFlags::COMPUTE | vk::ShaderStageFlags::FRAGMENT)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_asked_for_is_on() {
        let mut switches = Switches::default();
        switches.choose(Features::all());
        switches.core.robust_buffer_access = vk::TRUE;
        switches.choose(Features::F16 | Features::INT64_ATOMICS);
        assert_eq!(switches.features(), Features::F16 | Features::INT64_ATOMICS | Features::INT64);
        assert_eq!([switches.core.robust_buffer_access, switches.core.geometry_shader], [vk::TRUE, vk::FALSE]);
    }
}
