//! Task and mesh stages as compute stages, and the vertex stage that draws what they wrote.
//!
//! The host lists a dispatch's workgroups in a uniform buffer: each one's id, the size of its grid, and the first word of
//! its payload. A task writes the size of its own grid and its payload. A workgroup of the mesh stage writes a record: its
//! two counts, and then the components of each vertex and of each primitive.

use super::Lowering;
use crate::{
    Result,
    ir::{
        self, Ty,
        stand_in::{name, replace_type},
    },
    reflect::mesh::{Outputs, members},
};
use naga::{
    AddressSpace, ArraySize, Binding, BuiltIn, Interpolation, MeshOutputTopology, Module, Sampling, Scalar, ScalarKind,
    ShaderStage, Span, StructMember, TypeInner,
};

/// The most workgroups of one dispatch. Their rows of 16 bytes follow one whose first word says where they write: for
/// tasks, the word at which the sizes of their grids start, and otherwise the number of the first record.
pub const MESH_JOBS: u32 = 1023;

/// Gives the text of the new entry point, if there is one.
pub(super) fn emulate(module: &mut Module, to: &Lowering) -> Result<String> {
    if module.entry_points[0].stage == ShaderStage::Fragment {
        take_primitives_as_flat(module, to.primitive_index);
        return Ok(String::new());
    }
    // Its types must be known by name, whatever has been dropped since they got their names.
    ir::stand_in::anonymise_data(module);
    let text = entry_point(module, to)?;
    let mut function = module.entry_points.remove(0).function;
    function.name = Some("body".into());
    function.arguments.iter_mut().for_each(|argument| argument.binding = None);
    function.result.iter_mut().for_each(|result| result.binding = None);
    module.functions.append(function, Span::UNDEFINED);
    for (_, global) in module.global_variables.iter_mut().filter(|(_, it)| it.space == AddressSpace::TaskPayload) {
        global.space = AddressSpace::WorkGroup;
    }
    change_members(module, |binding| *binding = None);
    Ok(text)
}

fn change_members(module: &mut Module, change: impl Fn(&mut Option<Binding>)) {
    for (handle, original) in module.types.clone().iter() {
        let mut ty = original.clone();
        if let TypeInner::Struct { members, .. } = &mut ty.inner {
            members.iter_mut().for_each(|member| change(&mut member.binding));
            replace_type(module, handle, ty);
        }
    }
}

fn flat(location: u32) -> Binding {
    let interpolation = Some(Interpolation::Flat);
    Binding::Location { location, interpolation, sampling: None, blend_src: None, per_primitive: false }
}

fn take_primitives_as_flat(module: &mut Module, primitive_index: Option<u32>) {
    let change = |binding: &mut Option<Binding>| match (&binding, primitive_index) {
        (&&mut Some(Binding::Location { location, per_primitive: true, .. }), _)
        | (Some(Binding::BuiltIn(BuiltIn::PrimitiveIndex)), Some(location)) => *binding = Some(flat(location)),
        _ => {}
    };
    module.entry_points[0].function.arguments.iter_mut().for_each(|argument| change(&mut argument.binding));
    change_members(module, change);
}

/// One scalar of a value, as text.
struct Word {
    path: String,
    scalar: Scalar,
    is_atomic: bool,
}

impl Word {
    fn bits(&self) -> String {
        let value = if self.is_atomic { format!("atomicLoad(&{})", self.path) } else { self.path.clone() };
        if self.scalar == Scalar::BOOL { format!("u32({value})") } else { format!("bitcast<u32>({value})") }
    }

    fn assign(&self, bits: &str) -> String {
        let (path, ty) = (&self.path, scalar_name(self.scalar));
        let value = if self.scalar == Scalar::BOOL { format!("{bits} != 0") } else { format!("bitcast<{ty}>({bits})") };
        if self.is_atomic { format!("atomicStore(&{path}, {value});\n") } else { format!("{path} = {value};\n") }
    }
}

