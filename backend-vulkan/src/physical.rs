//! A physical device: whether it will do, and what is enabled on it.

use crate::{
    error::During,
    features::{Switches, has_subgroups},
    format::Formats,
    instance::{Instance, lists},
    surface,
    workarounds::{Driver, Workarounds},
};
use ash::{ext, khr, vk};
use rhi_abi::{
    Features,
    sdk::{Error, Result},
};
use std::ffi::CStr;

/// For programs that share images with other APIs. All that they depend on is in Vulkan 1.2.
const SHARING: [&CStr; 7] = [
    khr::external_memory_fd::NAME,
    khr::external_memory_win32::NAME,
    khr::external_semaphore_fd::NAME,
    khr::external_semaphore_win32::NAME,
    ext::external_memory_dma_buf::NAME,
    ext::image_drm_format_modifier::NAME,
    ext::queue_family_foreign::NAME,
];

const PRESENT_WAIT: [&CStr; 2] = [khr::present_id::NAME, khr::present_wait::NAME];

pub(crate) struct Physical {
    pub raw: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub driver: String,
    /// The bytes of the largest allocation.
    pub max_allocation: u64,
    /// The least and the greatest.
    pub subgroup_sizes: [u32; 2],
    /// The core features that a device enables, but for those that it does not ask for.
    pub features: vk::PhysicalDeviceFeatures,
    /// What [`Switches`] can turn on.
    pub switchable: Features,
    pub draw_indirect_count: bool,
    pub workarounds: Workarounds,
    /// The device extensions that a device enables.
    pub extensions: Vec<&'static CStr>,
    pub families: Vec<vk::QueueFamilyProperties>,
    /// The family that runs every list.
    pub family: u32,
    pub formats: Formats,
}

impl Physical {
    /// Fails with what the device lacks.
    pub fn inspect(instance: &Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the device is this instance's.
        let (properties, families, offered) = unsafe {
            (
                instance.raw.get_physical_device_properties(raw),
                instance.raw.get_physical_device_queue_family_properties(raw),
                instance.raw.enumerate_device_extension_properties(raw),
            )
        };
        let offered = offered.during("vkEnumerateDeviceExtensionProperties")?;
        let lacks = |what: &str| Error::unsupported(format_args!("{} lacks {what}", name(&properties)));
        if properties.api_version < vk::API_VERSION_1_2 {
            return Err(lacks("Vulkan 1.2"));
        }
        let mut extensions = Vec::new();
        if properties.api_version < vk::API_VERSION_1_3 {
            extensions.extend([khr::dynamic_rendering::NAME, khr::synchronization2::NAME]);
        }
        if let Some(missing) = extensions.iter().find(|name| !lists(&offered, name)) {
            return Err(lacks(&format!("Vulkan 1.3 or {}", missing.to_string_lossy())));
        }
        let presents = lists(&offered, khr::swapchain::NAME)
            && (0..families.len() as u32).any(|family| surface::can_present(instance, raw, family));
        extensions.extend(presents.then_some(khr::swapchain::NAME));
        extensions.extend(SHARING.into_iter().chain([ext::memory_budget::NAME]).filter(|name| lists(&offered, name)));
        let universal = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|family| family.queue_flags.contains(universal));
        let family = family.ok_or_else(|| lacks("a queue for both graphics and compute"))? as u32;

