//! Chromium clamps each channel of an `Rgb10a2Uint` clear to 255, so such a clear is drawn, in a pass of its own.

use crate::{
    command::List,
    js::{Gpu, Object},
    pass,
    script::{Op, Script},
};
use parking_lot::Mutex;
use rhi_abi::{
    Format,
    command::{BeginRenderPass, ColorAttachment, LoadOp, ObjectId, StoreOp},
    sdk::Result,
};
use serde_json::json;
use std::collections::btree_map::{BTreeMap, Entry};

/// The first instance holds red, green and blue, and the first vertex is three times alpha.
const SHADER: &str = "
    struct Corner { @builtin(position) position: vec4f, @location(0) @interpolate(flat) value: vec4u }
    @vertex fn cover(@builtin(vertex_index) index: u32, @builtin(instance_index) packed: u32) -> Corner {
        let position = vec2f(vec2u(index % 3 % 2, index % 3 / 2)) * 4 - 1;
        return Corner(vec4f(position, 0, 1), vec4u((vec3u(packed) >> vec3u(0, 10, 20)) & vec3u(1023), index / 3));
    }
    @fragment fn fill(corner: Corner) -> @location(0) vec4u { return corner.value; }";

/// Its pipelines, by sample count.
#[derive(Default)]
pub(crate) struct Clearers(Mutex<BTreeMap<u32, Object>>);

/// Whether the attachment has been cleared when its pass begins.
pub(crate) fn is_drawn(list: List, color: &ColorAttachment) -> bool {
    let is_wide = color.load == LoadOp::Clear && color.clear.iter().any(|&channel| channel > 255);
    is_wide && color.view.present().is_some_and(|id| list.view(id).format == Format::Rgb10a2Uint)
}

impl Clearers {
    pub fn draw(
        &self,
        gpu: &Gpu,
        script: &mut Script,
        list: List,
        color: &ColorAttachment,
        samples: u32,
    ) -> Result<()> {
        let pipeline = match self.0.lock().entry(samples) {
            Entry::Occupied(known) => known.get().number,
            Entry::Vacant(place) => place.insert(pipeline(gpu, samples)?).number,
        };
        let [red, green, blue, alpha] = color.clear;
        let zeroed = ColorAttachment { resolve: ObjectId::NONE, store: StoreOp::Store, clear: [0; 4], ..*color };
        pass::begin(script, list, &BeginRenderPass::default(), &[zeroed]);
        script.push(Op::SetPipeline, [pipeline]);
        script.call(json!(["draw", 3, 1, alpha * 3, red | green << 10 | blue << 20]));
        script.push(Op::EndPass, []);
        Ok(())
    }
}

fn pipeline(gpu: &Gpu, samples: u32) -> Result<Object> {
    let module = gpu.make("createShaderModule", &json!({ "code": SHADER }))?;
    let descriptor = json!({
        "layout": "auto",
        "vertex": { "module": module.json() },
        "fragment": { "module": module.json(), "targets": [{ "format": "rgb10a2uint" }] },
        "multisample": { "count": samples },
    });
    gpu.make("createRenderPipeline", &descriptor)
}
