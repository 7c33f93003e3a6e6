//! Programs that load and store the same few words again and again, which compilers like to merge and reorder.

use super::{
    expressions::Maker,
    jumps::{WORD, applied},
    syntax::*,
    types::{Kind, Type},
};

const STATEMENTS: usize = 24;
const FOUR: Type = Type::Vector(Kind::U32, 4);

pub fn program(seed: u64) -> Program {
    let mut maker = Maker::new(seed);
    for space in [Space::Storage, Space::Storage, Space::Workgroup, Space::Private] {
        let ty = Type::Array(FOUR.into(), 2);
        let given = (space == Space::Storage).then(|| ty.random_value(&mut maker.rng));
        let variable = maker.variable(&ty, Role::Memory(space), true);
        maker.program.globals.push(Global { variable, given, initialiser: None });
    }
    let all: Vec<_> = maker.program.globals.iter().map(|global| global.variable.clone()).collect();
    // A program keeps to one or two of them, or its statements would seldom meet.
    maker.visible = all.iter().filter(|_| maker.rng.u8(..3) == 0).cloned().collect();
    maker.visible.push(all[maker.rng.usize(..all.len())].clone());
    maker.program.main = (0..STATEMENTS).map(|_| statement(&mut maker, 1)).collect();
    maker.program.main.extend(all[2..].iter().map(|variable| Statement::new(Form::Note, [Expression::name(variable)])));
    maker.program
}

fn place(maker: &mut Maker, ty: &Type) -> Expression {
    let depth = maker.one_in(6).into();
    maker.place(ty, depth, |role| matches!(role, Role::Memory(_))).unwrap()
}

fn value(maker: &mut Maker, ty: &Type) -> Expression {
    match maker.rng.u8(..4) {
        0 => applied("($ + $)", ty, [place(maker, ty), value(maker, ty)]),
        1 => maker.place(ty, 0, |_| true).unwrap(),
        _ => Expression::new(ty, Node::Construct, [Expression::literal(Kind::U32, maker.rng.u8(..).into())]),
    }
}

fn statement(maker: &mut Maker, depth: u32) -> Statement {
    let ty = if maker.one_in(6) { FOUR } else { WORD };
    match (maker.rng.u8(..12), depth.checked_sub(1)) {
        (0, Some(depth)) => {
            let operands =
                vec![applied("($ < $)", &Type::scalar(Kind::Bool), [place(maker, &WORD), value(maker, &WORD)])];
            let in_sight = maker.visible.len();
            let blocks = [2, 1].map(|count| {
                let block = (0..count).map(|_| statement(maker, depth)).collect();
                maker.visible.truncate(in_sight);
                block
            });
            Statement { form: Form::If, operands, blocks: blocks.into() }
        }
        (1 | 2, _) => {
            let (loaded, variable) = (place(maker, &ty), maker.variable(&ty, Role::Fixed, true));
            maker.visible.push(variable.clone());
            Statement::new(Form::Declare(variable), [loaded])
        }
        _ => Statement::new(Form::Assign(None), [place(maker, &ty), value(maker, &ty)]),
    }
}
