//! Where Slang reads HLSL in another way than Microsoft's compilers do.

/// The types that have 32 bits there, in buffers too, and 16 or none in Slang.
const WIDE: [(&str, &str); 6] = [
    ("half", "float"),
    ("min16float", "float"),
    ("min10float", "float"),
    ("min16int", "int"),
    ("min12int", "int"),
    ("min16uint", "uint"),
];

/// A file that makes up for that, and then includes the shader's own.
pub(crate) fn prelude(main: &str) -> String {
    let mut text = String::from(include_str!("prelude.hlsl"));
    let matrices = (1..=4).flat_map(|rows| (1..=4).map(move |columns| format!("{rows}x{columns}")));
    for shape in ["", "1", "2", "3", "4"].map(String::from).into_iter().chain(matrices) {
        text.extend(WIDE.map(|(name, wide)| format!("#define {name}{shape} {wide}{shape}\n")));
    }
    text + &format!("#include \"{main}\"\n")
}

/// What no macro can change. Each word stays in its column.
pub(crate) fn respelled(text: &str) -> String {
    text.replace("unsigned int", "        uint")
}
