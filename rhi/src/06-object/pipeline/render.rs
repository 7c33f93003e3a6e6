//! Render pipelines.

use super::{Aspects, Bindings, RenderPipelineDesc, Signature, check::locations, mesh, vertex::VertexInput};
use crate::{
    Result,
    backend::{Adapter, Declared, Driver, Object, Slot},
    base::{MAX_VIEWS, Successor},
    object::{BindGroupLayout, Creation, Maker},
    shader::{Reflection, Shader, Stage, on_deep_stack},
};
use rhi_abi::{
    self as abi, Array, ColorTarget, Compare, DepthBias, Features, Format, FormatSupport, Handle, IndexFormat, Stages,
    StencilFace, StencilOp, Topology,
};
use rhi_shader::{Lowering, StageOptions};
use std::sync::Arc;

/// Shaders and fixed state, ready to draw with.
#[derive(Clone)]
pub struct RenderPipeline(pub(crate) Arc<RenderPipelineObject>);

pub(crate) struct RenderPipelineObject {
    pub slot: Slot,
    pub bindings: Bindings,
    pub signature: Signature,
    pub input: VertexInput,
    pub writes: Aspects,
    /// For the views after the first, if a stage tells them apart.
    pub other_views: Vec<RenderPipeline>,
    /// The only format of indices that it takes, if it draws strips.
    pub strip_indices: Option<IndexFormat>,
    pub successor: Successor<RenderPipeline>,
    /// What the program asked for. A successor has none.
    pub(super) origin: Option<RenderPipelineDesc>,
    /// What it runs, after any reload of its shaders.
    desc: RenderPipelineDesc,
    pub has_mesh_stage: bool,
    pub(super) task: Option<Stage>,
    /// The vertex or the mesh stage.
    pub(super) first: Stage,
    fragment: Option<Stage>,
    colors: Vec<ColorTarget>,
    /// Everything but the label, the stages and the arrays.
    fixed: abi::RenderPipelineDesc<'static>,
}

