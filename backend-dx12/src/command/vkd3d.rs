//! Telling Wine's Direct3D 12 from Microsoft's, and the copies that it needs.
//!
//! In copies, vkd3d 1.14 takes a stencil plane for a layer past the end. It chooses an aspect by the footprint's format
//! instead, and between textures copies both aspects at once. The checker sees each call before it is changed here.

use windows::{
    Win32::{
        Graphics::{Direct3D12::*, Dxgi::Common::*},
        System::LibraryLoader::GetModuleHandleW,
    },
    core::w,
};

pub(crate) fn is_in_use() -> bool {
    // SAFETY: the name ends in NUL, and the handle is not kept.
    unsafe { GetModuleHandleW(w!("wined3d.dll")) }.is_ok()
}

/// Rewrites a copy of a stencil plane. Returns whether there is still something to copy.
pub(super) fn fold_planes(to: &mut D3D12_TEXTURE_COPY_LOCATION, from: &mut D3D12_TEXTURE_COPY_LOCATION) -> bool {
    let (texture, other) = if to.Type == D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX { (to, from) } else { (from, to) };
    let Some(resource) = texture.pResource.as_ref() else { return true };
    // SAFETY: the resource is alive, and each location is read as the kind that it says it is.
    unsafe {
        let desc = resource.GetDesc();
        let plane_size = u32::from(desc.MipLevels) * u32::from(desc.DepthOrArraySize);
        let Some(folded) = texture.Anonymous.SubresourceIndex.checked_sub(plane_size) else { return true };
        if other.Type == D3D12_TEXTURE_COPY_TYPE_SUBRESOURCE_INDEX {
            return false;
        }
        texture.Anonymous.SubresourceIndex = folded;
        let rows = &mut other.Anonymous.PlacedFootprint.Footprint;
        rows.Format = DXGI_FORMAT_X32_TYPELESS_G8X24_UINT;
        // vkd3d divides the pitch by that format's eight bytes.
        rows.RowPitch *= 8;
    }
    true
}
