//! A program as a tree, and as text.

use super::{
    operations::Operation,
    types::{Kind, Struct, Type, Value},
};
use std::{
    fmt::{self, Display, Formatter, from_fn},
    rc::Rc,
};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Space {
    Function,
    Private,
    Workgroup,
    Immediate,
    Uniform,
    ReadStorage,
    Storage,
}

#[derive(Clone, PartialEq)]
pub enum Role {
    Constant(Value),
    /// Its value is known only as the pipeline is made, but the rules for constants apply.
    Override(Value),
    /// A `let`, a parameter, or a loop's counter.
    Fixed,
    Memory(Space),
    Pointer(Space),
}

pub struct Variable {
    pub number: usize,
    /// For a pointer, that of its target.
    pub ty: Type,
    pub role: Role,
    /// As [`Operation::is_exact`].
    pub is_exact: bool,
}

#[derive(Clone)]
pub struct Expression {
    pub ty: Type,
    pub node: Node,
    pub operands: Vec<Expression>,
}

#[derive(Clone)]
pub enum Node {
    Literal {
        value: f64,
        is_abstract: bool,
    },
    Name(Rc<Variable>),
    /// From no operands, one scalar for all components, or parts.
    Construct,
    Part(usize),
    /// Of the first operand, by the second.
    Index,
    Swizzle(Vec<usize>),
    Apply(&'static Operation),
    Call(usize),
    Address,
}

#[derive(Clone, Copy)]
pub enum Loop {
    For,
    While,
    BreakIf,
}

#[derive(Clone)]
pub struct Statement {
    pub form: Form,
    pub operands: Vec<Expression>,
    pub blocks: Vec<Vec<Statement>>,
}

#[derive(Clone)]
pub enum Form {
    Declare(Rc<Variable>),
    /// With an operator, as in `+=`.
    Assign(Option<&'static Operation>),
    Increment,
    Discard,
    /// Calls a function that has no parameters and no result.
    Run(usize),
    /// Appends the operand's scalars to the results.
    Note,
    If,
    /// The selectors of each block, where `None` is the default.
    Switch(Vec<Vec<Option<u32>>>),
    /// A counter and how far it goes. The second block is the `continuing`.
    Repeat(Loop, Rc<Variable>, u32),
    Break,
    Continue,
    Return,
    Barrier,
}

#[derive(Clone)]
pub struct Function {
    pub parameters: Vec<Rc<Variable>>,
    pub result: Option<Type>,
    pub body: Vec<Statement>,
}

#[derive(Clone)]
pub struct Global {
    pub variable: Rc<Variable>,
    /// For a buffer or immediates, what is in it at the start. For an override, what the pipeline sets it to.
    pub given: Option<Value>,
    pub initialiser: Option<Expression>,
}

#[derive(Clone, Default)]
pub struct Program {
    pub structs: Vec<Rc<Struct>>,
    pub globals: Vec<Global>,
    pub functions: Vec<Function>,
    pub main: Vec<Statement>,
    /// If several invocations run it, the private variable with the index of each. They then write only their own notes.
    pub lane: Option<Rc<Variable>>,
}

impl Program {
    pub fn lanes(&self) -> usize {
        // More than a software driver runs at once, and no multiple of that.
        if self.lane.is_some() { 20 } else { 1 }
    }
}

pub const MOST_NOTES: usize = 1024;

impl Expression {
    pub fn new(ty: &Type, node: Node, operands: impl IntoIterator<Item = Self>) -> Self {
        Self { ty: ty.clone(), node, operands: operands.into_iter().collect() }
    }

    pub fn name(variable: &Rc<Variable>) -> Self {
        Self::new(&variable.ty, Node::Name(variable.clone()), [])
    }

    pub fn literal(kind: Kind, value: f64) -> Self {
        Self::new(&Type::scalar(kind), Node::Literal { value, is_abstract: false }, [])
    }

