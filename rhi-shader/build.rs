//! Links MinGW's C++ library statically, so that a program that reads GLSL needs none of that compiler's DLLs.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "glsl-in")]
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("windows-gnu")) {
        let mut compiler = cc::Build::new().cpp(true).get_compiler().to_command();
        let found = compiler.arg("-print-file-name=libstdc++.a").output().expect("glslang needs a C++ compiler");
        let library = String::from_utf8_lossy(&found.stdout);
        if let Some(folder) = std::path::Path::new(library.trim()).parent().filter(|folder| folder.is_dir()) {
            println!("cargo::rustc-link-search=native={}", folder.display());
            println!("cargo::rustc-link-lib=static:-bundle=stdc++");
        }
    }
}
