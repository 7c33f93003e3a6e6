//! Links MinGW's C++ library statically, so that a program that reads GLSL needs none of that compiler's DLLs.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "glsl-in")]
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("windows-gnu")) {
        let mut compiler = cc::Build::new().cpp(true).get_compiler().to_command();
        let found = compiler.arg("-print-file-name=libstdc++.a").output().expect("glslang needs a C++ compiler");
        // glslang-sys asks for `stdc++`, and the linker takes it from the first folder that has it in either form.
        let folder = std::env::var("OUT_DIR").expect("cargo sets it");
        if std::fs::copy(String::from_utf8_lossy(&found.stdout).trim(), format!("{folder}/libstdc++.a")).is_ok() {
            println!("cargo::rustc-link-search=native={folder}");
        }
    }
}
