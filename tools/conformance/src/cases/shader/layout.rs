//! The same bytes give the same values, in uniform and storage buffers and in immediates.
//!
//! The data's word `n` is the number `n`, so each value that a shader reads tells where it came from.

use crate::cases::prelude::*;

/// A type, with the WGSL rules for where its parts lie.
#[derive(Clone, Copy)]
enum Type {
    Scalar,
    Vector(u32),
    Matrix(u32, u32),
    Array(&'static Type, u32),
    /// `struct Pair { a: vec3f, b: f32, c: mat2x2f }`
    Pair,
    /// `struct Spaced { @size(20) a: f32, @align(16) b: vec2f }`
    Spaced,
}

const STRUCTS: &str =
    "struct Pair { a: vec3f, b: f32, c: mat2x2f } struct Spaced { @size(20) a: f32, @align(16) b: vec2f }";

const TYPES: [(&str, Type); 16] = [
    ("vec3", Type::Vector(3)),
    ("mat2x2", Type::Matrix(2, 2)),
    ("mat3x2", Type::Matrix(3, 2)),
    ("mat4x2", Type::Matrix(4, 2)),
    ("mat2x3", Type::Matrix(2, 3)),
    ("mat3x3", Type::Matrix(3, 3)),
    ("mat4x3", Type::Matrix(4, 3)),
    ("mat3x4", Type::Matrix(3, 4)),
    ("array-of-vec3", Type::Array(&Type::Vector(3), 3)),
    ("array-of-mat2x2", Type::Array(&Type::Matrix(2, 2), 3)),
    ("array-of-mat4x2", Type::Array(&Type::Matrix(4, 2), 2)),
    ("array-of-mat3x3", Type::Array(&Type::Matrix(3, 3), 2)),
    ("array-of-structs", Type::Array(&Type::Pair, 2)),
    ("size-and-align", Type::Spaced),
    // WGSL allows these only in storage buffers.
    ("array-of-mat3x2", Type::Array(&Type::Matrix(3, 2), 2)),
    ("array-of-scalars", Type::Array(&Type::Scalar, 3)),
];

impl Type {
    fn name(self) -> String {
        match self {
            Self::Scalar => "f32".into(),
            Self::Vector(size) => format!("vec{size}f"),
            Self::Matrix(columns, rows) => format!("mat{columns}x{rows}f"),
            Self::Array(element, count) => format!("array<{}, {count}>", element.name()),
            Self::Pair => "Pair".into(),
            Self::Spaced => "Spaced".into(),
        }
    }

    /// The alignment and the size, in words.
    fn extent(self) -> (u32, u32) {
        match self {
            Self::Scalar => (1, 1),
            Self::Vector(size) => (size.next_power_of_two(), size),
            Self::Matrix(columns, rows) => (rows.next_power_of_two(), rows.next_power_of_two() * columns),
            Self::Array(element, count) => (element.extent().0, element.stride() * count),
            Self::Pair => (4, 8),
            Self::Spaced => (4, 12),
        }
    }

    fn stride(self) -> u32 {
        self.extent().1.next_multiple_of(self.extent().0)
    }

    /// The expression and the word of each number in a value. Every index has `zero` added, which may be hidden.
    fn numbers(self, path: &str, start: u32, zero: &str) -> Vec<(String, u32)> {
        let repeated = |part: Self, count| {
            let each = |at| part.numbers(&format!("{path}[{at} + {zero}]"), start + at * part.stride(), zero);
            (0..count).flat_map(each).collect()
        };
        let members = |members: &[(&str, Self, u32)]| {
            members
                .iter()
                .flat_map(|(name, part, at)| part.numbers(&format!("{path}.{name}"), start + at, zero))
                .collect()
        };
        match self {
            Self::Scalar => vec![(path.into(), start)],
            Self::Vector(size) => repeated(Self::Scalar, size),
            Self::Matrix(columns, rows) => repeated(Self::Vector(rows), columns),
            Self::Array(element, count) => repeated(*element, count),
            Self::Pair => members(&[("a", Self::Vector(3), 0), ("b", Self::Scalar, 3), ("c", Self::Matrix(2, 2), 4)]),
            Self::Spaced => members(&[("a", Self::Scalar, 0), ("b", Self::Vector(2), 8)]),
        }
    }

