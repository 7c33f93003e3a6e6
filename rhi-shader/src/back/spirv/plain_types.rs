//! Giving workgroup memory types without a layout.
//!
//! Vulkan allows no offset or stride there, and naga writes them on every struct and array. So each such type gets a
//! plain twin, and a value that is loaded or stored whole is converted. `OpCopyLogical` would need SPIR-V 1.4.

use super::words::*;
use naga::FastHashMap;

const WORKGROUP: u32 = 4;
const NO_CONTROL: u32 = 0;
/// What is left of the longest instruction after its opcode, type and result.
const MAX_PARTS: u32 = 0xffff - 3;

#[derive(Debug, thiserror::Error)]
#[error("a workgroup array of {0} elements is loaded or stored whole, and the limit is {MAX_PARTS}")]
pub(super) struct TooLong(u32);

#[derive(Clone, Copy)]
enum Composite<'a> {
    Array { element: u32, length: u32 },
    Struct { members: &'a [u32] },
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Toward {
    Plain,
    LaidOut,
}

pub(super) fn may_be_needed(module: &[u32]) -> bool {
    instructions(module).any(|instruction| matches!(instruction, (TYPE_POINTER, [_, WORKGROUP, _])))
}

pub(super) fn apply(module: &[u32]) -> Result<Vec<u32>, TooLong> {
    let mut pass = Pass {
        out: Rewrite::of(module),
        constants: FastHashMap::default(),
        composites: FastHashMap::default(),
        twins: FastHashMap::default(),
        converters: FastHashMap::default(),
        signatures: Vec::new(),
        functions: Vec::new(),
    };
    // The laid-out type that a pointer, or a pointer's type, pointed to.
    let mut pointees = FastHashMap::default();
    let mut first_function = None;
    for (opcode, operands) in instructions(module) {
        match (opcode, operands) {
            (CONSTANT, &[_, constant, value]) => _ = pass.constants.insert(constant, value),
            (TYPE_ARRAY, &[ty, element, length]) => {
                _ = pass.composites.insert(ty, Composite::Array { element, length })
            }
            (TYPE_STRUCT, [ty, members @ ..]) => _ = pass.composites.insert(*ty, Composite::Struct { members }),
            (FUNCTION, _) => _ = first_function.get_or_insert(pass.out.words.len()),
            (VARIABLE | ACCESS_CHAIN | FUNCTION_PARAMETER, &[ty, pointer, ..]) if pointees.contains_key(&ty) => {
                pointees.insert(pointer, pointees[&ty]);
            }
            _ => {}
        }
        match (opcode, operands) {
            (TYPE_POINTER, &[pointer, WORKGROUP, ty]) if pass.composites.contains_key(&ty) => {
                let twin = pass.twin(ty);
                pass.out.write(TYPE_POINTER, &[pointer, WORKGROUP, twin]);
                pointees.insert(pointer, ty);
            }
            (LOAD, &[ty, result, pointer, ref access @ ..]) if pointees.contains_key(&pointer) => {
                let (converter, plain) = (pass.converter(ty, Toward::LaidOut)?, pass.out.new_id());
                pass.out.write(LOAD, &[&[pass.twins[&ty], plain, pointer], access].concat());
                pass.out.write(FUNCTION_CALL, &[ty, result, converter, plain]);
            }
            (STORE, &[pointer, value, ref access @ ..]) if pointees.contains_key(&pointer) => {
                let ty = pointees[&pointer];
                let (converter, plain) = (pass.converter(ty, Toward::Plain)?, pass.out.new_id());
                pass.out.write(FUNCTION_CALL, &[pass.twins[&ty], plain, converter, value]);
                pass.out.write(STORE, &[&[pointer, plain], access].concat());
            }
            _ => pass.out.write(opcode, operands),
        }
    }
    let words = pass.out.words;
    let (declarations, functions) = words.split_at(first_function.unwrap_or(words.len()));
    Ok([declarations, &pass.signatures, &pass.functions, functions].concat())
}

struct Pass<'a> {
    out: Rewrite,
    constants: FastHashMap<u32, u32>,
    composites: FastHashMap<u32, Composite<'a>>,
    twins: FastHashMap<u32, u32>,
    converters: FastHashMap<(u32, Toward), u32>,
    signatures: Vec<u32>,
    functions: Vec<u32>,
}

