//! What acceleration structures are built from.

use crate::{
    Result,
    object::{Buffer, BufferSlice, RayInstance},
    wire::{Bytes, Reader, Wire, Writer, corrupt},
};
use rhi_abi::IndexFormat;
use std::fmt;

/// Triangles or boxes, in buffers with `BufferUsage::STORAGE`. At first they are opaque.
///
/// A triangle is left out if it has a corner that is not finite or lies past the slice, and so is such a box, or one whose
/// corners are the wrong way round.
#[derive(Clone, Copy, Debug)]
pub struct RayGeometry<'a> {
    pub(super) data: BufferSlice<'a>,
    pub(super) stride: u32,
    pub(super) is_boxes: bool,
    pub(super) indices: Option<(BufferSlice<'a>, IndexFormat)>,
    pub(super) transform: Option<(&'a Buffer, u64)>,
    pub(super) opaque: bool,
}

wire!(RayGeometry<'a> { data, stride, is_boxes, indices, transform, opaque });

impl<'a> RayGeometry<'a> {
    /// Vertices that start with three `f32` and are `stride` bytes apart. Without indices, every three are a triangle.
    pub fn triangles(vertices: impl Into<BufferSlice<'a>>, stride: u32) -> Self {
        Self { data: vertices.into(), stride, is_boxes: false, indices: None, transform: None, opaque: true }
    }

    /// Boxes that start with six `f32`, the least corner and the greatest, and are `stride` bytes apart.
    pub fn boxes(boxes: impl Into<BufferSlice<'a>>, stride: u32) -> Self {
        Self { is_boxes: true, ..Self::triangles(boxes, stride) }
    }

    /// Makes a triangle of every three of these.
    #[must_use]
    pub fn indices(self, indices: impl Into<BufferSlice<'a>>, format: IndexFormat) -> Self {
        Self { indices: Some((indices.into(), format)), ..self }
    }

    /// Moves the vertices by three rows of four `f32`, at an offset that is a multiple of 4.
    #[must_use]
    pub fn transform(self, buffer: &'a Buffer, offset: u64) -> Self {
        Self { transform: Some((buffer, offset)), ..self }
    }

    setters! {
        /// Sets whether a hit on a triangle is taken without asking the shader.
        opaque: bool,
    }
}

/// The instances of a build: a slice of [`RayInstance`]s, or a buffer or a slice of one that holds them.
#[derive(Clone, Copy, Debug)]
pub struct RayInstances<'a>(pub(super) Instances<'a>);

#[derive(Clone, Copy, Debug)]
pub(super) enum Instances<'a> {
    Given(&'a [u8]),
    InBuffer(BufferSlice<'a>),
}

impl<'a> From<&'a [RayInstance]> for RayInstances<'a> {
    fn from(instances: &'a [RayInstance]) -> Self {
        Self(Instances::Given(bytemuck::cast_slice(instances)))
    }
}

impl<'a, const N: usize> From<&'a [RayInstance; N]> for RayInstances<'a> {
    fn from(instances: &'a [RayInstance; N]) -> Self {
        instances[..].into()
    }
}

impl<'a> From<&'a Vec<RayInstance>> for RayInstances<'a> {
    fn from(instances: &'a Vec<RayInstance>) -> Self {
        instances[..].into()
    }
}

impl<'a> From<BufferSlice<'a>> for RayInstances<'a> {
    fn from(slice: BufferSlice<'a>) -> Self {
        Self(Instances::InBuffer(slice))
    }
}

impl<'a> From<&'a Buffer> for RayInstances<'a> {
    fn from(buffer: &'a Buffer) -> Self {
        buffer.slice(..).into()
    }
}

impl<'a> Wire<'a> for RayInstances<'a> {
    fn put(&self, out: &mut Writer) {
        match &self.0 {
            Instances::Given(bytes) => (None::<BufferSlice>, Bytes(bytes)).put(out),
            Instances::InBuffer(slice) => (Some(*slice), Bytes(&[])).put(out),
        }
    }

    fn take(input: &mut Reader<'a>) -> Result<Self> {
        match input.take()? {
            (None, Bytes(bytes)) => Ok(Self(Instances::Given(bytes))),
            (Some(slice), Bytes([])) => Ok(Self(Instances::InBuffer(slice))),
            _ => Err(corrupt("instances are in two places")),
        }
    }

    fn show(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.0 {
            Instances::Given(bytes) => Bytes(bytes).show(f),
            Instances::InBuffer(slice) => slice.show(f),
        }
    }
}
