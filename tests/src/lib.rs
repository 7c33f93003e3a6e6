//! Compiles the manual's examples, as doc tests. The other tests are in `tests/`.

#![cfg(doctest)]

macro_rules! pages {
    ($($name:ident $path:literal,)*) => {$(
        #[doc = include_str!(concat!("../../", $path))]
        struct $name;
    )*};
}

pages! {
    Readme "README.md",
    Guide "docs/guide.md",
    Engines "docs/engines.md",
    TablesRaysMeshes "docs/tables-rays-meshes.md",
    Shaders "docs/shaders.md",
    Caching "docs/caching.md",
    Interop "docs/interop.md",
    CompressedTextures "docs/compressed-textures.md",
    Phones "docs/phones.md",
    Presenting "docs/presenting.md",
    Switching "docs/switching.md",
}
