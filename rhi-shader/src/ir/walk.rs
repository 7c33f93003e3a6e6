//! What expressions and statements refer to. What no feature covers refers to nothing here, and is refused first.

use super::Expr;
use naga::{
    AddressSpace, AtomicFunction, Block, Expression, Function, GatherMode, GlobalVariable, ImageQuery, Module,
    RayQueryFunction, SampleLevel, Statement, TypeInner,
};

/// Calls `visit` with each operand. The same text serves shared and exclusive references.
macro_rules! operands {
    ($expression:expr, $visit:ident) => {{
        use Expression as E;
        match $expression {
            E::Compose { components, .. } => components.into_iter().for_each($visit),
            E::AccessIndex { base: only, .. }
            | E::Splat { value: only, .. }
            | E::Swizzle { vector: only, .. }
            | E::Load { pointer: only }
            | E::Unary { expr: only, .. }
            | E::Derivative { expr: only, .. }
            | E::Relational { argument: only, .. }
            | E::As { expr: only, .. }
            | E::Bitcast { expr: only, .. }
            | E::RayQueryGetIntersection { query: only, .. }
            | E::ArrayLength(only) => $visit(only),
            E::Access { base: left, index: right }
            | E::Binary { left, right, .. }
            | E::ImageQuery { image: left, query: ImageQuery::Size { level: Some(right) } } => {
                [left, right].into_iter().for_each($visit)
            }
            E::ImageQuery { image, .. } => $visit(image),
            E::Select { condition, accept, reject } => [condition, accept, reject].into_iter().for_each($visit),
            E::Math { arg, arg1, arg2, arg3, .. } => {
                [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).for_each($visit)
            }
            E::ImageLoad { image, coordinate, array_index, sample, level } => {
                [image, coordinate].into_iter().chain(array_index).chain(sample).chain(level).for_each($visit)
            }
            E::ImageSample { image, sampler, coordinate, array_index, offset, level, depth_ref, .. } => {
                let levels = match level {
                    SampleLevel::Auto | SampleLevel::Zero => [None, None],
                    SampleLevel::Exact(level) | SampleLevel::Bias(level) => [Some(level), None],
                    SampleLevel::Gradient { x, y } => [Some(x), Some(y)],
                };
                let always = [image, sampler, coordinate].into_iter();
                always
                    .chain(array_index)
                    .chain(offset)
                    .chain(depth_ref)
                    .chain(levels.into_iter().flatten())
                    .for_each($visit)
            }
            _ => {}
        }
    }};
}

/// The same for a statement, without its result and its blocks.
macro_rules! inputs {
    ($statement:expr, $visit:ident) => {{
        use Statement as S;
        match $statement {
            S::If { condition: only, .. }
            | S::Switch { selector: only, .. }
            | S::Return { value: Some(only) }
            | S::WorkGroupUniformLoad { pointer: only, .. }
            | S::SubgroupBallot { predicate: Some(only), .. }
            | S::SubgroupBallotFindBit { argument: only, .. }
            | S::SubgroupCollectiveOperation { argument: only, .. } => $visit(only),
            S::SubgroupGather { mode, argument, .. } => {
                let lane = match mode {
                    GatherMode::BroadcastFirst | GatherMode::QuadSwap(_) => None,
                    GatherMode::Broadcast(lane)
                    | GatherMode::Shuffle(lane)
                    | GatherMode::ShuffleDown(lane)
                    | GatherMode::ShuffleUp(lane)
                    | GatherMode::ShuffleXor(lane)
                    | GatherMode::QuadBroadcast(lane) => Some(lane),
                };
                [argument].into_iter().chain(lane).for_each($visit)
            }
            S::Atomic { pointer, fun: AtomicFunction::Exchange { compare: Some(compare) }, value, .. } => {
                [pointer, compare, value].into_iter().for_each($visit)
            }
            S::Store { pointer, value } | S::Atomic { pointer, value, .. } => {
                [pointer, value].into_iter().for_each($visit)
            }
            S::ImageStore { image, coordinate, array_index, value }
            | S::ImageAtomic { image, coordinate, array_index, value, .. } => {
                [image, coordinate, value].into_iter().chain(array_index).for_each($visit)
            }
            S::RayQuery { query, fun: RayQueryFunction::Initialize { acceleration_structure, descriptor } } => {
                [query, acceleration_structure, descriptor].into_iter().for_each($visit)
            }
            S::RayQuery { query, fun: RayQueryFunction::GenerateIntersection { hit_t } } => {
                [query, hit_t].into_iter().for_each($visit)
            }
            S::RayQuery { query, .. } => $visit(query),
            S::Call { arguments, .. } => arguments.into_iter().for_each($visit),
            _ => {}
        }
    }};
}

