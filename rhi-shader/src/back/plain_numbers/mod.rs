//! `f16` and 64-bit integers for the languages that lack them: as `f32` that is rounded after each operation, and as
//! pairs of `u32`.
//!
//! Passes first leave nothing to be done with those types but to move them. The module is then written as WGSL, with
//! other types and with the functions that it calls, and is read again.

mod memory;
mod operations;
mod types;

use crate::{
    Result,
    ir::{self, Builder, Expr, Ty, stand_in, walk},
};
use naga::{Expression, Literal, Module, Scalar, TypeInner};

fn is_wide(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::I64 | Scalar::U64)
}

fn is_replaced(scalar: Scalar) -> bool {
    scalar == Scalar::F16 || is_wide(scalar)
}

/// Whether some part of the type, or all of it, passes a test.
fn holds(module: &Module, ty: Ty, test: &impl Fn(&TypeInner) -> bool) -> bool {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => holds(module, *base, test),
        TypeInner::Struct { members, .. } => members.iter().any(|member| holds(module, member.ty, test)),
        other => test(other),
    }
}

fn holds_scalar(module: &Module, ty: Ty, test: fn(Scalar) -> bool) -> bool {
    holds(module, ty, &|part| part.scalar().is_some_and(test))
}

fn exist(module: &Module) -> bool {
    let names_one = |expression: &Expression| match *expression {
        Expression::Literal(literal) => is_replaced(literal.scalar()),
        Expression::As { target, .. } => is_replaced(target),
        _ => false,
    };
    module.types.iter().any(|(_, ty)| ty.inner.scalar().is_some_and(is_replaced))
        || ir::any_expression(module, names_one)
}

/// For a module with one entry point, which uses all of it.
pub(super) fn replace(module: &mut Module) -> Result<()> {
    if !exist(module) {
        return Ok(());
    }
    let (name, mut old) = (module.entry_points[0].name.clone(), std::mem::take(module));
    stand_in::anonymise(&mut old);
    inline_wide_constants(&mut old)?;
    memory::as_words(&mut old)?;
    operations::replace(&mut old)?;
    types::index_wide_vectors(&mut old)?;
    ir::compact(&mut old);
    stand_in::anonymise_data(&mut old);
    let own = types::exchange(&super::wgsl::write_anonymous(old)?);

    let of_either_sign = include_str!("signed_or_not.wgsl");
    let [signed, unsigned] = [("_signed", "true"), ("_unsigned", "false")]
        .map(|(suffix, is_signed)| of_either_sign.replace("_Z", suffix).replace("IS_SIGNED", is_signed));
    *module = super::parse(&[&own, include_str!("numbers.wgsl"), &signed, &unsigned].concat())?;
    module.entry_points[0].name = name;
    ir::compact(module);
    Ok(())
}

/// Puts them where the pass over operations sees them.
fn inline_wide_constants(module: &mut Module) -> Result<()> {
    fn inline(b: &mut Builder, constant: Expr) -> Expr {
        let mut expression = b.module.global_expressions[constant].clone();
        if let Expression::Constant(named) = expression {
            return inline(b, b.module.constants[named].init);
        }
        walk::operands_mut(&mut expression, |operand| *operand = inline(b, *operand));
        b.add(expression)
    }
    ir::rewrite_expressions(module, |b, expression| {
        Ok(match expression {
            Expression::Constant(named) if holds_scalar(b.module, b.module.constants[named].ty, is_wide) => {
                inline(b, b.module.constants[named].init)
            }
            other => b.add(other),
        })
    })?;
    // One that has a name would stay.
    let wide = module.constants.iter().filter(|(_, constant)| holds_scalar(module, constant.ty, is_wide));
    Vec::from_iter(wide.map(|(handle, _)| handle)).into_iter().for_each(|handle| module.constants[handle].name = None);
    let wide = module.global_variables.iter().filter(|(_, global)| holds_scalar(module, global.ty, is_wide));
    let starts: Vec<_> = wide.filter_map(|(handle, global)| Some((handle, global.init?))).collect();
    ir::rewrite_entry_point(module, |b, source| {
        for &(global, init) in &starts {
            b.module.global_variables[global].init = None;
            let (pointer, value) = (b.global(global), inline(b, init));
            b.store(pointer, value);
        }
        Ok(b.keep_arguments(source))
    })
}

fn words_of(literal: Literal) -> Option<[u32; 2]> {
    let bits = match literal {
        Literal::U64(value) => value,
        Literal::I64(value) => value.cast_unsigned(),
        _ => return None,
    };
    Some([bits as u32, (bits >> 32) as u32])
}

#[cfg(test)]
mod tests {
    use crate::{
        ErrorKind,
        testing::{after, assert_has},
    };

    #[test]
    fn nothing_is_left_of_the_types_in_any_address_space() {
        let wgsl = "enable f16;
            struct S { h: vec3h, w: vec3<i64>, n: i32, m: mat2x3h }
            const STEPS = array(vec2(0x10000000000li), vec2(2li, 3));
            @group(0) @binding(0) var<uniform> given: S;
            @group(0) @binding(1) var<storage, read_write> all: array<S>;
            var<immediate> more: vec2<u64>;
            var<workgroup> shared_one: S;
            var<private> count = 5lu;
            fn grow(s: ptr<function, S>) { s.w += STEPS[s.n].yxy; s.h *= fract(s.h); }
            @compute @workgroup_size(1) fn main() {
                var s = given; grow(&s); shared_one = s; count += more[s.n];
                all[count] = workgroupUniformLoad(&shared_one);
            }";
        let text = after(wgsl, |module| super::replace(module).unwrap());
        assert_has(&text, &["fn main()", "array<atomic<u32>>", "array<vec2<u32>, 3>"]);
        assert!(!["f16", "i64", "u64"].iter().any(|name| text.contains(name)), "{text}");
    }

    #[test]
    fn what_pairs_of_words_would_get_wrong_is_refused() {
        for body in ["s.w = subgroupAdd(s.w);", "atomicMin(&s.n, -1);"] {
            let wgsl = format!(
                "struct S {{ w: u64, n: atomic<i32> }} @group(0) @binding(0) var<storage, read_write> s: S;
                @compute @workgroup_size(1) fn main() {{ {body} }}"
            );
            let mut module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            assert_eq!(super::replace(&mut module).unwrap_err().kind, ErrorKind::Unsupported, "{body}");
        }
    }
}