    /// As [`Operation::is_exact`].
    pub fn is_exact(&self) -> bool {
        match &self.node {
            Node::Name(variable) => variable.is_exact,
            Node::Apply(operation) => operation.is_exact,
            _ => self.operands.iter().all(Self::is_exact),
        }
    }

    /// Whether its value is known before the shader runs.
    pub fn is_constant(&self) -> bool {
        match &self.node {
            Node::Name(variable) => matches!(variable.role, Role::Constant(_) | Role::Override(_)),
            Node::Call(_) => false,
            _ => self.operands.iter().all(Self::is_constant),
        }
    }
}

impl Statement {
    pub fn new(form: Form, operands: impl IntoIterator<Item = Expression>) -> Self {
        Self { form, operands: operands.into_iter().collect(), blocks: Vec::new() }
    }
}

fn listed(items: impl IntoIterator<Item: Display>) -> String {
    items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

impl Display for Variable {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "v{}", self.number)
    }
}

impl Display for Space {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Function => "function",
            Self::Private => "private",
            Self::Workgroup => "workgroup",
            Self::Immediate => "immediate",
            Self::Uniform => "uniform",
            Self::ReadStorage => "storage",
            Self::Storage => "storage, read_write",
        })
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { ty, node, operands } = self;
        match node {
            &Node::Literal { value, is_abstract } => match ty {
                Type::Vector(Kind::Bool, _) => write!(f, "{}", value != 0.0),
                Type::Vector(Kind::U32, _) => write!(f, "{value}u"),
                Type::Vector(Kind::I32, _) => write!(f, "i32({value})"),
                _ if value < 0.0 => write!(f, "({value:?}{})", if is_abstract { "" } else { "f" }),
                _ => write!(f, "{value:?}{}", if is_abstract { "" } else { "f" }),
            },
            Node::Name(variable) if matches!(variable.role, Role::Pointer(_)) => write!(f, "(*{variable})"),
            Node::Name(variable) => write!(f, "{variable}"),
            Node::Construct => write!(f, "{ty}({})", listed(operands)),
            Node::Part(index) => write!(f, "{}{}", operands[0], operands[0].ty.step(*index)),
            Node::Index => write!(f, "{}[{}]", operands[0], operands[1]),
            Node::Swizzle(picks) => {
                write!(f, "{}.{}", operands[0], String::from_iter(picks.iter().map(|&at| &"rgba"[at..=at])))
            }
            Node::Apply(operation) => {
                let form = operation.form.replace('@', &ty.to_string());
                let mut texts = form.split('$');
                operands.iter().zip(&mut texts).try_for_each(|(operand, text)| write!(f, "{text}{operand}"))?;
                texts.try_for_each(|text| f.write_str(text))
            }
            Node::Call(function) => write!(f, "f{function}({})", listed(operands)),
            Node::Address => write!(f, "&{}", operands[0]),
        }
    }
}

fn block(statements: &[Statement]) -> impl Display {
    from_fn(move |f| {
        f.write_str("{\n")?;
        for line in statements.iter().map(|statement| format!("{statement}\n")).collect::<String>().lines() {
            writeln!(f, "    {line}")?;
        }
        f.write_str("}")
    })
}

fn declaration(variable: &Variable, initialiser: Option<&Expression>) -> String {
    let start = match variable.role {
        Role::Constant(_) => format!("const {variable}: {}", variable.ty),
        Role::Override(_) => format!("override {variable}: {}", variable.ty),
        Role::Fixed | Role::Pointer(_) => format!("let {variable}"),
        Role::Memory(space) => format!("var<{space}> {variable}: {}", variable.ty),
    };
    initialiser.map_or_else(|| format!("{start};"), |initialiser| format!("{start} = {initialiser};"))
}

