//! The guide shows the game that is built and run for the desktop and for a browser.

use std::{fs, path::Path};

#[test]
fn the_guide_has_the_game_that_is_built() {
    let read = |file| fs::read_to_string(Path::new(crate::CHECKOUT).join(file)).unwrap().replace('\r', "");
    let game = read("samples/game/src/main.rs");
    let (_, code) = game.split_once("\n\n").unwrap();
    assert!(read("docs/guide.md").contains(code));
}
