//! A laptop whose discrete GPU cannot draw to the window.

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
