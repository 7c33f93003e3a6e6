//! Programs with control flow, functions, pointers and buffers of every layout.

use super::{
    evaluate::Machine,
    expressions::{Home, Maker, is_allowed},
    operations::OPERATIONS,
    syntax::*,
    types::{Kind, Type},
};
use std::rc::Rc;

const STATEMENTS: usize = 10;
const MOST_IMMEDIATE_BYTES: usize = 128;

/// What may end a block here.
#[derive(Clone, Copy, Default)]
pub struct Exits<'a> {
    pub breaks: bool,
    pub continues: bool,
    /// Inside a function, its result.
    pub returns: Option<Option<&'a Type>>,
}

pub fn program(seed: u64) -> Program {
    let mut maker = Maker::new(seed);
    maker.add_globals();
    (0..3).for_each(|_| maker.add_function());
    maker.callable = maker.program.functions.len();
    while maker.program.main.len() < STATEMENTS {
        let (in_sight, statement) = (maker.visible.len(), maker.statement(2, Exits::default()));
        maker.program.main.push(statement);
        if Machine::run(&maker.program).is_none_or(|all| all[0].notes.len() > MOST_NOTES / 2) {
            maker.program.main.pop();
            maker.visible.truncate(in_sight);
        }
    }
    let changed = maker
        .visible
        .iter()
        .filter(|it| matches!(it.role, Role::Memory(Space::Function | Space::Private | Space::Workgroup)));
    let notes: Vec<_> = changed.map(|variable| Statement::new(Form::Note, [Expression::name(variable)])).collect();
    maker.program.main.extend(notes);
    maker.program
}

fn is_writable(role: &Role) -> bool {
    let (Role::Memory(space) | Role::Pointer(space)) = role else { return false };
    matches!(space, Space::Function | Space::Private | Space::Workgroup | Space::Storage)
}

impl Maker {
    fn small_type(&mut self, make: impl Fn(&mut Self) -> Type, fits: impl Fn(&Type) -> bool) -> Type {
        loop {
            let (structs, ty) = (self.program.structs.len(), make(self));
            if fits(&ty) {
                return ty;
            }
            self.program.structs.truncate(structs);
        }
    }

    fn add_globals(&mut self) {
        for kind in [Kind::Bool, Kind::I32, Kind::F32] {
            let value = kind.random(&mut self.rng);
            self.new_override(kind, value);
        }
        for (space, home) in [(Space::Private, Home::Anywhere), (Space::Workgroup, Home::Anywhere)] {
            let ty = self.small_type(|it| it.new_type(home, 2), |ty| ty.scalars() <= 24);
            let initialiser = (space == Space::Private && self.rng.bool()).then(|| self.expression(&ty, 1));
            let variable = self.variable(&ty, Role::Memory(space), true);
            self.program.globals.push(Global { variable, given: None, initialiser });
        }
        let homes = [Home::Immediate, Home::Uniform, Home::Storage, Home::Storage];
        for (space, home) in
            [Space::Immediate, Space::Uniform, Space::ReadStorage, Space::Storage].into_iter().zip(homes)
        {
            let make = |it: &mut Self| if it.one_in(5) { it.new_type(home, 2) } else { it.new_struct(home, 2) };
            let ty = self.small_type(make, |ty| {
                ty.scalars() <= 60 && (home != Home::Immediate || ty.size() <= MOST_IMMEDIATE_BYTES)
            });
            let (given, variable) =
                (Some(ty.random_value(&mut self.rng)), self.variable(&ty, Role::Memory(space), true));
            self.program.globals.push(Global { variable, given, initialiser: None });
        }
        self.visible = self.program.globals.iter().map(|global| global.variable.clone()).collect();
    }

    fn add_function(&mut self) {
        let globals = self.visible.clone();
        let (result, mut parameters) = (self.familiar_type(), Vec::new());
        for _ in 0..self.rng.u8(..3) {
            let ty = self.familiar_type();
            parameters.push(self.variable(&ty, Role::Fixed, true));
        }
        self.callable = self.program.functions.len();
        // With one pointer, and no other way to its target, nothing is aliased.
        if let Some(space) =
            [Some(Space::Function), Some(Space::Function), Some(Space::Private), None][self.rng.usize(..4)]
        {
            let ty = self.familiar_type();
            parameters.insert(self.rng.usize(..=parameters.len()), self.variable(&ty, Role::Pointer(space), true));
            if space == Space::Private {
                self.visible.retain(|variable| variable.role != Role::Memory(space));
                self.callable = 0;
            }
        }
        self.visible.extend(parameters.iter().cloned());
        let exits = Exits { returns: Some(Some(&result)), ..Exits::default() };
        let mut body: Vec<_> = (0..self.rng.u8(1..4)).map(|_| self.statement(1, exits)).collect();
        body.push(Statement::new(Form::Return, [self.expression(&result, 1)]));
        self.program.functions.push(Function { parameters, result: Some(result), body });
        self.visible = globals;
    }