pub(crate) fn operands(expression: &Expression, mut visit: impl FnMut(Expr)) {
    let mut visit = |operand: &Expr| visit(*operand);
    let visit = &mut visit;
    operands!(expression, visit);
}

pub(crate) fn operands_mut(expression: &mut Expression, mut visit: impl FnMut(&mut Expr)) {
    operands!(expression, visit);
}

pub(crate) fn inputs(statement: &Statement, mut visit: impl FnMut(Expr)) {
    let mut visit = |input: &Expr| visit(*input);
    let visit = &mut visit;
    inputs!(statement, visit);
}

pub(crate) fn inputs_mut(statement: &mut Statement, mut visit: impl FnMut(&mut Expr)) {
    inputs!(statement, visit);
}

pub(crate) fn result(statement: &Statement) -> Option<Expr> {
    match *statement {
        Statement::Call { result, .. } | Statement::Atomic { result, .. } => result,
        Statement::WorkGroupUniformLoad { result, .. }
        | Statement::RayQuery { fun: RayQueryFunction::Proceed { result }, .. }
        | Statement::SubgroupBallot { result, .. }
        | Statement::SubgroupBallotFindBit { result, .. }
        | Statement::SubgroupGather { result, .. }
        | Statement::SubgroupCollectiveOperation { result, .. } => Some(result),
        _ => None,
    }
}

pub(crate) fn blocks(statement: &Statement) -> impl Iterator<Item = &Block> {
    let mut place = 0;
    std::iter::from_fn(move || {
        place += 1;
        match (statement, place) {
            (
                Statement::Block(block) | Statement::If { accept: block, .. } | Statement::Loop { body: block, .. },
                1,
            )
            | (Statement::If { reject: block, .. } | Statement::Loop { continuing: block, .. }, 2) => Some(block),
            (Statement::Switch { cases, .. }, _) => cases.get(place - 1).map(|case| &case.body),
            _ => None,
        }
    })
}

pub(crate) fn blocks_mut(statement: &mut Statement) -> Vec<&mut Block> {
    match statement {
        Statement::Block(block) => vec![block],
        Statement::If { accept: first, reject: second, .. }
        | Statement::Loop { body: first, continuing: second, .. } => vec![first, second],
        Statement::Switch { cases, .. } => cases.iter_mut().map(|case| &mut case.body).collect(),
        _ => Vec::new(),
    }
}

/// Visits the statements of a block at every depth, in the order of the source.
pub(crate) fn statements<'a>(block: &'a Block, visit: &mut impl FnMut(&'a Statement)) {
    block.iter().for_each(|each| statement(each, visit));
}

/// The same for one statement and those inside it.
pub(crate) fn statement<'a>(statement: &'a Statement, visit: &mut impl FnMut(&'a Statement)) {
    visit(statement);
    blocks(statement).for_each(|block| statements(block, visit));
}

pub(crate) fn any_statement(block: &Block, test: &mut impl FnMut(&Statement) -> bool) -> bool {
    let mut found = false;
    statements(block, &mut |statement| found = found || test(statement));
    found
}

