//! WebAssembly cannot switch stacks.

pub(super) fn switch(compile: &mut dyn FnMut()) -> crate::Result<()> {
    compile();
    Ok(())
}
