//! What a mesh stage gives.

use crate::ir::Ty;
use naga::{Binding, BuiltIn, EntryPoint, MeshOutputTopology, MeshStageInfo, Module, StructMember, TypeInner};
use rhi_abi::Topology;

/// What one workgroup of a mesh stage can give.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshOutput {
    /// `Triangles`, `Lines` or `Points`.
    pub topology: Topology,
    /// The most vertices.
    pub vertices: u32,
    /// The most primitives.
    pub primitives: u32,
    /// The memory of all those, where each output takes 16 bytes.
    pub bytes: u32,
    /// The words of the record in which an emulation keeps them.
    pub record_words: u32,
}

/// The vertices or the primitives, in the stage's output variable and in a record.
pub(crate) struct List {
    pub count_member: usize,
    pub array_member: usize,
    pub element: Ty,
    pub most: u32,
    pub first_word: u32,
    /// Of each element.
    pub words: u32,
}

pub(crate) struct Outputs<'a> {
    pub info: &'a MeshStageInfo,
    pub lists: [List; 2],
}

pub(crate) fn members(module: &Module, ty: Ty) -> &[StructMember] {
    if let TypeInner::Struct { members, .. } = &module.types[ty].inner { members } else { &[] }
}

impl<'a> Outputs<'a> {
    pub fn of(module: &Module, entry: &'a EntryPoint) -> Option<Self> {
        let info = entry.mesh_info.as_ref()?;
        let all = members(module, module.global_variables[info.output_variable].ty);
        let find = |built_in| all.iter().position(|member| member.binding == Some(Binding::BuiltIn(built_in)));
        let list = |count, array, element, most, first_word| {
            let words = members(module, element).iter().map(|it| module.types[it.ty].inner.components().unwrap_or(1));
            Some(List {
                count_member: find(count)?,
                array_member: find(array)?,
                element,
                most,
                first_word,
                words: words.sum(),
            })
        };
        let vertices = list(BuiltIn::VertexCount, BuiltIn::Vertices, info.vertex_output_type, info.max_vertices, 2)?;
        let primitives = list(
            BuiltIn::PrimitiveCount,
            BuiltIn::Primitives,
            info.primitive_output_type,
            info.max_primitives,
            vertices.end(),
        )?;
        Some(Self { info, lists: [vertices, primitives] })
    }

    pub fn record_words(&self) -> u32 {
        self.lists[1].end()
    }

    pub fn describe(&self, module: &Module) -> MeshOutput {
        let topology = match self.info.topology {
            MeshOutputTopology::Points => Topology::Points,
            MeshOutputTopology::Lines => Topology::Lines,
            MeshOutputTopology::Triangles => Topology::Triangles,
        };
        let bytes =
            self.lists.iter().map(|list| list.most.saturating_mul(members(module, list.element).len() as u32 * 16));
        let (vertices, primitives) = (self.info.max_vertices, self.info.max_primitives);
        MeshOutput {
            topology,
            vertices,
            primitives,
            bytes: bytes.fold(0, u32::saturating_add),
            record_words: self.record_words(),
        }
    }
}

impl List {
    fn end(&self) -> u32 {
        self.first_word.saturating_add(self.most.saturating_mul(self.words))
    }
}
