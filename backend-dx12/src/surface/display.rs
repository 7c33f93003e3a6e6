//! The display that a window is on.

use crate::adapter::{all_adapters, new_factory};
use rhi_abi::{ColorMode, DisplayInfo, sdk::Result};
use windows::{
    Win32::{
        Devices::Display::*,
        Foundation::HWND,
        Graphics::{
            Dxgi::{Common::*, *},
            Gdi::{MONITOR_DEFAULTTONEAREST, MonitorFromWindow},
        },
    },
    core::Interface,
};

/// The swapchain of a mode. A copy keeps the bytes of a linear and of an sRGB frame alike.
pub(super) fn swapchain_format(mode: ColorMode) -> (DXGI_FORMAT, DXGI_COLOR_SPACE_TYPE) {
    match mode {
        ColorMode::Srgb10 => (DXGI_FORMAT_R10G10B10A2_UNORM, DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709),
        ColorMode::ScRgb => (DXGI_FORMAT_R16G16B16A16_FLOAT, DXGI_COLOR_SPACE_RGB_FULL_G10_NONE_P709),
        ColorMode::Hdr10 => (DXGI_FORMAT_R10G10B10A2_UNORM, DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020),
        _ => (DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709),
    }
}

/// A factory knows the displays as they were when it was made, so `factory` is replaced once it is out of date.
pub(super) fn describe(factory: &mut IDXGIFactory4, window: HWND) -> Result<DisplayInfo> {
    // SAFETY: they take no pointers, and the system checks the window.
    let output = unsafe {
        if !factory.IsCurrent().as_bool() {
            *factory = new_factory()?;
        }
        // On a laptop, the display may be another adapter's.
        let outputs = |adapter: IDXGIAdapter1| (0..).map_while(move |index| adapter.EnumOutputs(index).ok());
        let monitor = MonitorFromWindow(window, MONITOR_DEFAULTTONEAREST);
        all_adapters(factory)
            .flat_map(outputs)
            .filter_map(|output| output.cast::<IDXGIOutput6>().ok()?.GetDesc1().ok())
            .find(|output| output.Monitor == monitor)
    };
    let output = output.unwrap_or_default();
    Ok(of_output(&output, || sdr_white_nits(&output.DeviceName)))
}

/// Windows would take HDR frames for any display, and clip them. The host's conversion does better.
fn of_output(output: &DXGI_OUTPUT_DESC1, sdr_white_nits: impl FnOnce() -> Option<f32>) -> DisplayInfo {
    if output.ColorSpace != DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020 {
        return DisplayInfo::taking([ColorMode::Srgb10]);
    }
    DisplayInfo {
        min_nits: output.MinLuminance,
        max_nits: output.MaxLuminance,
        max_full_frame_nits: output.MaxFullFrameLuminance,
        sdr_white_nits: sdr_white_nits().unwrap_or_default(),
        ..DisplayInfo::taking([ColorMode::Srgb10, ColorMode::ScRgb, ColorMode::Hdr10])
    }
}

/// The player's setting, for the display with this name.
fn sdr_white_nits(name: &[u16; 32]) -> Option<f32> {
    fn header<T>(
        r#type: DISPLAYCONFIG_DEVICE_INFO_TYPE,
        adapter: windows::Win32::Foundation::LUID,
        id: u32,
    ) -> DISPLAYCONFIG_DEVICE_INFO_HEADER {
        DISPLAYCONFIG_DEVICE_INFO_HEADER { r#type, size: size_of::<T>() as u32, adapterId: adapter, id }
    }
    let (mut path_count, mut mode_count, active) = (0, 0, QDC_ONLY_ACTIVE_PATHS);
    // SAFETY: each array has the length that goes with it, and each header states the size of its struct.
    unsafe {
        GetDisplayConfigBufferSizes(active, &mut path_count, &mut mode_count).ok().ok()?;
        let mut paths = vec![DISPLAYCONFIG_PATH_INFO::default(); path_count as usize];
        let mut modes = vec![DISPLAYCONFIG_MODE_INFO::default(); mode_count as usize];
        QueryDisplayConfig(active, &mut path_count, paths.as_mut_ptr(), &mut mode_count, modes.as_mut_ptr(), None)
            .ok()
            .ok()?;
        let path = paths.iter().take(path_count as usize).find(|path| {
            let (kind, from) = (DISPLAYCONFIG_DEVICE_INFO_GET_SOURCE_NAME, path.sourceInfo);
            let header = header::<DISPLAYCONFIG_SOURCE_DEVICE_NAME>(kind, from.adapterId, from.id);
            let mut source = DISPLAYCONFIG_SOURCE_DEVICE_NAME { header, ..Default::default() };
            DisplayConfigGetDeviceInfo((&raw mut source).cast()) == 0 && source.viewGdiDeviceName == *name
        })?;
        let (kind, to) = (DISPLAYCONFIG_DEVICE_INFO_GET_SDR_WHITE_LEVEL, path.targetInfo);
        let header = header::<DISPLAYCONFIG_SDR_WHITE_LEVEL>(kind, to.adapterId, to.id);
        let mut white = DISPLAYCONFIG_SDR_WHITE_LEVEL { header, SDRWhiteLevel: 0 };
        // In thousandths of 80 nits.
        (DisplayConfigGetDeviceInfo((&raw mut white).cast()) == 0).then_some(white.SDRWhiteLevel as f32 * 0.08)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_display_in_hdr_takes_hdr_frames_and_has_a_brightness() {
        let described = |space| {
            let output = DXGI_OUTPUT_DESC1 { ColorSpace: space, MaxLuminance: 600.0, ..Default::default() };
            let info = of_output(&output, || Some(240.0));
            (ColorMode::ALL.iter().filter(|&&mode| info.takes(mode)).count(), info.max_nits, info.sdr_white_nits)
        };
        assert_eq!(described(DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709), (2, 0.0, 0.0));
        assert_eq!(described(DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020), (4, 600.0, 240.0));
    }
}