        let switches = Switches::offered(&instance.raw, raw, &offered);
        let mut features = vk::PhysicalDeviceFeatures2::default();
        let mut present_id = vk::PhysicalDevicePresentIdFeaturesKHR::default();
        let mut present_wait = vk::PhysicalDevicePresentWaitFeaturesKHR::default();
        if presents && PRESENT_WAIT.iter().all(|name| lists(&offered, name)) {
            features = features.push_next(&mut present_id).push_next(&mut present_wait);
        }
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut maintenance = vk::PhysicalDeviceMaintenance3Properties::default();
        let mut subgroups = vk::PhysicalDeviceSubgroupProperties::default();
        let mut indexing = vk::PhysicalDeviceDescriptorIndexingProperties::default();
        let more = vk::PhysicalDeviceProperties2::default().push_next(&mut subgroups).push_next(&mut indexing);
        let mut more = more.push_next(&mut driver).push_next(&mut maintenance);
        let mut sizes = vk::PhysicalDeviceSubgroupSizeControlProperties::default();
        if properties.api_version >= vk::API_VERSION_1_3 || lists(&offered, ext::subgroup_size_control::NAME) {
            more = more.push_next(&mut sizes);
        }
        // SAFETY: the device has Vulkan 1.2 and the extensions of the structs in the chains.
        unsafe {
            instance.raw.get_physical_device_features2(raw, &mut features);
            instance.raw.get_physical_device_properties2(raw, &mut more);
        }
        let mut features = choose_features(&features.features).map_err(|name| lacks(&format!("the feature {name}")))?;
        let workarounds = Workarounds::for_driver(&Driver {
            id: driver.driver_id,
            device: properties.device_id,
            version: properties.driver_version,
        });
        if present_id.present_id & present_wait.present_wait == vk::TRUE {
            extensions.extend(PRESENT_WAIT);
        }
        if lists(&offered, ext::calibrated_timestamps::NAME) && tells_its_time(instance, raw) {
            extensions.push(ext::calibrated_timestamps::NAME);
        }
        let mut switchable = switches.features();
        if !has_subgroups(&subgroups) {
            switchable.remove(Features::SUBGROUPS);
        }
        if indexing.robust_buffer_access_update_after_bind == vk::FALSE {
            switchable.remove(Features::BINDLESS);
        }
        if features.vertex_pipeline_stores_and_atomics == vk::FALSE {
            switchable.remove(Features::MESH_SHADERS);
        }
        if workarounds.hide_compressed_formats {
            features = features
                .texture_compression_bc(false)
                .texture_compression_etc2(false)
                .texture_compression_astc_ldr(false);
        }
        let driver = [driver.driver_name_as_c_str(), driver.driver_info_as_c_str()];
        Ok(Self {
            raw,
            properties,
            driver: driver.map(|text| text.unwrap_or_default().to_string_lossy()).join(" "),
            max_allocation: maintenance.max_memory_allocation_size,
            subgroup_sizes: [sizes.min_subgroup_size, sizes.max_subgroup_size]
                .map(|size| if size == 0 { subgroups.subgroup_size } else { size }),
            features,
            switchable,
            draw_indirect_count: switches.vulkan_1_2.draw_indirect_count & features.multi_draw_indirect == vk::TRUE,
            workarounds,
            extensions,
            families,
            family,
            formats: Formats::inspect(&instance.raw, raw, &features),
        })
    }

    pub fn has_vulkan_1_3(&self) -> bool {
        self.properties.api_version >= vk::API_VERSION_1_3
    }

    pub fn can_present(&self) -> bool {
        self.extensions.contains(&khr::swapchain::NAME)
    }

    pub fn has_present_wait(&self) -> bool {
        self.extensions.contains(&khr::present_wait::NAME)
    }
}

fn tells_its_time(instance: &Instance, device: vk::PhysicalDevice) -> bool {
    let clocks = ext::calibrated_timestamps::Instance::new(&instance.entry, &instance.raw);
    // SAFETY: the device is this instance's, and has the extension.
    let domains = unsafe { clocks.get_physical_device_calibrateable_time_domains(device) };
    domains.is_ok_and(|domains| domains.contains(&vk::TimeDomainEXT::DEVICE))
}

pub(crate) fn name(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
}

/// The features to enable, or the name of one that the contract needs and the device lacks.
fn choose_features(offered: &vk::PhysicalDeviceFeatures) -> Result<vk::PhysicalDeviceFeatures, &'static str> {
    macro_rules! choose {
        (required: $($required:ident),*; optional: $($optional:ident),*) => {
            vk::PhysicalDeviceFeatures {
                $($required: if offered.$required == vk::TRUE { vk::TRUE } else { return Err(stringify!($required)) },)*
                $($optional: offered.$optional,)*
                ..Default::default()
            }
        };
    }
    Ok(choose! {
        required:
            robust_buffer_access, full_draw_index_uint32, image_cube_array, independent_blend, sample_rate_shading,
            draw_indirect_first_instance, depth_bias_clamp, fragment_stores_and_atomics;
        optional:
            multi_draw_indirect, sampler_anisotropy, texture_compression_bc,
            texture_compression_etc2, texture_compression_astc_ldr, shader_storage_image_extended_formats,
            shader_image_gather_extended, vertex_pipeline_stores_and_atomics
    })
}
