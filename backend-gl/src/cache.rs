//! Translated shaders and linked programs in the host's cache. The disk is never waited for on the device's thread.

use crate::{context::Context, device::Device, shader::Translator};
use glow::{HasContext, ProgramBinary};
use rhi_abi::{
    ShaderStage, Stages,
    sdk::{Cache, CacheKey, Result},
};
use rhi_shader::glsl::{Binding, Unit};

const VERSION: &str = env!("CARGO_PKG_VERSION");
const NO_SAMPLER: Binding = (u32::MAX, 0);

/// As [`Translator::translate`], and whether the cache had it.
///
/// An entry is a line with five numbers for each texture unit so far, then the GLSL.
pub(crate) fn translate(
    device: &Device,
    translator: &mut Translator,
    stage: Stages,
    shader: &ShaderStage,
) -> Result<(String, bool)> {
    let Some(cache) = &device.cache else { return Ok((translator.translate(stage, shader)?, false)) };
    let key = translator.identify(CacheKey::new("glsl", rhi_shader::REVISION)).value(stage).stage(shader);
    if let Some((units, glsl)) = cache.get(&key).and_then(|entry| decode(&entry)) {
        translator.units = units;
        return Ok((glsl, true));
    }
    let glsl = translator.translate(stage, shader)?;
    let numbers = translator.units.iter().flat_map(|&Unit { texture, sampler, first_mip }| {
        let sampler = sampler.unwrap_or(NO_SAMPLER);
        [texture.0, texture.1, sampler.0, sampler.1, first_mip.into()]
    });
    let numbers: String = numbers.map(|number| format!("{number} ")).collect();
    cache.put(&key, format!("{numbers}\n{glsl}").as_bytes());
    Ok((glsl, false))
}

fn decode(entry: &[u8]) -> Option<(Vec<Unit>, String)> {
    let (numbers, glsl) = str::from_utf8(entry).ok()?.split_once('\n')?;
    let numbers: Vec<u32> = numbers.split_whitespace().map(|number| number.parse().ok()).collect::<Option<_>>()?;
    let unit = |&[group, binding, sampler_group, sampler_binding, first_mip]: &[u32; 5]| Unit {
        texture: (group, binding),
        sampler: Some((sampler_group, sampler_binding)).filter(|&at| at != NO_SAMPLER),
        first_mip: first_mip != 0,
    };
    Some((numbers.as_chunks().0.iter().map(unit).collect(), glsl.into()))
}

/// The place of one program's binary. An entry is the binary's format, then its bytes.
pub(crate) struct ProgramEntry<'a>(&'a Cache, CacheKey);

impl<'a> ProgramEntry<'a> {
    /// None without a cache, or if the driver has no binaries.
    pub fn new(device: &'a Device, stages: &[(u32, &str)]) -> Option<Self> {
        let cache = device.cache.as_ref().filter(|_| device.abilities.program_binaries)?;
        let add = |key: CacheKey, (stage, glsl): &(u32, &str)| key.value(stage).bytes(glsl);
        Some(Self(cache, stages.iter().fold(CacheKey::new("program", VERSION).value(device.abilities), add)))
    }

    pub fn get(&self) -> Option<ProgramBinary> {
        let entry = self.0.get(&self.1)?;
        let (format, bytes) = entry.split_first_chunk()?;
        Some(ProgramBinary { format: u32::from_le_bytes(*format), buffer: bytes.to_vec() })
    }

    pub fn put(&self, binary: &ProgramBinary) {
        self.0.put(&self.1, &[&binary.format.to_le_bytes(), &binary.buffer[..]].concat());
    }
}

/// None if the driver refuses the binary, as it may for any reason.
pub(crate) fn load_program(context: &Context, binary: &ProgramBinary) -> Option<glow::Program> {
    let gl = &context.gl;
    // SAFETY: the context is current, and this driver made the binary.
    unsafe {
        let program = gl.create_program().ok()?;
        if context.allocating(|| gl.program_binary(program, binary)).is_ok() && gl.get_program_link_status(program) {
            return Some(program);
        }
        gl.delete_program(program);
        None
    }
}

pub(crate) fn save_program(context: &Context, program: glow::Program) -> Option<ProgramBinary> {
    let mut binary = None;
    // SAFETY: the context is current, and the program is linked.
    context.allocating(|| binary = unsafe { context.gl.get_program_binary(program) }).ok()?;
    binary.filter(|binary| !binary.buffer.is_empty())
}
