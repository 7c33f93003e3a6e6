//! HLSL and Slang on every backend of rhi. The Slang compiler, `slangc`, turns them into SPIR-V.
//!
//! It runs as a program of its own, in a temporary folder with copies of the files that the host has found. So includes
//! come from the game's resolver, and a compiler that crashes takes nothing with it.

mod compilation;
mod dialect;
mod entries;
mod mentions;
mod slangc;

use compilation::{Compilation, Language};
use parking_lot::Mutex;
use rhi_abi::{
    Plugin, ShaderCompiler, Stages,
    sdk::{Component, Host, Implementation, Lifecycle, Result},
};

/// The two languages, for `Root::link` or `export_plugin!`.
pub const PLUGIN: Plugin = Plugin::new::<Languages>();

struct Languages;

impl Lifecycle for Languages {
    fn start(host: &mut Host) -> Result<Self> {
        host.component::<Compiler<true>>()?;
        host.component::<Compiler<false>>().map(|()| Self)
    }
}

struct Compiler<const IS_HLSL: bool>(Mutex<Compilation>);

impl<const IS_HLSL: bool> Component for Compiler<IS_HLSL> {
    const NAME: &str = if IS_HLSL { "hlsl" } else { "slang" };
    const DESCRIPTION: &str = if IS_HLSL { "HLSL, through the Slang compiler" } else { "Slang, through its compiler" };
    const INTERFACES: &[Implementation<Self>] = &[Implementation::of::<dyn ShaderCompiler>()];

    fn create() -> Result<Self> {
        Ok(Self(Mutex::new(Compilation::new(if IS_HLSL { Language::Hlsl } else { Language::Slang }))))
    }
}

impl<const IS_HLSL: bool> ShaderCompiler for Compiler<IS_HLSL> {
    fn add_file(&self, path: &str, text: &str) -> Result<String> {
        Ok(self.0.lock().add_file(path, text))
    }

    fn resolve(&self, from: &str, name: &str, path: &str) -> Result<()> {
        self.0.lock().resolved.insert((from.into(), name.into()), path.into());
        Ok(())
    }

    fn define(&self, name: &str, value: &str) -> Result<()> {
        self.0.lock().defines.push(format!("-D{name}={value}"));
        Ok(())
    }

    fn add_entry_point(&self, name: &str, stage: u32) -> Result<()> {
        self.0.lock().entries.push((name.into(), Stages::from_bits_retain(stage)));
        Ok(())
    }

    fn to_spirv(&self) -> Result<Vec<u8>> {
        self.0.lock().compile()
    }
}
