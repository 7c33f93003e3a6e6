//! A copy of a function for each global variable that it is passed, so that it names the variable itself.

use crate::{
    Result,
    ir::{self, Builder, Expr, Global, Rewrite},
    limits,
};
use naga::{Arena, Expression, FastHashMap, Function, Handle, Module, Scalar, Statement, TypeInner};

/// For each argument that is dropped, its variable and the steps into it. An array's index is passed instead.
type Bound = Vec<Option<(Global, Vec<Option<u32>>)>>;

/// Drops each argument of the `chosen` types, which are pointers to global variables, textures or samplers.
pub(crate) fn specialise(module: &mut Module, chosen: fn(&TypeInner) -> bool) -> Result<()> {
    let is_plain =
        |module: &Module, function: &Function| !function.arguments.iter().any(|it| chosen(&module.types[it.ty].inner));
    if module.functions.iter().all(|(_, function)| is_plain(module, function)) {
        return Ok(());
    }
    let sources = module.functions.take();
    let mut copies = Copies { sources: &sources, chosen, made: FastHashMap::default(), operations: 0 };
    // One that nothing calls must still be validated.
    for (handle, function) in sources.iter() {
        if is_plain(module, function) {
            copies.get(module, handle, vec![None; function.arguments.len()])?;
        }
    }
    for index in 0..module.entry_points.len() {
        let source = std::mem::take(&mut module.entry_points[index].function);
        let bound = vec![None; source.arguments.len()];
        module.entry_points[index].function =
            ir::rebuild(module, &source, &mut Copy { copies: &mut copies, bound: &bound })?;
    }
    Ok(())
}

struct Copies<'a> {
    sources: &'a Arena<Function>,
    chosen: fn(&TypeInner) -> bool,
    made: FastHashMap<(Handle<Function>, Bound), Handle<Function>>,
    operations: usize,
}

impl Copies<'_> {
    fn get(&mut self, module: &mut Module, source: Handle<Function>, bound: Bound) -> Result<Handle<Function>> {
        let (key, sources) = ((source, bound), self.sources);
        if let Some(&made) = self.made.get(&key) {
            return Ok(made);
        }
        self.operations += sources[source].expressions.len();
        limits::check_operations(self.operations)?;
        let copy = ir::rebuild(module, &sources[source], &mut Copy { copies: self, bound: &key.1 })?;
        let copy = module.functions.append(copy, sources.get_span(source));
        self.made.insert(key, copy);
        Ok(copy)
    }
}

struct Copy<'a, 's> {
    copies: &'a mut Copies<'s>,
    bound: &'a Bound,
}

impl Rewrite for Copy<'_, '_> {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        let value = |(argument, bound): (&naga::FunctionArgument, &Option<(Global, Vec<_>)>)| {
            let Some((variable, steps)) = bound else {
                return b.argument(argument.name.as_deref().unwrap_or("value"), argument.ty, argument.binding.clone());
            };
            let root = b.global(*variable);
            steps.iter().fold(root, |base, step| match *step {
                Some(index) => b.part(base, index),
                None => {
                    let ty = b.ty(TypeInner::Scalar(Scalar::U32));
                    let index = b.argument("index", ty, None);
                    b.element(base, index)
                }
            })
        };
        Ok(source.arguments.iter().zip(self.bound).map(value).collect())
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        let Statement::Call { function, arguments, .. } = statement else { return Ok(b.perform(statement)) };
        let (mut bound, mut passed, parameters) = (Bound::new(), Vec::new(), &self.copies.sources[function].arguments);
        ensure!(
            arguments.len() == parameters.len(),
            Invalid,
            "a function is called with the wrong number of arguments"
        );
        for (argument, parameter) in arguments.into_iter().zip(parameters) {
            let (wanted, (root, steps)) = (&b.module.types[parameter.ty].inner, b.path(argument));
            if !(self.copies.chosen)(wanted) {
                bound.push(None);
                passed.push(argument);
                continue;
            }
            let fits = wanted.non_struct_equivalent(b.type_of(argument), &b.module.types);
            let (Expression::GlobalVariable(variable), true) = (b.function.expressions[root].clone(), fits) else {
                return Err(error!(
                    Invalid,
                    "the argument `{}` has the wrong type",
                    parameter.name.as_deref().unwrap_or_default()
                ));
            };
            let steps = steps.into_iter().map(|step| match b.function.expressions[step] {
                Expression::Access { index, .. } => {
                    passed.push(b.convert(index, Scalar::U32));
                    None
                }
                Expression::AccessIndex { base, index } => {
                    let ty = b.pointee(base);
                    let is_element = matches!(b.module.types[ty].inner, TypeInner::Array { .. });
                    passed.extend(is_element.then(|| b.uint(index)));
                    (!is_element).then_some(index)
                }
                _ => None,
            });
            bound.push(Some((variable, steps.collect())));
        }
        let function = self.copies.get(b.module, function, bound)?;
        Ok(b.call(function, passed))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn a_pointer_into_a_buffer_becomes_its_indices() {
        let wgsl = "struct S { a: u32, b: u32 } @group(0) @binding(0) var<storage, read_write> data: array<S>;
            fn put(p: ptr<storage, u32, read_write>, value: u32) { *p = value; }
            fn both(p: ptr<storage, S, read_write>) { put(&(*p).a, 1); put(&(*p).b, 2); }
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) { both(&data[i]); }";
        let text = after(wgsl, |module| super::specialise(module, |ty| ty.pointer_space().is_some()));
        assert_has(&text, &["data[index].a = value;", "data[index_1].b = value_1;", "put_1(index_2, 2u);", "both(i);"]);
    }
}
