//! Direct3D has 4096 registers for a stage's variables (X4505) and as many for its tables (X4600). Its compiler gives one
//! to each element of an array, and new ones for each call of a function. Here all variables and values that hold arrays
//! share one array, as [`frames`] lays them out, and all tables share another. It has rows of four words where it must.

mod length;
mod memory;
mod need;
mod reads;

pub use length::UNDERSTATED_LENGTH;
pub(super) use length::understate;
pub(super) use need::are_needed;

use crate::{
    Result,
    ir::{
        self, Builder, Expr, Global, Rewrite, Ty,
        frames::{Frame, Sizes, frames, take},
        tables::{self, Tables},
    },
    limits,
};
use memory::{Index, Memory, Site};
use naga::{AddressSpace, Barrier, Expression, FastHashMap, Function, Module, Scalar, Statement, TypeInner};
use std::collections::BTreeMap;

/// For a module with one entry point, whose numbers all have 32 bits. Gives the array's length, if the text is to
/// [`understate`] that.
pub(super) fn pack(module: &mut Module, may_understate: bool) -> Result<Option<u32>> {
    // This turns the first values of variables into stores.
    ir::rewrite_statements(module, |b, statement| Ok(b.perform(statement)))?;
    ir::compact(module);
    let (sizes, info) = (Sizes::of(module), ir::analyse(module)?);
    let frames = frames(module, &info, &sizes);
    let element_words = if limits::lacks_a_register_for_each_word(module, &info) { 4 } else { 1 };
    let mut end = frames.iter().map(|frame| frame.end).max().unwrap_or(0);
    let private = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    let globals = private.filter_map(|(handle, it)| Some((handle, take(&mut end, sizes.array(it.ty)?)))).collect();
    let tables = Tables::new(module, &sizes, &tables::in_use(module, &sizes))?;
    let spare = take(&mut end, 1) / element_words;
    let memory = Memory::new(module, sizes, end, element_words);
    let mut pass = Pack { memory, tables, frames, globals, own: Own::default() };
    ir::rewrite(module, &mut pass)?;
    reads::cut(module, pass.memory.array, element_words, spare)?;
    let length = end / element_words;
    let is_hidden = may_understate && length::hide(module, pass.memory.array, length, element_words)?;
    // naga keeps any constant that has a name.
    let unused = module.constants.iter_mut().filter(|(_, constant)| pass.memory.holds_array(constant.ty));
    unused.for_each(|(_, constant)| constant.name = None);
    ir::compact(module);
    Ok(is_hidden.then_some(length))
}

/// What an expression stands for, which itself means nothing.
#[derive(Clone)]
struct Moved {
    site: Site,
    ty: Ty,
    is_pointer: bool,
}

struct Pack {
    memory: Memory,
    tables: Tables,
    frames: Vec<Frame>,
    globals: BTreeMap<Global, u32>,
    own: Own,
}

/// About the function that is being rebuilt.
#[derive(Default)]
struct Own {
    /// One more than the place of its frame.
    number: usize,
    locals: Vec<Ty>,
    moved: FastHashMap<Expr, Moved>,
    /// Whether a `workgroupUniformLoad` lacks its second barrier.
    owes_barrier: bool,
}

impl Pack {
    fn table(&mut self, b: &mut Builder, value: Expr, ty: Ty) -> Site {
        let layout = self.memory.layouts.of(b.module, ty);
        Site::Words(self.tables.place(b, value, layout))
    }

    fn frame(&self) -> &Frame {
        &self.frames[self.own.number - 1]
    }

    fn stand_in(&mut self, b: &mut Builder, site: Site, ty: Ty, is_pointer: bool) -> Expr {
        let stand_in = b.uint(0);
        self.own.moved.insert(stand_in, Moved { site, ty, is_pointer });
        stand_in
    }

    fn at(&mut self, b: &mut Builder, word: u32, ty: Ty, is_pointer: bool) -> Expr {
        let site = self.memory.at(b, word, ty);
        self.stand_in(b, site, ty, is_pointer)
    }

    fn site(&self, value: Expr) -> Site {
        self.own.moved.get(&value).map_or(Site::Plain(value), |moved| moved.site.clone())
    }

    fn value(&mut self, b: &mut Builder, site: Site, ty: Ty) -> Result<Expr> {
        if self.memory.holds_array(ty) { Ok(self.stand_in(b, site, ty, false)) } else { site.read(b, ty) }
    }

    fn part(&mut self, b: &mut Builder, whole: Moved, index: Index) -> Result<Expr> {
        let (site, ty) = whole.site.part(b, whole.ty, index)?;
        if whole.is_pointer { Ok(self.stand_in(b, site, ty, true)) } else { self.value(b, site, ty) }
    }

    fn copy_to(&mut self, b: &mut Builder, word: u32, value: Expr, ty: Ty) -> Result<()> {
        let to = self.memory.at(b, word, ty);
        self.memory.copy(b, &to, &self.site(value), ty)
    }

