//! What a render pipeline is asked to be.

use super::{
    ColorOutput, VertexLayout,
    layout::{Bindings, ShaderOptions, shader_setters},
};
use crate::shader::Shader;
use rhi_abi::{Compare, Cull, DepthBias, Format, FrontFace, IndexFormat, Stages, StencilFace, Topology};

/// How to make a [`RenderPipeline`](crate::RenderPipeline). At first it draws unculled triangles, with no vertex
/// buffers and no targets.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderPipelineDesc {
    /// A name for errors and debuggers; the shader's at first.
    pub label: String,
    /// The vertex buffers, by slot.
    pub vertex_layouts: Vec<VertexLayout>,
    /// The colour outputs, by `@location`.
    pub colors: Vec<ColorOutput>,
    /// How vertices make primitives.
    pub topology: Topology,
    /// The format of every indexed draw, if the topology is a strip.
    pub strip_index_format: IndexFormat,
    /// Which winding faces the viewer.
    pub front_face: FrontFace,
    /// Which triangles are dropped.
    pub cull: Cull,
    /// `None` when there is no depth-stencil target.
    pub depth_format: Format,
    /// The depth test.
    pub depth_compare: Compare,
    /// Whether depth is written.
    pub depth_write: bool,
    /// The offset added to the depth of triangles.
    pub depth_bias: DepthBias,
    /// Whether depth is clamped instead of clipped.
    pub depth_clamp: bool,
    /// The stencil test of front faces, points and lines.
    pub stencil_front: StencilFace,
    /// The stencil test of back faces.
    pub stencil_back: StencilFace,
    /// The stencil bits that are compared.
    pub stencil_read_mask: u8,
    /// The stencil bits that are written.
    pub stencil_write_mask: u8,
    /// The targets' sample count.
    pub samples: u32,
    /// The samples that are written.
    pub sample_mask: u32,
    /// Whether the first output's alpha masks samples.
    pub alpha_to_coverage: bool,
    /// Whether only the edges of triangles are drawn.
    pub wireframe: bool,
    /// The layers of the targets, from 1 to 16. Each is drawn with its own `view_index`.
    pub views: u32,
    /// The vertex or the mesh stage.
    pub(super) vertex: (Shader, Option<String>),
    pub(super) has_mesh_stage: bool,
    pub(super) task: Option<(Shader, Option<String>)>,
    pub(super) fragment: Option<(Shader, Option<String>)>,
    pub(super) options: ShaderOptions,
}

wire!(RenderPipelineDesc {
    label,
    vertex,
    fragment,
    options,
    vertex_layouts,
    colors,
    topology,
    strip_index_format,
    front_face,
    cull,
    depth_format,
    depth_compare,
    depth_write,
    depth_bias,
    depth_clamp,
    stencil_front,
    stencil_back,
    stencil_read_mask,
    stencil_write_mask,
    samples,
    sample_mask,
    alpha_to_coverage,
    wireframe,
    views [since 2: 1],
    has_mesh_stage [since 2: false],
    task [since 2: None]
});

impl RenderPipelineDesc {
    /// Runs the shader's one vertex entry point and, if it has one, its one fragment entry point. A shader with no vertex
    /// entry point runs its mesh entry point, and its task entry point if it has one.
    pub fn new(shader: &Shader) -> Self {
        let has_mesh_stage = shader.has_stage(Stages::MESH) && !shader.has_stage(Stages::VERTEX);
        Self {
            label: shader.label().into(),
            vertex_layouts: Vec::new(),
            colors: Vec::new(),
            topology: Topology::Triangles,
            strip_index_format: IndexFormat::Uint32,
            front_face: FrontFace::CounterClockwise,
            cull: Cull::None,
            depth_format: Format::None,
            depth_compare: Compare::Always,
            depth_write: false,
            depth_bias: DepthBias::default(),
            depth_clamp: false,
            stencil_front: StencilFace::default(),
            stencil_back: StencilFace::default(),
            stencil_read_mask: u8::MAX,
            stencil_write_mask: u8::MAX,
            samples: 1,
            sample_mask: u32::MAX,
            alpha_to_coverage: false,
            wireframe: false,
            views: 1,
            vertex: (shader.clone(), None),
            has_mesh_stage,
            task: (has_mesh_stage && shader.has_stage(Stages::TASK)).then(|| (shader.clone(), None)),
            fragment: shader.has_stage(Stages::FRAGMENT).then(|| (shader.clone(), None)),
            options: ShaderOptions::default(),
        }
    }

    /// Chooses among several vertex entry points.
    #[must_use]
    pub fn vertex_entry(mut self, name: impl Into<String>) -> Self {
        self.vertex.1 = Some(name.into());
        self
    }

