//! Finding the entry points of a shader that does not mark them, as HLSL's seldom do.
//!
//! An entry point is a function that nothing calls, and that has a workgroup size or gives a position, a colour or a depth.
//! A `main` that gives nothing is a fragment shader that only discards or stores.

use rhi_abi::Stages;
use std::collections::HashMap;

/// The attributes of geometry, hull, domain and mesh shaders.
const OF_OTHER_STAGES: [&str; 3] = ["maxvertexcount", "domain", "outputtopology"];

/// `text` is the preprocessor's output, which has a space after each token.
pub(crate) fn entry_points(text: &str) -> Vec<(String, Stages)> {
    let tokens: Vec<_> = text.split_whitespace().collect();
    let mut uses = HashMap::<_, u32>::new();
    tokens.windows(2).filter(|pair| pair[1] == "(").for_each(|pair| *uses.entry(pair[0]).or_default() += 1);
    let (mut structs, mut found, mut rest) = (HashMap::new(), Vec::new(), tokens.as_slice());
    while let Some(end) = rest.iter().position(|token| [";", "{"].contains(token)) {
        let (head, body) = (&rest[..end], bracketed(&rest[end..], ["{", "}"]));
        rest = &rest[end + body.len().max(1)..];
        let stage_of = |tokens: &[&str]| tokens.iter().find_map(|it| output_stage(it).or(structs.get(it).copied()));
        if let ["struct", name, ..] = head {
            structs.extend(stage_of(body).map(|stage| (*name, stage)));
        } else if let Some(function) = Function::of(head).filter(|it| !body.is_empty() && uses[it.name] == 1) {
            let written = function.parameters.split(|token| *token == ",");
            let mut written = written.filter(|tokens| tokens.contains(&"out") || tokens.contains(&"inout"));
            let has = |word: &str| function.before.iter().any(|token| token.eq_ignore_ascii_case(word));
            let is_silent = function.name == "main" && has("void") && written.clone().next().is_none();
            let stage = has("numthreads")
                .then_some(Stages::COMPUTE)
                .or_else(|| stage_of(function.after).or(stage_of(function.before)))
                .or_else(|| written.find_map(stage_of))
                .or(is_silent.then_some(Stages::FRAGMENT))
                .filter(|_| !OF_OTHER_STAGES.into_iter().any(has));
            found.extend(stage.map(|stage| (function.name.into(), stage)));
        }
    }
    found
}

fn output_stage(semantic: &str) -> Option<Stages> {
    match semantic.to_ascii_lowercase().strip_prefix("sv_")? {
        "position" => Some(Stages::VERTEX),
        other => (other.starts_with("target") || other.starts_with("depth")).then_some(Stages::FRAGMENT),
    }
}

/// The tokens from an opening bracket to its closing one, or none if they do not start with one.
fn bracketed<'a, 'b>(tokens: &'a [&'b str], [open, close]: [&str; 2]) -> &'a [&'b str] {
    if tokens.first() != Some(&open) {
        return &[];
    }
    let mut depth = 0;
    let end = tokens.iter().position(|&token| {
        depth += i32::from(token == open) - i32::from(token == close);
        depth == 0
    });
    end.map_or(tokens, |end| &tokens[..=end])
}

/// All that comes before a function's body.
struct Function<'a> {
    /// Its attributes and its result's type.
    before: &'a [&'a str],
    name: &'a str,
    parameters: &'a [&'a str],
    /// Its result's semantic.
    after: &'a [&'a str],
}

impl<'a> Function<'a> {
    fn of(head: &'a [&'a str]) -> Option<Self> {
        let mut open = 0;
        while *head.get(open)? != "(" {
            open += bracketed(&head[open..], ["[", "]"]).len().max(1);
        }
        let ((name, before), parameters) = (head[..open].split_last()?, bracketed(&head[open..], ["(", ")"]));
        Some(Self { before, name, parameters, after: &head[open + parameters.len()..] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn outputs_tell_the_stage_and_helpers_are_left_out() {
        let text = "cbuffer Scene : register ( b0 ) { float4 tint ; } struct Corner { float4 place : SV_POSITION ; } ;
            Corner moved ( float4 by ) { Corner it ; return it ; }
            float unused ( Corner corner ) { return 1 ; }
            Corner VSMain ( uint id : SV_VertexID ) { if ( id ) { return moved ( 1 ) ; } }
            void shadow ( float3 a : POSITION , out float4 b : SV_Position ) { }
            [ earlydepthstencil ] float4 PSMain ( Corner corner ) : SV_Target0 { return 1 ; }
            [ numthreads ( 8 , 8 , 1 ) ] void blur ( ) { }
            [ maxvertexcount ( 4 ) ] void grow ( inout TriangleStream < Corner > stream ) { }
            void main ( Corner corner ) { discard ; }";
        let expected = [
            ("VSMain", Stages::VERTEX),
            ("shadow", Stages::VERTEX),
            ("PSMain", Stages::FRAGMENT),
            ("blur", Stages::COMPUTE),
            ("main", Stages::FRAGMENT),
        ];
        assert_eq!(entry_points(text), expected.map(|(name, stage)| (name.into(), stage)));
    }
}
