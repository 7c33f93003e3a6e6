//! The scene in hand-written OpenGL 4.5, on the calling thread. Its objects are left to the end of the process.

use super::Renderer;
use crate::scene::{Item, OBJECT_BYTES, POST_PIPELINE, Pipeline, SHADOW_PIPELINE, Scene, VERTEX_BYTES, Workload};
use anyhow::{Context as _, Error, Result, ensure};
use glow::{Context, HasContext};
use khronos_egl as egl;
use std::ptr;

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;
const STRIDE: i32 = OBJECT_BYTES as i32;

pub struct Gl {
    gl: Context,
    programs: Vec<glow::Program>,
    immediates: Option<glow::UniformLocation>,
    objects: Mapped,
    lights: Mapped,
    materials: Vec<glow::Texture>,
    meshes: Vec<[glow::Buffer; 2]>,
    color: glow::Texture,
    shadow_pass: glow::Framebuffer,
    main_pass: glow::Framebuffer,
    last_pass: glow::Framebuffer,
}

/// A uniform buffer that stays mapped.
struct Mapped(glow::Buffer, *mut u8);

impl Mapped {
    /// # Safety
    /// `bytes` fit, and no frame is running.
    unsafe fn write(&self, bytes: &[u8]) {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy_nonoverlapping(bytes.as_ptr(), self.1, bytes.len()) }
    }
}

impl Gl {
    pub fn new(scene: &Scene) -> Result<Self> {
        let gl = make_current()?;
        // SAFETY: the context is current, and each call is given data of the size that it reads.
        unsafe {
            let programs: Vec<_> = scene.pipelines.iter().map(|desc| link(&gl, scene, desc)).collect::<Result<_>>()?;
            let buffer = |bytes: &[u8], flags| -> Result<_> {
                let buffer = gl.create_buffer().map_err(Error::msg)?;
                gl.bind_buffer(glow::COPY_WRITE_BUFFER, Some(buffer));
                gl.buffer_storage(glow::COPY_WRITE_BUFFER, bytes.len() as i32, Some(bytes), flags);
                Ok(buffer)
            };
            let mapped = |bytes: &[u8]| -> Result<_> {
                let flags = glow::MAP_WRITE_BIT | glow::MAP_PERSISTENT_BIT | glow::MAP_COHERENT_BIT;
                let buffer = buffer(bytes, flags)?;
                let memory = gl.map_buffer_range(glow::COPY_WRITE_BUFFER, 0, bytes.len() as i32, flags);
                ensure!(!memory.is_null(), "a buffer cannot be mapped");
                Ok(Mapped(buffer, memory))
            };
            let texture = |side, format| -> Result<_> {
                let texture = gl.create_texture().map_err(Error::msg)?;
                gl.bind_texture(glow::TEXTURE_2D, Some(texture));
                gl.tex_storage_2d(glow::TEXTURE_2D, 1, format, side, side);
                for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                    gl.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32);
                }
                Ok(texture)
            };
            let framebuffer = |color, depth| -> Result<_> {
                let framebuffer = gl.create_framebuffer().map_err(Error::msg)?;
                gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
                gl.framebuffer_texture(glow::FRAMEBUFFER, glow::COLOR_ATTACHMENT0, color, 0);
                gl.framebuffer_texture(glow::FRAMEBUFFER, glow::DEPTH_ATTACHMENT, depth, 0);
                Ok(framebuffer)
            };

