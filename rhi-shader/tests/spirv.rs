//! SPIR-V in the shapes that DXC, Slang and optimisers give it, and `spirv-val` on all that is written.

use rhi_shader::{Module, Source, Stage, Stages};
use std::{fs, process::Command};

/// Runs one of the SPIR-V tools on a file, and gives the file that it wrote.
fn tool(program: &str, input: &[u8], arguments: &[&str]) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in"), input).unwrap();
    let mut command = Command::new(program);
    let output =
        command.current_dir(&folder).args(["--target-env", "vulkan1.1", "in"]).args(arguments).output().unwrap();
    assert!(output.status.success(), "{program}: {}", String::from_utf8_lossy(&output.stderr));
    fs::read(folder.path().join("out")).unwrap_or_default()
}

/// Writes the only entry point for every target, and gives its WGSL too.
fn translated(source: &Source) -> (Stage, String) {
    let module = Module::new(source).unwrap();
    let entry = &module.entry_points()[0];
    let stage = module.stage_alone(entry.stage, &entry.name).unwrap();
    let wgsl = stage.wgsl().unwrap();
    let again = Module::new(&Source::wgsl(&*wgsl.text)).unwrap().stage_alone(entry.stage, wgsl.entry_point).unwrap();
    for stage in [&stage, &again] {
        tool("spirv-val", &stage.spirv().unwrap().iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(), &[]);
        rhi_shader::glsl::standalone(stage).and_then(|_| rhi_shader::hlsl::standalone(stage)).unwrap();
    }
    let wgsl = wgsl.text.split_whitespace().collect::<Vec<_>>().join(" ");
    (stage, wgsl)
}

fn assembled(text: &str) -> Source {
    let text = format!("OpCapability Shader OpCapability DrawParameters OpMemoryModel Logical GLSL450\n{text}");
    let binary = tool("spirv-as", text.as_bytes(), &["-o", "out"]);
    tool("spirv-val", &binary, &[]);
    Source::spirv(binary)
}

fn have_tools() -> bool {
    rhi_testing::have_tools(&["spirv-as", "spirv-val"])
}

const TYPES: &str = "%void = OpTypeVoid %fn = OpTypeFunction %void %bool = OpTypeBool
    %int = OpTypeInt 32 1 %float = OpTypeFloat 32 %vec4 = OpTypeVector %float 4
    %in_int = OpTypePointer Input %int %out_int = OpTypePointer Output %int %out_vec4 = OpTypePointer Output %vec4
    %0 = OpConstant %int 0 %1 = OpConstant %int 1 %nothing = OpConstantNull %vec4";

#[test]
fn what_is_written_from_wgsl_and_glsl_is_valid() {
    if !have_tools() {
        return;
    }
    let fragment = |body: &str| {
        format!(
            "const C = vec2f(1, 2); @fragment fn main(@builtin(position) p: vec4f) -> @location(0) vec4f {{ {body} }}"
        )
    };
    for body in [
        "return vec4f(vec3f(), 1);",
        "let c = C; let z = vec2f(); return vec4(c, z) + vec4(vec4(vec3(c, 1), 2));",
        "var v = array(p, p); fill(&v[u32(p.x)]); return v[1]; } fn fill(to: ptr<function, vec4f>) { *to = vec4f();",
        "if p.x > 1 { discard; } return dpdx(p) * mix(0.0, 1.0, 0.5);",
    ] {
        translated(&Source::wgsl(fragment(body)));
    }
    let glsl = "#version 450
        layout(binding = 0) buffer B { int count; layout(row_major) mat3x2 m[]; };
        shared uvec2 cells[8];
        void main() { atomicMax(count, int(atomicOr(cells[count].x, 1u))); barrier(); m[1] = m[m.length() - 1]; }";
    translated(&Source::glsl(glsl, Stages::COMPUTE));
}

