//! Types, constants and global variables, each declared when it is first used.

use super::{
    Item, Shape, Writer, lacking,
    value::{Form, Value, call},
};
use crate::{
    Result,
    back::glsl::names::{IMMEDIATES, identifier},
    ir::{Expr, Global, Ty},
};
use naga::{
    AddressSpace, ArraySize, Barrier, Constant, Expression, Handle, Literal, MemoryDecorations, Scalar, ShaderStage,
    StorageAccess, StructMember, TypeInner,
};

pub(super) fn member_name(members: &[StructMember], index: usize) -> String {
    identifier(members[index].name.as_deref(), index)
}

pub(super) fn literal(literal: Literal) -> Result<Value> {
    let text = match literal {
        Literal::F32(value) if value.is_finite() => format!("{value:?}"),
        Literal::F32(value) => format!("uintBitsToFloat({}u)", value.to_bits()),
        Literal::U32(value) => format!("{value}u"),
        Literal::I32(i32::MIN) => "-2147483647 - 1".into(),
        Literal::I32(value) => value.to_string(),
        Literal::Bool(value) => value.to_string(),
        other => return Err(lacking(other)),
    };
    Ok(Value::new(if text.starts_with('-') { format!("({text})") } else { text }, Form::Plain))
}

/// A scalar, or a vector of it.
pub(super) fn splat(shape: Shape, scalar: Value) -> Value {
    if shape.size.is_none() {
        return scalar;
    }
    let form = scalar.form.min(Form::Call);
    let whole = Value::call(shape, &[&scalar]);
    Value { form, parts: vec![scalar], ..whole }
}

