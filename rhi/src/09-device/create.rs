//! Making objects. Each call is validated beside its object's type, and logged here.

use super::{Device, DeviceCall};
use crate::{
    Result,
    object::{
        AccelerationDesc, AccelerationStructure, BindGroup, BindGroupDesc, BindGroupLayout, Binding, Buffer,
        BufferDesc, CheckedEntryPoint, ComputePipeline, ComputePipelineDesc, Creation, QuerySet, RenderPipeline,
        RenderPipelineDesc, ResourceTable, Sampler, SamplerDesc, TableDesc, Texture, TextureDesc, View, ViewDesc,
    },
    record::{Bundle, RenderPass},
    shader::{EntryPoint, Shader, ShaderDesc},
};
use bytemuck::NoUninit;
use rhi_abi::{BufferUsage, QueryKind};

impl Device {
    /// Makes a buffer full of zeroes.
    pub fn create_buffer(&self, desc: &BufferDesc) -> Result<Buffer> {
        self.created(
            || Creation::create_buffer { desc: desc.into() },
            self.with_maker(|maker| maker.create_buffer(desc)),
        )
    }

    /// Makes a buffer that holds `data`.
    pub fn create_buffer_with<T: NoUninit>(&self, label: &str, usage: BufferUsage, data: &[T]) -> Result<Buffer> {
        let buffer = self.create_buffer(&BufferDesc::new(size_of_val(data) as u64, usage).label(label))?;
        self.write_buffer(&buffer, 0, data)?;
        Ok(buffer)
    }

    /// Makes a texture full of zeroes.
    pub fn create_texture(&self, desc: &TextureDesc) -> Result<Texture> {
        self.created(
            || Creation::create_texture { desc: desc.into() },
            self.with_maker(|maker| maker.create_texture(desc)),
        )
    }

    /// Makes render targets that take turns in the same memory, each 2D with one mip. Together they cost what the
    /// largest does where [`Features::ALIASING`](crate::Features::ALIASING) is native.
    ///
    /// One holds its contents from where a list overwrites it, by a clear, a resolve or a copy, until that list ends or
    /// overwrites another of them. Any other use of it is an error.
    pub fn create_aliased_targets(&self, descs: &[TextureDesc]) -> Result<Vec<Texture>> {
        let targets = self.with_maker(|maker| maker.create_aliased_targets(descs));
        let targets = self.logged(|| DeviceCall::create_aliased_targets { count: descs.len() as u64 }, targets)?;
        let logged = |(desc, target): (&TextureDesc, _)| {
            self.created(|| Creation::create_texture { desc: desc.into() }, Ok(target))
        };
        descs.iter().zip(targets).map(logged).collect()
    }

    /// Makes a view of part of a texture.
    pub fn create_view(&self, texture: &Texture, desc: &ViewDesc) -> Result<View> {
        self.created(
            || Creation::create_view { texture, desc: desc.into() },
            self.with_maker(|maker| maker.create_view(texture, desc)),
        )
    }

    /// Makes a sampler.
    pub fn create_sampler(&self, desc: &SamplerDesc) -> Result<Sampler> {
        self.created(
            || Creation::create_sampler { desc: desc.into() },
            self.with_maker(|maker| maker.create_sampler(desc)),
        )
    }

    /// Makes a set of 1 to 4096 queries. Each kind but `Occlusion` needs [a feature](QueryKind::required_features).
    pub fn create_query_set(&self, label: &str, kind: QueryKind, count: u32) -> Result<QuerySet> {
        self.created(
            || Creation::create_query_set { label, kind, count, results: None },
            self.with_maker(|maker| maker.create_query_set(label, kind, count, None)),
        )
    }

    /// Makes an empty acceleration structure. It needs `Features::RAY_QUERY`.
    pub fn create_acceleration_structure(&self, desc: &AccelerationDesc) -> Result<AccelerationStructure> {
        self.created(
            || Creation::create_acceleration_structure { desc: desc.into(), source: None },
            self.with_maker(|maker| maker.create_acceleration_structure(desc, None)),
        )
    }

    /// Makes a table whose slots are empty. It needs `Features::BINDLESS`.
    pub fn create_table(&self, desc: &TableDesc) -> Result<ResourceTable> {
        self.created(|| Creation::create_table { desc: desc.into() }, self.with_maker(|maker| maker.create_table(desc)))
    }

    /// Makes a layout for several pipelines to share. A pipeline that is given none gets its own from its shaders.
    pub fn create_bind_group_layout(&self, bindings: &[Binding]) -> Result<BindGroupLayout> {
        self.created(
            || Creation::create_bind_group_layout { bindings: bindings.into() },
            self.with_maker(|maker| maker.create_bind_group_layout(bindings)),
        )
    }

