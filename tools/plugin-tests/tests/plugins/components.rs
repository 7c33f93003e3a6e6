//! Components, through the minimap example.

use crate::support::*;
use rhi::{ErrorKind, Root, ShaderLanguage};
use rhi_abi::Status;
use rhi_minimap_api::{Marker, Minimap, Player, Zoom};
use rhi_testing::{plugin, plugin_folder};

#[test]
fn a_dropped_in_minimap_appears_and_paints() {
    let folder = folder();
    let root = root_of(&folder);
    let error = root.create::<dyn Minimap>().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unavailable);
    assert_says(error, &["rhi.samples.minimap/1"]);

    std::fs::copy(plugin("minimap"), folder.path().join("map.so")).unwrap();
    assert!(root.rescan() && root.plugins().is_empty());
    let minimap = root.create::<dyn Minimap>().unwrap();
    minimap.cast::<dyn Zoom>().unwrap().set_range(18.0).unwrap();

    // The range is 0.9 of the way to the edge, so a marker 10 ahead is halfway up from the centre.
    let marker = Marker { position: [10.0, 0.0], radius: 1.0, color: [250, 10, 200], pinned: 1 };
    let mut pixels = vec![[9; 4]; 100 * 100];
    minimap.paint(&Player { position: [0.0; 2], forward: [1.0, 0.0] }, &[marker], 100, &mut pixels).unwrap();
    assert_eq!((pixels[25 * 100 + 50], pixels[0]), ([250, 10, 200, 255], [0; 4]));
}

#[test]
fn components_are_listed_and_created_by_name() {
    let folder = plugin_folder(&["minimap"]);
    let root = root_of(&folder);
    let names: Vec<_> = root.components::<dyn Zoom>().into_iter().map(|component| component.name).collect();
    assert_eq!(names, ["minimap"]);
    assert_says(root.create_named::<dyn Zoom>("minmap").unwrap_err(), &["did you mean \"minimap\""]);

    let [first, second] = ["minimap", "MiniMap"].map(|name| root.create_named::<dyn Zoom>(name).unwrap());
    first.set_range(5.0).unwrap();
    assert_says(first.set_range(-1.0).unwrap_err(), &["above zero"]);
    assert_eq!([first.range().unwrap(), second.range().unwrap()], [5.0, 40.0]);
    assert!(first.cast::<dyn ShaderLanguage>().is_none());
}

#[test]
fn a_cast_keeps_its_object_and_its_plugin_alive() {
    let root = Root::new();
    load(&root, plugin("minimap")).unwrap();
    let (zoom, plugin) = (root.create::<dyn Minimap>().unwrap().cast::<dyn Zoom>().unwrap(), root.plugins().remove(0));
    root.stop(&plugin);
    drop(root);
    assert_eq!(zoom.range().unwrap(), 40.0);
    assert!(plugin.is_running());
    drop(zoom);
    assert!(!plugin.is_running());
}

#[test]
fn a_program_with_a_changed_interface_gets_errors() {
    rhi::interface! {
        trait LaterZoom = "rhi.samples.zoom/1" {
            fn range(&self) -> f32;
            fn set_range(&self, range: &str);
            fn reset(&self);
        }
    }
    let root = Root::new();
    load(&root, plugin("minimap")).unwrap();
    let zoom = root.create::<dyn LaterZoom>().unwrap();
    assert_eq!(zoom.range().unwrap(), 40.0);
    for (error, cause) in [(zoom.set_range("far"), "needs a new revision"), (zoom.reset(), "update the plugin")] {
        assert_eq!(error.clone().unwrap_err().status, Status::Unsupported);
        assert_says(error.unwrap_err(), &[cause]);
    }
}

#[test]
fn every_kind_of_argument_and_answer_crosses_whole() {
    use rhi_abi::sdk::{Component, Implementation, Result};

    rhi::plain! {
        #[derive(Debug, PartialEq)]
        struct Wide { value: u128 }
    }
    rhi::interface! {
        trait Echo = "rhi.tests.echo/1" {
            fn numbers(&self, negate: bool, byte: u8, long: i64, real: f64) -> f64;
            fn text(&self, text: &str) -> String;
            fn swap(&self, new: &Wide, place: &mut Wide) -> Wide;
            fn append(&self, head: &[[u8; 3]], tail: &mut [[u8; 3]]) -> Vec<[u8; 3]>;
            fn is_empty(&self, values: &[Wide]) -> bool;
        }
    }
    struct Mirror;
    impl Echo for Mirror {
        fn numbers(&self, negate: bool, byte: u8, long: i64, real: f64) -> Result<f64> {
            Ok((f64::from(byte) + long as f64 + real) * if negate { -1.0 } else { 1.0 })
        }

        fn text(&self, text: &str) -> Result<String> {
            Ok(text.to_uppercase())
        }

        fn swap(&self, new: &Wide, place: &mut Wide) -> Result<Wide> {
            Ok(std::mem::replace(place, *new))
        }

        fn append(&self, head: &[[u8; 3]], tail: &mut [[u8; 3]]) -> Result<Vec<[u8; 3]>> {
            tail.reverse();
            Ok([head, tail].concat())
        }

        fn is_empty(&self, values: &[Wide]) -> Result<bool> {
            Ok(values.is_empty())
        }
    }
    impl Component for Mirror {
        const NAME: &str = "mirror";
        const DESCRIPTION: &str = "Gives its arguments back";
        const INTERFACES: &[Implementation<Self>] = &[Implementation::of::<dyn Echo>()];

        fn create() -> Result<Self> {
            Ok(Self)
        }
    }

    let root = Root::new();
    root.link(rhi::Plugin::component::<Mirror>()).unwrap();
    let echo = root.create::<dyn Echo>().unwrap();
    assert_eq!(echo.numbers(true, 200, -50, 0.5).unwrap(), -150.5);
    assert_eq!([echo.text("größe\0").unwrap(), echo.text("").unwrap()], ["GRÖSSE\0", ""]);
    let (new, mut place, mut tail) = (Wide { value: u128::MAX }, Wide { value: 1 << 100 }, [[2; 3], [3; 3]]);
    assert_eq!((echo.swap(&new, &mut place).unwrap().value, place), (1 << 100, new));
    assert_eq!((echo.append(&[[1; 3]], &mut tail).unwrap(), tail[0]), (vec![[1; 3], [3; 3], [2; 3]], [3; 3]));
    assert_eq!([echo.is_empty(&[]).unwrap(), echo.is_empty(&[new]).unwrap()], [true, false]);
}
