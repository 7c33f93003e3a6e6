//! Rules that the sources and the manual keep. They are not with the build tasks, since testing those would make cargo
//! replace the program that is running the tests.

mod guide;
mod layers;
mod links;

const CHECKOUT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
