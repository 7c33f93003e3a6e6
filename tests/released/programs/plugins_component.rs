use rhi_abi::{Plugin, sdk::{Component, Implementation, Result}};

// In a crate that both sides depend on.
rhi_abi::interface! {
    pub trait Weather = "game.weather/1" {
        fn wind(&self, height: f32) -> [f32; 2];
    }
}

// In the plugin, a `cdylib`.
struct Breeze;

impl Weather for Breeze {
    fn wind(&self, height: f32) -> Result<[f32; 2]> {
        Ok([height / 10.0, 0.0])
    }
}

impl Component for Breeze {
    const NAME: &str = "breeze";
    const DESCRIPTION: &str = "A steady west wind";
    const INTERFACES: &[Implementation<Self>] = &[Implementation::of::<dyn Weather>()];

    fn create() -> Result<Self> {
        Ok(Self)
    }
}

rhi_abi::export_plugin!(Plugin::component::<Breeze>(), on_demand: [dyn Weather]);

// In the game.
fn main() -> std::result::Result<(), Box<dyn std::error::Error>> {
let root = rhi::Root::new();
root.link(Plugin::component::<Breeze>())?;
let weather = root.create::<dyn Weather>()?;
assert_eq!(weather.wind(20.0)?, [2.0, 0.0]);
Ok(())
}
