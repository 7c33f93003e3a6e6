//! Views. Each is only a description, from which bind groups and passes write the descriptors that they need.

use crate::{
    binding::{Descriptor, Table, ViewHeap},
    convert,
    gpu::Gpu,
    resource::{Shape, Texture},
};
use rhi_abi::{
    sdk::{Error, Result},
    *,
};
use std::sync::Arc;
use windows::Win32::Graphics::{Direct3D12::*, Dxgi::Common::DXGI_FORMAT};

/// Stencil is stored in green. This moves it to red, and gives the other channels 0, 0 and 1.
const STENCIL_IN_RED: u32 = 1 | 4 << 3 | 4 << 6 | 5 << 9 | 1 << 12;
const STENCIL_EVERYWHERE: u32 = 1 | 1 << 3 | 1 << 6 | 1 << 9 | 1 << 12;

pub(crate) struct View {
    pub resource: ID3D12Resource,
    pub shape: Shape,
    pub format: Format,
    pub native_format: DXGI_FORMAT,
    kind: TextureKind,
    plane: u32,
    channels: u32,
    range: Subresources,
    /// For an sRGB view with samples, which may have to be resolved by a shader.
    pub resolve_source: Option<Table>,
}

impl View {
    pub fn new(gpu: &Gpu, heap: &Arc<ViewHeap>, texture: &Texture, desc: &ViewDesc) -> Result<Self> {
        let plane = convert::plane(desc.format, desc.aspect);
        let stencil = if gpu.workarounds.stencil_in_every_channel { STENCIL_EVERYWHERE } else { STENCIL_IN_RED };
        let mut view = Self {
            resource: texture.raw().clone(),
            shape: texture.shape,
            format: desc.format,
            native_format: convert::format(desc.format)?,
            kind: desc.kind,
            plane,
            channels: if plane == 0 { D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING } else { stencil },
            range: desc.range,
            resolve_source: None,
        };
        if view.shape.samples > 1 && desc.format.is_srgb() {
            view.resolve_source = Some(heap.table(&[view.sampled()?], 1)?);
        }
        Ok(view)
    }

    /// The first subresource, which for an attachment is the only one.
    pub fn subresource(&self) -> u32 {
        self.shape.subresource(self.range.first_mip, self.range.first_layer, 0)
    }

