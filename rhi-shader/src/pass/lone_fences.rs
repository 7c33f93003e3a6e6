//! WGSL's barriers all wait, so one in place of a fence would hang where only some invocations reach it. Each barrier that
//! waits anyway orders the fences' memory instead.

use crate::ir::{self, walk};
use naga::{Barrier, Block, Module, Statement};

pub(crate) fn merge(module: &mut Module) {
    let mut fenced = Barrier::empty();
    for function in ir::functions(module) {
        walk::statements(&function.body, &mut |statement| {
            if let Statement::MemoryBarrier(scope) = *statement {
                fenced |= scope;
            }
        });
    }
    if !fenced.is_empty() {
        ir::functions_mut(module).for_each(|function| merge_in(&mut function.body, fenced));
    }
}

fn merge_in(block: &mut Block, fenced: Barrier) {
    for statement in block.iter_mut() {
        match statement {
            Statement::MemoryBarrier(_) => *statement = Statement::Block(Block::new()),
            Statement::ControlBarrier(scope) if *scope != Barrier::SUB_GROUP => *scope |= fenced,
            other => walk::blocks_mut(other).into_iter().for_each(|inner| merge_in(inner, fenced)),
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Module, Source, Stages, testing::squeezed};

    #[test]
    fn nobody_waits_at_a_fence() {
        let glsl = "#version 450\nlayout(local_size_x = 8) in; layout(binding = 0) buffer B { uint a, b; };
            void main() { if (gl_LocalInvocationIndex == 0) { a = 1; memoryBarrierBuffer(); } barrier(); b = a; }";
        let stage =
            Module::new(&Source::glsl(glsl, Stages::COMPUTE)).unwrap().stage_alone(Stages::COMPUTE, "main").unwrap();
        let text = squeezed(&stage.wgsl().unwrap().text);
        assert_eq!(text.matches("Barrier").count(), 2, "{text}");
        assert!(text.contains("} storageBarrier(); workgroupBarrier();"), "{text}");
    }
}
