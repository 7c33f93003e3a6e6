//! The host draws each view of a pass by itself, with a pipeline in which `view_index` is a constant.

use crate::{Result, ir::inputs};
use naga::{BuiltIn, Module};

/// For a module with one entry point. Tells whether that read the index.
pub(crate) fn fix(module: &mut Module, view: u32) -> Result<bool> {
    let reads_view = inputs::has_any(module, &module.entry_points[0].function, &[BuiltIn::ViewIndex]);
    if reads_view {
        inputs::replace(module, &[BuiltIn::ViewIndex], |b, _| b.uint(view))?;
    }
    Ok(reads_view)
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, StageOptions, Stages, testing::assert_has};

    #[test]
    fn the_index_becomes_a_constant_in_a_struct_too() {
        let text = "struct In { @location(0) x: f32, @builtin(view_index) view: u32 }
            @fragment fn main(in: In) -> @location(0) f32 { return in.x + f32(in.view); }";
        let options = StageOptions { view: 5, ..Default::default() };
        let stage = Module::new(&Source::wgsl(text)).unwrap().stage(Stages::FRAGMENT, None, options).unwrap();
        let written = stage.wgsl().unwrap().text;
        assert_has(&written, &["(x, 5u)"]);
        assert!(stage.reflection().reads_view && !written.contains("view_index"), "{written}");
    }
}
