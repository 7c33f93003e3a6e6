//! Direct3D's compiler merges stores to neighbouring words of a buffer or of workgroup memory, and silently moves
//! them past other loads and stores of those words as it does. It moves none past a fence.
//!
//! It also gives up on more than 16,384 words of loads from writable memory with no fence between them, and is slow long before.

use super::runs::Runs;
use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, frames::Sizes},
};
use naga::{AddressSpace, Barrier, Expression, Function, ImageClass, Module, Statement, StorageAccess, TypeInner};

const WORDS_BETWEEN_FENCES: u32 = 1024;

pub(super) fn add(module: &mut Module) -> Result<()> {
    let writable = module.global_variables.iter().filter_map(|(_, global)| {
        scope(global.space).or(is_storage(&module.types[global.ty].inner).then_some(Barrier::STORAGE))
    });
    let Some(all_memory) = writable.reduce(Barrier::union) else { return Ok(()) };
    ir::rewrite(module, &mut Fences { sizes: Sizes::of(module), runs: Runs::new(WORDS_BETWEEN_FENCES), all_memory })
}

struct Fences {
    sizes: Sizes,
    runs: Runs,
    all_memory: Barrier,
}

impl Rewrite for Fences {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        self.runs.start_function();
        Ok(b.keep_arguments(source))
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let words = match expression {
            Expression::Load { pointer } if b.space(pointer).and_then(scope).is_some() => {
                let ty = b.pointee(pointer);
                self.sizes.of_any(&b.module.types[ty].inner)
            }
            Expression::ImageLoad { image, .. } if is_storage(b.type_of(image)) => 4,
            _ => 0,
        };
        if self.runs.load(words) {
            b.push(Statement::MemoryBarrier(self.all_memory));
        }
        Ok(b.add(expression))
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        match statement {
            Statement::Store { pointer, value } => {
                store(b, pointer, value);
                return Ok(None);
            }
            Statement::Call { function, .. } if self.runs.call(function) => {
                b.push(Statement::MemoryBarrier(self.all_memory))
            }
            _ => {}
        }
        Ok(b.perform(statement))
    }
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

fn is_storage(ty: &TypeInner) -> bool {
    matches!(ty, TypeInner::Image { class: ImageClass::Storage { .. }, .. })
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

    fn fences(outside: &str, body: &str) -> usize {
        let wgsl = format!(
            "@group(0) @binding(0) var<storage, read_write> all: vec4u; var<workgroup> pair: vec2u;
            @group(0) @binding(1) var<storage> given: vec4u; @group(0) @binding(2) var image: texture_storage_1d<r32uint, read>;
            {outside} @compute @workgroup_size(1) fn main() {{ var own = vec4u(); {body} }}"
        );
        let mut module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        super::add(&mut module).unwrap();
        let mut count = 0;
        walk::statements(&module.entry_points[0].function.body, &mut |statement| {
            count += usize::from(matches!(statement, naga::Statement::MemoryBarrier(_)));
        });
        count
    }

    #[test]
    fn only_a_store_to_shared_memory_gets_one() {
        assert_eq!(fences("", "all.x = 1; pair = all.zw; own = all; own.x = 3; if own.y > 0 { all.y = 2; }"), 4);
    }

    #[test]
    fn long_runs_of_loads_from_writable_memory_are_cut() {
        let calls = "fn one() -> vec4u { return all; } fn two() -> vec4u { return one() + one(); }";
        for (load, count) in [("given", 0), ("pair.xyxy", 1), ("all", 2), ("textureLoad(image, 0)", 2), ("two()", 4)] {
            assert_eq!(fences(calls, &format!("own += {load};").repeat(600)), count, "{load}");
        }
    }
}
