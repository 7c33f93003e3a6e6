//! Languages that a plugin's compiler turns into SPIR-V.

use super::{Code, Files, MAX_SOURCE_BYTES, Source};
use crate::Result;
use rhi_abi::{ShaderCompiler, Stages};
use std::{collections::HashSet, sync::Arc};

impl Source {
    /// Has a new `compiler` compile `text`, with this source's name, defines and includes in place of its code. Gives
    /// the SPIR-V, and the paths of the files that it may have included.
    ///
    /// # Errors
    /// If a file cannot be read or is too large, or with the compiler's message.
    pub fn compile(
        &self,
        compiler: &dyn ShaderCompiler,
        text: &str,
        entry_points: &[(String, Stages)],
    ) -> Result<(Self, Vec<String>)> {
        let refused = |error| error!(Invalid, "in shader {:?}:\n{error}", self.name);
        self.check()?;
        ensure!(text.len() <= MAX_SOURCE_BYTES, Limit, "shader {:?} may have at most 4 MiB", self.name);
        let mut files = Files::new(self);
        let mut waiting = vec![(Arc::<str>::from(&*self.name), Arc::<str>::from(text))];
        let mut met = HashSet::from([waiting[0].0.clone()]);
        while let Some((from, text)) = waiting.pop() {
            let names = compiler.add_file(&from, &text).map_err(refused)?;
            // A name under a condition need not be there, so it is the compiler that complains.
            for name in names.lines().filter(|_| self.includes.is_some()) {
                let Some((path, text)) = files.read(name, &from)? else { continue };
                compiler.resolve(&from, name, &path).map_err(refused)?;
                waiting.extend(met.insert(path.clone()).then_some((path, text)));
            }
        }
        self.defines.iter().try_for_each(|(name, value)| compiler.define(name, value)).map_err(refused)?;
        for (name, stage) in entry_points {
            let is_name = name.chars().all(|letter| letter == '_' || letter.is_alphanumeric());
            ensure!(is_name, Invalid, "{name:?} cannot be an entry point, since it is not a name");
            compiler.add_entry_point(name, stage.bits()).map_err(refused)?;
        }
        let code = Code::Spirv(compiler.to_spirv().map_err(refused)?.into());
        Ok((Self::new(code).name(&self.name), files.paths))
    }
}
