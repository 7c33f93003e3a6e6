//! The committed header is the generated one, lays everything out as Rust does, and only adds to the first release's.

use rhi_abi::{command::*, *};
use std::{fmt, fs, mem::offset_of, process};

const COMMITTED: &str = include_str!("../../../../rhi-abi/include/rhi_plugin.h");
const FROZEN: &str = include_str!("../../../../samples/plugins/c-backend/abi-1.0/rhi_plugin.h");

#[test]
fn the_committed_header_is_up_to_date() {
    let generated = include_str!(concat!(env!("OUT_DIR"), "/rhi_plugin.h"));
    assert!(COMMITTED.lines().eq(generated.lines()), "rhi-abi has changed; run `cargo run -p rhi-header`");
}

#[test]
fn the_frozen_header_has_not_been_edited() {
    assert_eq!(crc32fast::hash(FROZEN.replace('\r', "").as_bytes()), 0xede4_3710);
}

fn width<Struct, Field>(_: fn(Struct) -> Field) -> usize {
    size_of::<Field>()
}

/// The compiler's complaints, if the header gives any expression another value.
fn check(compiler: &[&str], header: &str, facts: &[(impl fmt::Display, u64)]) -> Result<(), String> {
    let assertion = |(in_c, value): &(_, u64)| format!("static_assert({in_c} == {value}u, \"{in_c}\");\n");
    let assertions: String = facts.iter().map(assertion).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{header}#include <assert.h>\n#include <stdalign.h>\n{assertions}")).unwrap();
    let mut command = process::Command::new(compiler[0]);
    command.args(&compiler[1..]).args(["-fsyntax-only", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]).arg(file.path());
    let output = command.output().unwrap();
    if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
}

#[test]
fn c_and_rust_agree_on_every_size_offset_and_value() {
    #[allow(clippy::unnecessary_cast)]
    let facts = include!(concat!(env!("OUT_DIR"), "/facts.rs"));
    assert!(facts.contains(&("offsetof(RhiBufferDesc, size)", offset_of!(BufferDesc, size) as u64)));
    for compiler in [["gcc", "-xc", "-std=c11"], ["g++", "-xc++", "-std=c++11"]] {
        if rhi_testing::have_tools(&compiler[..1]) {
            check(&compiler, COMMITTED, &facts).unwrap_or_else(|complaints| panic!("{complaints}"));
            assert!(
                check(&compiler, COMMITTED, &[("sizeof(RhiHeader)", 9)]).unwrap_err().contains("sizeof(RhiHeader)")
            );
        }
    }
}

