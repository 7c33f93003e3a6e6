//! How many words of its arrays a stage writes at places that are computed. Direct3D's compiler orders a read after all
//! such writes and after the array's first values, and gives up when those come to 16,384 words.
//!
//! The count is of the form in which all arrays share one, since the HLSL writer turns to that when any other fails.

use crate::ir::{self, Expr, frames::Sizes, walk};
use naga::{
    AddressSpace, Expression, Function, Module, Statement, TypeInner,
    valid::{FunctionInfo, ModuleInfo},
};

/// For each entry point of a valid module, with its calls inlined.
pub(super) fn words(module: &Module, info: &ModuleInfo) -> Vec<u64> {
    if !module.types.iter().any(|(_, ty)| matches!(ty.inner, TypeInner::Array { .. })) {
        return vec![0; module.entry_points.len()];
    }
    let sizes = Sizes::of(module);
    let private = module.global_variables.iter().filter(|(_, global)| global.space == AddressSpace::Private);
    let first_values = private.filter(|(_, it)| it.init.is_some() && sizes.array(it.ty).is_some()).count() as u64;
    let counter = Counter { module, in_loops: words_in_loops(module, &sizes), sizes };
    let mut all = Vec::new();
    for (function, info) in ir::functions(module).zip(ir::function_infos(module, info)) {
        all.push(counter.function(function, info, &all));
    }
    all.drain(module.functions.len()..).map(|words| words + first_values).collect()
}

/// For each type, the words of one element of each of its arrays, which loops copy.
fn words_in_loops(module: &Module, sizes: &Sizes) -> Vec<u64> {
    // The second number has the words outside arrays too.
    let mut all = Vec::<(u64, u64)>::with_capacity(module.types.len());
    for (handle, ty) in module.types.iter() {
        all.push(match ty.inner {
            TypeInner::Array { base, .. } => (all[base.index()].1, all[base.index()].1),
            TypeInner::Struct { ref members, .. } => {
                let parts = members.iter().map(|member| all[member.ty.index()]);
                parts.fold((0, 0), |sum, part| (part.0.saturating_add(sum.0), part.1.saturating_add(sum.1)))
            }
            _ => (0, sizes.words(handle).into()),
        });
    }
    all.into_iter().map(|(in_loops, _)| in_loops).collect()
}

struct Counter<'a> {
    module: &'a Module,
    sizes: Sizes,
    in_loops: Vec<u64>,
}

impl Counter<'_> {
    fn function(&self, function: &Function, info: &FunctionInfo, earlier: &[u64]) -> u64 {
        // One loop zeroes each, and another may give it its first value.
        let arrays = function.local_variables.iter().filter(|(_, local)| self.sizes.array(local.ty).is_some());
        let mut words = arrays.map(|(_, local)| 1 + u64::from(local.init.is_some())).sum();
        let copies = self.copies(function, info);
        for (value, expression) in function.expressions.iter() {
            // It may be given a place of its own.
            if matches!(expression, Expression::Load { .. } | Expression::Compose { .. } | Expression::CallResult(_)) {
                words += copies[value.index()];
            }
        }
        walk::statements(&function.body, &mut |statement| match *statement {
            Statement::Store { pointer, value } if self.is_computed(function, pointer) => {
                words += u64::from(self.sizes.of_any(info[value].ty.inner_with(&self.module.types)));
            }
            _ => {
                walk::inputs(statement, |input| words += copies[input.index()]);
                if let Statement::Call { function, .. } = statement {
                    words += earlier[function.index()];
                }
            }
        });
        words
    }

    /// For each value, the words that its copy to a fixed place writes in loops.
    fn copies(&self, function: &Function, info: &FunctionInfo) -> Vec<u64> {
        let mut copies = Vec::<u64>::with_capacity(function.expressions.len());
        for (value, expression) in function.expressions.iter() {
            let ty = info[value].ty.handle().filter(|&ty| self.sizes.array(ty).is_some());
            copies.push(ty.map_or(0, |ty| match *expression {
                Expression::Load { pointer } if self.array_variable(function, pointer).is_some() => 1,
                Expression::Load { .. } | Expression::WorkGroupUniformLoadResult { .. } => self.in_loops[ty.index()],
                Expression::Compose { ref components, .. } => components.iter().map(|it| copies[it.index()]).sum(),
                Expression::Access { base, .. } | Expression::AccessIndex { base, .. } => {
                    copies[base.index()].min(self.in_loops[ty.index()]).max(1)
                }
                _ => 1,
            }));
        }
        copies
    }

    /// The path of a pointer into a local or private variable that holds an array.
    fn array_variable(&self, function: &Function, pointer: Expr) -> Option<(Expr, Vec<Expr>)> {
        let (root, steps) = walk::path(function, pointer);
        self.sizes.array(walk::variable_type(self.module, function, root)?).map(|_| (root, steps))
    }

    /// A pointer argument becomes an offset, which is computed too.
    fn is_computed(&self, function: &Function, pointer: Expr) -> bool {
        let is_computed = |&step: &Expr| match function.expressions[step] {
            Expression::Access { index, .. } => walk::integer(self.module, function, index).is_none(),
            ref other => matches!(other, Expression::FunctionArgument(_)),
        };
        self.array_variable(function, pointer).is_some_and(|(root, steps)| steps.iter().chain([&root]).any(is_computed))
    }
}

#[cfg(test)]
mod tests {
    /// What a body adds to the count.
    fn words(body: &str) -> u64 {
        let [without, with] = ["", body].map(|body| {
            let wgsl = format!(
                "alias All = array<vec3f, 4>; struct Named {{ id: vec4f, all: All }}
                var<private> far: All; var<workgroup> common_one: Named; var<private> m: mat4x4f;
                fn own(i: i32) {{ var own: All; own[i].x = 1; }}
                fn through(given: ptr<function, All>) {{ given[1] = vec3f(); }}
                @compute @workgroup_size(1) fn main() {{ var a: All; var named: Named; var i = 0; {body} }}"
            );
            let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            super::words(&module, &crate::ir::analyse(&module).unwrap())[0]
        });
        with - without
    }

    #[test]
    fn writes_add_up_over_all_variables_and_calls() {
        assert_eq!(words("far[i] = a[i]; a[i].y = 1; named.all[1][i] = 2;"), 5);
        assert_eq!(words("own(i); own(i); own(i);"), 3 * 2);
        assert_eq!(words("through(&a); through(&a);"), 2 * 3);
    }

    #[test]
    fn a_copy_counts_as_the_loops_that_hold_and_store_it() {
        assert_eq!(words("far = a;"), 2);
        assert_eq!(words("named = common_one;"), 2 * 3);
    }

    #[test]
    fn fixed_places_and_other_memory_do_not_count() {
        assert_eq!(
            words("far[1] = a[i]; common_one.all[i] = a[i]; m[i] = named.id; a = All(a[1], a[0], a[i], a[3]);"),
            0
        );
    }
}
