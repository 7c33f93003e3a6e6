//! A function's values, and its calls.
//!
//! A value may be used wherever its block dominates, but in the IR only within that block's braces. One that is used
//! outside them is noted, and the function is then read again with a variable for it.

use super::{
    Reader,
    binary::{Id, Instruction},
    declarations::Function,
    flow::Flow,
    malformed,
    types::Declaration,
};
use crate::{
    Error, Result,
    ir::{Builder, Expr, Ty},
    limits,
};
use naga::{AddressSpace, Block, FastHashMap, FastHashSet, FunctionResult, Handle, Module, Span, TypeInner};
use spirv::{Op, StorageClass};

/// A variable and the indices into it, which are evaluated at each use.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Pointer {
    pub root: Root,
    pub path: Vec<Id>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Root {
    Global(Id),
    /// A local variable or an argument.
    Local(Expr),
}

/// What is not data, and so has no expression.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Reference {
    Pointer(Pointer),
    /// The variables of a texture and of a sampler. Only one may matter.
    Resource([Pointer; 2]),
}

#[derive(Clone)]
pub(super) enum Value {
    /// With the scope that it was evaluated in.
    Data(Expr, usize),
    /// In this variable.
    Held(Expr),
    Reference(Reference),
    /// A pointer to a texel, as its image and its coordinates.
    Texel([Id; 2]),
    /// WGSL has nothing that gives it.
    OldTexel,
    /// A 16-bit integer, as a `u32`.
    Short(Expr),
    /// A 16-bit float, as an `f32`.
    Half(Expr),
}

/// A function, and each of its parameters that refers to a global variable. It is read once for each such set.
pub(super) type Call = (Id, Vec<Option<Reference>>);

pub(super) struct Body<'r, 'a> {
    pub reader: &'r mut Reader<'a>,
    pub b: Builder<'r>,
    pub source: &'a Function<'a>,
    pub flow: Flow,
    pub values: FastHashMap<Id, Value>,
    /// Whether each scope so far is still open.
    scopes: Vec<bool>,
    scope: usize,
    escaping: &'r mut FastHashSet<Id>,
}

/// A computed index in a [`Call`] is an argument, with an id that no module has.
const FIRST_INDEX_ARGUMENT: Id = 1 << 31;

impl Reference {
    fn indices(&mut self) -> impl Iterator<Item = &mut Id> {
        let pointers = match self {
            Self::Pointer(pointer) => std::slice::from_mut(pointer),
            Self::Resource(pair) => pair,
        };
        pointers.iter_mut().flat_map(|pointer| &mut pointer.path)
    }
}

impl Reader<'_> {
    pub fn spend(&mut self, operations: usize) -> Result<()> {
        self.operations += operations;
        limits::check_operations(self.operations)
    }

    pub fn function(&mut self, module: &mut Module, call: Call) -> Result<Handle<naga::Function>> {
        if let Some(&function) = self.functions.get(&call) {
            return Ok(function);
        }
        limits::check_call_depth(self.calls_deep)?;
        self.calls_deep += 1;
        let mut escaping = FastHashSet::default();
        let mut function = self.read_function(module, &call, &mut escaping)?;
        if !escaping.is_empty() {
            function = self.read_function(module, &call, &mut escaping)?;
        }
        self.calls_deep -= 1;
        let function = module.functions.append(function, Span::UNDEFINED);
        self.functions.insert(call, function);
        Ok(function)
    }

    fn read_function(
        &mut self,
        module: &mut Module,
        (id, bound): &Call,
        escaping: &mut FastHashSet<Id>,
    ) -> Result<naga::Function> {
        let (spirv, source) = (self.spirv, self.spirv.function(*id)?);
        let name = Some(spirv.name((*id, None)).unwrap_or("function").into());
        let b = Builder::new(module, naga::Function { name, ..Default::default() });
        let (flow, values) = Default::default();
        let mut body = Body { reader: self, b, source, flow, values, scopes: vec![true], scope: 0, escaping };
        if !matches!(spirv.declaration(source.result)?, Declaration::Void) {
            body.b.function.result = Some(FunctionResult { ty: body.ty(source.result)?, binding: None });
        }
        for (&(id, ty), bound) in source.parameters.iter().zip(bound) {
            body.parameter(id, ty, bound.clone())?;
        }
        body.blocks()?;
        Ok(body.b.finish())
    }
}

