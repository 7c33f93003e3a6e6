//! Opening a device with what Bevy can use.

use crate::RhiPlugin;
use bevy::{prelude::World, render::settings::WgpuFeatures};
use rhi::{Adapter, Device, DeviceDesc, Features, Limits, Support};

/// Bevy uses each of these wherever it is offered. Shaders with subgroups would bar a switch to most drivers of OpenGL,
/// and few games use rays or meshes.
const ONLY_IF_ASKED: Features = Features::SUBGROUPS.union(Features::RAY_QUERY).union(Features::MESH_SHADERS);

/// Bevy would transcode to the formats before BC, only for the host to decode them. Emulated tables are slow to sample.
const ONLY_IF_NATIVE: [Features; 3] = [Features::ASTC, Features::ETC2, Features::BINDLESS];

/// With this, Bevy would put the cubes of its light probes in arrays, which a table does not hold.
pub(crate) const HIDDEN: WgpuFeatures = WgpuFeatures::SAMPLED_TEXTURE_AND_STORAGE_BUFFER_ARRAY_NON_UNIFORM_INDEXING;

pub(crate) fn open(plugin: &RhiPlugin, world: &World) -> rhi::Result<Device> {
    let mut desc = with_display(plugin.device.clone(), world);
    let mut probes = vec![plugin.root.probe(&desc)?];
    for backend in &plugin.switches_to {
        let other = plugin.root.probe(&DeviceDesc::clone(&desc).backend(backend));
        probes.extend(other.inspect_err(|error| bevy::log::info!("there can be no switch to {backend}: {error}")).ok());
    }
    let adapters: Vec<_> = probes.iter().map(rhi::Probe::adapter).collect();
    desc.optional_features |= adapters.iter().fold(Features::OPT_IN - ONLY_IF_ASKED, |all, it| all & useful(it));
    raise_limits(&mut desc.limits, &adapters);
    plugin.root.open(&desc)
}

#[cfg(feature = "winit")]
fn with_display(desc: DeviceDesc, world: &World) -> DeviceDesc {
    world.get_resource::<bevy::winit::DisplayHandleWrapper>().into_iter().fold(desc, |desc, it| desc.window(&it.0))
}

#[cfg(not(feature = "winit"))]
fn with_display(desc: DeviceDesc, _: &World) -> DeviceDesc {
    desc
}

fn useful(adapter: &Adapter) -> Features {
    let emulated = ONLY_IF_NATIVE.into_iter().filter(|&feature| adapter.support(feature) != Support::Native);
    adapter.features() - emulated.collect()
}

/// No higher than Bevy has a use for, since a switch is refused by an adapter that has less.
fn raise_limits(limits: &mut Limits, adapters: &[&Adapter]) {
    macro_rules! raise {
        ($($name:ident = $wish:expr,)*) => {$(
            limits.$name = limits.$name.max(adapters.iter().map(|it| it.limits.$name).fold($wish, u64::min));
        )*};
    }
    raise! {
        max_texture_size = 16384,
        max_texture_layers = 2040,
        max_buffer_size = 1 << 30,
        max_storage_binding_size = 1 << 27,
        max_bind_groups = 6,
        max_sampled_textures = 30,
        max_samplers = 16,
        max_storage_buffers = 16,
        max_storage_textures = 12,
        max_immediate_size = 128,
        max_inter_stage_variables = 28,
        max_workgroup_storage_size = 32768,
        max_workgroup_invocations = 1024,
        max_workgroup_size_x = 1024,
        max_workgroup_size_y = 1024,
    }
}
