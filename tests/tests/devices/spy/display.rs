//! A simulated display between the Vulkan backend and the real driver.
//!
//! It offers more colour spaces, and shows one frame at each refresh. Its clock moves only while the program waits.

use ash::vk;
use std::{
    collections::{BTreeMap, VecDeque},
    ffi::{CStr, c_char},
    mem::transmute,
    sync::{Mutex, MutexGuard},
};

const SRGB: vk::ColorSpaceKHR = vk::ColorSpaceKHR::SRGB_NONLINEAR;
const PRESENT_WAIT: [&CStr; 2] = [ash::khr::present_id::NAME, ash::khr::present_wait::NAME];

pub struct Display {
    pub more_formats: Vec<(vk::Format, vk::ColorSpaceKHR)>,
    pub has_present_wait: bool,
    pub denies_support: bool,
    pub refuses_swapchains: bool,
    /// Of the latest swapchain.
    pub format: (vk::Format, vk::ColorSpaceKHR),
    pub refreshes: usize,
    /// The present ids of the frames that wait for a refresh.
    pub queue: VecDeque<u64>,
    images: usize,
    real: BTreeMap<&'static str, usize>,
}

static DISPLAY: Mutex<Display> = Mutex::new(Display {
    more_formats: Vec::new(),
    has_present_wait: false,
    denies_support: false,
    refuses_swapchains: false,
    format: (vk::Format::UNDEFINED, SRGB),
    refreshes: 0,
    queue: VecDeque::new(),
    images: 0,
    real: BTreeMap::new(),
});

/// The first call puts it in the driver's way.
pub fn display() -> MutexGuard<'static, Display> {
    // SAFETY: it is the spy's pointer to such a function, and the test is alone in its process.
    unsafe { *libc::dlsym(libc::RTLD_DEFAULT, c"spy_vulkan_hook".as_ptr()).cast() = hook as *const () };
    DISPLAY.lock().unwrap()
}

impl Display {
    /// Says whether `is_over` holds, after as many refreshes as that takes if the program waits.
    fn wait(&mut self, timeout: u64, is_over: impl Fn(&Self) -> bool) -> bool {
        while !is_over(self) && timeout > 0 {
            self.queue.pop_front().expect("the wait would never end");
            self.refreshes += 1;
        }
        is_over(self)
    }
}

/// Fills a list as Vulkan's enumerations do.
unsafe fn enumerate<T: Copy>(all: &[T], count: *mut u32, out: *mut T) -> vk::Result {
    // SAFETY: the program has asked for the count, and made room for that many.
    unsafe {
        *count = all.len() as u32;
        if !out.is_null() {
            out.copy_from(all.as_ptr(), all.len());
        }
    }
    vk::Result::SUCCESS
}

/// Takes the struct with this tag out of a chain.
unsafe fn unchain<T: vk::TaggedStructure>(head: *const ()) -> Option<*mut T> {
    let mut link = head.cast::<vk::BaseOutStructure>().cast_mut();
    // SAFETY: every struct of a chain starts so, and the backend's are mutable locals.
    unsafe {
        while let next = (*link).p_next
            && !next.is_null()
        {
            if (*next).s_type == T::STRUCTURE_TYPE {
                (*link).p_next = (*next).p_next;
                return Some(next.cast());
            }
            link = next;
        }
    }
    None
}

/// Each body has the driver's own function as `$real`.
macro_rules! replace {
    ($real:ident; $($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block)*) => {
        unsafe extern "C" fn hook(name: *const c_char, found: usize) -> usize {
            $(
                #[allow(non_snake_case, unused_variables, unused_unsafe)]
                unsafe extern "system" fn $name($($argument: $type),*) $(-> $result)? {
                    let address = display().real[stringify!($name)];
                    // SAFETY: the driver's function has this signature, and the arguments are valid for it.
                    unsafe {
                        let $real: Option<unsafe extern "system" fn($($type),*) $(-> $result)?> = transmute(address);
                        $body
                    }
                }
                // SAFETY: it is the name that Vulkan was asked for.
                if unsafe { CStr::from_ptr(name) }.to_bytes() == stringify!($name).as_bytes() {
                    display().real.insert(stringify!($name), found);
                    return $name as *const () as usize;
                }
            )*
            found
        }
    };
}