impl Maker<'_> {
    pub fn create_render_pipeline(&self, desc: &RenderPipelineDesc) -> Result<RenderPipeline> {
        self.build_render_pipeline(&desc.revised(Shader::latest, None), Some(desc.clone()))
    }

    pub(super) fn build_render_pipeline(
        &self,
        desc: &RenderPipelineDesc,
        origin: Option<RenderPipelineDesc>,
    ) -> Result<RenderPipeline> {
        let resolve = |view| {
            self.resolve_render_pipeline(desc, view)
                .map_err(|error| error.during(RenderPipelineObject::named(&desc.label)))
        };
        let (make, reads_view) = resolve(0)?;
        let other_views = (1..desc.views).filter(|_| reads_view);
        let other_views = other_views.map(|view| self.create(&desc.label, resolve(view)?.0).map(RenderPipeline));
        let other_views = other_views.collect::<Result<_>>()?;
        let pipeline = self.create(&desc.label, |slot| RenderPipelineObject { origin, other_views, ..make(slot) })?;
        if pipeline.is_lowered_on(&self.backend.driver().adapter) {
            pipeline.emulation(self)?;
        }
        Ok(RenderPipeline(pipeline))
    }

    /// It also tells whether a stage reads the index of the view.
    fn resolve_render_pipeline(
        &self,
        desc: &RenderPipelineDesc,
        view: u32,
    ) -> Result<(impl FnOnce(Slot) -> RenderPipelineObject, bool)> {
        let RenderPipelineDesc { options, samples, views, .. } = desc;
        ensure!((1..=MAX_VIEWS).contains(views), Limit, "it must have 1 to {MAX_VIEWS} views, not {views}");
        options.check_constants(&desc.shaders().collect::<Vec<_>>())?;
        let draws_no_points = !desc.has_mesh_stage && desc.topology != Topology::Points;
        let stage = |(shader, entry): &(_, Option<String>), stage| {
            Stage::new(shader, stage, entry.as_deref(), StageOptions { view, draws_no_points, ..options.of(stage) })
        };
        let vertex = stage(&desc.vertex, if desc.has_mesh_stage { Stages::MESH } else { Stages::VERTEX })?;
        let task = desc.task.as_ref().map(|task| stage(task, Stages::TASK)).transpose()?;
        let (vertex, fragment) = match &desc.fragment {
            Some(fragment) => {
                Stage::link(vertex, stage(fragment, Stages::FRAGMENT)?).map(|(vertex, it)| (vertex, Some(it)))?
            }
            None => (vertex, None),
        };
        ensure!(
            desc.topology != Topology::Points || !vertex.sizes_points,
            Interface,
            "{vertex} sets the point size, and a point is one pixel; draw a quad for each"
        );
        if desc.has_mesh_stage {
            ensure!(desc.vertex_layouts.is_empty(), Descriptor, "a mesh stage reads no vertex buffers");
            mesh::check_stages(task.as_ref(), &vertex, fragment.as_ref())?;
        }
        ensure!(desc.has_mesh_stage || task.is_none(), Descriptor, "a task stage needs a mesh stage");
        let input = VertexInput::new(self.limits(), &desc.vertex_layouts, &vertex)?;
        self.check_varyings(&vertex, fragment.as_ref())?;

        let outputs = fragment.as_ref().map_or(&[][..], |stage| &stage.outputs);
        let output_at = |location| outputs.iter().find(|output| output.location == location);
        ensure_limit!(
            self.limits(),
            max_color_targets,
            locations(outputs).max(desc.colors.len() as u64),
            "the number of colour outputs"
        );
        let mut signature =
            Signature { depth: desc.depth_format, samples: *samples, views: *views, ..Signature::default() };
        let mut colors = Vec::new();
        for (location, color) in (0..).zip(&desc.colors) {
            let checked = color.check(self, *samples, output_at(location));
            colors.push(checked.map_err(|error| error.during(format_args!("colour output {location}")))?);
            signature.colors[location as usize] = color.format;
        }
        colors.truncate(signature.color_count());
        ensure!(
            !colors.is_empty() || desc.depth_format != Format::None,
            Target,
            "it has no target; add `color` or `depth`"
        );
        ensure!(
            fragment.as_ref().is_none_or(|stage| !stage.writes_depth) || desc.depth_format.has_depth(),
            Interface,
            "the fragment stage writes depth, and there is none"
        );
        check_second_source(&colors, fragment.as_ref())?;
        if desc.alpha_to_coverage {
            let has_alpha =
                signature.colors[0].channels() == 4 && !signature.colors[0].is_integer() && output_at(0).is_some();
            let fits = *samples > 1 && has_alpha && fragment.as_ref().is_none_or(|stage| !stage.writes_sample_mask);
            ensure!(
                fits,
                Descriptor,
                "alpha to coverage needs several samples, an alpha at location 0, and no sample mask output"
            );
        }

        let fixed = abi::RenderPipelineDesc {
            clip_distances: vertex.clip_distances,
            ..self.fixed_state(desc, vertex.mesh.map_or(desc.topology, |mesh| mesh.topology))?
        };
        let changes = |face: StencilFace| [face.fail, face.depth_fail, face.pass] != [StencilOp::Keep; 3];
        let mut writes = Aspects::empty();
        writes.set(Aspects::DEPTH, fixed.depth_write);
        let changes_stencil = changes(fixed.stencil_front) || changes(fixed.stencil_back);
        writes.set(Aspects::STENCIL, fixed.stencil_write_mask != 0 && changes_stencil);
        let stages: Vec<_> = [task.as_ref(), Some(&vertex), fragment.as_ref()].into_iter().flatten().collect();
        let bindings = Bindings::new(self, &stages, options)?;
        let reads_view = stages.iter().any(|stage| stage.reads_view);
        let make = move |slot| RenderPipelineObject {
            slot,
            bindings,
            signature,
            input,
            writes,
            other_views: Vec::new(),
            strip_indices: fixed.topology.is_strip().then_some(fixed.strip_index_format),
            successor: Successor::default(),
            origin: None,
            desc: desc.clone(),
            has_mesh_stage: desc.has_mesh_stage,
            task,
            first: vertex,
            fragment,
            colors,
            fixed,
        };
        Ok((make, reads_view))
    }

    fn check_varyings(&self, vertex: &Stage, fragment: Option<&Stage>) -> Result<()> {
        ensure_limit!(
            self.limits(),
            max_inter_stage_variables,
            locations(&vertex.outputs)
                + u64::from(vertex.clip_distances.div_ceil(4) + u32::from(vertex.has_primitive_index)),
            "the number of vertex outputs"
        );
        let Some(fragment) = fragment else { return Ok(()) };
        for input in &fragment.inputs {
            let location = input.location;
            let fits = vertex.outputs.iter().any(|output| output.matches(input));
            ensure!(
                fits,
                Interface,
                "{vertex} must give @location({location}) with the type and interpolation of {fragment}"
            );
        }
        Ok(())
    }

    fn fixed_state(&self, desc: &RenderPipelineDesc, topology: Topology) -> Result<abi::RenderPipelineDesc<'static>> {
        let RenderPipelineDesc { depth_format: format, depth_bias, .. } = *desc;
        if format != Format::None {
            ensure!(format.is_depth_stencil(), Format, "{format:?} is not a depth or stencil format");
            self.require_format(format, FormatSupport::RENDER_TARGET)?;
            self.require_samples(format, desc.samples)?;
        }
        let biased = depth_bias != DepthBias::default();
        let uses_depth = desc.depth_write || desc.depth_compare != Compare::Always || biased;
        ensure!(format.has_depth() || !uses_depth, Descriptor, "it uses depth, which the format {format:?} lacks");
        let uses_stencil = [desc.stencil_front, desc.stencil_back] != [StencilFace::default(); 2];
        ensure!(
            format.has_stencil() || !uses_stencil,
            Descriptor,
            "it uses stencil, which the format {format:?} lacks"
        );
        ensure!(
            depth_bias.slope.is_finite() && depth_bias.clamp.is_finite(),
            Descriptor,
            "the depth bias is not finite"
        );
        let triangles = matches!(topology, Topology::Triangles | Topology::TriangleStrip);
        ensure!(triangles || !biased, Descriptor, "{topology:?} cannot have a depth bias");
        if desc.depth_clamp {
            self.require(Features::DEPTH_CLAMP, "depth clamping")?;
        }
        if desc.wireframe {
            self.require(Features::WIREFRAME, "a wireframe")?;
        }
        let mask = |bits: u8| if format.has_stencil() { bits.into() } else { 0 };
        Ok(abi::RenderPipelineDesc {
            topology,
            strip_index_format: desc.strip_index_format,
            front_face: desc.front_face,
            cull: desc.cull,
            depth_format: format,
            depth_compare: desc.depth_compare,
            depth_bias,
            stencil_front: desc.stencil_front,
            stencil_back: desc.stencil_back,
            stencil_read_mask: mask(desc.stencil_read_mask),
            stencil_write_mask: mask(desc.stencil_write_mask),
            samples: desc.samples,
            sample_mask: desc.sample_mask,
            depth_write: desc.depth_write,
            depth_clamp: desc.depth_clamp,
            alpha_to_coverage: desc.alpha_to_coverage,
            wireframe: desc.wireframe,
            ..Default::default()
        })
    }
}