impl Writer<'_> {
    pub(super) fn number_type(ty: &TypeInner) -> Result<String> {
        match *ty {
            TypeInner::Scalar(scalar) | TypeInner::Atomic(scalar) => Ok(Shape { size: None, scalar }.to_string()),
            TypeInner::Vector { size, scalar } => Ok(Shape { size: Some(size), scalar }.to_string()),
            TypeInner::Matrix { columns, rows, .. } => Ok(format!("mat{}x{}", columns as u8, rows as u8)),
            ref other => Err(lacking(other)),
        }
    }

    /// The type of the innermost elements, and the sizes of the arrays around them.
    fn type_and_sizes(&mut self, ty: Ty) -> Result<(String, String)> {
        let naga::Type { name, inner } = &self.module.types[ty];
        match *inner {
            TypeInner::Array { base, size, .. } => {
                let count = if let ArraySize::Constant(count) = size { count.to_string() } else { String::new() };
                self.type_and_sizes(base).map(|(element, sizes)| (element, format!("[{count}]{sizes}")))
            }
            TypeInner::Struct { ref members, .. } => {
                let name = self.once(Item::Struct(ty), |this| {
                    let (name, members) = (this.new_name(name.as_deref()), this.members(members)?);
                    let declaration = format!("struct {name} {members}");
                    match this.is_interface(ty) {
                        true => this.interface_structs.push((name.clone(), declaration + ";\n")),
                        false => this.declare(declaration),
                    }
                    Ok(name)
                });
                Ok((name?, String::new()))
            }
            ref other => Ok((Self::number_type(other)?, String::new())),
        }
    }

    fn members(&mut self, members: &[StructMember]) -> Result<String> {
        let mut text = String::from("{\n");
        for (index, member) in members.iter().enumerate() {
            text.extend(["\t", &self.typed(member.ty, &member_name(members, index))?, ";\n"]);
        }
        Ok(text + "}")
    }

    pub(super) fn type_name(&mut self, ty: Ty) -> Result<String> {
        self.type_and_sizes(ty).map(|(element, sizes)| element + &sizes)
    }

    /// What declares a name to be of a type.
    pub(super) fn typed(&mut self, ty: Ty, name: &str) -> Result<String> {
        self.type_and_sizes(ty).map(|(element, sizes)| format!("{element} {name}{sizes}"))
    }

    pub(super) fn compose(&mut self, ty: Ty, parts: Vec<Value>) -> Result<Value> {
        let whole = Value::call(self.type_name(ty)?, &Vec::from_iter(&parts));
        let life = parts.iter().map(|part| part.life).max().unwrap_or(whole.life);
        let is_plain = parts.iter().all(|part| part.form == Form::Plain);
        Ok(match self.module.types[ty].inner {
            TypeInner::Struct { .. } => {
                Value { form: if is_plain { Form::Plain } else { Form::Call }, life, parts, ..whole }
            }
            TypeInner::Vector { .. } if is_plain && life == whole.life => Value { form: Form::Plain, ..whole },
            _ => whole.lasting(life),
        })
    }

    /// What follows the name of a variable with this first value. A pass zeroes large ones.
    pub(super) fn start(&mut self, value: Option<Value>, ty: Ty) -> Result<String> {
        Ok(match value {
            Some(value) => format!(" = {}", value.text),
            None if crate::pass::zero_variables::is_large(&self.sizes, ty) => String::new(),
            None => format!(" = {}", self.zero(ty)?.text),
        })
    }

    pub(super) fn zero(&mut self, ty: Ty) -> Result<Value> {
        let inner = &self.module.types[ty].inner;
        let parts = match *inner {
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => vec![(base, count.get() as usize)],
            TypeInner::Struct { ref members, .. } => members.iter().map(|member| (member.ty, 1)).collect(),
            TypeInner::Matrix { .. } => return Ok(call!("{}(0.0)", Self::number_type(inner)?)),
            _ => {
                let (size, scalar) = inner.vector_size_and_scalar().ok_or_else(|| lacking(inner))?;
                let zero = literal(Literal::zero(scalar).ok_or_else(|| lacking(scalar))?)?;
                return Ok(splat(Shape { size, scalar }, zero));
            }
        };
        self.named_constant(Item::Zero(ty), Some("zero"), ty, |this| {
            let mut zeroes = Vec::new();
            for (part, count) in parts {
                zeroes.extend(std::iter::repeat_n(this.zero(part)?, count));
            }
            this.compose(ty, zeroes)
        })
    }

    pub(super) fn constant(&mut self, constant: Handle<Constant>) -> Result<Value> {
        let Constant { ref name, ty, init } = self.module.constants[constant];
        if self.module.types[ty].inner.vector_size_and_scalar().is_some() {
            return self.initialiser(init);
        }
        self.named_constant(Item::Constant(constant), name.as_deref(), ty, |this| this.initialiser(init))
    }

    fn named_constant(
        &mut self,
        item: Item,
        wanted: Option<&str>,
        ty: Ty,
        value: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Value> {
        let name = self.once(item, |this| {
            let (name, value) = (this.new_name(wanted), value(this)?);
            let declaration = this.typed(ty, &name)?;
            this.declare(format_args!("const {declaration} = {}", value.text));
            Ok(name)
        });
        Ok(Value::new(name?, Form::Plain))
    }

    /// One of the module's own expressions.
    fn initialiser(&mut self, value: Expr) -> Result<Value> {
        match self.module.global_expressions[value] {
            Expression::Literal(value) => literal(value),
            Expression::Constant(constant) => self.constant(constant),
            Expression::ZeroValue(ty) => self.zero(ty),
            Expression::Compose { ty, ref components } => {
                let parts = components.iter().map(|&part| self.initialiser(part)).collect::<Result<_>>()?;
                self.compose(ty, parts)
            }
            Expression::Splat { size, value } => {
                let scalar = match self.module.global_expressions[value] {
                    Expression::Literal(literal) => Some(literal.scalar()),
                    Expression::Constant(it) => self.module.types[self.module.constants[it].ty].inner.scalar(),
                    Expression::ZeroValue(ty) => self.module.types[ty].inner.scalar(),
                    _ => None,
                };
                Ok(splat(Shape { size: Some(size), scalar: scalar.unwrap_or(Scalar::F32) }, self.initialiser(value)?))
            }
            ref other => Err(lacking(other)),
        }
    }

    /// Stages share the names of their resources, and need not agree on their types.
    pub(super) fn resource_name(&mut self, variable: Global) -> String {
        let stage = if self.stage() == ShaderStage::Vertex { "v" } else { "" };
        self.new_name(self.module.global_variables[variable].name.as_deref()) + stage
    }

    pub(super) fn variable(&mut self, variable: Global) -> Result<String> {
        let naga::GlobalVariable { ref name, space, ty, init, .. } = self.module.global_variables[variable];
        if space == AddressSpace::Immediate {
            return self.once(Item::Immediates, |this| {
                this.declare(format_args!("uniform uvec4 {IMMEDIATES}[{}]", this.target.immediate_rows));
                Ok(IMMEDIATES.into())
            });
        }
        self.once(Item::Variable(variable), |this| {
            if matches!(space, AddressSpace::Uniform | AddressSpace::Storage { .. }) {
                return this.buffer(variable);
            }
            let name = this.new_name(name.as_deref());
            let declaration = this.typed(ty, &name)?;
            match space {
                AddressSpace::WorkGroup => this.declare(format_args!("shared {declaration}")),
                AddressSpace::Private => {
                    let value = init.map(|init| this.initialiser(init)).transpose()?;
                    let start = this.start(value, ty)?;
                    this.declare(format_args!("{declaration}{start}"));
                }
                other => return Err(lacking(other)),
            }
            Ok(name)
        })
    }

    fn buffer(&mut self, buffer: Global) -> Result<String> {
        let naga::GlobalVariable { space, ty, memory_decorations, .. } = self.module.global_variables[buffer];
        let (name, slot) = (self.resource_name(buffer), self.target.locate(self.module, buffer)?.1);
        let contents = match &self.module.types[ty].inner {
            // Only a block can end in an array of no size.
            inner @ TypeInner::Struct { members, .. } if inner.is_dynamically_sized(&self.module.types) => {
                format!("{} {name}", self.members(members)?)
            }
            _ => format!("{{ {}; }}", self.typed(ty, &name)?),
        };
        let (layout, kind) = match space {
            AddressSpace::Storage { mut access } => {
                if self.target.hides_readonly {
                    access |= StorageAccess::STORE;
                }
                let is_shared =
                    self.shared.contains(Barrier::STORAGE) || memory_decorations.contains(MemoryDecorations::COHERENT);
                ("std430", qualifiers(access | StorageAccess::LOAD, is_shared) + "buffer")
            }
            _ => ("std140", "uniform".into()),
        };
        self.declare(format_args!("layout({layout}, binding = {slot}) {kind} {name}_block {contents}"));
        Ok(name)
    }

    /// It is asked for once and first: llvmpipe 25 gets wrong one that is first asked for in a branch inside a loop.
    pub(super) fn length(&mut self, array: Expr) -> Result<Value> {
        let (expressions, mut root) = (&self.frame.function.expressions, array);
        if let Expression::AccessIndex { base, .. } = expressions[root] {
            root = base;
        }
        let Expression::GlobalVariable(buffer) = expressions[root] else { return Err(lacking(&expressions[root])) };
        let name = self.once(Item::Length(buffer), |this| {
            let (name, array) = (this.new_name(Some("length")), this.get(array)?);
            this.declare(format_args!("uint {name}"));
            this.prologue += &format!("\t{name} = uint({array}.length());\n");
            Ok(name)
        });
        name.map(Value::variable)
    }
}

/// Those of a storage buffer or texture, each with a space after it.
pub(super) fn qualifiers(access: StorageAccess, is_shared: bool) -> String {
    let all = [
        (is_shared, "coherent "),
        (!access.contains(StorageAccess::STORE), "readonly "),
        (!access.contains(StorageAccess::LOAD), "writeonly "),
    ];
    all.into_iter().filter_map(|(applies, word)| applies.then_some(word)).collect()
}
