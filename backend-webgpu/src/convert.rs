//! The ABI's values as WebGPU's, which are mostly the same words with hyphens.

use rhi_abi::{
    Access, Aspect, BufferUsage, Format, IndexFormat, Stages, TextureKind, TextureUsage, Topology, VertexFormat, Wrap,
};

pub(crate) const MAP_READ: u32 = 0x1;
pub(crate) const BUFFER_COPY_SRC: u32 = 0x4;
pub(crate) const BUFFER_COPY_DST: u32 = 0x8;
pub(crate) const UNIFORM: u32 = 0x40;
pub(crate) const QUERY_RESOLVE: u32 = 0x200;
pub(crate) const TEXTURE_COPIES: u32 = 0x3;

/// `OneMinusSrc` as `one-minus-src`.
pub(crate) fn hyphenated(name: &str) -> String {
    let mut words = String::new();
    for letter in name.chars() {
        words.extend((letter.is_uppercase() && !words.is_empty()).then_some('-'));
        words.push(letter.to_ascii_lowercase());
    }
    words
}

pub(crate) fn format(format: Format) -> String {
    let name = format.linear().name();
    let linear = match ["Etc2", "Eac"].into_iter().find_map(|family| Some((family, name.strip_prefix(family)?))) {
        Some((family, rest)) => format!("{family}-{rest}").to_lowercase(),
        None if format.is_compressed() => hyphenated(name).replace("astc", "astc-"),
        None if format.has_depth() => name.to_lowercase().replace("stencil", "-stencil"),
        None => name.to_lowercase(),
    };
    linear + if format.is_srgb() { "-srgb" } else { "" }
}

pub(crate) fn vertex_format(format: VertexFormat) -> String {
    hyphenated(format.name()).replace('_', "-")
}

pub(crate) fn index_format(format: IndexFormat) -> String {
    hyphenated(format.name())
}

pub(crate) fn topology(topology: Topology) -> String {
    hyphenated(topology.name()).replace("es", "e-list").replace("points", "point-list")
}

pub(crate) fn view_dimension(kind: TextureKind) -> &'static str {
    match kind {
        TextureKind::D1 => "1d",
        TextureKind::D2Array => "2d-array",
        TextureKind::Cube => "cube",
        TextureKind::CubeArray => "cube-array",
        TextureKind::D3 => "3d",
        _ => "2d",
    }
}

pub(crate) fn dimension(kind: TextureKind) -> &'static str {
    view_dimension(if matches!(kind, TextureKind::D1 | TextureKind::D3) { kind } else { TextureKind::D2 })
}

pub(crate) fn aspect(aspect: Aspect) -> &'static str {
    match aspect {
        Aspect::Depth => "depth-only",
        Aspect::Stencil => "stencil-only",
        _ => "all",
    }
}

pub(crate) fn access(access: Access) -> &'static str {
    match access {
        Access::Read => "read-only",
        Access::Write => "write-only",
        _ => "read-write",
    }
}

pub(crate) fn wrap(wrap: Wrap) -> &'static str {
    match wrap {
        Wrap::Repeat => "repeat",
        Wrap::Mirror => "mirror-repeat",
        _ => "clamp-to-edge",
    }
}

pub(crate) fn buffer_usage(usage: BufferUsage) -> u32 {
    let bits = [
        (BufferUsage::INDEX, 0x10),
        (BufferUsage::VERTEX, 0x20),
        (BufferUsage::UNIFORM, UNIFORM),
        (BufferUsage::STORAGE, 0x80),
        (BufferUsage::INDIRECT, 0x100),
    ];
    bits.into_iter().filter(|(flag, _)| usage.contains(*flag)).map(|(_, bit)| bit).sum()
}

pub(crate) fn texture_usage(usage: TextureUsage) -> u32 {
    let bits = [(TextureUsage::SAMPLED, 0x4), (TextureUsage::STORAGE, 0x8), (TextureUsage::RENDER_TARGET, 0x10)];
    bits.into_iter().filter(|(flag, _)| usage.contains(*flag)).map(|(_, bit)| bit).sum()
}

/// Both number the three stages alike.
pub(crate) fn visibility(stages: Stages) -> u32 {
    (stages & Stages::CORE).bits()
}

/// WebGPU takes only finite numbers.
pub(crate) fn finite(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(f32::MIN, f32::MAX) }
}
