//! Shader languages that plugins add.

use crate::InterfaceId;

crate::interface! {
    /// A shader language. Its factory's name is the language's, and is also the extension of its files.
    ///
    /// A portable language is turned into WGSL, and so runs on every backend. A native one goes unchanged to one
    /// backend, in a `ShaderStage` whose language is the id of `rhi.shader.<name>/1`.
    pub trait ShaderLanguage = "rhi.shader-language/1" {
        /// The name of the backend that takes it unchanged, or nothing if it is portable.
        fn backend(&self) -> String;
        /// Translates a portable language. `path` is the source's file, for messages and for finding its neighbours.
        fn to_wgsl(&self, source: &str, path: &str) -> String;
    }
}

crate::interface! {
    /// One compilation of a shader to SPIR-V, which then runs on every backend. Its factory's name is the language's,
    /// and is also the extension of its files. The host reads every file, so that a game can keep them anywhere.
    pub trait ShaderCompiler = "rhi.shader-compiler/1" {
        /// Adds a file, of which the first is the shader itself. Gives the names that it may include, one on each line.
        fn add_file(&self, path: &str, text: &str) -> String;
        /// Says which file it is that the file `from` calls `name`. For a name that was not found, this is not called.
        fn resolve(&self, from: &str, name: &str, path: &str);
        /// Defines a macro.
        fn define(&self, name: &str, value: &str);
        /// Asks for an entry point, with the bits of its stage. An empty name leaves the choice to the compiler.
        fn add_entry_point(&self, name: &str, stage: u32);
        /// Compiles it, with every entry point that it has unless some were named.
        fn to_spirv(&self) -> Vec<u8>;
    }
}

impl InterfaceId {
    /// What a [`ShaderStage`](crate::ShaderStage) in the language `name` is marked with.
    pub fn of_language(name: &str) -> Self {
        Self::new(&format!("rhi.shader.{name}/1"))
    }
}
