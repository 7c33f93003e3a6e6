//! Putting values together, and taking them apart.

use super::{binary::Instruction, function::Body};
use crate::{
    Result,
    ir::{Builder, Expr, Ty},
};
use naga::{Expression, SwizzleComponent};
use spirv::Op;

impl Body<'_, '_> {
    /// None if it is not such an instruction.
    pub fn composite(&mut self, it: Instruction) -> Result<Option<Expr>> {
        Ok(Some(match it.op {
            Op::Undef => self.ty(it.at(0)?).map(|ty| self.b.zero(ty))?,
            Op::CopyObject | Op::ExpectKHR => self.operand(it, 2)?,
            Op::CopyLogical => {
                let size = self.reader.spirv.data(it.at(0)?)?.layout.size();
                self.reader.spend(size as usize / 4)?;
                let (value, ty) = (self.operand(it, 2)?, self.ty(it.at(0)?)?);
                self.b.retyped(value, ty)
            }
            Op::CompositeConstruct if it.from(2).is_empty() => self.ty(it.at(0)?).map(|ty| self.b.zero(ty))?,
            Op::CompositeConstruct => {
                let parts = it.from(2).iter().map(|&part| self.value(part)).collect::<Result<_>>()?;
                self.ty(it.at(0)?).map(|ty| self.b.compose(ty, parts))?
            }
            Op::CompositeExtract => {
                let whole = self.operand(it, 2)?;
                it.from(3).iter().fold(whole, |base, &index| self.b.part(base, index))
            }
            Op::VectorExtractDynamic => {
                let (vector, index) = (self.operand(it, 2)?, self.index(it.at(3)?)?);
                self.b.element(vector, index)
            }
            Op::CompositeInsert => {
                let [part, whole] = self.operands(it, [None; 2])?;
                if let (Some(_), &[index @ 0..4]) = (self.b.shape(whole).0, it.from(4)) {
                    let components =
                        (0..).zip(self.b.components(whole)).map(|(at, old)| if at == index { part } else { old });
                    return Ok(Some(self.b.vector(components.collect())));
                }
                let copy = self.b.hold("copy", whole);
                let pointer = it.from(4).iter().fold(copy, |base, &index| self.b.part(base, index));
                self.b.store(pointer, part);
                self.b.load(copy)
            }
            Op::VectorInsertDynamic => {
                let ([whole, part], index) = (self.operands(it, [None; 2])?, self.index(it.at(4)?)?);
                let copy = self.b.hold("copy", whole);
                let pointer = self.b.element(copy, index);
                self.b.store(pointer, part);
                self.b.load(copy)
            }
            Op::VectorShuffle => {
                let [vector, other] = self.operands(it, [None; 2])?;
                let count = self.b.shape(vector).0.map_or(1, u32::from);
                let picks: Vec<_> = it.from(4).iter().map(|&index| if index == u32::MAX { 0 } else { index }).collect();
                match Builder::vector_size(picks.len() as u32).filter(|_| picks.iter().all(|&index| index < count)) {
                    Some(size) => {
                        let pattern =
                            [0, 1, 2, 3].map(|at| SwizzleComponent::from_index(picks.get(at).copied().unwrap_or(0)));
                        self.b.add(Expression::Swizzle { size, vector, pattern })
                    }
                    None => {
                        let pick = |&index: &u32| {
                            if index < count { self.b.part(vector, index) } else { self.b.part(other, index - count) }
                        };
                        let components = picks.iter().map(pick).collect();
                        self.b.vector(components)
                    }
                }
            }
            Op::Select => {
                let [condition, accept, reject] = self.operands(it, [None; 3])?;
                if self.b.type_of(accept).vector_size_and_scalar().is_some() {
                    return Ok(Some(self.b.select(condition, accept, reject)));
                }
                let chosen = self.b.hold("chosen", reject);
                self.b.when(condition, |b| b.store(chosen, accept));
                self.b.load(chosen)
            }
            _ => return Ok(None),
        }))
    }
}

impl Builder<'_> {
    /// The same parts in another type.
    fn retyped(&mut self, value: Expr, ty: Ty) -> Expr {
        if self.type_handle(value) == ty {
            return value;
        }
        let parts = (0..self.module.types[ty].inner.components().unwrap_or(0)).map(|index| {
            let (part, ty) = (self.part(value, index), self.part_type(ty, index));
            self.retyped(part, ty)
        });
        let parts = parts.collect();
        self.compose(ty, parts)
    }
}
