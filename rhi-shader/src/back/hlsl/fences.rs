//! Direct3D's compiler merges stores to neighbouring words of a buffer or of workgroup memory, and silently moves them past other loads and stores
//! of those words as it does. It moves none past a fence.

use crate::{Result, ir};
use naga::{AddressSpace, Barrier, Module, Statement, StorageAccess};

pub(super) fn add(module: &mut Module) -> Result<()> {
    if module.global_variables.iter().all(|(_, global)| scope(global.space).is_none()) {
        return Ok(());
    }
    ir::rewrite_statements(module, |b, statement| {
        let Statement::Store { pointer, value } = statement else { return Ok(b.perform(statement)) };
        b.store(pointer, value);
        b.space(pointer).and_then(scope).inspect(|&scope| b.push(Statement::MemoryBarrier(scope)));
        Ok(None)
    })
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
        let wgsl = "@group(0) @binding(0) var<storage, read_write> all: vec4u; var<workgroup> shared_word: u32;
            @compute @workgroup_size(1) fn main() { all.x = 1; shared_word = all.z; var own = all; own.x = 3; if own.y > 0 { all.y = 2; } }";
        let mut module = naga::front::wgsl::parse_str(wgsl).unwrap();
        super::add(&mut module).unwrap();
        let mut count = 0;
        walk::statements(&module.entry_points[0].function.body, &mut |statement| {
            count += usize::from(matches!(statement, naga::Statement::MemoryBarrier(_)));
        });
        assert_eq!(count, 3);
    }
}