#[test]
fn what_is_written_can_be_read_again() {
    let wgsl = "struct S { on: array<bool, 3>, last: bool, x: f32 }
        @fragment fn main(@builtin(sample_index) i: u32) -> @location(0) f32 { var s: S; s.on[i] = true; return f32(s.on[1]) + s.x; }";
    let words = Module::new(&Source::wgsl(wgsl))
        .and_then(|module| module.stage_alone(Stages::FRAGMENT, "main")?.spirv())
        .unwrap();
    if have_tools() {
        assert!(
            translated(&Source::spirv(words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>()))
                .1
                .contains("array<bool, 3>")
        );
    }
}

#[test]
fn a_texture_and_a_sampler_share_a_binding() {
    if !have_tools() {
        return;
    }
    let (stage, _) = translated(&assembled(&format!(
        r#"OpEntryPoint Fragment %main "main" %color OpExecutionMode %main OriginUpperLeft OpSource HLSL 600
        OpName %t "image" OpName %s "linear" OpName %color "out.var.SV_Target"
        OpDecorate %color Location 0
        OpDecorate %t DescriptorSet 1 OpDecorate %t Binding 3 OpDecorate %s DescriptorSet 1 OpDecorate %s Binding 3
        {TYPES} %image = OpTypeImage %float 2D 2 0 0 1 Unknown %sampler = OpTypeSampler %pair = OpTypeSampledImage %image
        %to_image = OpTypePointer UniformConstant %image %to_sampler = OpTypePointer UniformConstant %sampler
        %t = OpVariable %to_image UniformConstant %s = OpVariable %to_sampler UniformConstant
        %color = OpVariable %out_vec4 Output
        %main = OpFunction %void None %fn %start = OpLabel
        %a = OpLoad %image %t %b = OpLoad %sampler %s %both = OpSampledImage %pair %a %b
        %texel = OpImageSampleImplicitLod %vec4 %both %nothing OpStore %color %texel OpReturn OpFunctionEnd"#
    )));
    let places: Vec<_> =
        stage.reflection().resources.iter().map(|it| (&*it.name, it.group, it.entry.binding)).collect();
    assert_eq!(places, [("image", 1, 3), ("linear", 1, 503)]);
    assert_eq!(stage.reflection().outputs[0].name, "SV_Target");
}

#[test]
fn a_base_vertex_may_only_be_subtracted() {
    if !have_tools() {
        return;
    }
    let source = |operation: &str| {
        assembled(&format!(
            r#"OpEntryPoint Vertex %main "main" %index %base %number OpSource HLSL 600
            OpDecorate %index BuiltIn VertexIndex OpDecorate %base BuiltIn BaseVertex OpDecorate %number Location 0
            {TYPES} %index = OpVariable %in_int Input %base = OpVariable %in_int Input %number = OpVariable %out_int Output
            %main = OpFunction %void None %fn %start = OpLabel
            %a = OpLoad %int %index %b = OpLoad %int %base %id = {operation} %int %a %b
            OpStore %number %id OpReturn OpFunctionEnd"#
        ))
    };
    assert!(translated(&source("OpISub")).1.contains("@location(0) @interpolate(flat)"));
    assert!(Module::new(&source("OpIAdd")).unwrap_err().message.contains("SV_StartVertexLocation"));
}

#[test]
fn a_switch_leaves_its_loop_and_a_value_outlives_it() {
    if !have_tools() {
        return;
    }
    let (_, wgsl) = translated(&assembled(&format!(
        r#"OpEntryPoint Vertex %main "main" %number OpDecorate %number Location 0
        {TYPES} %number = OpVariable %out_int Output
        %main = OpFunction %void None %fn %start = OpLabel OpBranch %header
        %header = OpLabel %i = OpPhi %int %0 %start %next %again OpLoopMerge %after %again None OpBranch %body
        %body = OpLabel %next = OpIAdd %int %i %1 OpSelectionMerge %chosen None OpSwitch %i %chosen 3 %leave
        %leave = OpLabel OpBranch %after
        %chosen = OpLabel OpBranch %again
        %again = OpLabel OpBranch %header
        %after = OpLabel OpStore %number %next OpReturn OpFunctionEnd"#
    )));
    for part in ["case 3: { leaving = true; break; }", "= leaving; if", "kept = (", "continuing {"] {
        assert!(wgsl.contains(part), "there is no `{part}` in {wgsl}");
    }
}

