//! Making well-typed expressions.

use super::{
    evaluate::Machine,
    operations::{Call, OPERATIONS, Operation, REMAINDER},
    syntax::*,
    types::{Kind, Member, Struct, Type},
};
use fastrand::Rng;
use std::rc::Rc;

pub struct Maker {
    pub rng: Rng,
    pub program: Program,
    pub visible: Vec<Rc<Variable>>,
    /// How many of the program's functions may be called here.
    pub callable: usize,
    variables: usize,
}

/// Where a type must be able to lie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Anywhere,
    Storage,
    Uniform,
    Immediate,
}

/// Whether WGSL allows it, as far as its constant operands decide that.
pub fn is_allowed(operation: &Operation, result: &Type, operands: &[Expression]) -> bool {
    let Some((first, allows)) = operation.constants else { return true };
    let value = |operand: &Expression| match operand.is_constant() {
        true => Machine::default().value(operand),
        false => Some(vec![0.0; operand.ty.scalars()]),
    };
    let (types, values) =
        (operands.iter().map(|it| &it.ty).collect(), operands.iter().map(value).collect::<Option<_>>());
    !operands[first..].iter().all(Expression::is_constant)
        || values.is_some_and(|values| allows(&Call { result, types, values }))
}

impl Expression {
    /// Whether none of its parts is an error in a constant, given that none of its operands' is.
    pub fn is_valid(&self) -> bool {
        let is_allowed = if let Node::Apply(it) = self.node { is_allowed(it, &self.ty, &self.operands) } else { true };
        is_allowed && (!self.is_constant() || Machine::default().value(self).is_some())
    }
}

impl Maker {
    pub fn new(seed: u64) -> Self {
        Self { rng: Rng::with_seed(seed), program: Program::default(), visible: Vec::new(), callable: 0, variables: 0 }
    }

    pub fn one_in(&mut self, count: u8) -> bool {
        self.rng.u8(..count) == 0
    }

    pub fn variable(&mut self, ty: &Type, role: Role, is_exact: bool) -> Rc<Variable> {
        self.variables += 1;
        Rc::new(Variable { number: self.variables - 1, ty: ty.clone(), role, is_exact })
    }

    /// A scalar, vector or matrix.
    pub fn plain_type(&mut self, home: Home) -> Type {
        let kinds = [Kind::F32, Kind::F32, Kind::I32, Kind::U32, Kind::Bool];
        let kind = kinds[self.rng.usize(..if home == Home::Anywhere { 5 } else { 4 })];
        match self.rng.u8(..8) {
            0 => Type::Matrix(self.rng.usize(2..=4), self.rng.usize(2..=4)),
            1..4 => Type::scalar(kind),
            _ => Type::Vector(kind, self.rng.usize(2..=4)),
        }
    }

    pub fn new_type(&mut self, home: Home, depth: u32) -> Type {
        match self.rng.u8(..4) {
            0 if depth > 0 && home != Home::Immediate => {
                let element = self.new_type(home, depth - 1);
                let fits = home != Home::Uniform || element.size().next_multiple_of(element.align()).is_multiple_of(16);
                if fits { Type::Array(element.into(), self.rng.usize(1..=3)) } else { element }
            }
            1 if depth > 0 => self.new_struct(home, depth - 1),
            _ => self.plain_type(home),
        }
    }

    pub fn new_struct(&mut self, home: Home, depth: u32) -> Type {
        let mut members = Vec::new();
        for _ in 0..self.rng.usize(1..=4) {
            let ty = self.new_type(home, depth);
            // In a uniform buffer, an array or struct starts a row, and so does what follows a struct.
            let takes_rows = home == Home::Uniform && matches!(ty, Type::Array(..) | Type::Struct(_));
            let align = (takes_rows || self.one_in(6)).then(|| ty.align().max(16) << self.rng.u8(..2));
            let size = self.one_in(6).then(|| ty.size() + self.rng.usize(..6) * 4);
            let size = if takes_rows { Some(size.unwrap_or(ty.size()).next_multiple_of(16)) } else { size };
            members.push(Member { ty, align, size });
        }
        let made = Rc::new(Struct { number: self.program.structs.len(), members });
        self.program.structs.push(made.clone());
        Type::Struct(made)
    }

    /// A type that is plain, or is that of something in sight or of a part of it.
    pub fn familiar_type(&mut self) -> Type {
        let Some(variable) = self.rng.choice(&self.visible).filter(|_| self.rng.bool()) else {
            return self.plain_type(Home::Anywhere);
        };
        let mut ty = variable.ty.clone();
        while let Some(part) = self.rng.choice(ty.parts()).filter(|_| ty.scalars() > 24 || self.rng.bool()) {
            ty = part;
        }
        ty
    }

    pub fn expression(&mut self, ty: &Type, depth: u32) -> Expression {
        loop {
            let made = match (self.rng.u8(..16), depth.checked_sub(1)) {
                (0..8, Some(depth)) => self.operation(ty, depth, true),
                (8, Some(depth)) => self.part_of_a_value(ty, depth),
                (9 | 10, Some(depth)) => self.call(ty, depth),
                (11 | 12, _) => Some(self.construct(ty, depth.saturating_sub(1))),
                _ => self.place(ty, depth, |_| true),
            };
            if let Some(made) = made.filter(Expression::is_valid) {
                return made;
            }
        }
    }

