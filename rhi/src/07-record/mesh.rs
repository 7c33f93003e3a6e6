//! Draws of pipelines that have a mesh stage.

use super::{Indirect, RenderPass, query::Counting};
use crate::Result;
use rhi_abi::{MAX_MESH_GRID, MAX_MESH_GRID_SIDE, command::DrawMesh};

/// Whether a task or mesh stage may run so many workgroups.
pub(crate) fn is_mesh_grid(workgroups: [u32; 3]) -> bool {
    let all: u64 = workgroups.iter().map(|&side| u64::from(side.min(MAX_MESH_GRID_SIDE + 1))).product();
    workgroups.iter().all(|&side| side <= MAX_MESH_GRID_SIDE) && all <= MAX_MESH_GRID.into()
}

impl RenderPass<'_> {
    /// Runs this many workgroups of the pipeline's task stage or, if it has none, of its mesh stage. They are at most
    /// 65,535 in X, Y and Z, and 4,194,304 in all. It cannot stand in a query.
    pub fn draw_mesh(&mut self, workgroups: [u32; 3]) {
        note!(self.list, draw_mesh { workgroups });
        let result = self.prepare_mesh().and_then(|()| {
            ensure!(
                is_mesh_grid(workgroups),
                Limit,
                "{workgroups:?} workgroups are more than {MAX_MESH_GRID_SIDE} on a side, or {MAX_MESH_GRID} in all"
            );
            self.push_draw(!workgroups.contains(&0), DrawMesh { workgroups });
            Ok(())
        });
        self.list.check("draw_mesh", result);
    }

    /// As [`Self::draw_mesh`], with three `u32` from a buffer for each draw. One with too many workgroups draws nothing.
    pub fn draw_mesh_indirect<'a>(&mut self, arguments: impl Into<Indirect<'a>>) {
        let arguments = arguments.into();
        note!(self.list, draw_mesh_indirect { arguments });
        let result = self.prepare_mesh().and_then(|()| self.push_mesh_indirect(arguments));
        self.list.check("draw_mesh_indirect", result);
    }

    /// An emulation may end the pass in the middle of a draw, and no query can go on past that.
    pub(super) fn refuse_meshes_in_query(&self) -> Result<()> {
        let is_counting = !matches!(self.counting, Counting::Never | Counting::Ended);
        ensure!(self.query.is_none() && !is_counting, Query, "a mesh stage cannot run in a query");
        Ok(())
    }

    fn prepare_mesh(&mut self) -> Result<()> {
        let pipeline = self.flush_bindings()?;
        ensure!(pipeline.has_mesh_stage, Usage, "{} has no mesh stage; use `draw`", pipeline.slot);
        self.refuse_meshes_in_query()
    }
}
