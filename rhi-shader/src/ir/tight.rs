//! Layouts in which each number is one word, and nothing is padded.

use super::Ty;
use crate::{Member, Struct, Type};
use naga::{ArraySize, FastHashMap, Module, TypeInner};
use std::sync::Arc;

#[derive(Default)]
pub(crate) struct TightLayouts(FastHashMap<Ty, Type>);

impl TightLayouts {
    pub fn of(&mut self, module: &Module, ty: Ty) -> Type {
        if let Some(known) = self.0.get(&ty) {
            return known.clone();
        }
        let layout = match module.types[ty].inner {
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                let element = Arc::new(self.of(module, base));
                Type::Array { stride: element.size(), element, count: Some(count.get()) }
            }
            TypeInner::Struct { ref members, .. } => {
                let mut whole = Struct { name: String::new(), members: Vec::new(), size: 0 };
                for member in members {
                    let (offset, ty) = (whole.size, self.of(module, member.ty));
                    whole.size = offset.saturating_add(ty.size());
                    whole.members.push(Member { name: String::new(), offset, ty });
                }
                Type::Struct(whole.into())
            }
            TypeInner::Matrix { columns, rows, .. } => {
                let (scalar, columns, rows) = (crate::Scalar::Float, columns.into(), rows.into());
                Type::Matrix { scalar, columns, rows, stride: 4 * rows, row_major: false }
            }
            ref other => {
                // Only the size counts.
                let scalar = crate::Scalar::Uint;
                other.components().map_or(Type::Scalar(scalar), |size| Type::Vector { scalar, size })
            }
        };
        self.0.entry(ty).or_insert(layout).clone()
    }
}
