//! A skinned glTF model: a tentacle that sways.

use bevy::prelude::*;
use serde_json::{Value, json};
use std::f32::consts::TAU;

const JOINTS: u16 = 6;
const JOINT_LENGTH: f32 = 0.45;
const RINGS: u16 = 31;
const SIDES: u16 = 16;
const KEYS: u16 = 17;

/// The file's one buffer, and its descriptions.
#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    views: Vec<Value>,
    accessors: Vec<Value>,
}

impl Data {
    /// Adds values of `N` numbers each, and gives their accessor.
    fn floats<const N: usize>(&mut self, values: impl IntoIterator<Item = [f32; N]>) -> usize {
        let values = Vec::from_iter(values);
        let bound = |pick: fn(f32, f32) -> f32| (0..N).map(|at| values.iter().map(|it| it[at]).reduce(pick)).collect();
        let [min, max]: [Vec<_>; 2] = [bound(f32::min), bound(f32::max)];
        let accessor = json!({ "componentType": 5126, "min": min, "max": max });
        self.add(accessor, N, values.len(), values.as_flattened().iter().flat_map(|it| it.to_le_bytes()))
    }

    fn shorts<const N: usize>(&mut self, values: impl IntoIterator<Item = [u16; N]>) -> usize {
        let values = Vec::from_iter(values);
        let bytes = values.as_flattened().iter().flat_map(|it| it.to_le_bytes());
        self.add(json!({ "componentType": 5123 }), N, values.len(), bytes)
    }

    fn add(&mut self, mut accessor: Value, numbers: usize, count: usize, bytes: impl Iterator<Item = u8>) -> usize {
        let (start, index) = (self.bytes.len(), self.views.len());
        self.bytes.extend(bytes);
        self.views.push(json!({ "buffer": 0, "byteOffset": start, "byteLength": self.bytes.len() - start }));
        self.bytes.resize(self.bytes.len().next_multiple_of(4), 0);
        (accessor["bufferView"], accessor["count"]) = (index.into(), count.into());
        accessor["type"] = match numbers {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{numbers}").into(),
        };
        self.accessors.push(accessor);
        index
    }
}

fn skin(data: &mut Data) -> Value {
    // From 0 to 1 along it, and the direction out of it.
    let vertices = || {
        let outwards = |side| Quat::from_rotation_y(TAU * f32::from(side) / f32::from(SIDES)) * Vec3::Z;
        (0..RINGS)
            .flat_map(move |ring| (0..SIDES).map(move |side| (f32::from(ring) / f32::from(RINGS - 1), outwards(side))))
    };
    let height = f32::from(JOINTS) * JOINT_LENGTH;
    let joint = |along: f32| along * f32::from(JOINTS - 1);
    let quads = (0..RINGS - 1).flat_map(|ring| (0..SIDES).map(move |side| (ring * SIDES, side, (side + 1) % SIDES)));
    let corners = quads.flat_map(|(ring, a, b)| [a, b, b + SIDES, a, b + SIDES, a + SIDES].map(|it| [ring + it]));
    json!({
        "material": 0,
        "indices": data.shorts(corners),
        "attributes": {
            "POSITION": data.floats(vertices().map(|(along, out)| (out * 0.35 * (1.0 - along)).with_y(along * height).into())),
            "NORMAL": data.floats(vertices().map(|(_, out)| out.with_y(0.13).normalize().to_array())),
            "JOINTS_0": data.shorts(vertices().map(|(along, _)| joint(along) as u16).map(|it| [it, (it + 1) % JOINTS, 0, 0])),
            "WEIGHTS_0": data.floats(vertices().map(|(along, _)| joint(along).fract()).map(|it| [1.0 - it, it, 0.0, 0.0])),
        },
    })
}

fn animation(data: &mut Data) -> Value {
    let phases = || (0..KEYS).map(|key| f32::from(key) / f32::from(KEYS - 1));
    let times = data.floats(phases().map(|phase| [phase * 2.0]));
    let sampler = |joint| {
        let turn = |phase: f32| Quat::from_rotation_z(0.4 * (TAU * phase + f32::from(joint)).sin()).to_array();
        json!({ "input": times, "output": data.floats(phases().map(turn)) })
    };
    let channel = |joint| json!({ "sampler": joint - 1, "target": { "node": joint, "path": "rotation" } });
    json!({ "samplers": Value::from_iter((1..JOINTS).map(sampler)), "channels": Value::from_iter((1..JOINTS).map(channel)) })
}

pub fn glb() -> Vec<u8> {
    let mut data = Data::default();
    let joint = |joint| {
        let (up, children) = (if joint == 0 { 0.0 } else { JOINT_LENGTH }, Vec::from_iter((joint + 1..JOINTS).take(1)));
        json!({ "name": format!("joint {joint}"), "translation": [0.0, up, 0.0], "children": children })
    };
    let whole = json!({ "name": "tentacle", "children": [0, JOINTS + 1] });
    let nodes =
        Value::from_iter((0..JOINTS).map(joint).chain([whole, json!({ "name": "skin", "mesh": 0, "skin": 0 })]));
    let at_rest = (0..JOINTS).map(|joint| Mat4::from_translation(Vec3::NEG_Y * JOINT_LENGTH * f32::from(joint)));
    let document = json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [JOINTS] }],
        "nodes": nodes,
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.1, 0.6, 1], "metallicFactor": 0, "roughnessFactor": 0.35 } }],
        "meshes": [{ "primitives": [skin(&mut data)] }],
        "skins": [{ "joints": Vec::from_iter(0..JOINTS), "inverseBindMatrices": data.floats(at_rest.map(|it| it.to_cols_array())) }],
        "animations": [animation(&mut data)],
        "buffers": [{ "byteLength": data.bytes.len() }],
        "bufferViews": data.views,
        "accessors": data.accessors,
    });
    let mut text = document.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let size = |bytes: usize| (bytes as u32).to_le_bytes();
    let header = [*b"glTF", 2u32.to_le_bytes(), size(28 + text.len() + data.bytes.len()), size(text.len()), *b"JSON"];
    [header.as_flattened(), &text, &size(data.bytes.len()), b"BIN\0", &data.bytes].concat()
}
