//! The loader, the instance and its layer.

use crate::{debug, error::During, surface};
use ash::{ext, khr, vk};
use rhi_abi::{
    Display, LogKind,
    sdk::{Error, Log, Result, Startup},
};
use std::ffi::CStr;

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(crate) struct Instance {
    pub raw: ash::Instance,
    /// Present if the loader can make surfaces on the display.
    pub surfaces: Option<khr::surface::Instance>,
    pub display: Display,
    pub has_debug_utils: bool,
    /// The version of the validation layer, if that is on.
    pub layer_version: Option<u32>,
    messenger: Option<(ext::debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Boxed because the messengers point to it.
    pub log: Box<Log>,
    pub entry: ash::Entry,
}

impl Instance {
    pub fn new(startup: &Startup) -> Result<Self> {
        let entry = load()?;
        let log = Box::new(startup.log);
        let offered = extensions(&entry, None)?;
        let mut enabled = Vec::new();

        let has_debug_utils = lists(&offered, ext::debug_utils::NAME);
        if has_debug_utils {
            enabled.push(ext::debug_utils::NAME.as_ptr());
        }
        let window_extension = surface::extension(startup.display.platform).filter(|name| lists(&offered, name));
        if let Some(name) = window_extension {
            enabled.extend([khr::surface::NAME.as_ptr(), name.as_ptr()]);
            enabled.extend(
                lists(&offered, ext::swapchain_colorspace::NAME).then_some(ext::swapchain_colorspace::NAME.as_ptr()),
            );
        }

        let application = vk::ApplicationInfo::default().engine_name(c"rhi").api_version(vk::API_VERSION_1_3);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        let reports = startup.debug && has_debug_utils;
        let mut messenger_info = debug::messenger_info(&log);
        if reports {
            info = info.push_next(&mut messenger_info);
        }

        let layer_version = if reports { validation_layer_version(&entry)? } else { None };
        let validates = layer_version.is_some();
        let layers = [VALIDATION_LAYER.as_ptr()];
        let on = vk::TRUE;
        // Without the second, newer layers do not see what shaders read and write.
        let settings = [c"validate_sync", c"syncval_shader_accesses_heuristic"].map(|name| {
            vk::LayerSettingEXT { value_count: 1, p_values: (&raw const on).cast(), ..Default::default() }
                .layer_name(VALIDATION_LAYER)
                .setting_name(name)
                .ty(vk::LayerSettingTypeEXT::BOOL32)
        });
        let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
        let features = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut features = vk::ValidationFeaturesEXT::default().enabled_validation_features(&features);
        if validates {
            info = info.enabled_layer_names(&layers);
            // Newer layers deprecate the second way of asking, and older ones lack the first.
            if lists(&extensions(&entry, Some(VALIDATION_LAYER))?, ext::layer_settings::NAME) {
                enabled.push(ext::layer_settings::NAME.as_ptr());
                info = info.push_next(&mut settings);
            } else {
                enabled.push(ext::validation_features::NAME.as_ptr());
                info = info.push_next(&mut features);
            }
        }

        // SAFETY: every name was offered, and the boxed log outlives the instance.
        let create = |names: &[_]| unsafe { entry.create_instance(&info.enabled_extension_names(names), None) };
        let created = match create(&enabled) {
            // An older loader refuses the layer's extension as unknown. The layer reads its settings all the same.
            Err(vk::Result::ERROR_EXTENSION_NOT_PRESENT) if validates => create(&enabled[..enabled.len() - 1]),
            other => other,
        };
        let raw = match created {
            Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => Err(Error::unsupported("no Vulkan driver is installed")),
            other => other.during("vkCreateInstance"),
        }?;
        let surfaces = window_extension.map(|_| khr::surface::Instance::new(&entry, &raw));
        let mut instance = Self {
            raw,
            surfaces,
            display: startup.display,
            has_debug_utils,
            layer_version,
            messenger: None,
            log,
            entry,
        };
        if reports {
            instance.listen()?;
        }
        if validates {
            instance.log.write(LogKind::Info, "validation layer is on");
        } else if startup.debug {
            instance.log.write(LogKind::Info, "Vulkan's validation layer is not installed, so calls go unchecked");
        }
        Ok(instance)
    }

    fn listen(&mut self) -> Result<()> {
        let functions = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is enabled, and the boxed log outlives the messenger.
        let messenger = unsafe { functions.create_debug_utils_messenger(&debug::messenger_info(&self.log), None) };
        self.messenger = Some((functions, messenger.during("vkCreateDebugUtilsMessengerEXT")?));
        Ok(())
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: every device and surface holds a share of the instance, so none is left.
        unsafe {
            if let Some((functions, messenger)) = &self.messenger {
                functions.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}

fn load() -> Result<ash::Entry> {
    // SAFETY: this runs the system's Vulkan loader, and the instance keeps the library for as long as it is called.
    let entry = unsafe { ash::Entry::load() }
        .map_err(|error| Error::unsupported(format_args!("the Vulkan loader is not installed: {error}")))?;
    // SAFETY: the function takes no arguments.
    let version = unsafe { entry.try_enumerate_instance_version() }.during("vkEnumerateInstanceVersion")?;
    if version.is_none_or(|version| version < vk::API_VERSION_1_2) {
        return Err(Error::unsupported("the Vulkan loader is older than 1.2; update the graphics driver"));
    }
    Ok(entry)
}

fn validation_layer_version(entry: &ash::Entry) -> Result<Option<u32>> {
    // SAFETY: the function takes no arguments.
    let layers = unsafe { entry.enumerate_instance_layer_properties() }.during("vkEnumerateInstanceLayerProperties")?;
    Ok(layers.iter().find(|layer| layer.layer_name_as_c_str() == Ok(VALIDATION_LAYER)).map(|layer| layer.spec_version))
}

fn extensions(entry: &ash::Entry, layer: Option<&CStr>) -> Result<Vec<vk::ExtensionProperties>> {
    // SAFETY: the layer, if any, was listed by this loader.
    unsafe { entry.enumerate_instance_extension_properties(layer) }.during("vkEnumerateInstanceExtensionProperties")
}

pub(crate) fn lists(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}
