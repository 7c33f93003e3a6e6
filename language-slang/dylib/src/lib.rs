//! HLSL and Slang as a loadable plugin.

rhi_abi::export_plugin!(rhi_language_slang::PLUGIN, on_demand: [dyn rhi_abi::ShaderCompiler]);
