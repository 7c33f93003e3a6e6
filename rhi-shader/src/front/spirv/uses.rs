//! What an entry point does with each global variable, on which the variable's type depends.

use super::{binary::Id, declarations::Declarations};
use crate::Result;
use naga::{FastHashMap, FastHashSet};
use spirv::Op;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Use {
    Any,
    Read,
    Write,
    Atomic,
    /// An atomic minimum or maximum.
    SignedOrder,
    Compare,
    /// A value that is loaded from it is not subtracted from another.
    NotSubtracted,
}

pub(super) struct Uses(FastHashSet<(Id, Use)>);

impl Uses {
    pub fn of(spirv: &Declarations, entry: Id) -> Result<Self> {
        // What each pointer, texture or sampler may come from.
        let mut origins = FastHashMap::<Id, Vec<Id>>::default();
        let (mut found, mut loads, mut subtracted) = (Vec::new(), Vec::new(), FastHashSet::default());
        let (mut functions, mut seen) = (vec![entry], FastHashSet::from_iter([entry]));
        while let Some(function) = functions.pop() {
            for it in spirv.function(function)?.blocks.values().flatten() {
                let mut note = |index, uses: &[Use]| {
                    found.extend(
                        it.at(index).iter().flat_map(|&id| uses.iter().chain([&Use::Any]).map(move |&kind| (id, kind))),
                    );
                };
                match it.op {
                    Op::Load => {
                        origins.entry(it.at(1)?).or_default().push(it.at(2)?);
                        loads.push(it.at(1)?);
                        note(2, &[]);
                    }
                    Op::AccessChain
                    | Op::InBoundsAccessChain
                    | Op::CopyObject
                    | Op::Image
                    | Op::SampledImage
                    | Op::ImageTexelPointer => {
                        let count = if it.op == Op::SampledImage { 2 } else { 1 };
                        origins.entry(it.at(1)?).or_default().extend(it.from(2).iter().take(count));
                    }
                    Op::FunctionCall => {
                        for ((parameter, _), argument) in spirv.function(it.at(2)?)?.parameters.iter().zip(it.from(3)) {
                            origins.entry(*parameter).or_default().push(*argument);
                        }
                        functions.extend(Some(it.at(2)?).filter(|&callee| seen.insert(callee)));
                    }
                    Op::ISub => _ = subtracted.insert(it.at(3)?),
                    Op::Store | Op::ImageWrite => note(0, &[Use::Write]),
                    Op::CopyMemory => {
                        [(0, Use::Write), (1, Use::Any)].into_iter().for_each(|(at, kind)| note(at, &[kind]))
                    }
                    // `modf` and `frexp` write through a pointer.
                    Op::ExtInst if matches!(it.at(3)?, 35 | 51) => note(5, &[Use::Write]),
                    Op::ArrayLength => note(2, &[]),
                    Op::ImageRead => note(2, &[Use::Read]),
                    Op::AtomicStore => note(0, &[Use::Write, Use::Atomic]),
                    Op::AtomicSMin | Op::AtomicSMax => note(2, &[Use::Write, Use::Atomic, Use::SignedOrder]),
                    op if (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(op as u32)) => {
                        note(2, &[Use::Write, Use::Atomic])
                    }
                    Op::ImageSampleDrefImplicitLod
                    | Op::ImageSampleDrefExplicitLod
                    | Op::ImageSampleProjDrefImplicitLod
                    | Op::ImageSampleProjDrefExplicitLod
                    | Op::ImageDrefGather => note(2, &[Use::Compare]),
                    _ => {}
                }
            }
        }
        found
            .extend(loads.into_iter().filter(|load| !subtracted.contains(load)).map(|load| (load, Use::NotSubtracted)));
        let mut uses = FastHashSet::default();
        while let Some((id, kind)) = found.pop() {
            if uses.insert((id, kind)) {
                found.extend(origins.get(&id).into_iter().flatten().map(|&origin| (origin, kind)));
            }
        }
        Ok(Self(uses))
    }

    pub fn pass_on(&mut self, from: Id, to: Id) {
        for kind in [Use::Read, Use::Write, Use::Atomic, Use::SignedOrder, Use::Compare] {
            if self.has(from, kind) {
                self.0.insert((to, kind));
            }
        }
    }

    pub fn has(&self, variable: Id, kind: Use) -> bool {
        self.0.contains(&(variable, kind))
    }
}
