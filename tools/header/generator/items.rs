//! The parts of the ABI, as found in ordinary Rust items.

use super::macros;
use quote::ToTokens;
use std::{error::Error, fs, path::Path};
use syn::{Attribute, Expr, Lit, Type, Visibility};

pub struct Item {
    /// As in Rust. It is empty for what is only a comment or constants.
    pub name: String,
    pub docs: Vec<String>,
    pub shape: Shape,
    pub constants: Vec<Constant>,
}

pub enum Shape {
    Nothing,
    Alias(Box<Type>),
    /// An alias with one type parameter, which is written out wherever it is used.
    Template(String, Box<Type>),
    Struct(Vec<Field>),
}

pub struct Field {
    pub name: String,
    pub docs: Vec<String>,
    pub ty: Type,
    /// Whether Rust outside the crate can measure it.
    pub is_public: bool,
}

pub struct Constant {
    /// In any case, without the prefix.
    pub name: String,
    pub docs: Vec<String>,
    pub in_c: String,
    pub in_rust: String,
}

impl Item {
    pub fn new(name: impl ToString, docs: Vec<String>, shape: Shape) -> Self {
        Self { name: name.to_string(), docs, shape, constants: Vec::new() }
    }
}

impl Field {
    pub fn new(field: &syn::Field, is_public: bool) -> Self {
        Self { name: text(&field.ident), docs: docs(&field.attrs), ty: field.ty.clone(), is_public }
    }
}

pub fn text(tokens: impl ToTokens) -> String {
    tokens.into_token_stream().to_string()
}

pub fn docs(attributes: &[Attribute]) -> Vec<String> {
    let values = attributes.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines = values.filter_map(|attribute| string(&attribute.meta.require_name_value().ok()?.value));
    lines.map(|line| line.strip_prefix(' ').unwrap_or(&line).to_owned()).collect()
}

fn string(expression: &Expr) -> Option<String> {
    if let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = expression { Some(text.value()) } else { None }
}

pub fn interface_id(name: &str, mut docs: Vec<String>, id: &str, in_rust: String) -> Constant {
    let hash =
        id.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3));
    docs.push(format!("The id of \"{id}\"."));
    Constant { name: name.into(), docs, in_c: format!("UINT64_C({hash:#018x})"), in_rust }
}

pub fn read_module(file: &Path, items: &mut Vec<Item>) -> Result<(), Box<dyn Error>> {
    let module = syn::parse_file(&fs::read_to_string(file)?)?;
    // Other modules open with one line about their Rust side.
    if file.ends_with("command/mod.rs") {
        items.push(Item::new("", docs(&module.attrs), Shape::Nothing));
    }
    for item in module.items {
        match item {
            syn::Item::Mod(child) if child.content.is_none() && child.ident != "sdk" => {
                let path = file.with_file_name(child.ident.to_string());
                read_module(&if path.is_dir() { path.join("mod.rs") } else { path.with_extension("rs") }, items)?;
            }
            syn::Item::Macro(call) if call.ident.is_none() => {
                items.extend(macros::read(&call.mac).map_err(|error| format!("{}: {error}", file.display()))?);
            }
            syn::Item::Struct(declared) => items.extend(structure(&declared)),
            syn::Item::Type(alias) if is_public(&alias.vis) => {
                let shape = match alias.generics.type_params().next() {
                    Some(parameter) => Shape::Template(parameter.ident.to_string(), alias.ty),
                    None => Shape::Alias(alias.ty),
                };
                items.push(Item::new(alias.ident, docs(&alias.attrs), shape));
            }
            syn::Item::Const(constant) if is_public(&constant.vis) => {
                let constants = constants(&text(&constant.ident), docs(&constant.attrs), &constant.expr)?;
                items.push(Item { constants, ..Item::new("", Vec::new(), Shape::Nothing) });
            }
            _ => {}
        }
    }
    Ok(())
}

fn is_public(visibility: &Visibility) -> bool {
    matches!(visibility, Visibility::Public(_))
}

/// Padding, slices, arrays and text are left to the writer, which makes a struct for each type of element.
fn structure(declared: &syn::ItemStruct) -> Option<Item> {
    let layout = declared.attrs.iter().find(|attribute| attribute.path().is_ident("repr"))?;
    if declared.generics.params.len() > declared.generics.lifetimes().count() || declared.ident == "Str" {
        return None;
    }
    let shape = match layout.parse_args::<syn::Ident>().ok()? == "transparent" {
        true => Shape::Alias(declared.fields.iter().next()?.ty.clone().into()),
        false => Shape::Struct(declared.fields.iter().map(|field| Field::new(field, is_public(&field.vis))).collect()),
    };
    Some(Item::new(&declared.ident, docs(&declared.attrs), shape))
}

fn constants(name: &str, docs: Vec<String>, value: &Expr) -> Result<Vec<Constant>, String> {
    let number =
        |name: String, value: &Expr, in_rust| Constant { name, docs: docs.clone(), in_c: text(value), in_rust };
    match value {
        Expr::Lit(_) => Ok(vec![number(name.into(), value, name.into())]),
        Expr::Struct(value) => {
            let part = |field: &syn::FieldValue| {
                let member = text(&field.member);
                number(format!("{name}_{member}"), &field.expr, format!("{name}.{member}"))
            };
            Ok(value.fields.iter().map(part).collect())
        }
        Expr::Call(call) if let Some(id) = call.args.first().and_then(string) => {
            Ok(vec![interface_id(name, docs, &id, format!("{name}.0"))])
        }
        _ => Err(format!("the header's generator cannot translate the constant {name}")),
    }
}
