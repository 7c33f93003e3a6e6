//! The render system and its one adapter.

use crate::device::Device;
use rhi_abi::{
    AdapterKind, DeviceDesc, Features, Format, FormatSupport,
    sdk::{Adapter, RenderSystem, Result, Startup},
};

pub(crate) struct System<const HIGH_LIMITS: bool> {
    adapters: [Adapter; 1],
}

// SAFETY: it keeps neither the log nor the display.
unsafe impl<const HIGH_LIMITS: bool> RenderSystem for System<HIGH_LIMITS> {
    const NAME: &str = "null";
    const DESCRIPTION: &str = "Accepts everything and draws nothing";

    type Device = Device;

    fn start(_: &Startup) -> Result<Self> {
        let mut adapter = Adapter::default();
        adapter.kind = AdapterKind::Software;
        adapter.name = "Null adapter".into();
        adapter.api = "none".into();
        adapter.native =
            Features::all() - Features::ALIASING - Features::BINDLESS - Features::RAY_QUERY - Features::MESH_SHADERS;
        adapter.native -= Features::LACKS_STORAGE_DERIVATIVES;
        if HIGH_LIMITS {
            let limits = &mut adapter.limits;
            (limits.max_bind_groups, limits.max_immediate_size) = (8, 256);
            (limits.max_sampled_textures, limits.max_samplers, limits.max_uniform_buffers) = (128, 128, 64);
            (limits.max_storage_buffers, limits.max_storage_textures) = (64, 64);
            (limits.max_vertex_attributes, limits.max_inter_stage_variables) = (32, 31);
            (limits.max_workgroup_size_x, limits.max_workgroup_size_y) = (1024, 1024);
            (limits.max_workgroup_invocations, limits.max_workgroup_storage_size) = (1024, 32 << 10);
            limits.max_storage_binding_size = 1 << 30;
        }
        Ok(Self { adapters: [adapter] })
    }

    fn adapters(&self) -> &[Adapter] {
        &self.adapters
    }

    fn format_support(&self, _: usize, _: Format) -> FormatSupport {
        FormatSupport::all()
    }

    fn open(&self, _: &DeviceDesc) -> Result<Device> {
        Ok(Device::default())
    }
}