    /// The declaration of a block with this type between two scalars, and the block's numbers under `path`.
    fn in_block(self, path: &str, zero: &str) -> (String, Vec<(String, u32)>) {
        let (alignment, size) = self.extent();
        let start = if matches!(self, Self::Array(..)) { 4 } else { alignment };
        let block = format!(
            "{STRUCTS} struct Block {{ before: f32, @align({}) value: {}, after: f32 }}",
            start * 4,
            self.name()
        );
        let ends = [(format!("{path}.before"), 0), (format!("{path}.after"), start + size)];
        (block, [&self.numbers(&format!("{path}.value"), start, zero)[..], &ends].concat())
    }
}

pub fn add(cases: &mut Cases) {
    cases.add("aligned-struct-in-a-struct", aligned_struct_in_a_struct);
    cases.add("long-array-in-a-struct", long_array_in_a_struct);
    for (name, value) in TYPES {
        if !matches!(value, Type::Array(element, _) if element.stride() % 4 != 0) {
            cases.add(format!("uniform/{name}"), move |gpu| read(gpu, value, "uniform"));
        }
        cases.add(format!("storage/{name}"), move |gpu| read(gpu, value, "storage"));
        cases.add(format!("store/{name}"), move |gpu| store(gpu, value));
        if matches!(value, Type::Vector(_) | Type::Matrix(2 | 3, 2 | 3) | Type::Spaced) {
            cases.add(format!("immediate/{name}"), move |gpu| read(gpu, value, "immediate"));
        }
    }
}

fn counting() -> [f32; 32] {
    std::array::from_fn(|at| at as f32)
}

/// Reads each number with constant indices, with indices that no compiler can know, and from a copy of the whole.
fn read(gpu: &Gpu, value: Type, space: &str) -> Outcome {
    let block = value.in_block("", "").0;
    let numbers =
        [("data", "0"), ("data", "zero"), ("copy", "0")].map(|(path, zero)| value.in_block(path, zero).1).concat();
    let reads: String = numbers.iter().enumerate().map(|(at, (path, _))| format!("out[{at}] = {path};\n")).collect();
    let binding = if space == "immediate" { "" } else { "@group(0) @binding(1)" };
    let pipeline = gpu.kernel(&format!(
        "{block} @group(0) @binding(0) var<storage, read_write> out: array<f32>; {binding} var<{space}> data: Block;
         @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) zero: u32) {{ let copy = data; {reads} }}"
    ))?;
    let (out, data) =
        (gpu.output(numbers.len())?, gpu.buffer(BufferUsage::UNIFORM | BufferUsage::STORAGE, &counting())?);
    let resources: &[&dyn Resource] = if space == "immediate" { &[&out] } else { &[&out, &data] };
    let group = gpu.group(&pipeline.bind_group_layout(0)?, resources)?;
    gpu.run(|list| {
        list.compute(|pass| {
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.set_immediates(&counting());
            pass.dispatch([1; 3]);
        })
    })?;
    same("the words that were read", &gpu.read(&out)?, &Vec::from_iter(numbers.iter().map(|(_, word)| *word as f32)))
}

/// Stores the value whole, which must leave its neighbours alone. Its padding is not checked.
fn store(gpu: &Gpu, value: Type) -> Outcome {
    let (block, numbers) = value.in_block("", "0");
    let wgsl = format!(
        "{block} @group(0) @binding(0) var<storage, read_write> out: Block; @group(0) @binding(1) var<storage> data: Block;
         @compute @workgroup_size(1) fn main() {{ out.value = data.value; }}"
    );
    let (out, data) = (gpu.buffer(BufferUsage::STORAGE, &[-1f32; 32])?, gpu.buffer(BufferUsage::STORAGE, &counting())?);
    gpu.dispatch(&wgsl, &[&out, &data], [1; 3])?;
    let words: Vec<f32> = gpu.read(&out)?;
    let expected = |(path, word): &(String, u32)| if path.starts_with(".value") { *word as f32 } else { -1.0 };
    let stored = Vec::from_iter(numbers.iter().map(|(_, word)| words[*word as usize]));
    same("the words that were stored", &stored, &Vec::from_iter(numbers.iter().map(expected)))
}

fn aligned_struct_in_a_struct(gpu: &Gpu) -> Outcome {
    let wgsl = "struct Inner { @align(32) a: u32 }
        struct Outer { a: u32, inner: Inner, b: u32, many: array<Inner, 2> }
        @group(0) @binding(0) var<storage> data: Outer;
        @group(0) @binding(1) var<storage, read_write> out: vec3u;
        @compute @workgroup_size(1) fn main() { out = vec3(data.inner.a, data.b, data.many[1].a); }";
    let (data, out) = (gpu.buffer(BufferUsage::STORAGE, &Vec::from_iter(0..40u32))?, gpu.output(3)?);
    gpu.dispatch(wgsl, &[&data, &out], [1; 3])?;
    same("the words", &gpu.read::<u32>(&out)?, &[8, 16, 32])
}

fn long_array_in_a_struct(gpu: &Gpu) -> Outcome {
    let wgsl = "struct Range { first: u32, count: u32 }
        struct Lights { range: Range, indices: array<u32, 100000>, last: u32 }
        @group(0) @binding(0) var<storage> data: array<Lights, 2>;
        @group(0) @binding(1) var<storage, read_write> out: vec3u;
        @compute @workgroup_size(1) fn main() {
            let range = data[1].range;
            out = vec3(range.count, data[0].indices[range.first - 4], data[1].last);
        }";
    let (data, out) = (gpu.buffer(BufferUsage::STORAGE, &Vec::from_iter(0..200_006u32))?, gpu.output(3)?);
    gpu.dispatch(wgsl, &[&data, &out], [1; 3])?;
    same("the words", &gpu.read::<u32>(&out)?, &[100_004, 100_001, 200_005])
}
