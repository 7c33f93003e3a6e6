//! The parts of the ABI that its macros declare.

use super::items::{Constant, Field, Item, Shape, docs, interface_id, text};
use syn::{
    Attribute, Expr, Generics, Ident, LitInt, LitStr, Result, Token, Type, braced, bracketed, parse::ParseStream,
    parse_quote,
};

pub fn read(call: &syn::Macro) -> Result<Vec<Item>> {
    let one = |read: fn(ParseStream) -> Result<Item>| call.parse_body_with(read).map(|item| vec![item]);
    match text(call.path.segments.last()).as_str() {
        "abi_enum" => one(enumeration),
        "abi_flags" => one(flags),
        "abi_struct" => one(|input| structure(input, vec![size_field(true)])),
        "abi_element" | "plain_struct" => one(|input| structure(input, Vec::new())),
        "formats" => one(formats),
        "vertex_formats" => one(vertex_formats),
        "limits" => one(limits),
        "interface" => one(interface),
        "commands" => call.parse_body_with(|input: ParseStream| repeated(input, command)),
        other => Err(syn::Error::new_spanned(call, format!("the header's generator does not know `{other}!`"))),
    }
}

fn repeated<T>(input: ParseStream, mut read: impl FnMut(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    std::iter::from_fn(|| (!input.is_empty()).then(|| read(input))).collect()
}

fn in_braces<T>(input: ParseStream, read: impl FnMut(ParseStream) -> Result<T>) -> Result<Vec<T>> {
    let content;
    braced!(content in input);
    repeated(&content, read)
}

fn comments(input: ParseStream) -> Result<Vec<String>> {
    Ok(docs(&Attribute::parse_outer(input)?))
}

fn own_field(name: &str, about: &str, ty: Type, is_public: bool) -> Field {
    Field { name: name.into(), docs: vec![about.into()], ty, is_public }
}

fn size_field(is_public: bool) -> Field {
    own_field("struct_size", "The size of this struct in the release that filled it in.", parse_quote!(u32), is_public)
}

fn field(input: ParseStream) -> Result<Field> {
    let field = Field::new(&syn::Field::parse_named(input)?, true);
    input.parse::<Option<Token![,]>>().map(|_| field)
}

fn structure(input: ParseStream, mut fields: Vec<Field>) -> Result<Item> {
    let (docs, name, _) = (comments(input)?, input.parse::<Ident>()?, input.parse::<Generics>()?);
    fields.extend(in_braces(input, field)?);
    Ok(Item::new(name, docs, Shape::Struct(fields)))
}

/// `Name = number`.
fn value(input: ParseStream, of: &str) -> Result<Constant> {
    let (docs, name, _, number) =
        (comments(input)?, input.parse::<Ident>()?, input.parse::<Token![=]>()?, input.parse::<LitInt>()?);
    Ok(Constant {
        name: format!("{of}_{name}"),
        docs,
        in_c: format!("{number}u"),
        in_rust: format!("{of}::{name}.raw()"),
    })
}

fn values(name: &str, docs: Vec<String>, constants: Vec<Constant>) -> Item {
    Item { constants, ..Item::new(name, docs, Shape::Alias(parse_quote!(u32))) }
}

fn enumeration(input: ParseStream) -> Result<Item> {
    let (docs, name) = (comments(input)?, input.parse::<Ident>()?.to_string());
    let constants = in_braces(input, |input| Ok((value(input, &name)?, input.parse::<Token![,]>()?).0))?;
    Ok(values(&name, docs, constants))
}

fn flags(input: ParseStream) -> Result<Item> {
    let (docs, name, _, bits) =
        (comments(input)?, input.parse::<Ident>()?, input.parse::<Token![:]>()?, input.parse::<Type>()?);
    let width = &text(&bits)[1..];
    let constants = in_braces(input, |input| {
        let (docs, _, flag) = (comments(input)?, input.parse::<Token![const]>()?, input.parse::<Ident>()?);
        let (_, value, _) = (input.parse::<Token![=]>()?, text(input.parse::<Expr>()?), input.parse::<Token![;]>()?);
        let in_c = format!("({})", value.replace("1 <<", &format!("UINT{width}_C(1) <<")));
        Ok(Constant { name: format!("{name}_{flag}"), docs, in_c, in_rust: format!("{name}::{flag}.bits()") })
    })?;
    Ok(Item { constants, ..Item::new(name, docs, Shape::Alias(bits.into())) })
}

/// Rows of `Name = number: facts;`, each described by `describe`, which gets the words of the facts.
fn rows(input: ParseStream, of: &str, describe: fn(&[String]) -> String) -> Result<Vec<Constant>> {
    repeated(input, |input| {
        let (constant, mut facts) = (value(input, of)?, Vec::new());
        while input.parse::<Option<Token![;]>>()?.is_none() {
            facts.push(
                input.step(|cursor| cursor.token_tree().ok_or_else(|| cursor.error("expected `;`")))?.to_string(),
            );
        }
        facts.retain(|word| word.chars().all(char::is_alphanumeric));
        Ok(Constant { docs: vec![describe(&facts)], ..constant })
    })
}

fn formats(input: ParseStream) -> Result<Item> {
    let (name, docs) = ("Format_None".into(), vec!["No format: a target that is not used.".into()]);
    let mut constants = vec![Constant { name, docs, in_c: "0u".into(), in_rust: "Format::None.raw()".into() }];
    constants
        .extend(rows(input, "Format", |facts| format!("{} bytes for {}x{} texels.", facts[2], facts[3], facts[5]))?);
    Ok(values("Format", vec!["The format of a texture, named and laid out as in WebGPU.".into()], constants))
}

fn vertex_formats(input: ParseStream) -> Result<Item> {
    let constants = rows(input, "VertexFormat", |facts| format!("{} components in {} bytes.", facts[1], facts[2]))?;
    Ok(values(
        "VertexFormat",
        vec!["The format of a vertex attribute, named and laid out as in WebGPU.".into()],
        constants,
    ))
}

fn limits(input: ParseStream) -> Result<Item> {
    let mut fields = vec![size_field(false), own_field("reserved", "Zero.", parse_quote!(u32), false)];
    fields.extend(repeated(input, |input| {
        let (mut docs, name, _) = (comments(input)?, input.parse::<Ident>()?, input.parse::<Token![=]>()?);
        docs.push(format!("Portable: {}.", text((input.parse::<Expr>()?, input.parse::<Token![,]>()?).0)));
        Ok(Field { name: name.to_string(), docs, ty: parse_quote!(u64), is_public: true })
    })?);
    let about = "Bounds on sizes and counts. `max_` limits are better when higher, and `min_` limits when lower.";
    Ok(Item::new("Limits", vec![about.into()], Shape::Struct(fields)))
}

/// C has no empty structs, so a command without fields is only an opcode.
fn command(input: ParseStream) -> Result<Item> {
    let (mut docs, name, _, opcode) =
        (comments(input)?, input.parse::<Ident>()?, input.parse::<Token![=]>()?, input.parse::<LitInt>()?);
    let fields = in_braces(input, field)?;
    if input.peek(syn::token::Bracket) {
        let tail;
        bracketed!(tail in input);
        docs.push(format!("Its tail is an array of `{}`.", text(tail.parse::<Type>()?)));
    }
    let in_rust = format!("{name}::OPCODE");
    let constants =
        vec![Constant { name: format!("Op_{name}"), docs: Vec::new(), in_c: format!("{opcode}u"), in_rust }];
    Ok(Item {
        constants,
        ..Item::new(name, docs, if fields.is_empty() { Shape::Nothing } else { Shape::Struct(fields) })
    })
}

/// The table's Rust form is anonymous, so its name stays out of the facts.
fn interface(input: ParseStream) -> Result<Item> {
    let (about, _, _) = (comments(input)?, input.parse::<syn::Visibility>()?, input.parse::<Token![trait]>()?);
    let (name, _, id) = (input.parse::<Ident>()?, input.parse::<Token![=]>()?, input.parse::<LitStr>()?);
    let mut fields =
        vec![own_field("head", "Its size is that of this whole table.", parse_quote!(ComponentTable), false)];
    fields.extend(in_braces(input, |input| {
        let syn::TraitItemFn { attrs, sig, .. } = input.parse()?;
        let (arguments, mut docs) = (sig.inputs.iter().skip(1), docs(&attrs));
        if let syn::ReturnType::Type(_, answer) = &sig.output {
            docs.push(format!("It answers with the bytes of a {}.", text(answer)));
        }
        let ty = parse_quote!(fn(object: Handle, #(#arguments,)* answer: &AnswerSink, error: &ErrorSink) -> Status);
        Ok(Field { name: sig.ident.to_string(), docs, ty, is_public: false })
    })?);
    let id = interface_id(&name.to_string(), Vec::new(), &id.value(), format!("<dyn {name} as sdk::Interface>::ID.0"));
    Ok(Item { constants: vec![id], ..Item::new(format!("{name}Table"), about, Shape::Struct(fields)) })
}