    pub fn operation(&mut self, ty: &Type, depth: u32, is_exact: bool) -> Option<Expression> {
        let operations = OPERATIONS.iter().filter(|operation| operation.is_exact == is_exact);
        let fitting = operations.filter_map(|it| Some((*it, (it.arguments)(ty, &mut self.rng)?))).collect::<Vec<_>>();
        let (operation, types) = self.rng.choice(fitting)?;
        Some(Expression::new(ty, Node::Apply(operation), types.iter().map(|ty| self.expression(ty, depth))))
    }

    fn construct(&mut self, ty: &Type, depth: u32) -> Expression {
        let parts = match *ty {
            _ if self.one_in(8) || ty.scalars() > 24 => Vec::new(),
            Type::Vector(kind, 1) => {
                let (value, is_abstract) = (kind.random(&mut self.rng), self.rng.bool());
                return Expression::new(ty, Node::Literal { value, is_abstract }, []);
            }
            Type::Vector(kind, _) if self.one_in(5) => vec![Type::scalar(kind)],
            Type::Vector(kind, mut left) => {
                let most = if self.one_in(8) { left } else { left - 1 };
                let mut next = || (left > 0).then(|| self.rng.usize(1..=left.min(most))).inspect(|size| left -= size);
                std::iter::from_fn(|| next().map(|size| Type::Vector(kind, size))).collect()
            }
            Type::Matrix(..) if self.one_in(3) => vec![Type::scalar(Kind::F32); ty.scalars()],
            _ => ty.parts(),
        };
        let depth = if parts.len() > 4 { 0 } else { depth };
        Expression::new(ty, Node::Construct, parts.iter().map(|part| self.expression(part, depth)))
    }

    fn part_of_a_value(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let count = self.rng.usize(2..=4);
        let whole = match *ty {
            Type::Vector(Kind::F32, rows @ 2..) if self.one_in(4) => Type::Matrix(count, rows),
            Type::Vector(kind, size) if !self.one_in(4) => {
                let whole = self.expression(&Type::Vector(kind, count), depth);
                let picks = (0..size).map(|_| self.rng.usize(..count)).collect();
                return Some(match size {
                    1 => self.descend(whole, ty, depth),
                    _ => Expression::new(ty, Node::Swizzle(picks), [whole]),
                });
            }
            _ if ty.scalars() > 8 => return None,
            _ => Type::Array(ty.clone().into(), count),
        };
        let whole = self.expression(&whole, depth);
        Some(self.descend(whole, ty, depth))
    }

    /// A variable that `admits` takes, or a part of one.
    pub fn place(&mut self, ty: &Type, depth: u32, admits: impl Fn(&Role) -> bool) -> Option<Expression> {
        let fitting = self.visible.iter().filter(|it| it.is_exact && admits(&it.role) && it.ty.contains(ty));
        let variable = Expression::name(self.rng.choice(fitting.collect::<Vec<_>>())?);
        Some(self.descend(variable, ty, depth))
    }

    /// As [`Self::place`], for its address, which a vector's component does not have.
    pub fn address(&mut self, ty: &Type, depth: u32, space: Space) -> Option<Expression> {
        let place = self.place(ty, depth, |role| [Role::Memory(space), Role::Pointer(space)].contains(role))?;
        let is_component = place.operands.first().is_some_and(|whole| matches!(whole.ty, Type::Vector(..)));
        (!is_component).then(|| Expression::new(ty, Node::Address, [place]))
    }

    fn descend(&mut self, mut whole: Expression, ty: &Type, depth: u32) -> Expression {
        while whole.ty != *ty {
            let parts = whole.ty.parts();
            let fitting = (0..parts.len()).filter(|&index| parts[index].contains(ty)).collect::<Vec<_>>();
            let index = self.rng.choice(fitting).unwrap();
            whole = if depth == 0 || matches!(whole.ty, Type::Struct(_)) || self.rng.bool() {
                Expression::new(&parts[index], Node::Part(index), [whole])
            } else {
                let index = self.below(parts.len() as u32, depth - 1);
                Expression::new(&parts[0], Node::Index, [whole, index])
            };
        }
        whole
    }

    /// A `u32` that is less than `limit`.
    pub fn below(&mut self, limit: u32, depth: u32) -> Expression {
        let word = Type::scalar(Kind::U32);
        let operands = [self.expression(&word, depth), Expression::literal(Kind::U32, limit.into())];
        Expression::new(&word, Node::Apply(&REMAINDER), operands)
    }

    pub fn call(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let fits = |function: &Function| function.result.as_ref().is_some_and(|result| result.contains(ty));
        let fitting = (0..self.callable).filter(|&index| fits(&self.program.functions[index]));
        let index = self.rng.choice(fitting.collect::<Vec<_>>())?;
        let Function { parameters, result, .. } = &self.program.functions[index];
        let (parameters, result) = (parameters.clone(), result.clone()?);
        let arguments = parameters.iter().map(|parameter| match parameter.role {
            Role::Pointer(space) => self.address(&parameter.ty, depth, space),
            _ => Some(self.expression(&parameter.ty, depth)),
        });
        let call = Expression::new(&result, Node::Call(index), arguments.collect::<Option<Vec<_>>>()?);
        Some(self.descend(call, ty, depth))
    }
}
