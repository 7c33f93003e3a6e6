//! Direct3D's compiler merges stores to neighbouring words of a buffer or of workgroup memory, and silently moves
//! them past other loads and stores of those words as it does. It moves none past a fence.
//!
//! It also gives up on more than 16,384 words of loads from writable memory with no fence between them, and is slow long before.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite, frames::Sizes},
};
use naga::{AddressSpace, Barrier, Expression, Function, ImageClass, Module, Statement, StorageAccess, TypeInner};

const WORDS_BETWEEN_FENCES: u32 = 1024;

pub(super) fn add(module: &mut Module) -> Result<()> {
    let is_writable =
        |global: &naga::GlobalVariable| scope(global.space).is_some() || is_storage(&module.types[global.ty].inner);
    if !module.global_variables.iter().any(|(_, global)| is_writable(global)) {
        return Ok(());
    }
    let (sizes, unfenced) = (Sizes::of(module), Barrier::empty());
    ir::rewrite(module, &mut Fences { sizes, loaded: Vec::new(), unfenced: (0, unfenced) })
}

/// A number of words, and the memories that they are loaded from.
type Loads = (u32, Barrier);

struct Fences {
    sizes: Sizes,
    /// By each function so far, with its calls.
    loaded: Vec<Loads>,
    /// Since the last fence.
    unfenced: Loads,
}

impl Fences {
    fn make_room(&mut self, b: &mut Builder, (words, scope): Loads) {
        // A call has fences of its own after so many.
        let words = words.min(WORDS_BETWEEN_FENCES);
        if self.unfenced.0 + words > WORDS_BETWEEN_FENCES {
            b.push(Statement::MemoryBarrier(self.unfenced.1));
            self.unfenced = (0, Barrier::empty());
        }
        for loads in self.loaded.last_mut().into_iter().chain([&mut self.unfenced]) {
            *loads = (loads.0 + words, loads.1 | scope);
        }
    }
}

impl Rewrite for Fences {
    fn start(&mut self, b: &mut Builder, source: &Function) -> Result<Vec<Expr>> {
        self.unfenced = (0, Barrier::empty());
        self.loaded.push(self.unfenced);
        Ok(b.keep_arguments(source))
    }

    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        match expression {
            Expression::Load { pointer } if let Some(scope) = b.space(pointer).and_then(scope) => {
                let ty = b.pointee(pointer);
                self.make_room(b, (self.sizes.of_any(&b.module.types[ty].inner), scope));
            }
            Expression::ImageLoad { image, .. } if is_storage(b.type_of(image)) => {
                self.make_room(b, (4, Barrier::STORAGE))
            }
            _ => {}
        }
        Ok(b.add(expression))
    }

    fn statement(&mut self, b: &mut Builder, statement: Statement) -> Result<Option<Expr>> {
        match statement {
            Statement::Store { pointer, value } => {
                store(b, pointer, value);
                return Ok(None);
            }
            Statement::Call { function, .. } => self.make_room(b, self.loaded[function.index()]),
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
