//! What the programs of the site ask of `stage.js`, which runs them.
#![cfg(target_family = "wasm")]

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = stage)]
extern "C" {
    /// The page's query, in the form of a command line.
    #[wasm_bindgen(js_name = commandLine)]
    pub fn command_line() -> Vec<String>;
    /// The file that was dropped on the page, or no bytes.
    pub fn dropped() -> Vec<u8>;
    /// Shows a line of status.
    pub fn tell(text: &str);
    /// Shows why the program has stopped.
    pub fn fail(text: &str);
}

#[wasm_bindgen(js_namespace = console)]
extern "C" {
    fn warn(text: &str);
}

struct Console;

impl log::Log for Console {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        warn(&record.args().to_string());
    }

    fn flush(&self) {}
}

/// Sends warnings to the console, and shows panics.
pub fn attach() {
    std::panic::set_hook(Box::new(|panic| fail(&panic.to_string())));
    if log::set_logger(&Console).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}
