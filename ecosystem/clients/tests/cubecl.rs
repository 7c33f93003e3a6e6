//! The tests that CubeCL exports, with the types that it runs them with on wgpu.
#![allow(unexpected_cfgs, reason = "they test for features of CubeCL's own crates")]

use cubecl_core::{
    __private::Runtime,
    client::Client,
    device::{Device, DeviceId},
    ir::TargetProperties,
    zspace::{Shape, Strides},
};
use cubecl_wgpu::{WgpuDevice, WgpuRuntime, WgpuSetup};
use rhi_ecosystem_clients::Subject;
use std::sync::LazyLock;

static DEVICE: LazyLock<WgpuDevice> = LazyLock::new(|| {
    let Subject { instance, adapter, device, queue } = Subject::open().unwrap();
    let backend = adapter.get_info().backend;
    cubecl_wgpu::init_device(WgpuSetup { instance, adapter, device, queue, backend }, Default::default())
});

/// CubeCL's runtime for wgpu, with the subject as its only device.
#[derive(Clone, Debug)]
pub struct TestRuntime;

impl Runtime for TestRuntime {
    type Server = <WgpuRuntime as Runtime>::Server;
    type Device = WgpuDevice;

    fn client(_: &WgpuDevice) -> Client {
        <WgpuRuntime>::client(&DEVICE)
    }

    fn can_read_tensor(shape: &Shape, strides: &Strides) -> bool {
        <WgpuRuntime>::can_read_tensor(shape, strides)
    }

    fn target_properties() -> TargetProperties {
        <WgpuRuntime>::target_properties()
    }

    fn enumerate_devices(_: u16) -> Vec<DeviceId> {
        vec![DEVICE.to_id()]
    }
}

mod tests {
    use super::TestRuntime;
    use half::f16;

    cubecl_core::testgen_all!(f32: [f16, f32], i32: [i32, i64], u32: [u32, u64]);
    cubecl_core::testgen_profiling!();
    cubecl_core::testgen_complex_validation!();
}
