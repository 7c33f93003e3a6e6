//! The shaders whose way from source to pipeline is timed.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
pub enum Program {
    /// A textured quad.
    Sprite,
    /// A lit surface of one layer.
    Material,
    /// The same with ten layers, each with functions of its own.
    LargeMaterial,
    /// `Material`, with overrides that the pipeline sets.
    Overridden,
    /// A sum in workgroup memory.
    Compute,
}

impl Program {
    pub fn constants(self) -> &'static [(&'static str, f64)] {
        if self == Self::Overridden { &[("LIGHTS", 3.0), ("EXPOSURE", 1.5)] } else { &[] }
    }

    /// No two numbers give the same code, so no cache of a driver has seen it.
    pub fn wgsl(self, number: u32) -> String {
        let material = |keyword: &str, layers: usize| {
            let (shared, layer) =
                include_str!("programs/material.wgsl").split_once("// Each layer:").unwrap_or_default();
            let functions: String = (0..layers).map(|index| layer.replace("_0", &format!("_{index}"))).collect();
            let calls: Vec<_> = (0..layers).map(|index| format!("layer_{index}(in, {index}.5)")).collect();
            let layers = format!("fn layers(in: Surface) -> vec3f {{ return {}; }}", calls.join(" + "));
            format!("{keyword} LIGHTS = 4u;\n{keyword} EXPOSURE = 1f;\n{shared}{functions}{layers}")
        };
        let body = match self {
            Self::Sprite => include_str!("programs/sprite.wgsl").into(),
            Self::Material => material("const", 1),
            Self::LargeMaterial => material("const", 10),
            Self::Overridden => material("override", 1),
            Self::Compute => include_str!("programs/sum.wgsl").into(),
        };
        format!("const UNIQUE = {}f;\n{body}", number + 2)
    }
}
