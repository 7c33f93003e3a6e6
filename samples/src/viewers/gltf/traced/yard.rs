//! The model that is traced when no file is named: balls and blocks on a tiled floor, before a lattice.

use super::super::document::Document;
use crate::common::{Orbit, Shape, Vertex};
use anyhow::Result;
use image::{ImageFormat, Rgba, RgbaImage};
use serde_json::{Value, json};
use std::{io::Cursor, mem::offset_of, path::Path};

pub const ORBIT: Orbit = Orbit { center: glam::Vec3::new(-0.3, 0.6, 0.0), distance: 10.5, yaw: 0.3, pitch: 0.4 };

const BALL: usize = 0;
const BLOCK: usize = 1;

/// Tiles, stripes, and a lattice whose holes are transparent.
const PATTERNS: [fn(u32, u32) -> [u8; 4]; 3] = [
    |x, y| if (x / 8 + y / 8) % 2 == 0 { [225, 220, 205, 255] } else { [120, 125, 130, 255] },
    |x, _| if x / 8 % 2 == 0 { [220, 50, 40, 255] } else { [245, 240, 230, 255] },
    |x, y| [70, 130, 80, if x % 8 < 2 || y % 16 < 4 { 255 } else { 0 }],
];

/// Each object's shape, middle, half size and material.
fn objects() -> Vec<(usize, [f32; 3], [f32; 3], Value)> {
    let plain = |[r, g, b]: [f32; 3], metallic: f32, roughness: f32| json!({ "pbrMetallicRoughness": { "baseColorFactor": [r, g, b, 1], "metallicFactor": metallic, "roughnessFactor": roughness } });
    let patterned = |index: usize, roughness: f32| {
        let factors =
            json!({ "baseColorTexture": { "index": index }, "metallicFactor": 0, "roughnessFactor": roughness });
        json!({ "pbrMetallicRoughness": factors, "alphaMode": if index == 2 { "MASK" } else { "OPAQUE" } })
    };
    let lamp = json!({ "emissiveFactor": [1, 0.45, 0.12], "extensions": { "KHR_materials_emissive_strength": { "emissiveStrength": 4 } } });
    vec![
        (BLOCK, [0.0, -0.1, 0.0], [5.0, 0.1, 2.8], patterned(0, 0.45)),
        (BLOCK, [-4.4, 1.1, 0.2], [0.02, 1.1, 2.2], patterned(2, 0.8)),
        (BLOCK, [3.2, 0.9, -1.2], [0.9; 3], plain([0.1, 0.25, 0.7], 0.0, 0.7)),
        (BALL, [0.4, 1.3, -0.9], [1.3; 3], plain([0.92; 3], 1.0, 0.0)),
        (BALL, [-2.2, 0.9, 0.3], [0.9; 3], patterned(1, 0.2)),
        (BALL, [2.4, 0.7, 1.3], [0.7; 3], plain([1.0, 0.7, 0.25], 1.0, 0.35)),
        (BALL, [-0.2, 0.4, 1.6], [0.4; 3], lamp),
    ]
}

pub fn document() -> Result<Document> {
    let (mut binary, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    let mut add_view = |bytes: &[u8], stride: Option<usize>| {
        views.push(json!({ "buffer": 0, "byteOffset": binary.len(), "byteLength": bytes.len(), "byteStride": stride }));
        binary.extend(bytes);
        views.len() - 1
    };
    for Shape { vertices, indices } in [Shape::sphere(24), Shape::cube()] {
        let view = add_view(bytemuck::cast_slice(&vertices), Some(size_of::<Vertex>()));
        for (offset, kind) in [
            (offset_of!(Vertex, position), "VEC3"),
            (offset_of!(Vertex, normal), "VEC3"),
            (offset_of!(Vertex, uv), "VEC2"),
        ] {
            accessors.push(json!({ "bufferView": view, "byteOffset": offset, "componentType": 5126, "type": kind, "count": vertices.len() }));
        }
        let view = add_view(bytemuck::cast_slice(&indices), None);
        accessors.push(json!({ "bufferView": view, "componentType": 5125, "type": "SCALAR", "count": indices.len() }));
    }
    let mut images = Vec::new();
    for pattern in PATTERNS {
        let mut png = Cursor::new(Vec::new());
        RgbaImage::from_fn(512, 512, |x, y| Rgba(pattern(x / 8, y / 8))).write_to(&mut png, ImageFormat::Png)?;
        images.push(json!({ "bufferView": add_view(png.get_ref(), None), "mimeType": "image/png" }));
    }
    let (mut nodes, mut meshes, mut materials) = (Vec::new(), Vec::new(), Vec::new());
    for (index, (shape, translation, scale, material)) in objects().into_iter().enumerate() {
        let attributes = json!({ "POSITION": shape * 4, "NORMAL": shape * 4 + 1, "TEXCOORD_0": shape * 4 + 2 });
        meshes
            .push(json!({ "primitives": [{ "attributes": attributes, "indices": shape * 4 + 3, "material": index }] }));
        nodes.push(json!({ "mesh": index, "translation": translation, "scale": scale }));
        materials.push(material);
    }
    let json = json!({
        "asset": { "version": "2.0" },
        "nodes": nodes,
        "meshes": meshes,
        "materials": materials,
        "textures": Vec::from_iter((0..images.len()).map(|source| json!({ "source": source }))),
        "images": images,
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{ "byteLength": binary.len() }],
    });
    Document::new(json, Some(binary), Path::new(""), Default::default())
}