fn check_second_source(colors: &[ColorTarget], fragment: Option<&Stage>) -> Result<()> {
    let has_one = fragment.is_some_and(|stage| stage.has_second_source);
    ensure!(
        has_one || !colors.iter().any(ColorTarget::reads_second_source),
        Interface,
        "blending reads a second source, and the fragment stage has no `@blend_src(1)`"
    );
    ensure!(!has_one || colors.len() == 1, Interface, "with a second source, there is exactly one colour target");
    Ok(())
}

impl RenderPipeline {
    /// The layout of one `@group`.
    pub fn bind_group_layout(&self, group: u32) -> Result<BindGroupLayout> {
        self.0.bindings.group_layout(&self.0.slot, group)
    }

    /// What its stages read, write and bind, in the order in which they run and after any reload.
    pub fn reflection(&self) -> Vec<Reflection> {
        let latest = self.0.successor.get();
        latest.as_ref().unwrap_or(self).0.stages().map(|stage| Reflection::clone(stage)).collect()
    }
}

impl Object for RenderPipelineObject {
    fn check_on(&self, adapter: &Adapter) -> Result<()> {
        self.stages().try_for_each(|stage| stage.check_on(adapter))?;
        if self.is_lowered_on(adapter) {
            self.check_emulation_on(adapter)?;
        }
        let mut features = Features::DRAW | self.bindings.features;
        features.set(Features::DEPTH_CLAMP, self.fixed.depth_clamp);
        features.set(Features::WIREFRAME, self.fixed.wireframe);
        adapter.require(features)?;
        let target = FormatSupport::RENDER_TARGET | FormatSupport::samples(self.fixed.samples).unwrap_or_default();
        let colors = self.colors.iter().map(|color| (color.format, color.blends));
        let mut outputs =
            colors.chain([(self.fixed.depth_format, false)]).filter(|(format, _)| *format != Format::None);
        outputs.try_for_each(|(format, blends)| {
            adapter.require_format(format, if blends { target | FormatSupport::BLEND } else { target })
        })
    }

