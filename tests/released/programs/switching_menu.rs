fn on_menu_choice(device: &rhi::Device, backend: &str) {
    if let Err(error) = device.switch_to(backend) {
        eprintln!("{error}"); // Still on the old backend, with nothing lost.
    }
}
