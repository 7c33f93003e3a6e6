//! From the parts of the ABI to C.

use super::items::{Constant, Field, Item, Shape, text};
use heck::{ToShoutySnakeCase, ToUpperCamelCase};
use std::collections::HashSet;
use syn::{GenericArgument, PathArguments, ReturnType, Type};

const WIDTH: usize = 120;

/// The declarations, and lines of Rust that each pair a C expression with the value that it must have.
pub fn all(items: &[Item]) -> (String, String) {
    let mut writer = Writer { items, written: HashSet::new(), c: String::new(), facts: String::new() };
    items.iter().for_each(|item| writer.item(item));
    (writer.c, writer.facts)
}

struct Writer<'a> {
    items: &'a [Item],
    written: HashSet<String>,
    c: String,
    facts: String,
}

impl Writer<'_> {
    /// Whatever an item mentions is written before it.
    fn item(&mut self, item: &Item) {
        let Item { name, docs, shape, constants } = item;
        if matches!(shape, Shape::Template(..)) || !name.is_empty() && !self.written.insert(name.clone()) {
            return;
        }
        let declaration = match shape {
            Shape::Alias(ty) => wrapped(&format!("typedef {};", self.declare(ty, &format!("Rhi{name}")))),
            Shape::Struct(fields) => {
                let body: String = fields.iter().map(|field| self.field(name, field)).collect();
                format!("typedef struct Rhi{name} {{\n{body}}} Rhi{name};\n")
            }
            _ => String::new(),
        };
        let is_named_in_rust = match shape {
            Shape::Struct(fields) => fields.iter().any(|field| field.is_public),
            shape => matches!(shape, Shape::Alias(_)),
        };
        if is_named_in_rust {
            self.fact(format!("sizeof(Rhi{name})"), format!("size_of::<{name}>()"));
            self.fact(format!("alignof(Rhi{name})"), format!("align_of::<{name}>()"));
        }
        self.c += &format!("\n{}{declaration}", comment(docs, ""));
        for Constant { name, docs, in_c, in_rust } in constants {
            let name = format!("RHI_{}", name.to_shouty_snake_case());
            self.c += &described(docs, "", &format!("#define {name} {in_c}"));
            self.fact(name, in_rust.clone());
        }
    }

    fn field(&mut self, owner: &str, Field { name, docs, ty, is_public }: &Field) -> String {
        let in_c = identifier(name);
        if *is_public {
            self.fact(format!("offsetof(Rhi{owner}, {in_c})"), format!("offset_of!({owner}, {name})"));
            self.fact(format!("sizeof(((Rhi{owner} *)0)->{in_c})"), format!("width(|it: {owner}| it.{name})"));
        }
        described(docs, "    ", &format!("    {};", self.declare(ty, in_c)))
    }

    fn fact(&mut self, in_c: String, in_rust: String) {
        self.facts += &format!("({in_c:?}, {in_rust} as u64),\n");
    }

    /// C's declaration of `name` as a `ty`.
    fn declare(&mut self, ty: &Type, name: &str) -> String {
        match ty {
            Type::Array(array) => self.declare(&array.elem, &format!("{name}[{}]", text(&array.len))),
            Type::Reference(borrow) if text(&borrow.elem) == "str" => format!("RhiStr {name}"),
            Type::Reference(borrow) => self.pointer(&borrow.elem, borrow.mutability.is_some(), name),
            Type::Ptr(pointer) => self.pointer(&pointer.elem, pointer.mutability.is_some(), name),
            Type::BareFn(function) => {
                let named = |input: &syn::BareFnArg| text(input.name.as_ref().map(|(name, _)| name));
                let inputs: Vec<_> =
                    function.inputs.iter().map(|input| self.declare(&input.ty, identifier(&named(input)))).collect();
                let call = format!("(*{name})({})", inputs.join(", "));
                match &function.output {
                    ReturnType::Default => format!("void {call}"),
                    ReturnType::Type(_, output) => self.declare(output, &call),
                }
            }
            Type::Path(path)
                if let Some(last) = path.path.segments.last()
                    && last.ident == "Padding" =>
            {
                format!("uint8_t {name}[{}]", text(&last.arguments).trim_matches(['<', ' ', '>']))
            }
            Type::Path(path) if let Some(last) = path.path.segments.last() => {
                self.declare_named(&last.ident.to_string(), type_argument(&last.arguments), name)
            }
            other => panic!("the header's generator cannot translate the type {}", text(other)),
        }
    }

    fn pointer(&mut self, target: &Type, is_mutable: bool, name: &str) -> String {
        format!("{}{}", if is_mutable { "" } else { "const " }, self.declare(target, &format!("*{name}")))
    }

    fn declare_named(&mut self, ty: &str, argument: Option<&Type>, name: &str) -> String {
        let item = self.items.iter().find(|item| item.name == ty);
        let ty = match (ty, argument, item) {
            ("Option", Some(function), _) => return self.declare(function, name),
            ("Slice" | "Array", Some(element), _) => self.sequence(ty, element),
            (_, Some(argument), Some(Item { shape: Shape::Template(parameter, body), .. })) => {
                let filled = text(body).replace(&format!(" {parameter} "), &format!(" {} ", text(argument)));
                return self.declare(&syn::parse_str(&filled).expect("a type in place of a type"), name);
            }
            (_, _, Some(item)) => {
                self.item(item);
                format!("Rhi{ty}")
            }
            ("Str", ..) => "RhiStr".into(),
            ("bool", ..) => "bool".into(),
            ("c_void", ..) => "void".into(),
            ("usize", ..) => "size_t".into(),
            ("f32", ..) => "float".into(),
            ("f64", ..) => "double".into(),
            ("u8" | "u16" | "u32" | "u64", ..) => format!("uint{}_t", &ty[1..]),
            ("i8" | "i16" | "i32" | "i64", ..) => format!("int{}_t", &ty[1..]),
            _ => panic!("{ty} is part of the ABI, and has no C layout"),
        };
        format!("{ty} {name}")
    }

    fn sequence(&mut self, kind: &str, element: &Type) -> String {
        let named = text(element).replace(" < 'a >", "");
        let name = format!("Rhi{}{kind}", named.to_upper_camel_case());
        if self.written.insert(name.clone()) {
            let data = self.pointer(element, false, "data");
            let (about, stride) = match kind {
                "Array" => ("Borrowed elements that may grow. Read them with `RHI_ELEMENT`.", " size_t stride;"),
                _ => ("Borrowed elements. The pointer may be null when there are none.", ""),
            };
            self.c += &format!("\n/** {about} */\ntypedef struct {name} {{ {data}; size_t len;{stride} }} {name};\n");
            self.fact(format!("sizeof({name})"), format!("size_of::<{kind}<{named}>>()"));
        }
        name
    }
}

