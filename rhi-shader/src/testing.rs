//! What the unit tests share.

use crate::{Code, Included, Includes, Result, Source, front, ir, source::Files};
use naga::{
    Module,
    valid::{Capabilities, ValidationFlags, Validator},
};

pub fn squeezed(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

pub fn files(files: &'static [(&str, &str)]) -> impl Includes + Clone {
    move |name: &str, _: &str| {
        let (path, text) = files.iter().find(|(path, _)| *path == name).ok_or(std::io::ErrorKind::NotFound)?;
        Ok(Included { path: (*path).into(), text: (*text).into() })
    }
}

/// WGSL after its conditions, imports and defines.
pub fn expanded(source: &Source) -> Result<String> {
    let Code::Wgsl(code) = &source.code else { panic!("it is not WGSL") };
    front::wgsl::expand(code, source, &mut Files::new(source)).map(|text| squeezed(&text.string))
}

/// The WGSL of what a pass makes of WGSL, which must be valid.
pub fn after<T>(wgsl: &str, pass: impl FnOnce(&mut Module) -> T) -> String {
    let mut module =
        naga::front::wgsl::parse_str(wgsl).unwrap_or_else(|error| panic!("{}", error.emit_to_string(wgsl)));
    pass(&mut module);
    written(module)
}

pub fn written(mut module: Module) -> String {
    ir::compact(&mut module);
    let info = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
    let text = naga::back::wgsl::write_string(&module, &info, naga::back::wgsl::WriterFlags::empty()).unwrap();
    // The names of temporaries change with every expression that a pass adds.
    let parts = text.split("_e").enumerate();
    squeezed(
        &parts
            .map(|(index, part)| if index == 0 { part } else { part.trim_start_matches(char::is_numeric) })
            .collect::<Vec<_>>()
            .join("_e"),
    )
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "there is no `{part}` in:\n{text}");
    }
}