impl Body<'_, '_> {
    pub fn ty(&mut self, id: Id) -> Result<Ty> {
        self.reader.value_type(&mut self.b, id)
    }

    fn parameter(&mut self, id: Id, ty: Id, bound: Option<Reference>) -> Result<()> {
        let name = self.reader.spirv.name((id, None)).unwrap_or("value");
        match (bound, self.reader.spirv.declaration(ty)?) {
            (Some(mut reference), _) => {
                for &mut index in reference.indices().filter(|index| **index >= FIRST_INDEX_ARGUMENT) {
                    let ty = self.b.ty(TypeInner::Scalar(naga::Scalar::U32));
                    let argument = self.b.argument("index", ty, None);
                    self.define(index, argument);
                }
                self.refer(id, reference);
            }
            (None, &Declaration::Pointer(StorageClass::Function, pointee)) => {
                let base = self.ty(pointee)?;
                let ty = self.b.ty(TypeInner::Pointer { base, space: AddressSpace::Function });
                let root = Root::Local(self.b.argument(name, ty, None));
                self.refer(id, Reference::Pointer(Pointer { root, path: Vec::new() }));
            }
            (None, _) => {
                let ty = self.ty(ty)?;
                let argument = self.b.argument(name, ty, None);
                self.define(id, argument);
            }
        }
        Ok(())
    }

    fn call(&mut self, it: Instruction) -> Result<()> {
        let (mut bound, mut arguments) = (Vec::new(), Vec::new());
        for &argument in it.from(3) {
            let mut reference = self.reference(argument);
            match &mut reference {
                None => arguments.push(self.value(argument)?),
                Some(Reference::Pointer(pointer @ Pointer { root: Root::Local(_), .. })) => {
                    arguments.push(self.direct(pointer)?);
                    reference = None;
                }
                Some(reference) => {
                    for index in reference
                        .indices()
                        .filter(|index| !self.reader.spirv.constants.contains_key(&**index))
                        .collect::<Vec<_>>()
                    {
                        let value =
                            self.value(std::mem::replace(index, FIRST_INDEX_ARGUMENT + arguments.len() as u32))?;
                        arguments.push(self.b.convert(value, naga::Scalar::U32));
                    }
                }
            }
            bound.push(reference);
        }
        let function = self.reader.function(self.b.module, (it.at(2)?, bound))?;
        if let Some(result) = self.b.call(function, arguments) {
            self.define(it.at(1)?, result);
        }
        Ok(())
    }

    /// The block that `fill` adds, whose values end with it.
    pub fn scoped<T>(&mut self, fill: impl FnOnce(&mut Self) -> Result<T>) -> Result<(Block, T)> {
        let (outer_block, outer) = (self.b.enter(), std::mem::replace(&mut self.scope, self.scopes.len()));
        self.scopes.push(true);
        let outcome = fill(self)?;
        self.scopes[std::mem::replace(&mut self.scope, outer)] = false;
        Ok((self.b.leave(outer_block), outcome))
    }

    pub fn define(&mut self, id: Id, value: Expr) {
        if let Some(&Value::Held(variable)) = self.values.get(&id) {
            return self.b.store(variable, value);
        }
        let value = match self.escaping.contains(&id) {
            true => Value::Held(self.b.hold("kept", value)),
            false => Value::Data(value, self.scope),
        };
        self.values.insert(id, value);
    }

    pub fn refer(&mut self, id: Id, reference: Reference) {
        self.values.insert(id, Value::Reference(reference));
    }