fn scalar_name(scalar: Scalar) -> &'static str {
    match scalar.kind {
        ScalarKind::Float => "f32",
        ScalarKind::Sint => "i32",
        _ => "u32",
    }
}

/// The scalars of a scalar, vector or array of scalars.
fn words(module: &Module, ty: Ty, path: &str) -> Vec<Word> {
    let word = |path, scalar| Word { path, scalar, is_atomic: false };
    let parts = |count: u32, scalar| (0..count).map(|index| word(format!("{path}[{index}]"), scalar)).collect();
    match module.types[ty].inner {
        TypeInner::Scalar(scalar) => vec![word(path.into(), scalar)],
        TypeInner::Atomic(scalar) => vec![Word { is_atomic: true, ..word(path.into(), scalar) }],
        TypeInner::Vector { size, scalar } => parts(size.into(), scalar),
        TypeInner::Array { size: ArraySize::Constant(count), .. } => parts(count.get(), Scalar::F32),
        _ => Vec::new(),
    }
}

/// Has `each` copy every scalar of a payload, with the text of its word in WGSL's layout. The invocations share the
/// outermost arrays.
fn copy(module: &Module, ty: Ty, path: &str, at: &str, depth: u32, each: fn(&Word, &str) -> String) -> String {
    match module.types[ty].inner {
        TypeInner::Struct { ref members, .. } => {
            let member = |(index, StructMember { ty, offset, .. }): (_, &StructMember)| {
                copy(
                    module,
                    *ty,
                    &format!("{path}.{}", name('m', index)),
                    &format!("{at} + {}", offset / 4),
                    depth,
                    each,
                )
            };
            members.iter().enumerate().map(member).collect()
        }
        TypeInner::Array { base, size: ArraySize::Constant(count), stride } => {
            let (index, [first, step]) =
                (format!("i{depth}"), if depth == 0 { ["lane", "LANES"] } else { ["0u", "1u"] });
            let (path, at) = (format!("{path}[{index}]"), format!("{at} + {index} * {}", stride / 4));
            let element = copy(module, base, &path, &at, depth + 1, each);
            format!("for (var {index} = {first}; {index} < {count}; {index} += {step}) {{\n{element}}}\n")
        }
        ref leaf => {
            let cells = match *leaf {
                TypeInner::Matrix { columns, rows, scalar } => {
                    let (rows, stride) = (u32::from(rows), u32::from(rows).next_power_of_two());
                    let cells = (0..u32::from(columns)).flat_map(|column| (0..rows).map(move |row| (column, row)));
                    let word =
                        |column, row| Word { path: format!("{path}[{column}][{row}]"), scalar, is_atomic: false };
                    cells.map(|(column, row)| (column * stride + row, word(column, row))).collect()
                }
                _ => (0..).zip(words(module, ty, path)).collect::<Vec<_>>(),
            };
            let text: String = cells.iter().map(|(index, word)| each(word, &format!("{at} + {index}"))).collect();
            if depth == 0 { format!("if lane == 0 {{\n{text}}}\n") } else { text }
        }
    }
}

/// The built-ins that the stage takes, as the new entry point has them.
fn argument(module: &Module, ty: Ty, binding: &Option<Binding>, wanted: &mut Vec<&str>) -> Result<String> {
    let Some(Binding::BuiltIn(built_in)) = binding else {
        let parts = members(module, ty).iter().map(|member| argument(module, member.ty, &member.binding, wanted));
        return Ok(format!("{}({})", name('t', ty.index()), parts.collect::<Result<Vec<_>>>()?.join(", ")));
    };
    let mut own = |name: &'static str| *wanted.push_mut(name);
    Ok(String::from(match built_in {
        BuiltIn::WorkGroupId => "id",
        BuiltIn::NumWorkGroups => "grid",
        BuiltIn::GlobalInvocationId => "id * SIZE + local",
        BuiltIn::LocalInvocationId => "local",
        BuiltIn::LocalInvocationIndex => "lane",
        BuiltIn::NumSubgroups => own("num_subgroups"),
        BuiltIn::SubgroupId => own("subgroup_id"),
        BuiltIn::SubgroupSize => own("subgroup_size"),
        BuiltIn::SubgroupInvocationId => own("subgroup_invocation_id"),
        other => return Err(error!(Interface, "a task or mesh stage cannot take the built-in {other:?}")),
    }))
}

