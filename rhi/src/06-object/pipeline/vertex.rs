//! How a pipeline reads vertex buffers.

use crate::{
    Result,
    shader::{Scalar, Stage, Varying},
};
use rhi_abi::{Limits, VertexAttribute, VertexFormat, VertexStream};

/// The elements of one vertex buffer.
#[derive(Clone, Debug, Default)]
pub struct VertexLayout {
    stream: VertexStream,
    attributes: Vec<VertexAttribute>,
}

wire!(VertexLayout { stream, attributes });

impl VertexLayout {
    /// Elements that are `stride` bytes apart, a multiple of 4. With zero, every vertex gets the first element.
    pub fn new(stride: u32) -> Self {
        Self { stream: VertexStream { stride, ..Default::default() }, attributes: Vec::new() }
    }

    /// Attributes that follow one another with no gaps, each with its `@location`.
    pub fn packed(attributes: &[(u32, VertexFormat)]) -> Self {
        attributes.iter().fold(Self::new(0), |mut layout, &(location, format)| {
            let offset = layout.stream.stride;
            layout.stream.stride = offset.saturating_add(format.bytes());
            layout.attribute(location, format, offset)
        })
    }

    /// Adds an attribute, `offset` bytes into the element.
    #[must_use]
    pub fn attribute(mut self, location: u32, format: VertexFormat, offset: u32) -> Self {
        self.attributes.push(VertexAttribute { location, stream: 0, offset, format });
        self
    }

    /// Steps once an instance instead of once a vertex.
    #[must_use]
    pub fn per_instance(mut self) -> Self {
        self.stream.per_instance = true;
        self
    }
}

/// A pipeline's checked vertex layouts.
#[derive(Default)]
pub(crate) struct VertexInput {
    pub(super) streams: Vec<VertexStream>,
    pub(super) attributes: Vec<VertexAttribute>,
    /// The slots that have attributes.
    pub reads: Vec<StreamRead>,
}

#[derive(Clone, Copy)]
pub(crate) struct StreamRead {
    pub slot: usize,
    pub per_instance: bool,
    stride: u32,
    /// Where an element's last attribute ends.
    reach: u32,
}

impl StreamRead {
    /// How many elements a range of `size` bytes serves.
    #[inline]
    pub fn elements(&self, size: u64) -> u32 {
        let Some(rest) = size.checked_sub(self.reach.into()) else { return 0 };
        u32::try_from(rest).unwrap_or(u32::MAX).checked_div(self.stride).map_or(u32::MAX, |steps| steps + 1)
    }
}

impl VertexInput {
    pub(super) fn new(limits: &Limits, layouts: &[VertexLayout], stage: &Stage) -> Result<Self> {
        ensure_limit!(limits, max_vertex_buffers, layouts.len(), "the number of vertex buffers");
        let mut input = Self::default();
        for (slot, VertexLayout { stream, attributes }) in layouts.iter().enumerate() {
            let VertexStream { stride, per_instance, .. } = *stream;
            ensure_limit!(limits, max_vertex_stride, stride, format_args!("the stride of vertex buffer {slot}"));
            ensure!(
                stride.is_multiple_of(4),
                Alignment,
                "the stride of vertex buffer {slot}, {stride}, must be a multiple of 4"
            );
            let room = if stride == 0 { limits.max_vertex_stride } else { stride.into() };
            for attribute @ &VertexAttribute { location, offset, format, .. } in attributes {
                ensure_limit!(
                    limits,
                    max_vertex_attributes,
                    u64::from(location) + 1,
                    "the number of attribute locations"
                );
                ensure!(input.attribute(location).is_none(), Descriptor, "two attributes have location {location}");
                let (end, alignment) = (u64::from(offset) + u64::from(format.bytes()), format.bytes().min(4));
                ensure!(end <= room, Range, "attribute {location} ends at byte {end} of an element of {room}");
                ensure!(
                    offset.is_multiple_of(alignment),
                    Alignment,
                    "the offset of attribute {location} must be a multiple of {alignment}"
                );
                input.attributes.push(VertexAttribute { stream: slot as u32, ..*attribute });
            }
            let reach = attributes.iter().map(|attribute| attribute.offset + attribute.format.bytes()).max();
            input.reads.extend(reach.map(|reach| StreamRead { slot, per_instance, stride, reach }));
            input.streams.push(*stream);
        }
        for &Varying { location, scalar, .. } in &stage.inputs {
            let missing = || invalid!(Interface, "{stage} takes @location({location}), which no vertex layout has");
            let format = input.attribute(location).ok_or_else(missing)?.format;
            let fits = Scalar::from(format.encoding()) == scalar.widened();
            ensure!(
                fits,
                Interface,
                "{stage} takes {scalar:?} at @location({location}), which {format:?} does not give"
            );
        }
        Ok(input)
    }

    fn attribute(&self, location: u32) -> Option<&VertexAttribute> {
        self.attributes.iter().find(|attribute| attribute.location == location)
    }
}