    pub fn value(&mut self, id: Id) -> Result<Expr> {
        match self.values.get(&id) {
            Some(&Value::Data(value, scope)) => {
                if !self.scopes[scope] {
                    self.escaping.insert(id);
                }
                Ok(value)
            }
            Some(&Value::Held(variable)) => Ok(self.b.load(variable)),
            Some(Value::Reference(_)) => Err(Error::not_portable("a choice between textures, samplers or pointers")),
            Some(Value::Texel(_)) => Err(malformed("a pointer to a texel is used as a value")),
            Some(Value::OldTexel) => Err(Error::not_portable("the result of an atomic operation on an image")),
            Some(Value::Short(_)) => Err(Error::not_portable("an integer of 16 bits")),
            Some(&Value::Half(float)) => Ok(self.b.convert(float, naga::Scalar::F16)),
            None => self.reader.constant(&mut self.b, id),
        }
    }

    pub fn operand(&mut self, it: Instruction, index: usize) -> Result<Expr> {
        self.value(it.at(index)?)
    }

    /// An index, which in the IR has 32 bits.
    pub fn index(&mut self, id: Id) -> Result<Expr> {
        let value = self.value(id)?;
        Ok(if self.b.shape(value).1.width == 8 { self.b.convert(value, naga::Scalar::U32) } else { value })
    }

    pub fn reference(&self, id: Id) -> Option<Reference> {
        match self.values.get(&id) {
            Some(Value::Reference(reference)) => Some(reference.clone()),
            None if self.reader.spirv.variables.contains_key(&id) => {
                Some(Reference::Pointer(Pointer { root: Root::Global(id), path: Vec::new() }))
            }
            _ => None,
        }
    }

    /// One that neither branches nor ends a block.
    pub fn instruction(&mut self, it: Instruction) -> Result<()> {
        let spirv = self.reader.spirv;
        match it.op {
            Op::Nop | Op::NoLine | Op::AssumeTrueKHR | Op::SelectionMerge | Op::LoopMerge => {}
            Op::Line => {
                self.b.span = spirv.lines.get((it.at(1)? as usize).wrapping_sub(1)).copied().unwrap_or_default()
            }
            Op::ExtInst
                if spirv
                    .imports
                    .get(&it.at(2)?)
                    .is_some_and(|set| set.starts_with("NonSemantic.") || set.contains("DebugInfo")) => {}
            Op::FunctionCall => self.call(it)?,
            Op::ImageTexelPointer => _ = self.values.insert(it.at(1)?, Value::Texel([it.at(2)?, it.at(3)?])),
            _ if (Op::AtomicLoad as u32..=Op::AtomicXor as u32).contains(&(it.op as u32))
                && let Some(&Value::Texel(texel)) = self.values.get(&it.at(2)?) =>
            {
                self.texel_atomic(it, texel)?;
                self.values.insert(it.at(1)?, Value::OldTexel);
            }
            Op::CopyObject if let Some(reference) = self.reference(it.at(2)?) => self.refer(it.at(1)?, reference),
            _ if self.memory(it)? || self.image(it)? || self.subgroup(it)? || self.half_bits(it)? => {}
            _ => {
                let value = self.arithmetic(it)?.ok_or_else(|| refusal(it.op))?;
                self.define(it.at(1)?, value);
            }
        }
        Ok(())
    }

    pub fn pointer(&self, id: Id) -> Result<Pointer> {
        match self.reference(id) {
            Some(Reference::Pointer(pointer)) => Ok(pointer),
            _ if self.values.contains_key(&id) => Err(Error::not_portable("a buffer reference")),
            _ => Err(malformed(format_args!("%{id} is no pointer"))),
        }
    }
}

/// Names an instruction by what its author wrote.
fn refusal(op: Op) -> Error {
    let name = format!("{op:?}");
    let kinds = [
        ("Group", "this subgroup or wave operation"),
        ("Subgroup", "this subgroup or wave operation"),
        ("ImageSparse", "a sparse texture"),
        ("ImageQueryLod", "`textureQueryLod` or `CalculateLevelOfDetail`"),
        ("AtomicF", "an atomic operation on a float"),
        ("IsHelperInvocation", "`helperInvocationEXT` or `IsHelperLane`"),
        ("BeginInvocationInterlock", "a fragment shader interlock"),
        ("ConvertUToPtr", "a buffer reference"),
    ];
    let kind = kinds.iter().find(|(prefix, _)| name.starts_with(prefix)).map_or("this instruction", |(_, kind)| kind);
    Error::not_portable(format_args!("{kind} (Op{name})"))
}
