//! A laptop with two GPUs, of which the discrete one cannot draw to some windows.

use super::mock::{FOREIGN_WINDOW, Mock, Window};
use rhi::*;

#[test]
fn a_device_moves_to_the_adapter_that_can_draw_to_its_window() -> Result<()> {
    let (_mock, device) = Mock::open(DeviceDesc::new().window(&Window(1)));
    let mut first = device.create_surface(Window(1))?;
    assert_eq!(device.adapter().kind, AdapterKind::Discrete);
    let mut second = device.create_surface(Window(FOREIGN_WINDOW))?;
    assert_eq!(device.adapter().kind, AdapterKind::Integrated);
    [&mut first, &mut second].into_iter().try_for_each(|surface| surface.acquire([4, 4])?.unwrap().present())
}

#[test]
fn a_switch_takes_that_adapter_too() -> Result<()> {
    let window = Window(FOREIGN_WINDOW);
    let (_mock, device) = Mock::open(DeviceDesc::new().window(&window));
    device.switch_to("null")?;
    let mut surface = device.create_surface(window)?;
    assert_eq!(device.switch_to("mock")?.new_windows_needed, 0);
    assert_eq!(device.adapter().kind, AdapterKind::Integrated);
    assert!(device.switch(&SwitchDesc::new("mock").adapter("discrete")).is_err());
    surface.acquire([4, 4])?.unwrap().present()
}

#[test]
fn an_adapter_that_the_program_named_is_kept() {
    let (_mock, device) = Mock::open(DeviceDesc::new().window(&Window(1)).adapter("discrete"));
    let refusal = device.create_surface(Window(FOREIGN_WINDOW)).unwrap_err().to_string();
    assert!(refusal.contains("another GPU's") && device.adapter().kind == AdapterKind::Discrete, "{refusal}");
}

#[test]
fn low_power_prefers_the_integrated_adapter_unless_one_is_named() -> Result<()> {
    let desc = DeviceDesc::new().backend("mock").low_power(true);
    assert_eq!(Mock::root().probe(&desc)?.adapter().kind, AdapterKind::Integrated);
    assert_eq!(Mock::open(desc.clone().adapter("discrete")).1.adapter().kind, AdapterKind::Discrete);
    let (_mock, device) = Mock::open(desc);
    device.switch_to("null")?;
    device.switch_to("mock")?;
    assert_eq!(device.adapter().kind, AdapterKind::Integrated);
    Ok(())
}

#[test]
fn the_bridge_follows_wgpus_power_preference_and_lists_each_adapter() -> Result<()> {
    use rhi_wgpu_bridge::wgpu::{self, DeviceType::*, PowerPreference::*};
    use std::task::{Context, Poll, Waker};
    fn ready<T>(future: impl Future<Output = T>) -> T {
        let Poll::Ready(value) = std::pin::pin!(future).poll(&mut Context::from_waker(Waker::noop())) else { panic!() };
        value
    }
    let instance = rhi_wgpu_bridge::instance(&Mock::root(), &DeviceDesc::new().backend("mock"))?;
    let opened = |adapter: wgpu::Adapter| {
        ready(adapter.request_device(&Default::default())).unwrap().0.adapter_info().device_type
    };
    let request = |power_preference, force_fallback_adapter| {
        let options = wgpu::RequestAdapterOptions { power_preference, force_fallback_adapter, ..Default::default() };
        ready(instance.request_adapter(&options)).ok().map(opened)
    };
    assert_eq!([request(LowPower, false), request(HighPerformance, false)], [Some(IntegratedGpu), Some(DiscreteGpu)]);
    assert!(request(LowPower, true).is_none());
    let all = ready(instance.enumerate_adapters(wgpu::Backends::all()));
    assert_eq!(Vec::from_iter(all.into_iter().map(opened)), [DiscreteGpu, IntegratedGpu]);
    Ok(())
}
