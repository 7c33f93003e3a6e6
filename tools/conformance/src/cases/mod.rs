//! The cases. Each file is a group, and computes what its cases must give.

mod device;
mod meshes;
mod rays;
mod sequences;
mod tables;

/// These need no shader, so they serve a backend that can only copy and clear.
mod transfer {
    pub mod buffers;
    pub mod clears;
    pub mod copies;
    pub mod uploads;
}

mod render {
    pub mod aliasing;
    pub mod blend;
    pub mod bundles;
    pub mod coordinates;
    pub mod depth;
    pub mod draws;
    pub mod layers;
    pub mod multisample;
    pub mod primitives;
    pub mod queries;
    pub mod stencil;
    pub mod targets;
    pub mod vertices;
}

mod texture {
    mod blocks;
    pub mod compressed;
    pub mod depth;
    pub mod depth_parts;
    pub mod formats;
    pub mod mips;
    pub mod samplers;
    pub mod storage;
    pub mod views;
}

mod shader {
    pub mod arithmetic;
    pub mod bindings;
    pub mod bounds;
    pub mod compute;
    pub mod features;
    pub mod glsl;
    pub mod idioms;
    pub mod languages;
    pub mod layout;
    pub mod numbers;
    pub mod wgsl;
}

/// What nearly every case file uses.
mod prelude {
    pub(crate) use crate::waiting;
    pub use crate::{
        canvas::*,
        case::{Cases, Outcome, Stop},
        check::*,
        gpu::{Gpu, Resource},
        image_data::*,
    };
    pub use rhi::*;
}

use crate::case::{Case, Cases};
use rhi::Features;

/// In the order in which a new backend would get them working.
pub fn all() -> Vec<Case> {
    let (any, draw, compute) = (Features::empty(), Features::DRAW, Features::COMPUTE);
    let mut cases = Cases::default();
    cases.group("buffers", any, transfer::buffers::add);
    cases.group("uploads", any, transfer::uploads::add);
    cases.group("copies", any, transfer::copies::add);
    cases.group("clears", any, transfer::clears::add);
    cases.group("coordinates", draw, render::coordinates::add);
    cases.group("primitives", draw, render::primitives::add);
    cases.group("vertices", draw, render::vertices::add);
    cases.group("bindings", draw, shader::bindings::add);
    cases.group("depth", draw, render::depth::add);
    cases.group("stencil", draw, render::stencil::add);
    cases.group("blend", draw, render::blend::add);
    cases.group("targets", draw, render::targets::add);
    cases.group("multisample", draw, render::multisample::add);
    cases.group("formats", draw, texture::formats::add);
    cases.group("views", draw, texture::views::add);
    cases.group("samplers", draw, texture::samplers::add);
    cases.group("depth-textures", draw, texture::depth::add);
    cases.group("depth-parts", draw, texture::depth_parts::add);
    cases.group("compressed", draw, texture::compressed::add);
    cases.group("mips", draw, texture::mips::add);
    cases.group("arithmetic", draw, shader::arithmetic::add);
    cases.group("compute", compute, shader::compute::add);
    cases.group("storage-textures", compute, texture::storage::add);
    cases.group("layout", compute, shader::layout::add);
    cases.group("bounds", compute, shader::bounds::add);
    cases.group("draws", draw, render::draws::add);
    cases.group("bundles", draw, render::bundles::add);
    cases.group("layers", draw, render::layers::add);
    cases.group("aliasing", draw, render::aliasing::add);
    cases.group("shader-features", any, shader::features::add);
    cases.group("numbers", Features::COMPUTE, shader::numbers::add);
    cases.group("idioms", any, shader::idioms::add);
    cases.group("languages", any, shader::languages::add);
    cases.group("wgsl", any, shader::wgsl::add);
    cases.group("glsl", any, shader::glsl::add);
    cases.group("queries", any, render::queries::add);
    cases.group_both_ways("tables", Features::BINDLESS, tables::add);
    cases.group_both_ways("rays", Features::RAY_QUERY, rays::add);
    cases.group_both_ways("meshes", Features::MESH_SHADERS, meshes::add);
    cases.group("sequences", draw | compute, sequences::add);
    cases.group("device", any, device::add);
    cases.list
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    #[test]
    fn no_two_cases_share_a_name() {
        let mut names = HashSet::new();
        for case in super::all() {
            assert!(names.insert(case.name.to_lowercase()), "{}", case.name);
        }
    }
}
