//! Programs of little but deep control flow, in which one number records the way that was taken.

use super::{
    evaluate::Machine,
    expressions::Maker,
    operations::{OPERATIONS, REMAINDER},
    statements::Exits,
    syntax::*,
    types::{Kind, Type},
};
use std::rc::Rc;

const FUNCTIONS: usize = 3;
const DEPTH: u32 = 4;
const CALLS: usize = 12;
const INPUTS: usize = 8;
pub const WORD: Type = Type::scalar(Kind::U32);

struct Jumps {
    maker: Maker,
    way: Rc<Variable>,
    inputs: Rc<Variable>,
}

pub fn program(seed: u64) -> Program {
    let mut maker = Maker::new(seed);
    let way = maker.variable(&WORD, Role::Memory(Space::Private), true);
    let inputs = maker.variable(&Type::Array(WORD.into(), INPUTS), Role::Memory(Space::ReadStorage), true);
    let given = (0..INPUTS).map(|_| maker.rng.u8(..4).into()).collect();
    maker.program.globals.push(Global { variable: way.clone(), given: None, initialiser: None });
    maker.program.globals.push(Global { variable: inputs.clone(), given: Some(given), initialiser: None });
    let mut jumps = Jumps { maker, way, inputs };
    for _ in 0..FUNCTIONS {
        let result = jumps.maker.one_in(3).then_some(WORD);
        let mut body = vec![jumps.compound(DEPTH, Exits { returns: Some(result.as_ref()), ..Exits::default() })];
        body.extend(jumps.maker.rng.bool().then(|| jumps.mark()));
        body.push(jumps.leave(result.as_ref()));
        jumps.maker.program.functions.push(Function { parameters: Vec::new(), result, body });
    }
    // In a loop, each function is compiled once and takes many ways.
    let calls =
        (0..FUNCTIONS).flat_map(|it| [jumps.call(it), Statement::new(Form::Note, [Expression::name(&jumps.way)])]);
    let (calls, counter) = (calls.collect(), jumps.maker.variable(&WORD, Role::Fixed, true));
    let form = Form::Repeat(Loop::For, counter, CALLS as u32);
    let last = jumps.compound(DEPTH - 1, Exits::default());
    let Jumps { maker: Maker { mut program, .. }, way, .. } = jumps;
    let repeated = Statement { form, operands: Vec::new(), blocks: vec![calls, Vec::new()] };
    program.main = vec![repeated, last, Statement::new(Form::Note, [Expression::name(&way)])];
    if Machine::run(&program).is_some() { program } else { self::program(seed.wrapping_add(1 << 32)) }
}

/// Its invocations take different ways, and meet at a barrier after each round of calls.
pub fn diverging_program(seed: u64) -> Program {
    let mut program = program(seed);
    let lane = Rc::new(Variable { number: 999, ty: WORD, role: Role::Memory(Space::Private), is_exact: true });
    let start = applied("($ * $)", &WORD, [Expression::name(&lane), word(0x85eb_ca6b)]);
    program.main[0].blocks[0].push(Statement::new(Form::Barrier, []));
    program.main.insert(0, Statement::new(Form::Assign(None), [Expression::name(&program.globals[0].variable), start]));
    program.lane = Some(lane);
    if Machine::run(&program).is_some() { program } else { diverging_program(seed.wrapping_add(1 << 40)) }
}

pub fn applied(form: &str, ty: &Type, operands: [Expression; 2]) -> Expression {
    Expression::new(ty, Node::Apply(OPERATIONS.iter().find(|it| it.form == form).unwrap()), operands)
}

fn word(value: u32) -> Expression {
    Expression::literal(Kind::U32, value.into())
}

impl Jumps {
    fn mark(&mut self) -> Statement {
        let stirred = applied("($ * $)", &WORD, [Expression::name(&self.way), word(0x9e37_79b1)]);
        let marked = applied("($ + $)", &WORD, [stirred, word(self.maker.rng.u32(..))]);
        Statement::new(Form::Assign(None), [Expression::name(&self.way), marked])
    }

    fn call(&self, function: usize) -> Statement {
        let call = Expression::new(&WORD, Node::Call(function), []);
        match self.maker.program.functions[function].result {
            Some(_) => Statement::new(Form::Note, [call]),
            None => Statement::new(Form::Run(function), []),
        }
    }

    fn leave(&mut self, result: Option<&Type>) -> Statement {
        Statement::new(Form::Return, result.map(|_| self.small()))
    }

    /// A number below four, of which a compiler may know all, something or nothing.
    fn small(&mut self) -> Expression {
        let counter = self.maker.rng.choice(&self.maker.visible).map(Expression::name);
        match (self.maker.rng.u8(..8), counter) {
            (0, _) => word(self.maker.rng.u32(..4)),
            (1, Some(counter)) => counter,
            (2 | 3, _) => {
                Expression::new(&WORD, Node::Part(self.maker.rng.usize(..INPUTS)), [Expression::name(&self.inputs)])
            }
            _ => {
                let shifted =
                    applied("($ >> $)", &WORD, [Expression::name(&self.way), word(self.maker.rng.u32(8..30))]);
                Expression::new(&WORD, Node::Apply(&REMAINDER), [shifted, word(4)])
            }
        }
    }

    fn block(&mut self, depth: u32, exits: Exits) -> Vec<Statement> {
        let mut block = Vec::from_iter(self.maker.rng.bool().then(|| self.mark()));
        for _ in 0..if depth == 0 { 0 } else { [0, 1, 1, 1, 2][self.maker.rng.usize(..5)] } {
            block.push(self.compound(depth, exits));
            block.extend(self.maker.one_in(3).then(|| self.mark()));
        }
        block.extend(match (self.maker.rng.u8(..6), exits.returns) {
            (0, _) if exits.breaks => Some(Statement::new(Form::Break, [])),
            (1, _) if exits.continues => Some(Statement::new(Form::Continue, [])),
            (2 | 3, Some(result)) => Some(self.leave(result)),
            _ => None,
        });
        block
    }

    fn compound(&mut self, depth: u32, exits: Exits) -> Statement {
        match self.maker.rng.u8(..6) {
            0..3 => {
                let form = ["($ < $)", "($ >= $)", "($ != $)"][self.maker.rng.usize(..3)];
                let operands = vec![applied(form, &Type::scalar(Kind::Bool), [self.small(), self.small()])];
                Statement {
                    form: Form::If,
                    operands,
                    blocks: vec![self.block(depth - 1, exits), self.block(depth - 1, exits)],
                }
            }
            3 => {
                let (selectors, operands) = (self.maker.selectors(), vec![self.small()]);
                let blocks = selectors.iter().map(|_| self.block(depth - 1, Exits { breaks: true, ..exits })).collect();
                Statement { form: Form::Switch(selectors), operands, blocks }
            }
            _ => {
                let counter = self.maker.variable(&WORD, Role::Fixed, true);
                self.maker.visible.push(counter.clone());
                let body = self.block(depth - 1, Exits { breaks: true, continues: true, ..exits });
                self.maker.visible.pop();
                let style = self.maker.loop_style();
                let continuing = Vec::from_iter(matches!(style, Loop::BreakIf).then(|| self.mark()));
                let form = Form::Repeat(style, counter, self.maker.rng.u32(1..=3));
                Statement { form, operands: Vec::new(), blocks: vec![body, continuing] }
            }
        }
    }
}
