//! Direct3D's compiler merges stores to neighbouring words of a buffer, and silently moves them past other loads and stores
//! of those words as it does. It moves none past a fence.

use crate::{Result, ir};
use naga::{AddressSpace, Barrier, Module, Statement, StorageAccess};

pub(super) fn add(module: &mut Module) -> Result<()> {
    let is_written = |space| matches!(space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE));
    if !module.global_variables.iter().any(|(_, global)| is_written(global.space)) {
        return Ok(());
    }
    ir::rewrite_statements(module, |b, statement| {
        let stores = matches!(statement, Statement::Store { pointer, .. } if b.space(pointer).is_some_and(is_written));
        let result = b.perform(statement);
        if stores {
            b.push(Statement::MemoryBarrier(Barrier::STORAGE));
        }
        Ok(result)
    })
}

#[cfg(test)]
mod tests {
    use crate::ir::walk;

    #[test]
    fn only_a_store_to_a_buffer_gets_one() {
        let wgsl = "@group(0) @binding(0) var<storage, read_write> all: vec4u; var<workgroup> shared_word: u32;
            @compute @workgroup_size(1) fn main() { all.x = 1; shared_word = all.z; if shared_word > 0 { all.y = 2; } }";
        let mut module = naga::front::wgsl::parse_str(wgsl).unwrap();
        super::add(&mut module).unwrap();
        let mut count = 0;
        walk::statements(&module.entry_points[0].function.body, &mut |statement| {
            count += usize::from(matches!(statement, naga::Statement::MemoryBarrier(_)));
        });
        assert_eq!(count, 2);
    }
}
