//! A function of the author's may have a built-in's name and parameters, which glslang refuses for SPIR-V. Shaders have
//! such functions where their version of GLSL lacks the built-in.

use super::{RENAMED, macros::Token, outline::Outline};
use crate::{Error, source::scan::is_name};
use naga::FastHashSet;

pub(super) fn may_explain(error: &Error) -> bool {
    let causes = [
        "must have the same parameter precision",
        "function name is redeclaration",
        "redefinition of built-in function",
    ];
    causes.iter().any(|cause| error.message.contains(cause))
}

/// Renames each function, and the calls after it that have as many arguments. Other calls may be of a built-in.
pub(super) fn rename_functions(tokens: &[Token]) -> Vec<Token> {
    let (code, mut declared, mut renamed) = (Outline::of(tokens), FastHashSet::default(), tokens.to_vec());
    let signature = |name| code.signature(name);
    for declaration in code.declarations() {
        let name = code.function_name(declaration.start).filter(|name| declaration.contains(name));
        declared.extend(name.filter(|&name| is_name(code.word(name)) && code.word(name) != "main").map(signature));
        for at in declaration.filter(|&at| code.word(at + 1) == "(" && declared.contains(&signature(at))) {
            if at == 0 || code.word(at - 1) != "." {
                renamed[at] = tokens[at].with(format!("{}{RENAMED}", code.word(at)));
            }
        }
    }
    renamed
}