fn type_argument(arguments: &PathArguments) -> Option<&Type> {
    let PathArguments::AngleBracketed(list) = arguments else { return None };
    list.args.iter().find_map(|argument| if let GenericArgument::Type(ty) = argument { Some(ty) } else { None })
}

/// `register` is a keyword of C, and `interface` a macro of Windows.
fn identifier(name: &str) -> &str {
    match name {
        "register" => "register_factory",
        "interface" => "interface_id",
        name => name,
    }
}

/// A line with its comment beside it, or above it if that is too long.
fn described(docs: &[String], indent: &str, line: &str) -> String {
    match format!("{line} /**< {} */\n", without_links(&docs.join(" "))) {
        beside if !docs.is_empty() && beside.len() <= WIDTH => beside,
        _ => comment(docs, indent) + &wrapped(line),
    }
}

fn wrapped(line: &str) -> String {
    if line.len() > WIDTH { line.replacen(")(", ")(\n        ", 1) + "\n" } else { format!("{line}\n") }
}

fn comment(docs: &[String], indent: &str) -> String {
    match docs {
        [] => String::new(),
        [line] => format!("{indent}/** {} */\n", without_links(line)),
        lines => {
            let line = |line: &String| format!("{indent} * {}", without_links(line)).trim_end().to_owned() + "\n";
            format!("{indent}/**\n{}{indent} */\n", lines.iter().map(line).collect::<String>())
        }
    }
}

/// Leaves only the text of rustdoc's links.
fn without_links(line: &str) -> String {
    let mut pieces = line.split("`]");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces
        .map(|piece| piece.strip_prefix('(').and_then(|link| link.split_once(')')).map_or(piece, |(_, rest)| rest));
    [first].into_iter().chain(rest).collect::<Vec<_>>().join("`").replace("[`", "`")
}