impl Pass<'_> {
    /// The type without a layout, declared here if it is new. Only structs and arrays differ from theirs.
    fn twin(&mut self, ty: u32) -> u32 {
        if let Some(&twin) = self.twins.get(&ty) {
            return twin;
        }
        let (opcode, parts) = match self.composites.get(&ty).copied() {
            None => return ty,
            Some(Composite::Array { element, length }) => (TYPE_ARRAY, vec![self.twin(element), length]),
            Some(Composite::Struct { members }) => (TYPE_STRUCT, members.iter().map(|&ty| self.twin(ty)).collect()),
        };
        let twin = self.out.new_id();
        self.out.write(opcode, &[vec![twin], parts].concat());
        self.twins.insert(ty, twin);
        twin
    }

    /// The types that a conversion takes and gives.
    fn ends(&self, ty: u32, toward: Toward) -> (u32, u32) {
        let twin = self.twins.get(&ty).copied().unwrap_or(ty);
        if toward == Toward::Plain { (ty, twin) } else { (twin, ty) }
    }

    /// The function that takes a value apart and puts it together again as the other type.
    fn converter(&mut self, ty: u32, toward: Toward) -> Result<u32, TooLong> {
        if let Some(&function) = self.converters.get(&(ty, toward)) {
            return Ok(function);
        }
        let parts = match self.composites[&ty] {
            Composite::Struct { members } => members.to_vec(),
            Composite::Array { element, length } => match self.constants[&length] {
                length @ ..=MAX_PARTS => vec![element; length as usize],
                length => return Err(TooLong(length)),
            },
        };
        let (from, to) = self.ends(ty, toward);
        let [signature, function, argument, label, result] = [(); 5].map(|()| self.out.new_id());
        append(&mut self.signatures, TYPE_FUNCTION, &[signature, to, from]);

        let (mut body, mut whole) = (Vec::new(), vec![to, result]);
        append(&mut body, FUNCTION, &[to, function, NO_CONTROL, signature]);
        append(&mut body, FUNCTION_PARAMETER, &[from, argument]);
        append(&mut body, LABEL, &[label]);
        for (index, part) in (0..).zip(parts) {
            let ((from, to), mut value) = (self.ends(part, toward), self.out.new_id());
            append(&mut body, COMPOSITE_EXTRACT, &[from, value, argument, index]);
            if from != to {
                let converted = self.out.new_id();
                append(&mut body, FUNCTION_CALL, &[to, converted, self.converter(part, toward)?, value]);
                value = converted;
            }
            whole.push(value);
        }
        append(&mut body, COMPOSITE_CONSTRUCT, &whole);
        append(&mut body, RETURN_VALUE, &[result]);
        append(&mut body, FUNCTION_END, &[]);
        self.functions.extend(body);
        self.converters.insert((ty, toward), function);
        Ok(function)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    use std::collections::HashSet;

    const MEMBER_DECORATE: u32 = 72;

    fn written(wgsl: &str) -> Result<Vec<u32>, String> {
        let mut module = naga::front::wgsl::parse_str(wgsl).unwrap();
        crate::pass::zero_workgroup::add(&mut module).unwrap();
        super::super::write(&module, &crate::ir::analyse(&module).unwrap(), 0, Default::default())
            .map_err(|error| error.to_string())
    }

    #[test]
    fn no_type_in_workgroup_memory_has_a_layout() {
        let words = written(
            "struct Cell { sum: u32, rows: array<mat2x2f, 3> }
             @group(0) @binding(0) var<storage, read_write> stored: array<Cell, 2>;
             var<workgroup> cells: array<Cell, 2>;
             @compute @workgroup_size(1) fn main() { cells = stored; stored[0] = cells[1]; }",
        )
        .unwrap();
        let (mut laid_out, mut pointers) = (HashSet::new(), 0);
        for instruction in instructions(&words) {
            match instruction {
                (DECORATE | MEMBER_DECORATE, [id, ..]) => _ = laid_out.insert(id),
                (TYPE_ARRAY | TYPE_STRUCT, [ty, parts @ ..]) if parts.iter().any(|part| laid_out.contains(part)) => {
                    laid_out.insert(ty);
                }
                (TYPE_POINTER, [_, WORKGROUP, ty]) => {
                    assert!(!laid_out.contains(ty), "type {ty}");
                    pointers += 1;
                }
                _ => {}
            }
        }
        assert!(pointers >= 3, "{pointers}");
    }

    #[test]
    fn an_array_that_no_instruction_can_hold_is_refused() {
        let wgsl = "var<workgroup> a: array<u32, 65533>; var<workgroup> b: array<u32, 65533>;
                    @compute @workgroup_size(1) fn main() { a = b; }";
        assert!(written(wgsl).unwrap_err().contains("65533 elements"));
    }
}
