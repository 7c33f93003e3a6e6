//! The start of a render pass, in the words that `beginRenderPass` of `commands.js` reads.

use crate::{
    clear,
    command::List,
    convert,
    script::{Op, Script},
};
use rhi_abi::{
    Encoding,
    command::{BeginRenderPass, ColorAttachment, DepthAttachment, LoadOp, ObjectId, StoreOp},
};

/// In place of an object, since the first is the device.
const NONE: u32 = 0;
/// The slice of a view that is no volume, and the operations of an aspect that is not written.
const ABSENT: u32 = u32::MAX;

pub(crate) fn begin(script: &mut Script, list: List, begin: &BeginRenderPass, colors: &[ColorAttachment]) {
    let queries = begin.occlusion_queries.present().map_or(NONE, |set| list.query_set(set).raw.number);
    script.push(Op::BeginRenderPass, [queries, colors.len() as u32]);
    script.words.extend(depth(list, &begin.depth));
    script.words.extend(colors.iter().flat_map(|attachment| color(list, attachment)));
}

fn attached(list: List, view: ObjectId) -> u32 {
    view.present().and_then(|view| list.view(view).attached.as_ref()).map_or(NONE, |view| view.number)
}

fn operations(load: LoadOp, store: StoreOp) -> u32 {
    u32::from(load == LoadOp::Clear) | u32::from(store != StoreOp::Store) << 1
}

fn depth(list: List, depth: &DepthAttachment) -> [u32; 6] {
    let Some(format) = depth.view.present().map(|view| list.view(view).format) else { return [NONE; 6] };
    let of =
        |has_aspect, load, store| if has_aspect && depth.read_only == 0 { operations(load, store) } else { ABSENT };
    [
        attached(list, depth.view),
        depth.read_only,
        of(format.has_depth(), depth.depth_load, depth.depth_store),
        depth.clear_depth.to_bits(),
        of(format.has_stencil(), depth.stencil_load, depth.stencil_store),
        depth.clear_stencil,
    ]
}

fn color(list: List, color: &ColorAttachment) -> [u32; 9] {
    let Some(view) = color.view.present().map(|view| list.view(view)) else { return [NONE; 9] };
    let (number_type, [red, green, blue, alpha]) = match view.format.encoding() {
        Encoding::Uint => (0, color.clear),
        Encoding::Sint => (1, color.clear),
        _ => (2, color.clear.map(|bits| convert::finite(f32::from_bits(bits)).to_bits())),
    };
    // A browser notes what is discarded by mip and layer, which would take a volume's other slices along.
    let (slice, store) = if view.is_volume { (color.slice, StoreOp::Store) } else { (ABSENT, color.store) };
    let load = if clear::is_drawn(list, color) { LoadOp::Load } else { color.load };
    let [target, resolve] = [color.view, color.resolve].map(|view| attached(list, view));
    [target, slice, resolve, operations(load, store), number_type, red, green, blue, alpha]
}
