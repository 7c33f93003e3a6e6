//! Exchanging the types, once they are no more than labels. It is done in the text, whose reader lays out each struct anew.

use super::is_wide;
use crate::{
    Result, ir,
    source::scan::{self, Dialect, is_number},
};
use naga::{Expression, Module, TypeInner};

/// A vector of 64-bit integers becomes an array, whose parts have no names.
pub(super) fn index_wide_vectors(module: &mut Module) -> Result<()> {
    ir::rewrite_expressions(module, |b, expression| {
        if let Expression::AccessIndex { base, index } = expression
            && let ty = b.pointee(base)
            && matches!(b.module.types[ty].inner, TypeInner::Vector { scalar, .. } if is_wide(scalar))
        {
            let index = b.uint(index);
            return Ok(b.element(base, index));
        }
        Ok(b.add(expression))
    })
}

/// For the WGSL of a module with none of the author's names.
pub(super) fn exchange(wgsl: &str) -> String {
    let mut wgsl = wgsl.replace("enable f16;", "");
    for (size, wide) in (2..=4).flat_map(|size| [(size, "i64"), (size, "u64")]) {
        wgsl = wgsl.replace(&format!("vec{size}<{wide}>"), &format!("array<u64, {size}>"));
    }
    let (mut exchanged, mut copied) = (String::new(), 0);
    for token in scan::tokens(&wgsl, Dialect::Wgsl) {
        let new = match token.text {
            "i64" | "u64" => "vec2<u32>".into(),
            "f16" => "f32".into(),
            number if is_number(number) && number.ends_with('h') => number.replace('h', "f"),
            _ => continue,
        };
        exchanged += &wgsl[copied..token.start];
        exchanged += &new;
        copied = token.end();
    }
    exchanged + &wgsl[copied..]
}