impl Display for Statement {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self { form, operands, blocks } = self;
        match form {
            Form::Declare(variable) => f.write_str(&declaration(variable, operands.first())),
            Form::Assign(operation) => {
                let operator = operation.map_or("", |operation| operation.form.trim_matches(['(', '$', ' ', ')']));
                write!(f, "{} {operator}= {};", operands[0], operands[1])
            }
            Form::Increment => write!(f, "{}++;", operands[0]),
            Form::Discard => write!(f, "_ = {};", operands[0]),
            Form::Run(function) => write!(f, "f{function}();"),
            Form::Note => {
                write!(f, "{{ let it = {};", operands[0])?;
                for leaf in operands[0].ty.leaves() {
                    let bits = if leaf.kind == Kind::Bool { "u32" } else { "bitcast<u32>" };
                    write!(f, " note({bits}(it{}));", leaf.path)?;
                }
                f.write_str(" }")
            }
            Form::If => write!(f, "if {} {} else {}", operands[0], block(&blocks[0]), block(&blocks[1])),
            Form::Switch(selectors) => {
                writeln!(f, "switch {} {{", operands[0])?;
                for (selectors, body) in selectors.iter().zip(blocks) {
                    let names = selectors.iter().map(|it| it.map_or("default".into(), |value| value.to_string()));
                    writeln!(f, "case {} {}", listed(names), block(body))?;
                }
                f.write_str("}")
            }
            Form::Repeat(style, i, count) => {
                let (body, continuing) = (block(&blocks[0]), block(&blocks[1]));
                match style {
                    Loop::For => write!(f, "for (var {i} = 1u; {i} <= {count}; {i}++) {body}"),
                    Loop::While => write!(f, "{{ var {i} = 0u; while {i} < {count} {{ {i} += 1; {body} }} }}"),
                    Loop::BreakIf => write!(
                        f,
                        "{{ var {i} = 1u; loop {{ {body} continuing {{ {continuing} {i}++; break if {i} > {count}; }} }} }}"
                    ),
                }
            }
            Form::Barrier => f.write_str("workgroupBarrier();"),
            Form::Break => f.write_str("break;"),
            Form::Continue => f.write_str("continue;"),
            Form::Return => write!(f, "return {};", listed(operands)),
        }
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        self.structs.iter().try_for_each(|of| writeln!(f, "{of}"))?;
        for Global { variable, initialiser, .. } in &self.globals {
            if let Role::Memory(Space::Uniform | Space::ReadStorage | Space::Storage) = variable.role {
                write!(f, "@group(0) @binding({}) ", variable.number + 1)?;
            }
            writeln!(f, "{}", declaration(variable, initialiser.as_ref()))?;
        }
        writeln!(f, "@group(0) @binding(0) var<storage, read_write> notes: array<u32>;")?;
        let first = self.lane.as_ref().map_or("0".into(), |lane| format!("{lane} * {}", MOST_NOTES + 1));
        writeln!(f, "fn note(bits: u32) {{ notes[{first}] += 1; notes[{first} + notes[{first}]] = bits; }}")?;
        for (number, Function { parameters, result, body }) in self.functions.iter().enumerate() {
            let parameters = parameters.iter().map(|parameter| match parameter.role {
                Role::Pointer(space) => format!("{parameter}: ptr<{space}, {}>", parameter.ty),
                _ => format!("{parameter}: {}", parameter.ty),
            });
            let result = result.as_ref().map_or(String::new(), |ty| format!(" -> {ty}"));
            writeln!(f, "fn f{number}({}){result} {}", listed(parameters), block(body))?;
        }
        let (size, body) = (self.lanes(), block(&self.main));
        let Some(lane) = &self.lane else { return write!(f, "@compute @workgroup_size(1) fn main() {body}") };
        writeln!(f, "{}", declaration(lane, None))?;
        write!(
            f,
            "@compute @workgroup_size({size}) fn main(@builtin(local_invocation_index) i: u32) {{ {lane} = i; {body} }}"
        )
    }
}
