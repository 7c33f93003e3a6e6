//! How much of one variable a stage reads or writes by computed indices. Direct3D's compiler orders each such access after
//! all the earlier ones, and gives up when those come to 16,384 words. No fence or loop between them helps.

use super::MAX_INDEXED_WORDS;
use crate::{
    Result,
    ir::{self, Expr, frames::Sizes, walk},
};
use naga::{
    AddressSpace, Expression, FastHashMap, Function, GlobalVariable, Handle, LocalVariable, Module, Statement,
    valid::ModuleInfo,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Private(Handle<GlobalVariable>),
    Argument(u32),
    Local(Handle<LocalVariable>),
}

/// The words that are read, and those that are written.
type Counts = FastHashMap<Variable, [u32; 2]>;

/// For a valid module.
pub(super) fn check(module: &Module, info: &ModuleInfo) -> Result<()> {
    let sizes = Sizes::of(module);
    if ir::variable_types(module).all(|ty| sizes.array(ty).is_none()) {
        return Ok(());
    }
    let mut earlier = Vec::<Counts>::new();
    for (function, info) in ir::functions(module).zip(ir::function_infos(module, info)) {
        let mut counts = Counts::default();
        let mut add = |variable, [read, written]: [u32; 2]| {
            let count = counts.entry(variable).or_default();
            *count = [count[0].saturating_add(read), count[1].saturating_add(written)];
        };
        let indexed = |pointer| reach(module, function, pointer).and_then(|(it, is_indexed)| is_indexed.then_some(it));
        let words = |value: Expr| sizes.of_any(info[value].ty.inner_with(&module.types));
        for (value, expression) in function.expressions.iter() {
            if let Expression::Load { pointer } = *expression {
                indexed(pointer).into_iter().for_each(|variable| add(variable, [words(value), 0]));
            }
        }
        walk::statements(&function.body, &mut |statement| match *statement {
            Statement::Store { pointer, value } => {
                indexed(pointer).into_iter().for_each(|variable| add(variable, [0, words(value)]))
            }
            Statement::Call { function: callee, ref arguments, .. } => {
                for (&variable, &count) in &earlier[callee.index()] {
                    let own = match variable {
                        Variable::Argument(index) => reach(module, function, arguments[index as usize]).map(|it| it.0),
                        private => Some(private),
                    };
                    own.into_iter().for_each(|variable| add(variable, count));
                }
            }
            _ => {}
        });
        let mut past = counts.iter().filter(|(_, count)| count.iter().any(|&words| words > MAX_INDEXED_WORDS));
        if let Some((&variable, [read, written])) = past.next() {
            let (name, words) = (name(module, function, variable), read.max(written));
            let error = error!(
                Limit,
                "with calls inlined, the code may read or write {MAX_INDEXED_WORDS} numbers of {name} by computed indices, \
                not {words}; use a loop or a buffer"
            );
            return Err(error.during(super::ir::name(function)));
        }
        // Each call has new ones.
        counts.retain(|variable, _| !matches!(variable, Variable::Local(_)));
        earlier.push(counts);
    }
    Ok(())
}

/// The variable that a pointer leads into, if that is in registers, and whether a computed index is on the way.
fn reach(module: &Module, function: &Function, pointer: Expr) -> Option<(Variable, bool)> {
    let (root, steps) = walk::path(function, pointer);
    let variable = match function.expressions[root] {
        Expression::LocalVariable(local) => Variable::Local(local),
        Expression::GlobalVariable(global) if module.global_variables[global].space == AddressSpace::Private => {
            Variable::Private(global)
        }
        Expression::FunctionArgument(index) => {
            let space = module.types[function.arguments[index as usize].ty].inner.pointer_space();
            matches!(space?, AddressSpace::Function | AddressSpace::Private).then_some(Variable::Argument(index))?
        }
        _ => return None,
    };
    let is_computed = |step: &Expr| match function.expressions[*step] {
        Expression::Access { index, .. } => walk::integer(module, function, index).is_none(),
        _ => false,
    };
    Some((variable, steps.iter().any(is_computed)))
}

fn name(module: &Module, function: &Function, variable: Variable) -> String {
    let name = match variable {
        Variable::Private(global) => &module.global_variables[global].name,
        Variable::Argument(index) => &function.arguments[index as usize].name,
        Variable::Local(local) => &function.local_variables[local].name,
    };
    name.as_ref().map_or_else(|| "one variable".into(), |name| format!("{name:?}"))
}

#[cfg(test)]
mod tests {
    use crate::ir::analyse;

    /// Why a body that is repeated 101 times is refused. `ten` repeats its statement ten times.
    fn refusal(ten: &str, body: &str) -> Option<String> {
        let wgsl = format!(
            "alias All = array<mat4x4f, 4>; var<private> far: All; var<workgroup> common_ones: All; var<private> m: mat4x4f;
            fn ten(given: ptr<function, All>, i: i32) {{ var own: All; {} }}
            @compute @workgroup_size(1) fn main() {{ var a: All; var b: All; var i = 0; {} }}",
            ten.repeat(10),
            body.repeat(101)
        );
        let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        super::check(&module, &analyse(&module).unwrap()).err().map(|error| error.to_string())
    }

    #[test]
    fn accesses_to_one_variable_add_up_through_calls() {
        for (ten, body, name) in [
            ("far[i] = m;", "ten(&a, i);", "\"far\""),
            ("m = given[i];", "ten(&b, i);", "\"b\""),
            ("", &"a[i] = m;".repeat(10), "\"a\""),
        ] {
            let message = refusal(ten, body).expect(body);
            assert!(message.contains(name) && message.contains("not 16160"), "{message}");
        }
    }

    #[test]
    fn fixed_indices_other_memory_and_the_variables_of_each_call_do_not() {
        for ten in ["far[1] = m;", "common_ones[i] = m;", "own[i] = m;", "far[i][0] = far[i][1] + far[i][2];"] {
            assert_eq!(refusal(ten, "ten(&a, i);"), None, "{ten}");
        }
    }
}
