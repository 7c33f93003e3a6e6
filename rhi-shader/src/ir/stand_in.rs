//! Calls to functions that are written as text. A pass calls an empty function, which is left out of the WGSL that naga
//! writes, so that the call goes to a built-in or to a function that is appended.

use super::{Builder, Expr, Ty, functions_mut, walk};
use naga::{Block, Expression, FastHashMap, Function, FunctionResult, Handle, Module, Span, Statement, TypeInner};

/// Starts the name of a function or struct that is left out. It is taken off wherever the name is used.
pub(crate) const MARK: &str = "stand_in_";

#[derive(Default)]
pub(crate) struct StandIns(FastHashMap<String, Handle<Function>>);

impl StandIns {
    /// One name always has the same types. It does not end in a digit, which the writer would change.
    pub fn declare(
        &mut self,
        module: &mut Module,
        name: &str,
        arguments: &[Ty],
        result: Option<Ty>,
    ) -> Handle<Function> {
        *self.0.entry(name.into()).or_insert_with(|| {
            let (name, result) = (Some(format!("{MARK}{name}")), result.map(|ty| FunctionResult { ty, binding: None }));
            let mut empty = Builder::new(module, Function { name, result, ..Default::default() });
            arguments.iter().for_each(|&ty| _ = empty.argument("value", ty, None));
            empty.return_zero();
            let empty = empty.finish();
            module.functions.append(empty, Span::UNDEFINED)
        })
    }

    pub fn call(&mut self, b: &mut Builder, name: &str, arguments: Vec<Expr>, result: Option<Ty>) -> Option<Expr> {
        let types: Vec<_> = arguments.iter().map(|&argument| b.type_handle(argument)).collect();
        let function = self.declare(b.module, name, &types, result);
        b.call(function, arguments)
    }

    /// As [`Self::call`], for a function with a result.
    pub fn value(&mut self, b: &mut Builder, name: &str, arguments: Vec<Expr>, result: TypeInner) -> Expr {
        let ty = b.ty(result);
        self.call(b, name, arguments, Some(ty)).unwrap_or_else(|| b.zero(ty))
    }

    /// Puts them before the functions that call them, as naga needs.
    pub fn finish(self, module: &mut Module) {
        let (mut all, mut moved) = (module.functions.drain().collect::<Vec<_>>(), FastHashMap::default());
        all.rotate_right(self.0.len());
        for (old, function, span) in all {
            moved.insert(old, module.functions.append(function, span));
        }
        for function in functions_mut(module) {
            redirect(&mut function.body, &moved);
            for (_, expression) in function.expressions.iter_mut() {
                if let Expression::CallResult(callee) = expression {
                    *callee = moved[callee];
                }
            }
        }
    }
}

fn redirect(block: &mut Block, moved: &FastHashMap<Handle<Function>, Handle<Function>>) {
    for statement in block.iter_mut() {
        if let Statement::Call { function, .. } = statement {
            *function = moved[function];
        }
        walk::blocks_mut(statement).into_iter().for_each(|block| redirect(block, moved));
    }
}

/// The name that [`anonymise`] gives to a type (`t`), a member (`m`) or a global variable (`g`).
pub(crate) fn name(letter: char, index: usize) -> String {
    format!("{letter}{index}x")
}

/// Replaces the author's names, so that text can refer to what the module declares, and clashes with none of it.
pub(crate) fn anonymise(module: &mut Module) {
    anonymise_data(module);
    module.constants.iter_mut().for_each(|(_, constant)| constant.name = constant.name.as_ref().map(|_| "c".into()));
    for function in functions_mut(module) {
        function.name = Some("f".into());
        function.arguments.iter_mut().for_each(|argument| argument.name = Some("a".into()));
        function.local_variables.iter_mut().for_each(|(_, local)| local.name = Some("v".into()));
        function.named_expressions.values_mut().for_each(|name| *name = "e".into());
    }
}

/// Names the structs and the variables after the places that they have now.
pub(crate) fn anonymise_data(module: &mut Module) {
    let special = &module.special_types;
    let predeclared: Vec<_> = special.predeclared_types.values().copied().collect();
    let of_rays = [(special.ray_desc, "RayDesc"), (special.ray_intersection, "RayIntersection")];
    for (handle, original) in module.types.clone().iter().filter(|(handle, _)| !predeclared.contains(handle)) {
        let mut ty = original.clone();
        let TypeInner::Struct { members, .. } = &mut ty.inner else { continue };
        if let Some((_, own)) = of_rays.iter().find(|(special, _)| *special == Some(handle)) {
            ty.name = Some(format!("{MARK}{own}"));
        } else {
            ty.name = Some(name('t', handle.index()));
            members.iter_mut().enumerate().for_each(|(index, member)| member.name = Some(name('m', index)));
        }
        replace_type(module, handle, ty);
    }
    module.global_variables.iter_mut().for_each(|(handle, global)| global.name = Some(name('g', handle.index())));
}

/// The new type must differ from every other.
pub(crate) fn replace_type(module: &mut Module, handle: Ty, ty: naga::Type) {
    if module.types[handle] != ty {
        module.types.replace(handle, ty);
    }
}

/// The writer's text of an anonymous module, without its stand-ins.
pub(crate) fn leave_out(text: &str) -> String {
    let (mut kept, mut is_inside) = (String::new(), false);
    for line in text.split_inclusive('\n') {
        is_inside |= line.strip_prefix("fn ").or(line.strip_prefix("struct ")).is_some_and(|it| it.starts_with(MARK));
        if !is_inside {
            kept += &line.replace(MARK, "");
        }
        is_inside &= !line.starts_with('}');
    }
    kept
}