    /// Chooses a mesh entry point, in the vertex stage's place. The topology is then that of its primitives.
    #[must_use]
    pub fn mesh_entry(self, name: impl Into<String>) -> Self {
        Self { has_mesh_stage: true, ..self.vertex_entry(name) }
    }

    /// Chooses the task entry point that runs before the mesh stage.
    #[must_use]
    pub fn task_entry(mut self, name: impl Into<String>) -> Self {
        self.task.get_or_insert_with(|| (self.vertex.0.clone(), None)).1 = Some(name.into());
        self
    }

    /// Takes the task stage from another shader.
    #[must_use]
    pub fn task_shader(mut self, shader: &Shader) -> Self {
        self.task = Some((shader.clone(), self.task.and_then(|(_, entry)| entry)));
        self
    }

    /// Leaves out the task stage.
    #[must_use]
    pub fn no_task(self) -> Self {
        Self { task: None, ..self }
    }

    /// Chooses among several fragment entry points.
    #[must_use]
    pub fn fragment_entry(mut self, name: impl Into<String>) -> Self {
        self.fragment.get_or_insert_with(|| (self.vertex.0.clone(), None)).1 = Some(name.into());
        self
    }

    /// Takes the fragment stage from another shader.
    #[must_use]
    pub fn fragment_shader(mut self, shader: &Shader) -> Self {
        self.fragment = Some((shader.clone(), self.fragment.and_then(|(_, entry)| entry)));
        self
    }

    /// Leaves out the fragment stage, for a pass that only writes depth or stencil.
    #[must_use]
    pub fn no_fragment(self) -> Self {
        Self { fragment: None, ..self }
    }

    /// Adds a vertex buffer, at the next slot.
    #[must_use]
    pub fn vertices(mut self, layout: VertexLayout) -> Self {
        self.vertex_layouts.push(layout);
        self
    }

    /// Adds a colour output, at the next `@location`. A plain [`Format`] is written without blending.
    #[must_use]
    pub fn color(mut self, output: impl Into<ColorOutput>) -> Self {
        self.colors.push(output.into());
        self
    }

    /// Tests depth against a target of this format, and writes it.
    #[must_use]
    pub fn depth(self, format: Format, compare: Compare) -> Self {
        Self { depth_format: format, depth_compare: compare, depth_write: format.has_depth(), ..self }
    }

    /// Sets the stencil test of both faces.
    #[must_use]
    pub fn stencil(self, face: StencilFace) -> Self {
        Self { stencil_front: face, stencil_back: face, ..self }
    }

    setters! {
        /// Names it.
        label: impl Into<String>,
        /// Sets how vertices make primitives.
        topology: Topology,
        /// Sets the format of a strip's indices.
        strip_index_format: IndexFormat,
        /// Sets which winding faces the viewer.
        front_face: FrontFace,
        /// Sets which triangles are dropped.
        cull: Cull,
        /// Sets whether depth is written. Call it after [`Self::depth`].
        depth_write: bool,
        /// Sets the offset added to the depth of triangles.
        depth_bias: DepthBias,
        /// Clamps depth instead of clipping it; needs `Features::DEPTH_CLAMP`.
        depth_clamp: bool,
        /// Sets the stencil test of front faces, points and lines.
        stencil_front: StencilFace,
        /// Sets the stencil test of back faces.
        stencil_back: StencilFace,
        /// Sets the stencil bits that are compared.
        stencil_read_mask: u8,
        /// Sets the stencil bits that are written.
        stencil_write_mask: u8,
        /// Sets the targets' sample count.
        samples: u32,
        /// Sets the samples that are written.
        sample_mask: u32,
        /// Lets the first output's alpha mask samples.
        alpha_to_coverage: bool,
        /// Draws only the edges of triangles; needs `Features::WIREFRAME`.
        wireframe: bool,
        /// Sets the layers of the targets.
        views: u32,
    }

    shader_setters!();

    /// As [`Self::constant`], for only some stages.
    #[must_use]
    pub fn stage_constant(mut self, stages: Stages, name: impl Into<String>, value: impl Into<f64>) -> Self {
        self.options.constants.push((name.into(), value.into(), stages));
        self
    }

    pub(super) fn shaders(&self) -> impl Iterator<Item = &Shader> {
        [&self.vertex].into_iter().chain(&self.task).chain(&self.fragment).map(|(shader, _)| shader)
    }

    pub(super) fn revised(&self, substitute: impl Fn(&Shader) -> Shader, bindings: Option<&Bindings>) -> Self {
        let revise = |(shader, entry): &(Shader, Option<String>)| (substitute(shader), entry.clone());
        let (vertex, fragment) = (revise(&self.vertex), self.fragment.as_ref().map(revise));
        Self {
            vertex,
            task: self.task.as_ref().map(revise),
            fragment,
            options: self.options.keeping(bindings),
            ..self.clone()
        }
    }
}
