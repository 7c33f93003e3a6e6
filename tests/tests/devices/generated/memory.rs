//! Programs that load and store the same few words again and again, which compilers like to merge and reorder.

use super::{
    expressions::Maker,
    jumps::{WORD, applied},
    syntax::*,
    types::{Kind, Member, Struct, Type},
};
use std::rc::Rc;

const STATEMENTS: usize = 20;
const FOUR: Type = Type::Vector(Kind::U32, 4);

pub fn program(seed: u64) -> Program {
    let mut maker = Maker::new(seed);
    let members = [FOUR, Type::Array(WORD.into(), 4)].map(|ty| Member { ty, align: None, size: None }).into();
    maker.program.structs.push(Rc::new(Struct { number: 0, members }));
    let types = [Type::Array(FOUR.into(), 2), Type::Struct(maker.program.structs[0].clone())];
    let mut all = Vec::new();
    for space in [Space::Storage, Space::Storage, Space::Workgroup, Space::Private, Space::Function] {
        let ty = &types[maker.rng.usize(..types.len())];
        let given = (space == Space::Storage).then(|| ty.random_value(&mut maker.rng));
        let variable = maker.variable(ty, Role::Memory(space), true);
        all.push(variable.clone());
        match space {
            Space::Function => maker.program.main.push(Statement::new(Form::Declare(variable), [])),
            _ => maker.program.globals.push(Global { variable, given, initialiser: None }),
        }
    }
    // A program keeps to one or two of them, or its statements would seldom meet.
    maker.visible = all.iter().filter(|_| maker.rng.u8(..3) == 0).cloned().collect();
    maker.visible.push(all[maker.rng.usize(..all.len())].clone());
    let statements = block(&mut maker, STATEMENTS, 2);
    maker.program.main.extend(statements);
    maker.program.main.extend(all[2..].iter().map(|variable| Statement::new(Form::Note, [Expression::name(variable)])));
    maker.program
}

fn place(maker: &mut Maker, ty: &Type) -> Expression {
    let depth = maker.one_in(4).into();
    maker.place(ty, depth, |role| matches!(role, Role::Memory(_))).unwrap()
}

fn value(maker: &mut Maker, ty: &Type) -> Expression {
    match maker.rng.u8(..4) {
        0 => applied("($ + $)", ty, [place(maker, ty), value(maker, ty)]),
        1 => maker.place(ty, 0, |_| true).unwrap(),
        _ => Expression::new(ty, Node::Construct, [Expression::literal(Kind::U32, maker.rng.u8(..).into())]),
    }
}

fn block(maker: &mut Maker, count: usize, depth: u32) -> Vec<Statement> {
    let in_sight = maker.visible.len();
    let block = (0..count).map(|_| statement(maker, depth)).collect();
    maker.visible.truncate(in_sight);
    block
}

fn statement(maker: &mut Maker, depth: u32) -> Statement {
    let ty = if maker.one_in(6) { FOUR } else { WORD };
    match (maker.rng.u8(..12), depth.checked_sub(1)) {
        (0, Some(depth)) => {
            let operands =
                vec![applied("($ < $)", &Type::scalar(Kind::Bool), [place(maker, &WORD), value(maker, &WORD)])];
            Statement { form: Form::If, operands, blocks: vec![block(maker, 2, depth), block(maker, 1, depth)] }
        }
        (3, Some(depth)) => {
            let counter = maker.variable(&WORD, Role::Fixed, true);
            maker.visible.push(counter.clone());
            let blocks = vec![block(maker, 3, depth), Vec::new()];
            maker.visible.pop();
            Statement {
                form: Form::Repeat(maker.loop_style(), counter, maker.rng.u32(1..=3)),
                operands: Vec::new(),
                blocks,
            }
        }
        (1 | 2, _) => {
            let (loaded, variable) = (place(maker, &ty), maker.variable(&ty, Role::Fixed, true));
            maker.visible.push(variable.clone());
            Statement::new(Form::Declare(variable), [loaded])
        }
        _ => Statement::new(Form::Assign(None), [place(maker, &ty), value(maker, &ty)]),
    }
}