    /// Only an array view can start past the first layer, so every lone layer or cube is an array of one.
    pub fn sampled(&self) -> Result<Descriptor<'_>> {
        let Subresources { first_mip, mips, first_layer, layers } = self.range;
        let mut desc = D3D12_SHADER_RESOURCE_VIEW_DESC {
            Format: convert::sampled_format(self.native_format, self.plane),
            Shader4ComponentMapping: self.channels,
            ..Default::default()
        };
        let part = &mut desc.Anonymous;
        desc.ViewDimension = match self.kind {
            _ if self.shape.samples > 1 => D3D12_SRV_DIMENSION_TEXTURE2DMS,
            TextureKind::D1 => {
                part.Texture1D =
                    D3D12_TEX1D_SRV { MostDetailedMip: first_mip, MipLevels: mips, ResourceMinLODClamp: 0.0 };
                D3D12_SRV_DIMENSION_TEXTURE1D
            }
            TextureKind::D2 | TextureKind::D2Array => {
                part.Texture2DArray = D3D12_TEX2D_ARRAY_SRV {
                    MostDetailedMip: first_mip,
                    MipLevels: mips,
                    FirstArraySlice: first_layer,
                    ArraySize: layers,
                    PlaneSlice: self.plane,
                    ResourceMinLODClamp: 0.0,
                };
                D3D12_SRV_DIMENSION_TEXTURE2DARRAY
            }
            TextureKind::Cube | TextureKind::CubeArray => {
                part.TextureCubeArray = D3D12_TEXCUBE_ARRAY_SRV {
                    MostDetailedMip: first_mip,
                    MipLevels: mips,
                    First2DArrayFace: first_layer,
                    NumCubes: layers / 6,
                    ResourceMinLODClamp: 0.0,
                };
                D3D12_SRV_DIMENSION_TEXTURECUBEARRAY
            }
            TextureKind::D3 => {
                part.Texture3D =
                    D3D12_TEX3D_SRV { MostDetailedMip: first_mip, MipLevels: mips, ResourceMinLODClamp: 0.0 };
                D3D12_SRV_DIMENSION_TEXTURE3D
            }
            other => return Err(Error::unknown(other)),
        };
        Ok(Descriptor::Read(&self.resource, desc))
    }

    pub fn storage(&self) -> Result<Descriptor<'_>> {
        let Subresources { first_mip: mip, first_layer, layers, .. } = self.range;
        let mut desc = D3D12_UNORDERED_ACCESS_VIEW_DESC { Format: self.native_format, ..Default::default() };
        let part = &mut desc.Anonymous;
        desc.ViewDimension = match self.kind {
            TextureKind::D1 => {
                part.Texture1D = D3D12_TEX1D_UAV { MipSlice: mip };
                D3D12_UAV_DIMENSION_TEXTURE1D
            }
            TextureKind::D2 | TextureKind::D2Array => {
                part.Texture2DArray = D3D12_TEX2D_ARRAY_UAV {
                    MipSlice: mip,
                    FirstArraySlice: first_layer,
                    ArraySize: layers,
                    PlaneSlice: 0,
                };
                D3D12_UAV_DIMENSION_TEXTURE2DARRAY
            }
            TextureKind::D3 => {
                part.Texture3D = D3D12_TEX3D_UAV { MipSlice: mip, FirstWSlice: 0, WSize: u32::MAX };
                D3D12_UAV_DIMENSION_TEXTURE3D
            }
            other => return Err(Error::unknown(other)),
        };
        Ok(Descriptor::Write(&self.resource, desc))
    }

    pub fn color_target(&self, slice: u32) -> D3D12_RENDER_TARGET_VIEW_DESC {
        let Subresources { first_mip: mip, first_layer, .. } = self.range;
        let mut desc = D3D12_RENDER_TARGET_VIEW_DESC { Format: self.native_format, ..Default::default() };
        desc.ViewDimension = if self.shape.samples > 1 {
            D3D12_RTV_DIMENSION_TEXTURE2DMS
        } else if self.shape.is_3d() {
            desc.Anonymous.Texture3D = D3D12_TEX3D_RTV { MipSlice: mip, FirstWSlice: slice, WSize: 1 };
            D3D12_RTV_DIMENSION_TEXTURE3D
        } else {
            desc.Anonymous.Texture2DArray =
                D3D12_TEX2D_ARRAY_RTV { MipSlice: mip, FirstArraySlice: first_layer, ArraySize: 1, PlaneSlice: 0 };
            D3D12_RTV_DIMENSION_TEXTURE2DARRAY
        };
        desc
    }

    pub fn depth_target(&self, read_only: bool) -> D3D12_DEPTH_STENCIL_VIEW_DESC {
        let Subresources { first_mip: mip, first_layer, .. } = self.range;
        let mut desc = D3D12_DEPTH_STENCIL_VIEW_DESC { Format: self.native_format, ..Default::default() };
        if read_only {
            desc.Flags = D3D12_DSV_FLAG_READ_ONLY_DEPTH;
            if self.format.has_stencil() {
                desc.Flags |= D3D12_DSV_FLAG_READ_ONLY_STENCIL;
            }
        }
        desc.ViewDimension = if self.shape.samples > 1 {
            D3D12_DSV_DIMENSION_TEXTURE2DMS
        } else {
            desc.Anonymous.Texture2DArray =
                D3D12_TEX2D_ARRAY_DSV { MipSlice: mip, FirstArraySlice: first_layer, ArraySize: 1 };
            D3D12_DSV_DIMENSION_TEXTURE2DARRAY
        };
        desc
    }
}
