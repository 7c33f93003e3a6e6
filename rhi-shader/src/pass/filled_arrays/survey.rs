//! Finding the long arrays that are only ever given constants, in one row of stores.

use crate::{
    ir::{
        self, Expr, Global, Ty,
        frames::Sizes,
        tables,
        tight::TightLayouts,
        walk,
        words::{Buffer, Place},
    },
    pass::zero_variables::is_large,
};
use naga::{
    Block, Expression, Function, Handle, LocalVariable, Module, Statement,
    valid::{FunctionInfo, ModuleInfo},
};
use std::collections::BTreeMap;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Variable {
    Private(Global),
    /// With the place of its function among [`ir::functions`].
    Local(usize, Handle<LocalVariable>),
}

impl Variable {
    pub fn of(expression: &Expression, function: usize) -> Option<Self> {
        match *expression {
            Expression::GlobalVariable(global) => Some(Self::Private(global)),
            Expression::LocalVariable(local) => Some(Self::Local(function, local)),
            _ => None,
        }
    }
}

/// What a variable holds after its row of stores.
pub(super) struct Fill {
    pub ty: Ty,
    pub words: Vec<u32>,
    /// How many of them the source spells out.
    pub given: usize,
    /// The same as one of the module's expressions, if there is such a one.
    pub whole: Option<Expr>,
    /// The row that has its stores. With none, it is full from the start.
    pub row: Option<usize>,
    /// Whether another store would give it a third state that can be read.
    is_closed: bool,
}

/// For a module whose local variables have no first values.
pub(super) fn fills(module: &Module, info: &ModuleInfo, sizes: &Sizes) -> BTreeMap<Variable, Fill> {
    let mut survey = Survey { module, sizes, layouts: TightLayouts::default(), fills: BTreeMap::new(), row: 0 };
    for (handle, global) in module.global_variables.iter().filter(|(_, it)| it.space == naga::AddressSpace::Private) {
        survey.declare(Variable::Private(handle), global.ty, global.init);
    }
    for (index, (function, info)) in ir::functions(module).zip(ir::function_infos(module, info)).enumerate() {
        for (handle, local) in function.local_variables.iter() {
            survey.declare(Variable::Local(index, handle), local.ty, None);
        }
        survey.block(&Scope { index, function, info }, &function.body);
    }
    survey.fills
}

struct Scope<'a> {
    index: usize,
    function: &'a Function,
    info: &'a FunctionInfo,
}

impl Scope<'_> {
    fn variable(&self, pointer: Expr) -> Option<Variable> {
        Variable::of(&self.function.expressions[walk::path(self.function, pointer).0], self.index)
    }
}

struct Survey<'a> {
    module: &'a Module,
    sizes: &'a Sizes,
    layouts: TightLayouts,
    /// The variables that may still turn out to be constant.
    fills: BTreeMap<Variable, Fill>,
    /// It changes wherever control may come or go.
    row: usize,
}

impl Survey<'_> {
    fn declare(&mut self, variable: Variable, ty: Ty, whole: Option<Expr>) {
        if is_large(self.sizes, ty) {
            let count = self.sizes.words(ty) as usize;
            let whole = whole.filter(|&it| !matches!(self.module.global_expressions[it], Expression::ZeroValue(_)));
            let (is_closed, given) = (whole.is_some(), whole.map_or(0, |_| count));
            self.fills.insert(variable, Fill { ty, words: vec![0; count], given, whole, row: None, is_closed });
        }
    }

    fn block(&mut self, scope: &Scope, block: &Block) {
        self.row += 1;
        for statement in block {
            match *statement {
                Statement::Emit(ref values) => values.clone().for_each(|value| self.evaluate(scope, value)),
                Statement::Store { pointer, value } => {
                    if let Some(variable) = scope.variable(pointer)
                        && self.store(scope, variable, pointer, value).is_none()
                    {
                        self.fills.remove(&variable);
                    }
                }
                _ => {
                    walk::inputs(statement, |input| {
                        if let Some(variable) = scope.variable(input) {
                            self.fills.remove(&variable);
                        }
                    });
                    walk::blocks(statement).for_each(|block| self.block(scope, block));
                    self.row += 1;
                }
            }
        }
    }

    fn evaluate(&mut self, scope: &Scope, value: Expr) {
        let Expression::Load { pointer } = scope.function.expressions[value] else { return };
        let Some(variable) = scope.variable(pointer) else { return };
        if self.sizes.plain(scope.info[value].ty.inner_with(&self.module.types)).is_none() {
            // A copy of an array is no quicker from a table.
            self.fills.remove(&variable);
        } else if let Some(fill) = self.fills.get_mut(&variable) {
            fill.is_closed |= fill.row.is_some();
        }
    }

    fn store(&mut self, scope: &Scope, variable: Variable, pointer: Expr, value: Expr) -> Option<()> {
        let (module, function) = (self.module, scope.function);
        let fill =
            self.fills.get_mut(&variable).filter(|it| !it.is_closed && it.row.is_none_or(|it| it == self.row))?;
        let (root, steps) = walk::path(function, pointer);
        let mut place = Place::new(Buffer::Words(root), self.layouts.of(module, fill.ty));
        for &step in &steps {
            let index = match function.expressions[step] {
                Expression::AccessIndex { index, .. } => index,
                Expression::Access { index, .. } => walk::integer(module, function, index)?.try_into().ok()?,
                _ => return None,
            };
            place = (index < place.layout.parts()).then(|| place.part(index).ok())??;
        }
        let mut words = Vec::new();
        tables::flatten(module, self.sizes, &function.expressions, value, &mut words)?;
        let first = place.fixed_offset()? as usize;
        fill.words.get_mut(first..first + words.len())?.copy_from_slice(&words);
        (fill.row, fill.whole) = (Some(self.row), None);
        match function.expressions[value] {
            Expression::ZeroValue(_) => return Some(()),
            Expression::Constant(constant) if steps.is_empty() => fill.whole = Some(module.constants[constant].init),
            _ => {}
        }
        fill.given += words.len();
        Some(())
    }
}
