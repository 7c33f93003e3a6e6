//! From HLSL to bytecode.

use super::{arrays, barriers};
use parking_lot::Mutex;
use rhi_abi::{
    Stages,
    sdk::{Error, Result},
};
use rhi_shader::hlsl::Hlsl;
use std::{collections::HashMap, ffi::CString, slice, sync::Arc};
use windows::{
    Win32::Graphics::Direct3D::{Fxc, ID3DBlob},
    core::{PCSTR, s},
};

/// The bytes of source that the cache may hold.
const CACHE_SIZE: usize = 16 << 20;

/// Compiles each text once, since the compiler is slow and pipelines share shaders.
#[derive(Default)]
pub(crate) struct Compiler {
    cache: Mutex<Cache>,
}

#[derive(Default)]
struct Cache {
    bytecode: HashMap<String, Arc<[u8]>>,
    size: usize,
}

impl Compiler {
    /// As [`Self::bytecode`], for HLSL that `rhi-shader` wrote.
    pub fn translated(&self, hlsl: &Hlsl) -> Result<Arc<[u8]>> {
        self.cached(hlsl, |source| {
            let mut bytecode = match compile_translated(source, hlsl) {
                Err(error) if barriers::were_refused(&error) => {
                    let fenced = compile_translated(&[barriers::AS_FENCES, source].concat(), hlsl)?;
                    barriers::restore(&fenced)?.into()
                }
                outcome => outcome?,
            };
            if let Some(length) = hlsl.array_length {
                bytecode = arrays::lengthen(&bytecode, length)?.into();
            }
            match source.contains(barriers::STORE_FENCE) {
                true => barriers::without_store_fences(&bytecode).map(Arc::from),
                false => Ok(bytecode),
            }
        })
    }

    pub fn bytecode(&self, hlsl: &Hlsl) -> Result<Arc<[u8]>> {
        self.cached(hlsl, |source| compile(source, &hlsl.entry_point, hlsl.stage))
    }

    fn cached(&self, hlsl: &Hlsl, compile: impl FnOnce(&str) -> Result<Arc<[u8]>>) -> Result<Arc<[u8]>> {
        if let Some(bytecode) = self.cache.lock().bytecode.get(&hlsl.source) {
            return Ok(bytecode.clone());
        }
        let bytecode = compile(&hlsl.source)?;
        let mut cache = self.cache.lock();
        if cache.size > CACHE_SIZE {
            *cache = Cache::default();
        }
        cache.size += hlsl.source.len();
        cache.bytecode.insert(hlsl.source.clone(), bytecode.clone());
        Ok(bytecode)
    }
}

/// Runs the system's `d3dcompiler_47`. Nothing else knows which compiler is used.
pub(crate) fn compile(source: &str, entry_point: &str, stage: Stages) -> Result<Arc<[u8]>> {
    // Some refusals, such as X4576, are faults of its optimiser. The driver has an optimiser of its own.
    optimised(source, entry_point, stage).or_else(|error| match lacked_registers(&error) {
        true => Err(error),
        false => run(source, entry_point, stage, Fxc::D3DCOMPILE_SKIP_OPTIMIZATION).map_err(|_| error),
    })
}

/// The same, in the other order where the optimiser would be slow.
fn compile_translated(source: &str, hlsl: &Hlsl) -> Result<Arc<[u8]>> {
    let (entry_point, stage) = (&hlsl.entry_point, hlsl.stage);
    if !hlsl.skips_optimiser {
        return compile(source, entry_point, stage);
    }
    run(source, entry_point, stage, Fxc::D3DCOMPILE_SKIP_OPTIMIZATION)
        .or_else(|_| optimised(source, entry_point, stage))
}

fn optimised(source: &str, entry_point: &str, stage: Stages) -> Result<Arc<[u8]>> {
    // Reordered arithmetic gives vertices other values than on the other backends. Wine misreads a strict size query.
    let in_order = stage == Stages::VERTEX && !source.contains("GetDimensions");
    run(source, entry_point, stage, if in_order { Fxc::D3DCOMPILE_IEEE_STRICTNESS } else { 0 })
}

fn run(source: &str, entry_point: &str, stage: Stages, flags: u32) -> Result<Arc<[u8]>> {
    let profile = match stage {
        Stages::VERTEX => s!("vs_5_1"),
        Stages::FRAGMENT => s!("ps_5_1"),
        _ => s!("cs_5_1"),
    };
    let name = CString::new(entry_point).map_err(Error::failed)?;
    let (mut code, mut messages) = (None, None);
    // SAFETY: the source is as long as stated, and the names end in NUL.
    let outcome = unsafe {
        Fxc::D3DCompile(
            source.as_ptr().cast(),
            source.len(),
            s!("shader.hlsl"),
            None,
            None,
            PCSTR(name.as_ptr().cast()),
            profile,
            flags | Fxc::D3DCOMPILE_ENABLE_STRICTNESS,
            0,
            &mut code,
            Some(&mut messages),
        )
    };
    match outcome {
        Ok(()) => Ok(bytes(&code).into()),
        Err(error) => Err(Error::unsupported(format_args!(
            "Direct3D's compiler refused `{entry_point}` ({}): {}",
            error.code(),
            text(&messages)
        ))),
    }
}

/// Whether the compiler refused a shader for storing to one address from every invocation.
pub(crate) fn saw_a_race(error: &Error) -> bool {
    ["error X3694", "error X3695"].iter().any(|code| error.message.contains(code))
}

/// Whether a shader's variables or tables did not fit.
pub(crate) fn lacked_registers(error: &Error) -> bool {
    ["error X4505", "error X4600"].iter().any(|code| error.message.contains(code))
}

/// Whether the compiler stopped with no reason, as it does when it has too many reads or writes of an array to order.
pub(crate) fn gave_up(error: &Error) -> bool {
    error.message.contains("compilation aborted unexpectedly")
}

/// Whether the compiler failed by a fault of its own.
pub(crate) fn broke_down(error: &Error) -> bool {
    ["error X8000", "internal error"].iter().any(|sign| error.message.contains(sign))
}

pub(crate) fn bytes(blob: &Option<ID3DBlob>) -> &[u8] {
    // SAFETY: a blob owns that many bytes for as long as it lives.
    blob.as_ref()
        .map_or(&[], |blob| unsafe { slice::from_raw_parts(blob.GetBufferPointer().cast(), blob.GetBufferSize()) })
}

pub(crate) fn text(blob: &Option<ID3DBlob>) -> String {
    String::from_utf8_lossy(bytes(blob)).trim_end_matches(['\0', '\n']).to_owned()
}