/// Whether it is or holds a `break` that leaves the loop or `switch` around it.
pub(crate) fn breaks(statement: &Statement) -> bool {
    match statement {
        Statement::Block(_) | Statement::If { .. } => blocks(statement).flatten().any(breaks),
        other => matches!(other, Statement::Break),
    }
}

pub(crate) fn takes_derivatives(expression: &Expression) -> bool {
    matches!(
        expression,
        Expression::Derivative { .. } | Expression::ImageSample { level: SampleLevel::Auto | SampleLevel::Bias(_), .. }
    )
}

/// The variable or argument that a pointer starts at, and the expressions that step into it from there.
pub(crate) fn path(function: &Function, pointer: Expr) -> (Expr, Vec<Expr>) {
    let (mut root, mut steps) = (pointer, Vec::new());
    while let Expression::Access { base, .. } | Expression::AccessIndex { base, .. } = function.expressions[root] {
        steps.push(std::mem::replace(&mut root, base));
    }
    steps.reverse();
    (root, steps)
}

/// The type of the local or private variable that the root of a [`path`] points to.
pub(crate) fn variable_type(module: &Module, function: &Function, root: Expr) -> Option<super::Ty> {
    match function.expressions[root] {
        Expression::LocalVariable(local) => Some(function.local_variables[local].ty),
        Expression::GlobalVariable(global) => {
            Some(&module.global_variables[global]).filter(|it| it.space == AddressSpace::Private).map(|it| it.ty)
        }
        Expression::FunctionArgument(index) => match module.types[function.arguments[index as usize].ty].inner {
            naga::TypeInner::Pointer { base, space: AddressSpace::Function | AddressSpace::Private } => Some(base),
            _ => None,
        },
        _ => None,
    }
}

/// For each expression, whether it is a pointer.
pub(crate) fn pointers(module: &Module, function: &Function) -> Vec<bool> {
    paths_from(module, function, |global| global.space != AddressSpace::Handle)
}

/// For each expression, whether it is a pointer or a resource, neither of which a variable can hold.
pub(crate) fn references(module: &Module, function: &Function) -> Vec<bool> {
    paths_from(module, function, |_| true)
}

fn paths_from(module: &Module, function: &Function, counts: fn(&GlobalVariable) -> bool) -> Vec<bool> {
    let mut pointers = Vec::<bool>::with_capacity(function.expressions.len());
    for (_, expression) in function.expressions.iter() {
        pointers.push(match *expression {
            Expression::LocalVariable(_) => true,
            Expression::GlobalVariable(global) => counts(&module.global_variables[global]),
            Expression::FunctionArgument(index) => {
                module.types[function.arguments[index as usize].ty].inner.pointer_space().is_some()
            }
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => pointers[base.index()],
            _ => false,
        });
    }
    pointers
}

/// Whether an expression is a scalar or vector that is written out in full.
pub(crate) fn is_plain_constant(module: &Module, function: &Function, value: Expr) -> bool {
    match function.expressions[value] {
        Expression::Literal(_) | Expression::Constant(_) | Expression::ZeroValue(_) => true,
        Expression::Splat { value, .. } => is_plain_constant(module, function, value),
        Expression::Compose { ty, ref components } => {
            matches!(module.types[ty].inner, TypeInner::Vector { .. })
                && components.iter().all(|&part| is_plain_constant(module, function, part))
        }
        _ => false,
    }
}

/// The value of an integer literal or constant.
pub(crate) fn integer(module: &Module, function: &Function, value: Expr) -> Option<i64> {
    let expression = match function.expressions[value] {
        Expression::Constant(constant) => &module.global_expressions[module.constants[constant].init],
        ref other => other,
    };
    match *expression {
        Expression::Literal(naga::Literal::U32(value)) => Some(value.into()),
        Expression::Literal(naga::Literal::I32(value)) => Some(value.into()),
        _ => None,
    }
}
