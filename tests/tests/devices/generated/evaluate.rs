//! Running a program on the CPU. `None` means that drivers may differ on it.

use super::{
    operations::{Call, Operation},
    syntax::*,
    types::{Kind, Type, Value},
};
use std::collections::HashMap;

/// So that no driver takes long.
const MOST_STEPS: u32 = 5000;

pub struct Note {
    pub kind: Kind,
    pub value: f64,
    pub is_exact: bool,
}

/// A variable's number, and the place of a scalar in it.
type Place = (usize, usize);

enum Flow {
    Next,
    Break,
    Continue,
    Return(Value),
}

#[derive(Default)]
pub struct Machine<'a> {
    functions: &'a [Function],
    pub memory: HashMap<usize, Value>,
    pointers: HashMap<usize, Place>,
    pub notes: Vec<Note>,
    steps: u32,
}

impl<'a> Machine<'a> {
    /// Gives each invocation as it ends.
    pub fn run(program: &'a Program) -> Option<Vec<Self>> {
        (0..program.lanes()).map(|lane| Self::run_lane(program, lane)).collect()
    }

    fn run_lane(program: &'a Program, lane: usize) -> Option<Self> {
        let mut machine = Self { functions: &program.functions, ..Self::default() };
        machine.memory.extend(program.lane.as_ref().map(|variable| (variable.number, vec![lane as f64])));
        for Global { variable, given, initialiser } in &program.globals {
            machine.declare(variable, initialiser.as_ref())?;
            machine.memory.extend(given.clone().map(|given| (variable.number, given)));
        }
        machine.block(&program.main)?;
        (machine.notes.len() <= MOST_NOTES).then_some(machine)
    }

    fn declare(&mut self, variable: &Variable, initialiser: Option<&Expression>) -> Option<()> {
        match initialiser {
            Some(Expression { node: Node::Address, operands, .. }) => {
                let place = self.place(&operands[0])?;
                self.pointers.insert(variable.number, place);
            }
            _ => {
                let value = initialiser.map_or(Some(vec![0.0; variable.ty.scalars()]), |it| self.value(it))?;
                self.memory.insert(variable.number, value);
            }
        }
        Some(())
    }

    /// Whether it names a variable or a part of one, which is read only after all its indices are known.
    fn is_place(expression: &Expression) -> bool {
        match &expression.node {
            Node::Name(variable) => matches!(variable.role, Role::Memory(_) | Role::Pointer(_) | Role::Fixed),
            Node::Part(_) | Node::Index => Self::is_place(&expression.operands[0]),
            _ => false,
        }
    }

    fn place(&mut self, expression: &Expression) -> Option<Place> {
        if let Node::Name(variable) = &expression.node {
            return Some(self.pointers.get(&variable.number).copied().unwrap_or((variable.number, 0)));
        }
        let (variable, start) = self.place(&expression.operands[0])?;
        Some((variable, start + self.start_of_part(expression)?))
    }

    fn start_of_part(&mut self, Expression { node, operands, .. }: &Expression) -> Option<usize> {
        let index = if let Node::Part(index) = node { *index } else { self.value(&operands[1])?[0] as usize };
        let parts = operands[0].ty.parts();
        parts.get(index).map(|_| parts[..index].iter().map(Type::scalars).sum())
    }

    fn at(&mut self, (variable, start): Place, ty: &Type) -> &mut [f64] {
        &mut self.memory.get_mut(&variable).unwrap()[start..][..ty.scalars()]
    }

    pub fn value(&mut self, expression: &Expression) -> Option<Value> {
        let Expression { ty, node, operands } = expression;
        if Self::is_place(expression) {
            let place = self.place(expression)?;
            return Some(self.at(place, ty).into());
        }
        match node {
            Node::Literal { value, .. } => Some(vec![*value]),
            Node::Name(variable) => match &variable.role {
                Role::Constant(value) | Role::Override(value) => Some(value.clone()),
                _ => unreachable!("the others are places"),
            },
            Node::Construct => {
                let scalars = self.values(operands)?.concat();
                Some(if scalars.len() > 1 {
                    scalars
                } else {
                    vec![scalars.iter().fold(0.0, |_, &it| it); ty.scalars()]
                })
            }
            Node::Part(_) | Node::Index => {
                let whole = self.value(&operands[0])?;
                Some(whole[self.start_of_part(expression)?..][..ty.scalars()].into())
            }
            Node::Swizzle(picks) => self.value(&operands[0]).map(|whole| picks.iter().map(|&at| whole[at]).collect()),
            Node::Apply(operation) => {
                let first = self.value(&operands[0])?;
                if operation.form == if first[0] == 0.0 { "($ && $)" } else { "($ || $)" } {
                    return Some(first);
                }
                self.apply(operation, ty, operands, first)
            }
            Node::Call(function) => self.call(&self.functions[*function], operands),
            Node::Address => unreachable!("it only initialises a pointer"),
        }
    }

