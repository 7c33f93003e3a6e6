//! Variables, loads, stores, atomics and barriers.

use super::{
    binary::{Id, Instruction},
    bindings::Words,
    function::{Body, Pointer, Reference, Root},
    malformed,
};
use crate::{
    Error, Result,
    ir::{
        Expr, Ty,
        words::{Buffer, Place},
    },
    limits,
};
use naga::{AtomicFunction, Barrier, Expression, Literal, Scalar, Statement, TypeInner};
use rhi_abi::Stages;
use spirv::{BuiltIn, Decoration, MemorySemantics, Op, Scope};

/// What a pointer points to.
enum Target {
    Direct(Expr),
    Words(Place),
}

impl Body<'_, '_> {
    /// Tells whether it was such an instruction.
    pub fn memory(&mut self, it: Instruction) -> Result<bool> {
        let spirv = self.reader.spirv;
        match it.op {
            Op::Variable => {
                let ty = self.ty(spirv.pointee(it.at(0)?)?)?;
                let variable = self.b.local(spirv.name((it.at(1)?, None)).unwrap_or("variable"), ty);
                if let Some(&init) = it.operands.get(3) {
                    let value = self.value(init)?;
                    self.b.store(variable, value);
                }
                self.refer(it.at(1)?, Reference::Pointer(Pointer { root: Root::Local(variable), path: Vec::new() }));
            }
            Op::AccessChain | Op::InBoundsAccessChain => {
                let mut pointer = self.pointer(it.at(2)?)?;
                pointer.path.extend(it.from(3));
                limits::check_type_depth(pointer.path.len().saturating_sub(2))?;
                self.refer(it.at(1)?, Reference::Pointer(pointer));
            }
            Op::Load if spirv.resource(it.at(0)?).is_some() => {
                let pointer = self.pointer(it.at(2)?)?;
                self.refer(it.at(1)?, Reference::Resource([pointer.clone(), pointer]));
            }
            Op::Load | Op::AtomicLoad => {
                let ty = self.ty(it.at(0)?)?;
                let value = self.load(it.at(2)?, ty)?;
                self.define(it.at(1)?, value);
            }
            Op::Store | Op::AtomicStore => {
                let value = it.at(if it.op == Op::Store { 1 } else { 3 })?;
                self.note_point_size(it.at(0)?, value)?;
                let value = self.value(value)?;
                self.store(it.at(0)?, value)?;
            }
            Op::CopyMemory => {
                let source = self.pointer(it.at(1)?)?;
                let source = self.direct(&source)?;
                let value = self.b.load(source);
                self.store(it.at(0)?, value)?;
            }
            Op::ArrayLength => {
                let length = match self.target(&self.pointer(it.at(2)?)?, 0)? {
                    Target::Direct(block) => {
                        let array = self.b.part(block, it.at(3)?);
                        self.b.add(Expression::ArrayLength(array))
                    }
                    Target::Words(block) => {
                        let total = self.b.add(Expression::ArrayLength(block.all()));
                        block.part(it.at(3)?)?.length(&mut self.b, total)?
                    }
                };
                self.define(it.at(1)?, length);
            }
            _ => return self.atomic(it),
        }
        Ok(true)
    }

    /// `element` chooses from an array of uniform buffers.
    fn target(&mut self, pointer: &Pointer, element: u32) -> Result<Target> {
        let spirv = self.reader.spirv;
        let known = |index: &Id| spirv.number(*index).ok();
        let mut path = &pointer.path[..];
        let mut target = match pointer.root {
            Root::Local(variable) => Target::Direct(variable),
            Root::Global(id) => {
                let contents = self.reader.contents(id)?;
                let layout = &spirv.data(contents)?.layout;
                match pointer.path.first().and_then(known) {
                    Some(member) => _ = self.reader.members.insert((id, member)),
                    None => self.reader.members.extend((0..layout.parts().min(8)).map(|member| (id, member))),
                }
                let all = self.bound(id, element, path, false)?;
                if contents != self.reader.variable(id)?.ty {
                    path.split_off_first()
                        .ok_or_else(|| error!(Invalid, "an array of buffers has no value; index it"))?;
                }
                let buffer = self.reader.words(id)?.map(|words| match words {
                    Words::Array if self.reader.is_table(id) => Buffer::Words(self.b.part(all, 0)),
                    Words::Array => Buffer::Words(all),
                    Words::Rows => Buffer::Rows(all),
                    Words::Fields => Buffer::Fields(all, layout.size() / 4),
                });
                buffer.map_or(Target::Direct(all), |buffer| Target::Words(Place::new(buffer, layout.clone())))
            }
        };
        for index in path {
            target = match (target, known(index)) {
                (Target::Words(place), Some(index)) => Target::Words(place.part(index)?),
                (Target::Words(place), None) => {
                    let index = self.value(*index)?;
                    Target::Words(place.element(&mut self.b, index)?)
                }
                (Target::Direct(base), number) => {
                    let ty = self.b.pointee(base);
                    let count = self.b.module.types[ty].inner.components();
                    match number.filter(|&number| count.is_some_and(|count| number < count)) {
                        Some(number) => Target::Direct(self.b.part(base, number)),
                        None => Target::Direct(self.index(*index).map(|index| self.b.element(base, index))?),
                    }
                }
            };
        }
        Ok(target)
    }

    pub fn direct(&mut self, pointer: &Pointer) -> Result<Expr> {
        match self.target(pointer, 0)? {
            Target::Direct(pointer) => Ok(pointer),
            Target::Words(_) => Err(Error::not_portable("OpCopyMemory from a buffer with this layout")),
        }
    }