fn entry_point(module: &Module, to: &Lowering) -> Result<String> {
    let (entry, group, mut wanted) = (&module.entry_points[0], to.mesh_group, Vec::new());
    let arguments = entry.function.arguments.iter().map(|it| argument(module, it.ty, &it.binding, &mut wanted));
    let call = format!("body({})", arguments.collect::<Result<Vec<_>>>()?.join(", "));
    let payload = |each| {
        let whole = |global: ir::Global| {
            copy(module, module.global_variables[global].ty, &name('g', global.index()), "job.w", 0, each)
        };
        entry.task_payload.map(whole).unwrap_or_default()
    };
    let work = match Outputs::of(module, entry) {
        Some(outputs) => {
            let payload = payload(|word, at| word.assign(&format!("taken[{at}]")));
            format!("{payload}workgroupBarrier();\n{call};\nworkgroupBarrier();\n{}", write_record(module, &outputs))
        }
        None => format!(
            "let size = {call};
            workgroupBarrier();
            if lane == 0 {{ for (var axis = 0u; axis < 3; axis++) {{ given[jobs[0].x + index.x * 3 + axis] = size[axis]; }} }}
            {}",
            payload(|word, at| format!("given[{at}] = {};\n", word.bits()))
        ),
    };
    let [x, y, z] = entry.workgroup_size;
    let more: String = wanted.iter().map(|name| format!("@builtin({name}) {name}: u32, ")).collect();
    Ok(format!(
        "const SIZE = vec3u({x}, {y}, {z});
        const LANES = SIZE.x * SIZE.y * SIZE.z;
        @group({group}) @binding(0) var<uniform> jobs: array<vec4u, {MESH_JOBS} + 1>;
        @group({group}) @binding(1) var<storage, read_write> given: array<u32>;
        @group({group}) @binding(2) var<storage> taken: array<u32>;
        @compute @workgroup_size({x}, {y}, {z})
        fn main({more}@builtin(workgroup_id) index: vec3u, @builtin(local_invocation_id) local: vec3u,
            @builtin(local_invocation_index) lane: u32) {{
            let job = jobs[index.x + 1];
            let id = job.xyz & vec3(0xffff);
            let grid = job.xyz >> vec3(16);
            {work}
        }}\n"
    ))
}

fn write_record(module: &Module, outputs: &Outputs) -> String {
    let whole = name('g', outputs.info.output_variable.index());
    let mut text = format!("let record = (jobs[0].x + index.x) * {};\n", outputs.record_words());
    for (place, list) in outputs.lists.iter().enumerate() {
        let (count, array) = (name('m', list.count_member), name('m', list.array_member));
        let parts = members(module, list.element).iter().enumerate();
        let parts = parts
            .flat_map(|(index, member)| words(module, member.ty, &format!("{whole}.{array}[at].{}", name('m', index))));
        let (first, each) = (list.first_word, list.words);
        let stores: String = parts
            .enumerate()
            .map(|(index, word)| format!("given[record + {first} + at * {each} + {index}] = {};\n", word.bits()))
            .collect();
        text += &format!(
            "{{
                let count = min({whole}.{count}, {});
                if lane == 0 {{ given[record + {place}] = count; }}
                for (var at = lane; at < count; at += LANES) {{\n{stores}}}
            }}\n",
            list.most
        );
    }
    text
}