    /// Makes a bind group. If one with the same label, layout and resources is alive, the result may be that one, which costs
    /// far less. For that, give the resources in the order of their bindings.
    pub fn create_bind_group(&self, desc: &BindGroupDesc) -> Result<BindGroup> {
        // What is alive depends on the GPU's pace, and a log or a capture must not.
        if self.is_traced() {
            return self.created(|| desc.call(), self.with_maker(|maker| maker.create_bind_group(desc)));
        }
        desc.prefetch();
        let (store, hash) = (&self.0.store, desc.hash());
        if let Some(group) = store.recent_groups.find(&store.registry, desc, hash) {
            return Ok(group);
        }
        self.with_maker(|maker| maker.create_bind_group(desc)).inspect(|group| store.recent_groups.note(group, hash))
    }

    /// Makes a render pipeline.
    pub fn create_render_pipeline(&self, desc: &RenderPipelineDesc) -> Result<RenderPipeline> {
        self.created(
            || Creation::create_render_pipeline { desc: desc.into() },
            self.with_maker(|maker| maker.create_render_pipeline(desc)),
        )
    }

    /// Makes a compute pipeline.
    pub fn create_compute_pipeline(&self, desc: &ComputePipelineDesc) -> Result<ComputePipeline> {
        self.created(
            || Creation::create_compute_pipeline { desc: desc.into() },
            self.with_maker(|maker| maker.create_compute_pipeline(desc)),
        )
    }

    /// Records draws once, for [any number of passes to run](RenderPass::run_bundle). Its targets are those of its
    /// pipelines, and the error is that of its first wrong call.
    ///
    /// `record` may make every call of a pass but those for the viewport, the scissor, the blend constant, the stencil
    /// reference and queries. Transient data stays in the bundle, and is copied to each list that runs it.
    pub fn create_bundle(&self, label: &str, record: impl FnOnce(&mut RenderPass)) -> Result<Bundle> {
        let mut pass = self.begin_bundle(label);
        record(&mut pass);
        self.end_bundle(pass)
    }

    /// Begins [a bundle](Self::create_bundle) whose recording can be stored and moved.
    pub fn begin_bundle(&self, label: &str) -> RenderPass<'static> {
        RenderPass::of_bundle(self.as_owner(), label)
    }

    /// Ends what [`Self::begin_bundle`] began.
    pub fn end_bundle(&self, pass: RenderPass<'static>) -> Result<Bundle> {
        let label = &pass.label().to_owned();
        self.logged(|| DeviceCall::create_bundle { label }, pass.into_bundle())
    }

    /// Parses and validates a shader, as [`Shader::new`] does.
    pub fn create_shader(&self, desc: ShaderDesc) -> Result<Shader> {
        let logged = self.is_traced().then(|| desc.clone());
        let shader = Shader::new(desc);
        let Some(desc) = &logged else { return shader };
        let made = shader.as_ref().ok().cloned();
        let code = made.as_ref().map_or(desc.code(), Shader::code);
        self.created(|| Creation::create_shader { label: &desc.label, code }, shader)
    }

    /// Makes a shader whose `code` goes unchecked to the backend's own compiler: `hlsl` on dx12, or `gl-glsl` on gl.
    /// Other backends refuse it, and a pipeline that runs it blocks a switch to them.
    ///
    /// `layout` is a portable shader that stands for it in validation and reflection, and is never run. It has the same
    /// entry points, with their inputs, outputs and workgroup sizes, and mentions each binding, as in `_ = &data;`.
    ///
    /// # Safety
    /// The code keeps to `layout`, stays inside its resources, and does nothing that its API leaves undefined.
    pub unsafe fn create_native_shader(&self, language: &str, code: &str, layout: ShaderDesc) -> Result<Shader> {
        // SAFETY: the caller's promise.
        unsafe { Shader::native(&self.0.root, &self.adapter(), language, code, layout) }
    }

    /// Checks an entry point against this device's limits and formats, and translates it as for every backend. An
    /// `override` with no default is 1. It is for tools: making a pipeline does all of this too.
    pub fn check_entry_point(&self, shader: &Shader, entry: &EntryPoint) -> Result<CheckedEntryPoint> {
        self.with_maker(|maker| maker.check_entry_point(shader, entry))
    }

    /// Makes this device's pipelines that run `shader`, and all that are made from it later, run new code.
    ///
    /// Pipelines keep their layouts, so bind groups stay valid. If the code is wrong or does not fit one of them, all
    /// keep the old code.
    pub fn reload_shader(&self, shader: &Shader, code: ShaderDesc) -> Result<()> {
        let reloaded = Shader::new(code).and_then(|new| self.with_maker(|maker| maker.replace_shader(shader, new)));
        self.logged(|| DeviceCall::reload_shader { shader }, reloaded)
    }
}