            let (mut materials, mut meshes) = (Vec::new(), Vec::new());
            for texel in &scene.materials {
                materials.push(texture(1, glow::RGBA8)?);
                let texel = glow::PixelUnpackData::Slice(Some(texel));
                gl.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, 1, 1, glow::RGBA, glow::UNSIGNED_BYTE, texel);
            }
            for mesh in &scene.meshes {
                let vertices = buffer(bytemuck::cast_slice(&mesh.vertices), 0)?;
                meshes.push([vertices, buffer(bytemuck::cast_slice(&mesh.indices), 0)?]);
            }
            let (objects, lights) =
                (mapped(bytemuck::cast_slice(&scene.objects))?, mapped(bytemuck::cast_slice(&scene.lights))?);
            let side = scene.side as i32;
            let (target, color) = (texture(side, glow::RGBA8)?, texture(side, glow::RGBA8)?);
            let (depth, shadow_map) =
                (texture(side, glow::DEPTH_COMPONENT32F)?, texture(side, glow::DEPTH_COMPONENT32F)?);
            gl.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE as i32);

            // What no frame changes is set once.
            gl.bind_texture_unit(1, Some(shadow_map));
            gl.bind_buffer_base(glow::UNIFORM_BUFFER, 1, Some(lights.0));
            gl.bind_vertex_array(Some(gl.create_vertex_array().map_err(Error::msg)?));
            gl.vertex_attrib_format_f32(0, 3, glow::FLOAT, false, 0);
            if !meshes.is_empty() {
                gl.enable_vertex_attrib_array(0);
                gl.enable(glow::DEPTH_TEST);
            }
            gl.viewport(0, 0, side, side);
            Ok(Self {
                immediates: gl.get_uniform_location(programs[0], "immediates"),
                shadow_pass: framebuffer(None, Some(shadow_map))?,
                main_pass: framebuffer(Some(color), Some(depth))?,
                last_pass: framebuffer(Some(target), None)?,
                programs,
                objects,
                lights,
                materials,
                meshes,
                color,
                gl,
            })
        }
    }

    fn begin(&self, pass: glow::Framebuffer) {
        // SAFETY: the context is current.
        unsafe {
            self.gl.bind_framebuffer(glow::FRAMEBUFFER, Some(pass));
            self.gl.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
        }
    }

    fn game(&self, scene: &Scene) {
        let gl = &self.gl;
        // SAFETY: the context is current, the last frame has finished, and the buffers were made from this data.
        unsafe {
            self.objects.write(bytemuck::cast_slice(&scene.objects));
            self.lights.write(bytemuck::cast_slice(&scene.lights));
            self.begin(self.shadow_pass);
            gl.use_program(Some(self.programs[SHADOW_PIPELINE]));
            let mut last = Item::NONE;
            for (index, &item) in (0..).zip(scene.shadow_casters()) {
                self.draw_mesh(index, item, last);
                last = item;
            }
            self.begin(self.main_pass);
            let mut last = Item::NONE;
            for (index, &item) in (0..).zip(&scene.items) {
                if item.pipeline != last.pipeline {
                    gl.use_program(Some(self.programs[usize::from(item.pipeline)]));
                }
                if item.material != last.material {
                    gl.bind_texture_unit(0, Some(self.materials[usize::from(item.material)]));
                }
                self.draw_mesh(index, item, last);
                last = item;
            }
            self.begin(self.last_pass);
            gl.use_program(Some(self.programs[POST_PIPELINE]));
            gl.bind_texture_unit(0, Some(self.color));
            gl.draw_arrays(glow::TRIANGLES, 0, 3);
        }
    }

    #[inline(always)]
    fn draw_mesh(&self, index: i32, item: Item, last: Item) {
        let gl = &self.gl;
        // SAFETY: the context is current, and an index buffer is bound before the first draw.
        unsafe {
            if item.mesh != last.mesh {
                let [vertices, indices] = self.meshes[usize::from(item.mesh)];
                gl.bind_vertex_buffer(0, Some(vertices), 0, VERTEX_BYTES as i32);
                gl.bind_buffer(glow::ELEMENT_ARRAY_BUFFER, Some(indices));
            }
            gl.bind_buffer_range(glow::UNIFORM_BUFFER, 0, Some(self.objects.0), index * STRIDE, STRIDE);
            gl.draw_elements(glow::TRIANGLES, 3, glow::UNSIGNED_SHORT, 0);
        }
    }
}