    fn values(&mut self, expressions: &[Expression]) -> Option<Vec<Value>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn apply(&mut self, operation: &Operation, result: &Type, operands: &[Expression], first: Value) -> Option<Value> {
        let values = [vec![first], self.values(&operands[1..])?].concat();
        operation.apply(&Call { result, types: operands.iter().map(|operand| &operand.ty).collect(), values })
    }

    fn call(&mut self, function: &Function, arguments: &[Expression]) -> Option<Value> {
        // An argument may call the same function, so none is given before all are known.
        let (mut values, mut places) = (Vec::new(), Vec::new());
        for (parameter, argument) in function.parameters.iter().zip(arguments) {
            match argument.node {
                Node::Address => places.push((parameter.number, self.place(&argument.operands[0])?)),
                _ => values.push((parameter.number, self.value(argument)?)),
            }
        }
        self.memory.extend(values);
        self.pointers.extend(places);
        if let Flow::Return(value) = self.block(&function.body)? { Some(value) } else { None }
    }

    fn block(&mut self, statements: &[Statement]) -> Option<Flow> {
        for statement in statements {
            match self.statement(statement)? {
                Flow::Next => {}
                other => return Some(other),
            }
        }
        Some(Flow::Next)
    }

    fn statement(&mut self, Statement { form, operands, blocks }: &Statement) -> Option<Flow> {
        self.steps = Some(self.steps + 1).filter(|&steps| steps < MOST_STEPS)?;
        match form {
            Form::Declare(variable) => self.declare(variable, operands.first())?,
            Form::Assign(operation) => {
                let (place, ty) = (self.place(&operands[0])?, &operands[0].ty);
                let before = self.at(place, ty).into();
                let value = match operation {
                    Some(operation) => self.apply(operation, ty, operands, before)?,
                    None => self.value(&operands[1])?,
                };
                self.at(place, ty).copy_from_slice(&value);
            }
            Form::Increment => {
                let (place, ty) = (self.place(&operands[0])?, &operands[0].ty);
                let (scalar, kind) = (&mut self.at(place, ty)[0], ty.leaves()[0].kind);
                *scalar = kind.of_bits(kind.bits(*scalar + 1.0));
            }
            Form::Discard => drop(self.value(&operands[0])?),
            Form::Run(function) => drop(self.call(&self.functions[*function], &[])?),
            Form::Note => {
                let is_exact = operands[0].is_exact();
                let scalars = operands[0].ty.leaves().into_iter().zip(self.value(&operands[0])?);
                self.notes.extend(scalars.map(|(leaf, value)| Note { kind: leaf.kind, value, is_exact }));
            }
            Form::If => {
                let is_false = self.value(&operands[0])?[0] == 0.0;
                return self.block(&blocks[usize::from(is_false)]);
            }
            Form::Switch(selectors) => {
                let value = Kind::U32.bits(self.value(&operands[0])?[0]);
                let case = |wanted| selectors.iter().position(|selectors| selectors.contains(&wanted));
                return match self.block(&blocks[case(Some(value)).or(case(None))?])? {
                    Flow::Break => Some(Flow::Next),
                    other => Some(other),
                };
            }
            Form::Repeat(_, counter, count) => {
                for round in 1..=*count {
                    self.memory.insert(counter.number, vec![round.into()]);
                    match self.block(&blocks[0])? {
                        Flow::Break => break,
                        Flow::Return(value) => return Some(Flow::Return(value)),
                        Flow::Next | Flow::Continue => drop(self.block(&blocks[1])?),
                    }
                }
            }
            Form::Barrier => {}
            Form::Break => return Some(Flow::Break),
            Form::Continue => return Some(Flow::Continue),
            Form::Return => return Some(Flow::Return(self.values(operands)?.concat())),
        }
        Some(Flow::Next)
    }
}
