//! The initialisers of OpenGL's loose uniforms.

use super::{Reflection, Type};
use crate::front::glsl::LOOSE_UNIFORMS;
use naga::FastHashMap;

/// The type and bytes of each uniform that has one, by its name. The shader need not use it.
#[derive(Clone, Default)]
pub(crate) struct InitialValues(pub FastHashMap<String, (Type, Vec<u8>)>);

impl InitialValues {
    /// Gives them to the uniforms of a stage that have the same names and types.
    pub fn give_to(&self, stage: &mut Reflection) {
        let Some(loose) = stage.resources.iter_mut().find(|resource| resource.name == LOOSE_UNIFORMS) else { return };
        let Some(Type::Struct(block)) = &loose.ty else { return };
        for member in &block.members {
            if let Some((_, value)) = self.0.get(&member.name).filter(|(ty, _)| *ty == member.ty) {
                let bytes = loose.initial_bytes.get_or_insert_with(|| vec![0; loose.entry.min_size as usize]);
                bytes.iter_mut().skip(member.offset as usize).zip(value).for_each(|(byte, value)| *byte = *value);
            }
        }
    }
}
