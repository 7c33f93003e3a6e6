//! Programs that compute the same expressions as constants, as overrides and at run time, where a compiler knows nothing
//! of the operands, or their narrow ranges.

use super::{
    evaluate::Machine,
    expressions::{Home, Maker},
    operations::SELECT,
    syntax::*,
    types::{Kind, Member, Struct, Type},
};
use std::rc::Rc;

const EXPRESSIONS: usize = 8;
const KINDS: [Kind; 3] = [Kind::F32, Kind::I32, Kind::U32];

pub fn program(seed: u64) -> Program {
    let mut maker = Maker::new(seed);
    let mut expressions = Vec::new();
    while expressions.len() < EXPRESSIONS {
        let (ty, depth, is_exact) = (maker.plain_type(Home::Anywhere), maker.rng.u32(..3), !maker.one_in(3));
        expressions
            .extend(maker.operation(&ty, depth, is_exact).filter(|it| it.is_valid() && literals(it).len() <= 24));
    }

    // Each literal has a twin in a buffer, which has an array for each kind.
    let all: Vec<_> = expressions.iter().flat_map(literals).collect();
    let stored = |kind: Kind| if kind == Kind::Bool { Kind::U32 } else { kind };
    let arrays =
        KINDS.map(|kind| all.iter().filter(|it| stored(it.0) == kind).map(|it| it.1).chain([0.0]).collect::<Vec<_>>());
    let member = |(kind, values): (Kind, &Vec<f64>)| Member {
        ty: Type::Array(Type::scalar(kind).into(), values.len()),
        align: None,
        size: None,
    };
    let twins = Rc::new(Struct { number: 0, members: KINDS.into_iter().zip(&arrays).map(member).collect() });
    maker.program.structs.push(twins.clone());
    let buffer = maker.variable(&Type::Struct(twins), Role::Memory(Space::ReadStorage), true);
    maker.program.globals.push(Global { variable: buffer.clone(), given: Some(arrays.concat()), initialiser: None });

    for expression in expressions {
        let overridden = with_literals(&expression, &mut |kind, value| maker.new_override(kind, value));
        let load = |kind, value| {
            let member = KINDS.iter().position(|&it| it == stored(kind)).unwrap();
            let index = arrays[member].iter().position(|&it| it == value).unwrap();
            let array = Expression::new(&buffer.ty.parts()[member], Node::Part(member), [Expression::name(&buffer)]);
            let scalar = Expression::new(&Type::scalar(stored(kind)), Node::Part(index), [array]);
            if kind == Kind::Bool { Expression::new(&Type::scalar(kind), Node::Construct, [scalar]) } else { scalar }
        };
        let loaded = with_literals(&expression, &mut |kind, value| load(kind, value));
        let narrow = with_literals(&expression, &mut |kind, value| {
            let step = f64::from(maker.rng.i8(-2..=2));
            let near = match kind {
                Kind::Bool => return load(kind, value),
                Kind::F32 => value + step / 4.0,
                _ => kind.of_bits((value + step) as i64 as u32),
            };
            let choices = [Expression::literal(kind, value), Expression::literal(kind, near), load(Kind::Bool, 0.0)];
            Expression::new(&Type::scalar(kind), Node::Apply(&SELECT), choices)
        });
        // An override is a scalar.
        let mut last = overridden.clone();
        while let Some((index, part)) = last.ty.parts().into_iter().enumerate().next_back() {
            last = Expression::new(&part, Node::Part(index), [last]);
        }
        let is_exact = expression.is_exact();
        let mut declare = |role: fn(_) -> Role, initialiser: &Expression| {
            let variable =
                maker.variable(&initialiser.ty, role(Machine::default().value(initialiser).unwrap()), is_exact);
            maker.program.globals.push(Global {
                variable: variable.clone(),
                given: None,
                initialiser: Some(initialiser.clone()),
            });
            Expression::name(&variable)
        };
        let notes = [
            declare(Role::Constant, &expression),
            declare(Role::Override, &last),
            expression,
            overridden,
            loaded,
            narrow,
        ];
        maker.program.main.extend(notes.map(|noted| Statement::new(Form::Note, [noted])));
    }
    maker.program
}

fn literals(expression: &Expression) -> Vec<(Kind, f64)> {
    let mut found = Vec::new();
    with_literals(expression, &mut |kind, value| {
        found.push((kind, value));
        Expression::literal(kind, value)
    });
    found
}

fn with_literals(expression: &Expression, replace: &mut dyn FnMut(Kind, f64) -> Expression) -> Expression {
    match expression {
        &Expression { ty: Type::Vector(kind, _), node: Node::Literal { value, .. }, .. } => replace(kind, value),
        Expression { ty, node, operands } => {
            Expression::new(ty, node.clone(), operands.iter().map(|operand| with_literals(operand, replace)))
        }
    }
}

impl Maker {
    /// It gets its value from the pipeline or from its default.
    pub fn new_override(&mut self, kind: Kind, value: f64) -> Expression {
        let variable = self.variable(&Type::scalar(kind), Role::Override(vec![value]), true);
        let (given, default) = match self.rng.u8(..3) {
            0 => (None, Some(value)),
            1 => (Some(vec![value]), None),
            _ => (Some(vec![value]), Some(kind.random(&mut self.rng))),
        };
        let initialiser = default.map(|default| Expression::literal(kind, default));
        self.program.globals.push(Global { variable: variable.clone(), given, initialiser });
        Expression::name(&variable)
    }
}