    fn call(&mut self, b: &mut Builder, callee: naga::Handle<Function>, given: Vec<Expr>) -> Result<Option<Expr>> {
        let mut passed = Vec::new();
        for (index, argument) in given.into_iter().enumerate() {
            match (self.own.moved.get(&argument).cloned(), self.frames[callee.index()].arguments[index]) {
                (Some(moved), Some(word)) => self.copy_to(b, word, argument, moved.ty)?,
                (Some(Moved { site: Site::Words(place), .. }), None) => passed.push(place.offset(b)),
                _ => passed.push(argument),
            }
        }
        let result = b.call(callee, passed);
        Ok(self.frames[callee.index()].result.map(|(word, ty)| self.at(b, word, ty, false)).or(result))
    }
}

impl Rewrite for Pack {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        let locals = source.local_variables.iter().map(|(_, local)| local.ty).collect();
        self.own = Own { number: self.own.number + 1, locals, ..Own::default() };
        let word = b.ty(TypeInner::Scalar(Scalar::U32));
        let unused = b.function.local_variables.iter_mut().filter(|(_, local)| self.memory.holds_array(local.ty));
        unused.for_each(|(_, local)| local.ty = word);
        self.memory.clear(b, self.frame().variables.clone())?;
        if self.own.number == self.frames.len() {
            for (global, word) in self.globals.clone() {
                let naga::GlobalVariable { ty, init, .. } = b.module.global_variables[global];
                let Some(init) = init else { continue };
                let (to, from) = (self.memory.at(b, word, ty), self.table(b, init, ty));
                self.memory.copy(b, &to, &from, ty)?;
            }
            return Ok(b.keep_arguments(source));
        }
        b.function.result.take_if(|result| self.memory.holds_array(result.ty));
        let arguments = source.arguments.iter().zip(self.frame().arguments.clone()).map(|(argument, place)| {
            let name = argument.name.as_deref().unwrap_or("value");
            match (place, &b.module.types[argument.ty].inner) {
                (Some(word), _) => self.at(b, word, argument.ty, false),
                (_, &TypeInner::Pointer { base, .. }) if self.memory.holds_array(base) => {
                    let first = b.argument(name, word, None);
                    let site = self.memory.from(b, first, base);
                    self.stand_in(b, site, base, true)
                }
                _ => b.argument(name, argument.ty, None),
            }
        });
        Ok(arguments.collect())
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let moved = |value| self.own.moved.get(&value).cloned();
        Ok(match expression {
            Expression::LocalVariable(local) if let Some(word) = self.frame().locals[local.index()] => {
                self.at(b, word, self.own.locals[local.index()], true)
            }
            Expression::GlobalVariable(global) if let Some(&word) = self.globals.get(&global) => {
                self.at(b, word, b.module.global_variables[global].ty, true)
            }
            Expression::Constant(constant) if self.memory.holds_array(b.module.constants[constant].ty) => {
                let naga::Constant { ty, init, .. } = b.module.constants[constant];
                let site = self.table(b, init, ty);
                self.stand_in(b, site, ty, false)
            }
            Expression::ZeroValue(ty) if self.memory.holds_array(ty) => self.stand_in(b, Site::Zero, ty, false),
            Expression::Compose { ty, components } if self.memory.holds_array(ty) => {
                let parts = components.into_iter().map(|part| self.site(part)).collect();
                self.stand_in(b, Site::Parts(parts), ty, false)
            }
            Expression::Access { base, index } if let Some(whole) = moved(base) => {
                self.part(b, whole, Index::Computed(index))?
            }
            Expression::AccessIndex { base, index } if let Some(whole) = moved(base) => {
                self.part(b, whole, Index::Fixed(index))?
            }
            Expression::Load { pointer } => {
                let ty = moved(pointer).map_or_else(|| b.pointee(pointer), |moved| moved.ty);
                self.value(b, self.site(pointer), ty)?
            }
            other => b.add(other),
        })
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let moved_type = |value| self.own.moved.get(&value).map(|moved| moved.ty);
        match statement {
            Statement::Store { pointer, value } if let Some(ty) = moved_type(pointer).or(moved_type(value)) => {
                let (to, from) = (self.site(pointer), self.site(value));
                self.memory.copy(b, &to, &from, ty)?;
            }
            Statement::Call { function, arguments, .. } => return self.call(b, function, arguments),
            Statement::Return { value: Some(value) } if let Some(ty) = moved_type(value) => {
                let value = match self.frame().result.filter(|_| b.function.result.is_none()) {
                    Some((word, _)) => self.copy_to(b, word, value, ty).map(|()| None)?,
                    None => Some(self.site(value).read(b, ty)?),
                };
                b.push(Statement::Return { value });
            }
            Statement::WorkGroupUniformLoad { pointer, .. }
                if let ty = b.pointee(pointer)
                    && self.memory.holds_array(ty) =>
            {
                b.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
                self.own.owes_barrier = true;
                return Ok(Some(self.stand_in(b, Site::Plain(pointer), ty, false)));
            }
            other => return Ok(b.perform(other)),
        }
        Ok(None)
    }

    fn define(&mut self, b: &mut Builder, source: Expr, value: Expr) -> Result<Expr> {
        let (Some(&word), Some(moved)) = (self.frame().values.get(&source), self.own.moved.get(&value)) else {
            return Ok(value);
        };
        let ty = moved.ty;
        self.copy_to(b, word, value, ty)?;
        if std::mem::take(&mut self.own.owes_barrier) {
            b.push(Statement::ControlBarrier(Barrier::WORK_GROUP));
        }
        Ok(self.at(b, word, ty, false))
    }
}