replace! {
    real;

    vkEnumerateDeviceExtensionProperties(
        gpu: vk::PhysicalDevice, layer: *const c_char, count: *mut u32, out: *mut vk::ExtensionProperties
    ) -> vk::Result {
        let (mut all, mut length) = (vec![vk::ExtensionProperties::default(); 1000], 1000);
        real.unwrap()(gpu, layer, &mut length, all.as_mut_ptr()).result().unwrap();
        all.truncate(length as usize);
        all.retain(|it| !PRESENT_WAIT.contains(&it.extension_name_as_c_str().unwrap()));
        let added = PRESENT_WAIT.map(|name| vk::ExtensionProperties::default().extension_name(name).unwrap());
        all.extend(added.into_iter().filter(|_| display().has_present_wait));
        enumerate(&all, count, out)
    }

    vkGetPhysicalDeviceFeatures2(gpu: vk::PhysicalDevice, features: *mut vk::PhysicalDeviceFeatures2) {
        unchain::<vk::PhysicalDevicePresentIdFeaturesKHR>(features.cast()).inspect(|&it| (*it).present_id = vk::TRUE);
        unchain::<vk::PhysicalDevicePresentWaitFeaturesKHR>(features.cast()).inspect(|&it| (*it).present_wait = vk::TRUE);
        real.unwrap()(gpu, features)
    }

    vkCreateDevice(
        gpu: vk::PhysicalDevice, info: *const vk::DeviceCreateInfo, allocator: *const (), out: *mut vk::Device
    ) -> vk::Result {
        let mut info = *info;
        let count = info.enabled_extension_count as usize;
        let mut names = std::slice::from_raw_parts(info.pp_enabled_extension_names, count).to_vec();
        let extensions = names.extract_if(.., |name| PRESENT_WAIT.contains(&CStr::from_ptr(*name))).count();
        let has_id = unchain::<vk::PhysicalDevicePresentIdFeaturesKHR>((&raw mut info).cast()).is_some();
        let has_wait = unchain::<vk::PhysicalDevicePresentWaitFeaturesKHR>((&raw mut info).cast()).is_some();
        assert_eq!([has_id, has_wait], [extensions == 2; 2]);
        real.unwrap()(gpu, &info.enabled_extension_names(&names), allocator, out)
    }

    vkGetPhysicalDeviceXlibPresentationSupportKHR(
        gpu: vk::PhysicalDevice, family: u32, x11: *mut (), visual: vk::VisualID
    ) -> vk::Bool32 {
        real.unwrap()(gpu, family, x11, visual) & u32::from(!display().denies_support)
    }

    vkGetPhysicalDeviceSurfaceFormatsKHR(
        gpu: vk::PhysicalDevice, surface: vk::SurfaceKHR, count: *mut u32, out: *mut vk::SurfaceFormatKHR
    ) -> vk::Result {
        let usual = [vk::Format::B8G8R8A8_SRGB, vk::Format::B8G8R8A8_UNORM].map(|it| (it, SRGB));
        let all = [&display().more_formats[..], &usual].concat();
        let all = all.into_iter().map(|(format, color_space)| vk::SurfaceFormatKHR { format, color_space });
        enumerate(&Vec::from_iter(all), count, out)
    }

    vkGetPhysicalDeviceFormatProperties(gpu: vk::PhysicalDevice, format: vk::Format, out: *mut vk::FormatProperties) {
        real.unwrap()(gpu, format, out);
        // lavapipe does not blit to 10 bits.
        if display().more_formats.iter().any(|offer| offer.0 == format) {
            (*out).optimal_tiling_features |= vk::FormatFeatureFlags::BLIT_DST;
        }
    }

    vkGetPhysicalDeviceSurfaceCapabilitiesKHR(
        gpu: vk::PhysicalDevice, surface: vk::SurfaceKHR, out: *mut vk::SurfaceCapabilitiesKHR
    ) -> vk::Result {
        let outcome = real.unwrap()(gpu, surface, out);
        // With present waits there are spare images, so that only those waits can keep the queue short.
        (*out).min_image_count = if display().has_present_wait { 6 } else { 2 };
        outcome
    }

    // The real images have 8 bits, which the backend's blit rounds its values to.
    vkCreateSwapchainKHR(
        device: vk::Device, info: *const vk::SwapchainCreateInfoKHR, allocator: *const (), out: *mut vk::SwapchainKHR
    ) -> vk::Result {
        let (mut info, mut state) = (*info, display());
        if state.refuses_swapchains {
            return vk::Result::ERROR_INITIALIZATION_FAILED;
        }
        (state.format, state.images) = ((info.image_format, info.image_color_space), info.min_image_count as usize);
        state.queue.clear();
        if state.more_formats.contains(&state.format) {
            (info.image_format, info.image_color_space) = (vk::Format::B8G8R8A8_UNORM, SRGB);
        }
        drop(state);
        real.unwrap()(device, &info.min_image_count(info.min_image_count.max(3)), allocator, out)
    }

    vkAcquireNextImageKHR(
        device: vk::Device, swapchain: vk::SwapchainKHR, timeout: u64,
        semaphore: vk::Semaphore, fence: vk::Fence, out: *mut u32
    ) -> vk::Result {
        // One image is on the screen.
        if !display().wait(timeout, |it| it.queue.len() + 1 < it.images) {
            return vk::Result::NOT_READY;
        }
        real.unwrap()(device, swapchain, u64::MAX, semaphore, fence, out)
    }

    vkQueuePresentKHR(queue: vk::Queue, info: *const vk::PresentInfoKHR) -> vk::Result {
        let mut info = *info;
        let id = unchain::<vk::PresentIdKHR>((&raw mut info).cast()).map_or(0, |it| *(*it).p_present_ids);
        display().queue.push_back(id);
        real.unwrap()(queue, &info)
    }

    vkWaitForPresentKHR(device: vk::Device, swapchain: vk::SwapchainKHR, id: u64, timeout: u64) -> vk::Result {
        let is_shown = display().wait(timeout, |it| it.queue.front().is_none_or(|&next| next > id));
        if is_shown { vk::Result::SUCCESS } else { vk::Result::TIMEOUT }
    }
}