/// The types and constants, without comments and with single spaces. A struct is its name and fields, less its end.
fn declarations(header: &str) -> Vec<String> {
    let code: String = header.split("/*").map(|piece| piece.split_once("*/").map_or(piece, |(_, code)| code)).collect();
    let code = code.split("#ifdef _WIN32").next().unwrap().replace("(\n", "(").replace("#define", "\ntypedef #define");
    let squeeze = |text: &str| {
        text.split('}').next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ").replace("( ", "(")
    };
    code.split("\ntypedef").skip(2).map(squeeze).collect()
}

fn struct_name(declaration: &str) -> Option<&str> {
    declaration.strip_prefix("struct ")?.split(' ').next()
}

fn may_grow(declaration: &str, header: &str) -> bool {
    let name = struct_name(declaration);
    name.is_some_and(|name| header.contains(&format!("{name}Array")))
        || declaration.contains("{ uint32_t struct_size;") && name != Some("RhiComponentTable")
        || declaration.contains(" head;")
}

fn broken_promises(old: &str, new: &str) -> Vec<String> {
    let now = declarations(new);
    let is_kept = |old: &String| now.contains(old) || now.iter().any(|it| it.starts_with(old)) && may_grow(old, new);
    declarations(old).into_iter().filter(|old| !is_kept(old) && !old.contains("RHI_ABI_VERSION_MINOR")).collect()
}

#[test]
fn the_header_only_adds_to_the_frozen_one() {
    assert_eq!(broken_promises(FROZEN, COMMITTED), [""; 0]);

    let broken = |old: &str, new: &str| broken_promises(FROZEN, &FROZEN.replacen(old, new, 1)).len();
    assert_eq!(broken("} RhiBufferDesc;", "uint64_t later; } RhiBufferDesc;"), 0);
    assert_eq!(broken("RhiMemory memory;", "uint64_t between; RhiMemory memory;"), 1);
    assert_eq!(broken("} RhiDraw;", "uint64_t later; } RhiDraw;"), 1);
    assert_eq!(broken("RHI_STATUS_FAILED 1u", "RHI_STATUS_FAILED 11u"), 1);
}

/// The names in a run of fields, each of which ends in a semicolon.
fn field_names(fields: &str) -> impl Iterator<Item = &str> {
    fields.split_terminator(';').filter_map(|field| field.split([')', '[']).next()?.rsplit([' ', '*']).next())
}

/// The compiler's complaints, if a field of `new` lies in what was padding in `old`, or if the next one could.
fn hidden_fields(old: &str, new: &str) -> Result<(), String> {
    let (before, mut source, mut facts) = (declarations(old), new.to_owned(), Vec::new());
    for declaration in declarations(new).iter().filter(|declaration| may_grow(declaration, new)) {
        let (name, last) = (struct_name(declaration).unwrap(), field_names(declaration).last().unwrap());
        facts.push((format!("sizeof({name}) - offsetof({name}, {last}) - sizeof((({name} *)0)->{last})"), 0));
        let Some(frozen) = before.iter().find(|old| struct_name(old) == Some(name)) else { continue };
        source += &format!("{} }};\n", frozen.replacen(name, &format!("Frozen{name}"), 1));
        let added = field_names(&declaration[frozen.len()..]).filter(|field| !field.starts_with("padding"));
        facts.extend(added.map(|field| (format!("(offsetof({name}, {field}) < sizeof(struct Frozen{name}))"), 0)));
    }
    check(&["gcc", "-xc", "-std=c11"], &source, &facts)
}

#[test]
fn no_field_lies_in_an_older_release_s_padding() {
    if !rhi_testing::have_tools(&["gcc"]) {
        return;
    }
    hidden_fields(FROZEN, COMMITTED).unwrap_or_else(|complaints| panic!("{complaints}"));

    let ending = |name: &str, fields: &str| {
        let end = COMMITTED.find(&format!("}} {name};")).unwrap();
        let padding = COMMITTED[..end].rfind("uint8_t padding").unwrap();
        hidden_fields(FROZEN, &format!("{}{fields}{}", &COMMITTED[..padding], &COMMITTED[end..]))
    };
    assert_eq!(ending("RhiBufferDesc", "uint8_t padding[4]; uint64_t later;"), Ok(()));
    assert!(ending("RhiBufferDesc", "uint32_t later;").unwrap_err().contains("offsetof(RhiBufferDesc, later) <"));
    assert!(ending("RhiVertexStream", "bool later[3];").unwrap_err().contains("offsetof(RhiVertexStream, later) <"));
    assert!(ending("RhiBufferDesc", "").unwrap_err().contains("sizeof(RhiBufferDesc) -"));
    assert!(
        ending("RhiBufferDesc", "uint8_t padding[4]; uint32_t later;").unwrap_err().contains("sizeof(RhiBufferDesc) -")
    );
}

#[test]
fn a_struct_that_may_grow_and_ends_in_padding_does_not_compile() {
    let complaints = |declaration: &str| {
        let (folder, macros) = (tempfile::tempdir().unwrap(), include_str!("../../../../rhi-abi/src/macros.rs"));
        fs::write(folder.path().join("lib.rs"), format!("{macros} unsafe trait Growable {{}} {declaration}")).unwrap();
        let mut rustc = process::Command::new("rustc");
        rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata", "-Awarnings", "--out-dir"]);
        String::from_utf8(rustc.arg(folder.path()).arg(folder.path().join("lib.rs")).output().unwrap().stderr).unwrap()
    };
    assert_eq!(complaints("abi_struct!(Desc { size: u64, count: u32, padding: [u8; 4] });"), "");
    assert!(complaints("abi_struct!(Desc { size: u64, count: u32 });").contains("`Desc` ends in padding"));
    assert!(complaints("abi_element!(Entry { count: u32, is_set: bool });").contains("`Entry` ends in padding"));
}