/// An instance is a record, and has the corners of all the primitives that a record can hold. Those of a primitive that is
/// absent or culled lie outside the view.
pub(super) fn reader(module: &Module, entry: usize, to: &Lowering) -> Result<String> {
    let outputs =
        Outputs::of(module, &module.entry_points[entry]).ok_or_else(|| error!(Interface, "it has no outputs"))?;
    let [vertices, primitives] = &outputs.lists;
    let (mut fields, mut loads, mut enables, mut indices, mut culled) =
        (String::new(), String::new(), "", 0, String::new());
    for (list, start) in [(vertices, "vertex"), (primitives, "primitive")] {
        let mut next = 0;
        for member in members(module, list.element) {
            let field = format!("{start}_{next}");
            let (first, words) = (next, words(module, member.ty, &format!("out.{field}")));
            next += words.len();
            let attributes = match member.binding {
                Some(Binding::BuiltIn(BuiltIn::Position { .. })) => {
                    fields += "@builtin(position) position: vec4f,\n";
                    loads.extend((0..4).map(|axis| {
                        format!("out.position[{axis}] = bitcast<f32>(records[vertex + {}]);\n", first + axis)
                    }));
                    continue;
                }
                Some(Binding::BuiltIn(BuiltIn::ClipDistances)) => {
                    enables = "enable clip_distances;";
                    "@builtin(clip_distances)".into()
                }
                Some(Binding::BuiltIn(BuiltIn::PrimitiveIndex)) if let Some(location) = to.primitive_index => {
                    attributes(&flat(location))
                }
                Some(Binding::Location { location, per_primitive: true, .. }) => attributes(&flat(location)),
                Some(ref binding @ Binding::Location { .. }) => attributes(binding),
                Some(Binding::BuiltIn(BuiltIn::CullPrimitive)) => {
                    culled = format!("&& records[primitive + {first}] == 0");
                    continue;
                }
                Some(Binding::BuiltIn(BuiltIn::PointIndex | BuiltIn::LineIndices | BuiltIn::TriangleIndices)) => {
                    indices = first;
                    continue;
                }
                _ => continue,
            };
            let (scalar, count) = (words.first().map_or("u32", |word| scalar_name(word.scalar)), words.len());
            let ty = match module.types[member.ty].inner {
                TypeInner::Vector { .. } => format!("vec{count}<{scalar}>"),
                TypeInner::Array { .. } => format!("array<{scalar}, {count}>"),
                _ => scalar.into(),
            };
            fields += &format!("{attributes} {field}: {ty},\n");
            loads.extend((first..).zip(&words).map(|(at, word)| word.assign(&format!("records[{start} + {at}]"))));
        }
    }
    let corners = match outputs.info.topology {
        MeshOutputTopology::Points => 1,
        MeshOutputTopology::Lines => 2,
        MeshOutputTopology::Triangles => 3,
    };
    let whole: String =
        (0..corners).map(|corner| format!("&& records[primitive + {}] < records[record] ", indices + corner)).collect();
    Ok(format!(
        "{enables}
        struct Out {{\n{fields}}}
        @group({}) @binding(0) var<storage> records: array<u32>;
        @vertex fn main(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> Out {{
            let record = instance * {};
            let primitive = record + {} + corner / {corners} * {};
            var out: Out;
            out.position = vec4(2, 2, 2, 1);
            if corner / {corners} < records[record + 1] {culled} {whole} {{
                let vertex = record + {} + records[primitive + {indices} + corner % {corners}] * {};
                {loads}
            }}
            return out;
        }}\n",
        to.mesh_group,
        outputs.record_words(),
        primitives.first_word,
        primitives.words,
        vertices.first_word,
        vertices.words,
    ))
}

fn attributes(binding: &Binding) -> String {
    let &Binding::Location { location, interpolation, sampling, .. } = binding else { return String::new() };
    let how = match (interpolation, sampling) {
        (Some(Interpolation::Flat) | None, _) => "flat".into(),
        (Some(kind), sampling) => format!("{kind:?}, {:?}", sampling.unwrap_or(Sampling::Center)).to_lowercase(),
    };
    format!("@location({location}) @interpolate({how})")
}