    fn load(&mut self, pointer: Id, ty: Ty) -> Result<Expr> {
        let pointer = self.pointer(pointer)?;
        let load = |this: &mut Self, element| match this.target(&pointer, element)? {
            Target::Direct(pointer) => Ok(this.b.load(pointer)),
            Target::Words(place) => this.spend_on(&place).and_then(|()| place.read(&mut this.b, ty)),
        };
        match pointer.root {
            Root::Global(id) if self.reader.spirv.bound_apart(self.reader.variable(id)?).is_some() => {
                let value = self.with_element(&pointer, &mut |this, _, element| load(this, element).map(Some))?;
                value.ok_or_else(|| malformed("a buffer gives nothing"))
            }
            _ => load(self, 0),
        }
    }

    pub fn store(&mut self, pointer: Id, value: Expr) -> Result<()> {
        match self.target(&self.pointer(pointer)?, 0)? {
            Target::Direct(pointer) => self.b.store(pointer, value),
            Target::Words(place) => self.spend_on(&place).and_then(|()| place.write(&mut self.b, value))?,
        }
        Ok(())
    }

    fn spend_on(&mut self, place: &Place) -> Result<()> {
        limits::check_value_size(place.layout.size().into(), "one value")?;
        self.reader.spend(place.layout.size() as usize / 4)
    }

    fn note_point_size(&mut self, pointer: Id, value: Id) -> Result<()> {
        let (spirv, Pointer { root: Root::Global(id), path }) = (self.reader.spirv, self.pointer(pointer)?) else {
            return Ok(());
        };
        let member = (self.reader.variable(id)?.ty, path.first().and_then(|&index| spirv.number(index).ok()));
        if [(id, None), member]
            .iter()
            .any(|&it| spirv.decoration(it, Decoration::BuiltIn) == Some(BuiltIn::PointSize as u32))
        {
            self.reader.declared.sizes_points |= spirv.number(value).ok() != Some(1f32.to_bits());
        }
        Ok(())
    }

    fn atomic(&mut self, it: Instruction) -> Result<bool> {
        let mut fun = match it.op {
            Op::AtomicIAdd | Op::AtomicIIncrement => AtomicFunction::Add,
            Op::AtomicISub | Op::AtomicIDecrement => AtomicFunction::Subtract,
            Op::AtomicSMin | Op::AtomicUMin => AtomicFunction::Min,
            Op::AtomicSMax | Op::AtomicUMax => AtomicFunction::Max,
            Op::AtomicAnd => AtomicFunction::And,
            Op::AtomicOr => AtomicFunction::InclusiveOr,
            Op::AtomicXor => AtomicFunction::ExclusiveOr,
            Op::AtomicExchange | Op::AtomicCompareExchange => AtomicFunction::Exchange { compare: None },
            _ => return Ok(false),
        };
        let Target::Words(place) = self.target(&self.pointer(it.at(2)?)?, 0)? else {
            return Err(malformed("an atomic operation is not on a buffer or on shared memory"));
        };
        let pointer = place.pointer(&mut self.b)?;
        let word = self.b.pointee(pointer);
        let word =
            if self.b.module.types[word].inner == TypeInner::Atomic(Scalar::I32) { Scalar::I32 } else { Scalar::U32 };
        if word == Scalar::I32 && matches!(it.op, Op::AtomicUMin | Op::AtomicUMax) {
            return Err(Error::not_portable("a buffer with both signed and unsigned `atomicMin` or `atomicMax`"));
        }
        let value = match it.op {
            Op::AtomicIIncrement | Op::AtomicIDecrement => self.b.literal(None, Literal::U32(1)),
            Op::AtomicCompareExchange => {
                let compare = self.operand(it, 7)?;
                fun = AtomicFunction::Exchange { compare: Some(self.b.bitcast(compare, word)) };
                self.operand(it, 6)?
            }
            _ => self.operand(it, 5)?,
        };
        let value = self.b.bitcast(value, word);
        let mut old = self.b.atomic(pointer, fun, value);
        if it.op == Op::AtomicCompareExchange {
            old = self.b.part(old, 0);
        }
        let old = self.b.bitcast(old, self.reader.spirv.shape(it.at(0)?)?.0);
        self.define(it.at(1)?, old);
        Ok(true)
    }

    /// WGSL's barriers all wait, so one for memory alone is made part of one that follows it directly.
    pub fn barrier(&mut self, it: Instruction, after: &[Instruction]) -> Result<()> {
        let (spirv, waits) = (self.reader.spirv, it.op == Op::ControlBarrier);
        if self.reader.entry.stage != Stages::COMPUTE {
            return Err(Error::not_portable("a barrier outside a compute shader"));
        }
        if waits && spirv.number(it.at(0)?)? == Scope::Subgroup as u32 {
            self.b.push(Statement::ControlBarrier(Barrier::SUB_GROUP));
            return Ok(());
        }
        let semantics = MemorySemantics::from_bits_retain(spirv.number(it.at(if waits { 2 } else { 1 })?)?);
        let mut scope = self.flow.barrier.take().unwrap_or(Barrier::WORK_GROUP);
        scope |= if semantics.contains(MemorySemantics::UNIFORM_MEMORY) { Barrier::STORAGE } else { Barrier::empty() };
        scope |= if semantics.contains(MemorySemantics::IMAGE_MEMORY) { Barrier::TEXTURE } else { Barrier::empty() };
        let next = after.iter().find(|it| it.op != Op::Line).map(|it| it.op);
        match waits {
            true => self.b.push(Statement::ControlBarrier(scope)),
            false if matches!(next, Some(Op::ControlBarrier | Op::MemoryBarrier)) => self.flow.barrier = Some(scope),
            false => self.b.push(Statement::MemoryBarrier(scope)),
        }
        Ok(())
    }
}