impl Renderer for Gl {
    fn frame(&mut self, scene: &Scene) -> Result<()> {
        let gl = &self.gl;
        // SAFETY: the context is current, and these draws read no vertex buffer.
        unsafe {
            match scene.desc.workload {
                Workload::DynamicOffset => {
                    self.begin(self.last_pass);
                    gl.use_program(Some(self.programs[0]));
                    for index in 0..scene.objects.len() as i32 {
                        gl.bind_buffer_range(glow::UNIFORM_BUFFER, 0, Some(self.objects.0), index * STRIDE, STRIDE);
                        gl.draw_arrays(glow::TRIANGLES, 0, 3);
                    }
                }
                Workload::Immediates => {
                    self.begin(self.last_pass);
                    gl.use_program(Some(self.programs[0]));
                    for object in &scene.objects {
                        gl.uniform_4_f32_slice(self.immediates.as_ref(), bytemuck::cast_ref::<_, [f32; 16]>(object));
                        gl.draw_arrays(glow::TRIANGLES, 0, 3);
                    }
                }
                Workload::Textures => {
                    self.begin(self.last_pass);
                    let mut last = Item::NONE;
                    for (index, &item) in (0..).zip(&scene.items) {
                        if item.pipeline != last.pipeline {
                            gl.use_program(Some(self.programs[usize::from(item.pipeline)]));
                        }
                        gl.bind_texture_unit(0, Some(self.materials[usize::from(item.material)]));
                        gl.draw_arrays(glow::TRIANGLES, index * 3, 3);
                        last = item;
                    }
                }
                Workload::Game => self.game(scene),
                other => anyhow::bail!("{other:?} is not written for OpenGL"),
            }
            gl.finish();
            let error = gl.get_error();
            ensure!(error == glow::NO_ERROR, "OpenGL error {error:#x}");
        }
        Ok(())
    }

    fn picture(&mut self, scene: &Scene) -> Result<Vec<u8>> {
        let (side, mut pixels) = (scene.side as i32, vec![0; (scene.side * scene.side * 4) as usize]);
        let into = glow::PixelPackData::Slice(Some(&mut pixels));
        // SAFETY: the context is current, and the vector holds the whole target.
        unsafe { self.gl.read_pixels(0, 0, side, side, glow::RGBA, glow::UNSIGNED_BYTE, into) };
        Ok(pixels)
    }
}

fn make_current() -> Result<Context> {
    // SAFETY: the library is the system's EGL, and is never closed; this platform takes no native display.
    unsafe {
        let egl = Box::leak(Box::new(egl::DynamicInstance::<egl::EGL1_5>::load_required().map_err(Error::msg)?));
        let display = egl.get_platform_display(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE])?;
        egl.initialize(display)?;
        egl.bind_api(egl::OPENGL_API)?;
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &wanted)?.context("EGL has no config for OpenGL")?;
        let version = [egl::CONTEXT_MAJOR_VERSION, 4, egl::CONTEXT_MINOR_VERSION, 5, egl::NONE];
        egl.make_current(display, None, None, Some(egl.create_context(display, config, None, &version)?))?;
        let find = |name: &str| egl.get_proc_address(name).map_or(ptr::null(), |function| function as *const _);
        // glow lacks this one. With it row 0 is the top one and depth runs from 0, as in the other subjects.
        let clip_control = egl.get_proc_address("glClipControl").context("OpenGL 4.5 lacks glClipControl")?;
        std::mem::transmute::<extern "system" fn(), extern "system" fn(u32, u32)>(clip_control)(
            glow::UPPER_LEFT,
            glow::ZERO_TO_ONE,
        );
        Ok(Context::from_loader_function(find))
    }
}

fn link(gl: &Context, scene: &Scene, desc: &Pipeline) -> Result<glow::Program> {
    let stages =
        [(glow::VERTEX_SHADER, "VERTEX", Some(desc.vertex)), (glow::FRAGMENT_SHADER, "FRAGMENT", desc.fragment)];
    // SAFETY: the context is current.
    unsafe {
        let program = gl.create_program().map_err(Error::msg)?;
        for (kind, stage, entry) in stages {
            let Some(entry) = entry else { continue };
            let (shader, side, body) =
                (gl.create_shader(kind).map_err(Error::msg)?, scene.side, include_str!("scene.glsl"));
            gl.shader_source(
                shader,
                &format!("#version 450\n#define SIDE {side}\n#define {stage}\n#define {entry}\n{body}"),
            );
            gl.compile_shader(shader);
            ensure!(gl.get_shader_compile_status(shader), "{entry}: {}", gl.get_shader_info_log(shader));
            gl.attach_shader(program, shader);
        }
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        Ok(program)
    }
}
