//! `cargo run -p rhi-header` rewrites `rhi-abi/include/rhi_plugin.h`. The build script has done the work.

fn main() -> std::io::Result<()> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../rhi-abi/include/rhi_plugin.h");
    std::fs::copy(concat!(env!("OUT_DIR"), "/rhi_plugin.h"), path).map(drop)
}
