//! CubeCL's compiler registers its types in linker sections, which MinGW's linker would drop as unused.

fn main() {
    if std::env::var("TARGET").is_ok_and(|target| target.ends_with("windows-gnu")) {
        println!("cargo::rustc-link-arg-tests=-Wl,--no-gc-sections");
    }
}
