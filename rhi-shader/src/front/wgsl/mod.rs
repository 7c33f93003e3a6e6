//! Reading WGSL. naga parses it, once the text has only what naga gets right.

mod conditions;
mod constant;
mod declarations;
mod imports;
mod nested_alignment;
pub(crate) mod outline;
pub(crate) mod overrides;
pub(crate) mod plain_overrides;
mod sections;
mod spelling;
mod splitting;

use super::{Ir, features, message};
use crate::{
    Error, Result, Source, limits, pass,
    source::{
        Files, Text,
        scan::{self, Dialect, Token},
    },
};
use naga::front::wgsl::{Frontend, Options};
use sections::Parser;
use std::convert::identity;

const PLAIN: Parser = Parser {
    parse: |text| {
        Frontend::new_with_options(Options { capabilities: features::accepted(), ..Options::new() }).parse(text)
    },
    prefix: None,
    piece: 500,
    long: 4000,
};

/// The source as plain WGSL, with its conditions, imports and defines carried out.
pub(crate) fn expand(code: &str, source: &Source, files: &mut Files) -> Result<Text> {
    let mut text = Text::of(source.name.as_str().into(), code.into(), false);
    if ["@if", "::"].iter().any(|sign| code.contains(sign)) {
        text = imports::link(text, source, files)?;
    }
    if source.defines.is_empty() { Ok(text) } else { overrides::define(&text, &source.defines) }
}

pub(crate) fn read(text: &Text) -> Result<Ir> {
    let tokens = checked_tokens(text)?;
    let edits = spelling::edits(&tokens);
    let respelled = (!edits.is_empty()).then(|| text.edited(edits));
    let text = respelled.as_ref().unwrap_or(text);
    let tokens = if respelled.is_some() { checked_tokens(text)? } else { tokens };
    let edits = constant::fold(&tokens).map_err(|error| text.explain(error))?;
    let folded = (!edits.is_empty()).then(|| text.edited(edits));
    let text = folded.as_ref().unwrap_or(text);
    let split = splitting::replace(text)?;
    let (text, parser) = split.as_ref().map_or((text, PLAIN), |split| (split, splitting::PARSER));
    let mut module = parse_with(parser, text)?;
    let edits = nested_alignment::edits(&text.string, &module);
    let aligned = (!edits.is_empty()).then(|| text.edited(edits));
    let text = aligned.as_ref().unwrap_or(text);
    if aligned.is_some() {
        module = parse_with(parser, text)?;
    }
    limits::check_structure(&module)?;
    features::refuse_absent(&module)?;
    finish(module, split.is_none().then(|| text.string.clone()), Some(text))
}

/// Mends and validates what naga makes of `wgsl`. Its spans point into `text`.
fn finish(mut module: naga::Module, wgsl: Option<String>, text: Option<&Text>) -> Result<Ir> {
    let mut is_changed = pass::endless_loops::finish(&mut module);
    is_changed |= pass::long_expressions::split(&mut module);
    if pass::array_aliases::exist(&module) {
        pass::array_aliases::merge(&mut module);
        is_changed = true;
    }
    if pass::pointer_arguments::are_awkward(&module) || pass::held_constants::are_mistaken(&module) {
        pass::pointer_arguments::simplify(&mut module)?;
        pass::held_constants::for_validation(&mut module)?;
        is_changed = true;
    }
    if pass::lanes::may_be_signed(&module) {
        pass::lanes::make_unsigned(&mut module)?;
        is_changed = true;
    }
    // A backend that gives the text to naga would meet these faults.
    is_changed |= pass::flat_vectors::is_needed(&module) || pass::row_samples::may_be_awkward(&module);
    Ok(Ir { wgsl: wgsl.filter(|_| !is_changed), ..Ir::validate(module, text)? })
}

/// What naga makes of plain WGSL.
pub(crate) fn parse(text: &Text) -> Result<naga::Module> {
    parse_with(PLAIN, text)
}

fn parse_with(parser: Parser, text: &Text) -> Result<naga::Module> {
    let whole =
        || (parser.parse)(&mut text.string.clone()).map_err(|error| message::of_parsing(&error, text, identity));
    sections::parse(text, parser).unwrap_or_else(whole)
}

/// The tokens of a text that is within the limits.
fn checked_tokens(text: &Text) -> Result<Vec<Token<'_>>> {
    let mut tokens = Vec::with_capacity(text.string.len().min(1 << 12) / 2);
    tokens.extend(scan::tokens(&text.string, Dialect::Wgsl));
    // No count can be above that of the tokens.
    let may_be_large = tokens.len() > limits::MAX_CHAIN;
    if !may_be_large && text.string.bytes().fold(true, |all, byte| all & matches!(byte, b' '..=b'~' | b'\n')) {
        return Ok(tokens);
    }
    let (mut height, mut declared) = (limits::Height::default(), 0);
    let mut check = |token: &Token<'_>| {
        token.check_visible()?;
        if may_be_large {
            declared += usize::from(matches!(token.text, "fn" | "struct" | "alias"));
            height.add(token.text).and_then(|()| limits::check_functions_and_types(declared))?;
        }
        Ok(())
    };
    tokens.iter().try_for_each(|token| check(token).map_err(|error: Error| text.explain(error.at(token.range()))))?;
    Ok(tokens)
}