    fn block(&mut self, depth: u32, exits: Exits) -> Vec<Statement> {
        let in_sight = self.visible.len();
        let mut block: Vec<_> = (0..self.rng.u8(..3)).map(|_| self.statement(depth, exits)).collect();
        block.extend(match (self.rng.u8(..6), exits.returns) {
            (0, _) if exits.breaks => Some(Statement::new(Form::Break, [])),
            (1, _) if exits.continues => Some(Statement::new(Form::Continue, [])),
            (2, Some(result)) => Some(Statement::new(Form::Return, result.map(|ty| self.expression(ty, 1)))),
            _ => None,
        });
        self.visible.truncate(in_sight);
        block
    }

    fn statement(&mut self, depth: u32, exits: Exits) -> Statement {
        loop {
            let ty = self.familiar_type();
            let made = match (self.rng.u8(..16), depth.checked_sub(1)) {
                (0..4, _) => self.declaration(&ty),
                (4..8, _) => self.assignment(&ty),
                (8 | 9, _) => Some(Statement::new(Form::Note, [self.expression(&ty, 2)])),
                (10, _) => self.call(&ty, 1).map(|call| Statement::new(Form::Discard, [call])),
                (11 | 12, Some(depth)) => {
                    let condition = Statement::new(Form::If, [self.expression(&Type::scalar(Kind::Bool), 2)]);
                    Some(Statement { blocks: vec![self.block(depth, exits), self.block(depth, exits)], ..condition })
                }
                (13, Some(depth)) => Some(self.switch(depth, exits)),
                (_, Some(depth)) => Some(self.repetition(depth, exits)),
                _ => None,
            };
            if let Some(made) = made {
                return made;
            }
        }
    }

    fn declaration(&mut self, ty: &Type) -> Option<Statement> {
        let (role, initialiser) = match self.rng.u8(..7) {
            0 => (Role::Memory(Space::Function), None),
            1..4 => (Role::Memory(Space::Function), Some(self.expression(ty, 2))),
            4 => (Role::Fixed, Some(self.expression(ty, 2))),
            5 => {
                let spaces = [Space::Function, Space::Private, Space::Workgroup, Space::Uniform, Space::Storage];
                let space = spaces[self.rng.usize(..spaces.len())];
                (Role::Pointer(space), Some(self.address(ty, 2, space)?))
            }
            _ => {
                let constants =
                    self.visible.iter().filter(|it| matches!(it.role, Role::Constant(_))).cloned().collect();
                let outer = (std::mem::replace(&mut self.visible, constants), std::mem::take(&mut self.callable));
                let initialiser = self.expression(ty, 1);
                (self.visible, self.callable) = outer;
                (Role::Constant(Machine::default().value(&initialiser)?), Some(initialiser))
            }
        };
        let variable = self.variable(ty, role, true);
        self.visible.push(variable.clone());
        Some(Statement::new(Form::Declare(variable), initialiser))
    }

    fn assignment(&mut self, ty: &Type) -> Option<Statement> {
        let place = self.place(ty, 2, is_writable)?;
        if self.rng.bool() {
            return Some(Statement::new(Form::Assign(None), [place, self.expression(ty, 2)]));
        }
        if matches!(ty, Type::Vector(Kind::I32 | Kind::U32, 1)) && self.one_in(3) {
            return Some(Statement::new(Form::Increment, [place]));
        }
        let operator = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"][self.rng.usize(..10)];
        let operations = OPERATIONS.iter().filter(|it| it.is_exact && it.form == format!("($ {operator} $)"));
        let fitting = operations.filter_map(|it| Some((*it, (it.arguments)(ty, &mut self.rng)?))).collect::<Vec<_>>();
        let (operation, types) = self.rng.choice(fitting).filter(|(_, types)| types[0] == *ty)?;
        let operands = [place, self.expression(&types[1], 2)];
        is_allowed(operation, ty, &operands).then(|| Statement::new(Form::Assign(Some(operation)), operands))
    }

    pub fn selectors(&mut self) -> Vec<Vec<Option<u32>>> {
        let mut all: Vec<_> = (0..self.rng.u32(..4)).map(Some).chain([None]).collect();
        self.rng.shuffle(&mut all);
        all.chunks(self.rng.usize(1..=2)).map(Vec::from).collect()
    }

    pub fn loop_style(&mut self) -> Loop {
        [Loop::For, Loop::While, Loop::BreakIf][self.rng.usize(..3)]
    }

    fn switch(&mut self, depth: u32, exits: Exits) -> Statement {
        let (selectors, operands) = (self.selectors(), vec![self.below(4, 1)]);
        let blocks = selectors.iter().map(|_| self.block(depth, Exits { breaks: true, ..exits })).collect();
        Statement { form: Form::Switch(selectors), operands, blocks }
    }

    fn repetition(&mut self, depth: u32, exits: Exits) -> Statement {
        let style = self.loop_style();
        let counter: Rc<_> = self.variable(&Type::scalar(Kind::U32), Role::Fixed, true);
        self.visible.push(counter.clone());
        let body = self.block(depth, Exits { breaks: true, continues: true, ..exits });
        let continuing = if let Loop::BreakIf = style { self.block(0, Exits::default()) } else { Vec::new() };
        self.visible.pop();
        let form = Form::Repeat(style, counter, self.rng.u32(1..=3));
        Statement { form, operands: Vec::new(), blocks: vec![body, continuing] }
    }
}
