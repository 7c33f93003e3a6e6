//! Bind groups and their layouts.

use crate::{
    convert::{self, hyphenated},
    device::Device,
    js::{Gpu, Object},
};
use parking_lot::Mutex;
use rhi_abi::{
    Access, BindingKind, LayoutEntry, SampleType, Stages,
    sdk::{Binding, Bound, Error, Result},
};
use serde_json::{Value, json};

pub(crate) struct BindGroupLayout {
    pub raw: Object,
    pub entries: Vec<LayoutEntry>,
}

impl BindGroupLayout {
    pub fn new(gpu: &Gpu, entries: Vec<LayoutEntry>) -> Result<Self> {
        let described = entries.iter().map(describe).collect::<Result<Vec<_>>>()?;
        Ok(Self { raw: gpu.make("createBindGroupLayout", &json!({ "entries": described }))?, entries })
    }
}

/// Emulated numbers are read from whole words, and in uniform buffers from whole rows.
fn whole_units(kind: BindingKind, bytes: u64) -> u64 {
    bytes.next_multiple_of(if kind == BindingKind::UniformBuffer { 16 } else { 4 })
}

fn describe(entry: &LayoutEntry) -> Result<Value> {
    let least = whole_units(entry.kind, entry.min_size);
    let buffer = |kind| json!({ "type": kind, "hasDynamicOffset": entry.dynamic, "minBindingSize": least });
    let dimension = convert::view_dimension(entry.view_kind);
    let (member, layout) = match entry.kind {
        BindingKind::UniformBuffer => ("buffer", buffer("uniform")),
        BindingKind::StorageBuffer if entry.access == Access::Read => ("buffer", buffer("read-only-storage")),
        BindingKind::StorageBuffer => ("buffer", buffer("storage")),
        BindingKind::Sampler => ("sampler", json!({ "type": hyphenated(entry.sampler_kind.name()) })),
        BindingKind::Texture => {
            let is_unfiltered = entry.multisampled && entry.sample_type == SampleType::Float;
            let kind = hyphenated(if is_unfiltered { SampleType::UnfilterableFloat } else { entry.sample_type }.name());
            ("texture", json!({ "sampleType": kind, "viewDimension": dimension, "multisampled": entry.multisampled }))
        }
        BindingKind::StorageTexture => {
            let (access, format) = (convert::access(entry.access), convert::format(entry.format));
            ("storageTexture", json!({ "access": access, "format": format, "viewDimension": dimension }))
        }
        other => return Err(Error::unknown(other)),
    };
    let stages = if entry.access == Access::Read { entry.stages } else { entry.stages - Stages::VERTEX };
    Ok(json!({ "binding": entry.binding, "visibility": convert::visibility(stages), member: layout }))
}

pub(crate) struct BindGroup {
    pub raw: Object,
    pub entries: Vec<Value>,
    /// The same with the immediates' buffer too, and the size that that had.
    pub carrying: Mutex<Option<(Object, u32)>>,
}

impl BindGroup {
    pub fn new(gpu: &Gpu, layout: &BindGroupLayout, bindings: &[Binding<Device>], label: &str) -> Result<Self> {
        let entry = |binding: &Binding<Device>| {
            let resource = match binding.bound {
                Bound::Buffer { buffer, offset, size } => {
                    json!({ "buffer": buffer.raw.json(), "offset": offset, "size": whole_units(binding.kind, size) })
                }
                Bound::View(view) => view.bound.as_ref().map(Object::json).unwrap_or_default(),
                Bound::Sampler(sampler) => sampler.json(),
                _ => return Err(Error::unknown(binding.kind)),
            };
            Ok(json!({ "binding": binding.binding, "resource": resource }))
        };
        let entries = bindings.iter().map(entry).collect::<Result<Vec<_>>>()?;
        Ok(Self { raw: create_group(gpu, layout, &entries, label)?, entries, carrying: Mutex::default() })
    }
}

pub(crate) fn create_group(gpu: &Gpu, layout: &BindGroupLayout, entries: &[Value], label: &str) -> Result<Object> {
    gpu.make("createBindGroup", &json!({ "label": label, "layout": layout.raw.json(), "entries": entries }))
}
