//! Direct3D's compiler merges stores to neighbouring words of a buffer or of workgroup memory, and silently moves
//! them past other loads and stores of those words as it does. It moves none past a fence.

use crate::{
    Result,
    ir::{self, Builder, Expr},
};
use naga::{AddressSpace, Barrier, Module, Statement, StorageAccess};

pub(super) fn add(module: &mut Module) -> Result<()> {
    if module.global_variables.iter().all(|(_, global)| scope(global.space).is_none()) {
        return Ok(());
    }
    ir::rewrite_statements(module, |b, statement| {
        let Statement::Store { pointer, value } = statement else { return Ok(b.perform(statement)) };
        store(b, pointer, value);
        Ok(None)
    })
}

fn store(b: &mut Builder, pointer: Expr, value: Expr) {
    let scope = b.space(pointer).and_then(scope);
    // In a loop, it drops the rest of a store to workgroup memory of which a part is overwritten after a fence or a barrier.
    if let Some(count) = b.type_of(value).components().filter(|_| scope == Some(Barrier::WORK_GROUP)) {
        for index in 0..count {
            let [place, part] = [pointer, value].map(|whole| b.part(whole, index));
            store(b, place, part);
        }
        return;
    }
    b.store(pointer, value);
    scope.inspect(|&scope| b.push(Statement::MemoryBarrier(scope)));
}

fn scope(space: AddressSpace) -> Option<Barrier> {
    match space {
        AddressSpace::Storage { access } if access.contains(StorageAccess::STORE) => Some(Barrier::STORAGE),
        AddressSpace::WorkGroup => Some(Barrier::WORK_GROUP),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::ir::walk;

    #[test]
    fn only_a_store_to_shared_memory_gets_one() {
        let wgsl = "@group(0) @binding(0) var<storage, read_write> all: vec4u; var<workgroup> pair: vec2u;
            @compute @workgroup_size(1) fn main() { all.x = 1; pair = all.zw; var own = all; own.x = 3; if own.y > 0 { all.y = 2; } }";
        let mut module = naga::front::wgsl::parse_str(wgsl).unwrap();
        super::add(&mut module).unwrap();
        let mut count = 0;
        walk::statements(&module.entry_points[0].function.body, &mut |statement| {
            count += usize::from(matches!(statement, naga::Statement::MemoryBarrier(_)));
        });
        assert_eq!(count, 4);
    }
}
