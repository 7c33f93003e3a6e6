//! The stored forms of the ABI's plain types, which are their numbers in the ABI.

use super::{Reader, Wire, Writer, corrupt};
use crate::Result;
use rhi_abi::*;
use std::fmt::{self, Formatter};

macro_rules! enums {
    ($($type:ident),*) => {$(
        impl Wire<'_> for $type {
            fn put(&self, out: &mut Writer) {
                self.raw().put(out);
            }

            fn take(input: &mut Reader) -> Result<Self> {
                let raw = input.take()?;
                Self::from_raw(raw).ok_or_else(|| corrupt(format_args!("{raw} is no {}", stringify!($type))))
            }

            fn show(&self, f: &mut Formatter) -> fmt::Result {
                f.write_str(self.name())
            }
        }
    )*};
}

enums!(Access, Aspect, BindingKind, BlendFactor, BlendOp, Compare, Cull, Filter, Format, FrontFace, IndexFormat);
enums!(StructureKind);
enums!(BorderColor, QueryKind, SampleType, SamplerKind, StencilOp, TextureKind, Topology, VertexFormat, Vsync, Wrap);

macro_rules! flags {
    ($($type:ident),*) => {$(
        impl Wire<'_> for $type {
            fn put(&self, out: &mut Writer) {
                self.bits().put(out);
            }

            fn take(input: &mut Reader) -> Result<Self> {
                Self::from_bits(input.take()?).ok_or_else(|| corrupt(concat!(stringify!($type), " has unknown bits")))
            }

            fn show(&self, f: &mut Formatter) -> fmt::Result {
                if self.is_empty() { f.write_str("none") } else { bitflags::parser::to_writer(self, f) }
            }
        }
    )*};
}

flags!(BufferUsage, ColorWrites, Features, Stages, TextureUsage);

wire!(BlendEquation { src, dst, op });
wire!(DepthBias { constant, slope, clamp });
wire!(StencilFace { compare, fail, depth_fail, pass });
wire!(VertexStream { stride, per_instance, ..Default::default() });
wire!(VertexAttribute { location, offset, format, ..Default::default() });