    fn is_lowered_on(&self, adapter: &Adapter) -> bool {
        self.bindings.layout.is_lowered_on(adapter)
    }

    fn build(&self, driver: &Driver) -> Result<Handle> {
        let (layout, stages) = (&*self.bindings.layout, [self.task.as_ref(), Some(&self.first)]);
        on_deep_stack(|| self.compile(driver, layout, stages, &layout.lowering(&driver.adapter)))
    }
}

impl RenderPipelineObject {
    fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.task.iter().chain([&self.first]).chain(&self.fragment)
    }

    /// `before` are the stages before its fragment stage.
    pub(super) fn compile(
        &self,
        driver: &Driver,
        layout: &dyn Object,
        before: [Option<&Stage>; 2],
        lowering: &Lowering,
    ) -> Result<Handle> {
        let own = before.into_iter().flatten().chain(&self.fragment);
        let lowered = own.clone().map(|stage| stage.lowered(lowering)).collect::<Result<Vec<_>>>()?;
        let stages = own.zip(&lowered).map(|(own, lowered)| lowered.as_ref().unwrap_or(own));
        let codes =
            stages.clone().map(|stage| Ok((stage.stage, stage.code_for(driver)?))).collect::<Result<Vec<_>>>()?;
        let code = |wanted| {
            codes.iter().find(|(stage, _)| *stage == wanted).map(|(_, code)| code.as_abi()).unwrap_or_default()
        };
        let desc = abi::RenderPipelineDesc {
            label: self.slot.label().into(),
            vertex: code(Stages::VERTEX),
            task: code(Stages::TASK),
            mesh: code(Stages::MESH),
            fragment: code(Stages::FRAGMENT),
            streams: Array::new(&self.input.streams),
            attributes: Array::new(&self.input.attributes),
            colors: Array::new(&self.colors),
            trusted: stages.map(Stage::trusted).collect(),
            ..self.fixed
        };
        // SAFETY: `resolve_render_pipeline` checked all of this, also against the layout, which outlives the pipeline.
        unsafe { driver.create_child(driver.table.create_render_pipeline, layout, &desc) }
    }

    pub fn creation(&self, visit: &mut dyn FnMut(&Creation)) -> Result<()> {
        visit(&Creation::create_render_pipeline {
            desc: (&self.desc.revised(Shader::clone, Some(&self.bindings))).into(),
        });
        Ok(())
    }
}
