//! Arrays of resources. Some are tables: those of storage buffers, and those of textures or samplers that have no size, are
//! longer than a stage could bind one by one, or are tables in the pipeline's layout. The rest have a binding for each element.

use super::{
    Reader,
    binary::Id,
    declarations::Declarations,
    function::{Body, Pointer, Root},
    places::kind,
    types::Data,
};
use crate::{
    Error, Result, Type,
    ir::{Builder, Expr, Ty},
};
use naga::{ArraySize, Scalar, Statement, StructMember, SwitchCase, SwitchValue, TypeInner};
use rhi_abi::{BindingKind, LayoutEntry};
use spirv::Decoration;

/// The count of an array of textures or samplers that has no size.
pub(super) const UNSIZED: u32 = u32::MAX;
const MOST_BOUND_ONE_BY_ONE: u32 = 128;

impl Declarations<'_> {
    /// The type itself or, for an array, that of its elements.
    pub fn block_of(&self, ty: Id) -> Id {
        match self.data(ty) {
            Ok(Data { layout: Type::Array { .. }, parts, .. }) => parts[0],
            _ => ty,
        }
    }

    /// The binding that the source gives it. GLSL's have been raised by one, so that zero stands for none.
    pub fn stated_place(&self, id: Id) -> Option<[u32; 2]> {
        let binding = self.decoration((id, None), Decoration::Binding)?.checked_sub(self.glsl.is_some().into())?;
        Some([self.decoration((id, None), Decoration::DescriptorSet).unwrap_or(0), binding])
    }

    pub fn is_table(&self, id: Id, layout: &[(u32, LayoutEntry)]) -> bool {
        let Some(&variable) = self.variables.get(&id) else { return false };
        let is_offered = |(group, entry): &(u32, LayoutEntry)| {
            entry.count > 0 && self.stated_place(id) == Some([*group, entry.binding])
        };
        match self.resource(variable.ty) {
            Some(resource) => {
                resource.count.is_some_and(|count| count > MOST_BOUND_ONE_BY_ONE || layout.iter().any(is_offered))
            }
            None => self.block_of(variable.ty) != variable.ty && kind(self, variable) == BindingKind::StorageBuffer,
        }
    }
}

impl Reader<'_> {
    pub fn is_table(&self, id: Id) -> bool {
        self.spirv.is_table(id, self.layout)
    }
}

impl Builder<'_> {
    pub(super) fn table_of(&mut self, base: Ty) -> Ty {
        self.ty(TypeInner::BindingArray { base, size: ArraySize::Dynamic })
    }

    /// Every buffer of a table has this type, so that several declarations can share a binding.
    pub(super) fn buffer_in_table(&mut self) -> Ty {
        let ty = self.array_type(TypeInner::Scalar(Scalar::U32), None);
        let members = vec![StructMember { name: Some("words".into()), ty, binding: None, offset: 0 }];
        let inner = TypeInner::Struct { members, span: 4 };
        self.module.types.insert(naga::Type { name: Some("Buffer".into()), inner }, Default::default())
    }
}

impl Body<'_, '_> {
    /// Adds `each` for the element that a pointer stands for or, if its index is computed, a `switch` over them all.
    pub fn with_element(
        &mut self,
        pointer: &Pointer,
        each: &mut impl FnMut(&mut Self, Id, u32) -> Result<Option<Expr>>,
    ) -> Result<Option<Expr>> {
        let Root::Global(id) = pointer.root else {
            return Err(Error::not_portable("a texture or sampler in a variable"));
        };
        let count = self.reader.spirv.bound_apart(self.reader.variable(id)?).unwrap_or(1);
        let index = match pointer.path.first().map(|&index| self.reader.spirv.number(index).map_err(|_| index)) {
            None => return each(self, id, 0),
            _ if self.reader.is_table(id) => return each(self, id, 0),
            Some(Ok(element)) => return each(self, id, element.min(count - 1)),
            Some(Err(index)) => self.value(index)?,
        };
        let (selector, mut result, mut cases) = (self.b.convert(index, Scalar::U32), None, Vec::new());
        for element in 0..count {
            self.reader.spend(16)?;
            let (body, ()) = self.scoped(|this| {
                match (each(this, id, element)?, result) {
                    (Some(value), Some(variable)) => this.b.store(variable, value),
                    (value, _) => result = value.map(|value| this.b.hold("chosen", value)),
                }
                Ok(())
            })?;
            let value = if element + 1 == count { SwitchValue::Default } else { SwitchValue::U32(element) };
            cases.push(SwitchCase { value, body, fall_through: false });
        }
        self.b.push(Statement::Switch { selector, cases });
        Ok(result.map(|variable| self.b.load(variable)))
    }

    /// The variable or, if it is a table, the element that a path starts with.
    pub fn bound(&mut self, id: Id, element: u32, path: &[Id], wants_sampler: bool) -> Result<Expr> {
        let global = self.reader.global(&mut self.b, id, element, wants_sampler)?;
        let whole = self.b.global(global);
        if !self.reader.is_table(id) {
            return Ok(whole);
        }
        let slot = self.value(*path.first().ok_or_else(|| error!(Invalid, "a table has no value; index it"))?)?;
        let slot = self.b.convert(slot, Scalar::U32);
        Ok(self.b.element(whole, slot))
    }
}