#[test]
fn both_sides_of_a_branch_may_share_a_block_before_they_merge() {
    if !have_tools() {
        return;
    }
    let (_, wgsl) = translated(&assembled(&format!(
        r#"OpEntryPoint Vertex %main "main" %index %number OpDecorate %index BuiltIn VertexIndex OpDecorate %number Location 0
        {TYPES} %index = OpVariable %in_int Input %number = OpVariable %out_int Output
        %main = OpFunction %void None %fn %start = OpLabel %i = OpLoad %int %index %is_first = OpIEqual %bool %i %0
        OpSelectionMerge %after None OpBranchConditional %is_first %first %both
        %first = OpLabel OpBranch %both
        %both = OpLabel %square = OpIMul %int %i %i OpBranch %after
        %after = OpLabel OpStore %number %square OpReturn OpFunctionEnd"#
    )));
    assert_eq!(wgsl.matches("kept = (").count(), 2, "{wgsl}");
}

#[test]
fn an_unsigned_offset_is_signed() {
    if !have_tools() {
        return;
    }
    let (_, wgsl) = translated(&assembled(&format!(
        r#"OpEntryPoint Fragment %main "main" %color OpExecutionMode %main OriginUpperLeft
        OpDecorate %color Location 0 OpDecorate %t DescriptorSet 0 OpDecorate %t Binding 0
        {TYPES} %uint = OpTypeInt 32 0 %uvec2 = OpTypeVector %uint 2
        %three = OpConstant %uint 3 %back = OpConstant %uint 4294967295 %offset = OpConstantComposite %uvec2 %three %back
        %image = OpTypeImage %float 2D 0 0 0 1 Unknown %pair = OpTypeSampledImage %image
        %to_pair = OpTypePointer UniformConstant %pair %t = OpVariable %to_pair UniformConstant
        %color = OpVariable %out_vec4 Output
        %main = OpFunction %void None %fn %start = OpLabel %both = OpLoad %pair %t
        %texel = OpImageSampleImplicitLod %vec4 %both %nothing ConstOffset %offset
        OpStore %color %texel OpReturn OpFunctionEnd"#
    )));
    assert!(wgsl.contains("vec2<i32>(3i, -1i))"), "{wgsl}");
}

#[test]
fn an_unordered_comparison_holds_for_what_is_no_number() {
    if !have_tools() {
        return;
    }
    let (_, wgsl) = translated(&assembled(&format!(
        r#"OpEntryPoint Vertex %main "main" %given %number OpDecorate %given Location 0 OpDecorate %number Location 0
        {TYPES} %in_float = OpTypePointer Input %float %given = OpVariable %in_float Input %two = OpConstant %float 2
        %number = OpVariable %out_int Output
        %main = OpFunction %void None %fn %start = OpLabel %x = OpLoad %float %given
        %is_less = OpFUnordLessThan %bool %x %two %chosen = OpSelect %int %is_less %1 %0
        OpStore %number %chosen OpReturn OpFunctionEnd"#
    )));
    assert!(wgsl.contains("!((") && wgsl.contains(">= 2f"), "{wgsl}");
}

#[test]
fn an_empty_struct_and_a_line_after_a_blocks_end_are_read() {
    if !have_tools() {
        return;
    }
    let (stage, _) = translated(&assembled(&format!(
        r#"OpEntryPoint Vertex %main "main" %number %file = OpString "a.hlsl" OpDecorate %number Location 0
        {TYPES} %empty = OpTypeStruct %to_empty = OpTypePointer Function %empty %number = OpVariable %out_int Output
        %main = OpFunction %void None %fn %start = OpLabel %own = OpVariable %to_empty Function
        %made = OpCompositeConstruct %empty OpStore %own %made OpBranch %next OpLine %file 3 1
        %next = OpLabel OpStore %number %1 OpReturn OpLine %file 4 1 OpFunctionEnd"#
    )));
    assert_eq!(stage.reflection().outputs.len(), 1);
}
