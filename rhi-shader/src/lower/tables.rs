//! Tables of resources. A table's own buffer gives the number of a resident, and the group of residents gives its place.
//!
//! The place is an index into an array of the backend's or, emulated, the header of a copy in a storage buffer. Buffers
//! are read word by word in both, since WGSL cannot give one array several types.

use super::Lowering;
use crate::{
    Layouts, Result,
    ir::{
        self, Builder, Expr, Global, Rewrite, shaped,
        stand_in::StandIns,
        walk,
        words::{Buffer, Place},
    },
    pass,
};
use naga::{
    AddressSpace, ArraySize, BinaryOperator as Op, DerivativeAxis, DerivativeControl, Expression, ImageClass,
    ImageDimension, ImageQuery, Literal, Module, ResourceBinding, SampleLevel, Scalar, ScalarKind, TypeInner,
    VectorSize,
};
use rhi_abi::{BINDLESS_BUFFERS, BINDLESS_SAMPLERS, BINDLESS_TEXTURES, Features};

const UINT: TypeInner = TypeInner::Scalar(Scalar::U32);
const COLOR: TypeInner = TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 };

/// Gives the text that the calls need.
pub(super) fn lower(module: &mut Module, to: &Lowering) -> Result<String> {
    pass::specialise_calls::specialise(module, |ty| matches!(ty, TypeInner::Image { .. } | TypeInner::Sampler { .. }))?;
    let (mut text, group) = (String::new(), to.residents_group);
    for (handle, global) in module.global_variables.iter() {
        let (TypeInner::BindingArray { base, .. }, Some(ResourceBinding { group, binding })) =
            (&module.types[global.ty].inner, global.binding)
        else {
            continue;
        };
        let first = match module.types[*base].inner {
            TypeInner::Image { .. } => 0,
            TypeInner::Sampler { .. } => BINDLESS_TEXTURES,
            _ => BINDLESS_TEXTURES + BINDLESS_SAMPLERS,
        };
        let table = format!("table_{}x", handle.index());
        text += &format!(
            "@group({group}) @binding({binding}) var<storage> {table}: array<u32>;
            fn place_in_{table}(slot: u32) -> u32 {{
                return place_of({first} + select(0, {table}[slot], slot < arrayLength(&{table})));
            }}\n"
        );
    }
    let arrays = (!to.emulated.contains(Features::BINDLESS)).then(|| declare_arrays(module, group));
    let library = if arrays.is_some() { include_str!("tables_native.wgsl") } else { include_str!("tables.wgsl") };
    text += &library.replace("GROUP", &group.to_string()).replace("BUFFERS", &BINDLESS_BUFFERS.to_string());
    for (source, ty) in [("resident", "u32"), ("texture", "texture_2d<f32>")].iter().filter(|_| arrays.is_none()) {
        text += &include_str!("sampling.wgsl").replace("_S", &format!("_{source}")).replace("IMAGE", ty);
    }

    let mut pass = Tables { arrays, stand_ins: StandIns::default(), layouts: Layouts::default() };
    ir::rewrite(module, &mut pass)?;
    pass.stand_ins.finish(module);
    ir::compact(module);
    Ok(text)
}

/// The backend's arrays of textures and of samplers.
fn declare_arrays(module: &mut Module, group: u32) -> [Global; 2] {
    let class = ImageClass::Sampled { kind: ScalarKind::Float, multi: false };
    let texture = TypeInner::Image { dim: ImageDimension::D2, arrayed: false, class };
    let arrays = [
        ("textures", 1, texture, BINDLESS_TEXTURES),
        ("samplers", 2, TypeInner::Sampler { comparison: false }, BINDLESS_SAMPLERS),
    ];
    arrays.map(|(name, binding, element, count)| {
        let (base, size) = (ir::add_type(module, element), std::num::NonZero::new(count));
        let ty = ir::add_type(
            module,
            TypeInner::BindingArray { base, size: size.map_or(ArraySize::Dynamic, ArraySize::Constant) },
        );
        ir::add_global(module, name, AddressSpace::Handle, ty, Some([group, binding]))
    })
}

struct Tables {
    /// None if they are emulated. A texture or sampler of a table is then its place.
    arrays: Option<[Global; 2]>,
    stand_ins: StandIns,
    layouts: Layouts,
}

/// The table that an expression names, and the type of its elements.
fn table(b: &Builder, value: Expr) -> Option<(Global, ir::Ty)> {
    let Expression::GlobalVariable(global) = b.function.expressions[value] else { return None };
    let TypeInner::BindingArray { base, .. } = b.module.types[b.module.global_variables[global].ty].inner else {
        return None;
    };
    Some((global, base))
}

fn is_place(b: &Builder, value: Expr) -> bool {
    *b.type_of(value) == UINT
}

impl Tables {
    /// `step` takes an element of the table.
    fn place(&mut self, b: &mut Builder, table: Global, step: &Expression) -> Expr {
        let slot = match *step {
            Expression::Access { index, .. } => b.convert(index, Scalar::U32),
            Expression::AccessIndex { index, .. } => b.uint(index),
            _ => b.uint(0),
        };
        self.stand_ins.value(b, &format!("place_in_table_{}x", table.index()), vec![slot], UINT)
    }

    fn read_buffer(&mut self, b: &mut Builder, expression: Expression, pointer: Expr) -> Result<Expr> {
        let (root, steps) = b.path(pointer);
        let Some((table, element)) = table(b, root) else { return Ok(b.add(expression)) };
        let Some((first, steps)) = steps.split_first() else {
            return Err(error!(Invalid, "a table has no length and no value; index it"));
        };
        let (resident, uint) = (self.place(b, table, &b.function.expressions[*first].clone()), b.ty(UINT));
        let fetch = self.stand_ins.declare(b.module, "word_in_buffer", &[uint, uint], Some(uint));
        let whole = Place::new(Buffer::Fetched(fetch, resident), self.layouts.of(b.module, element));
        let place = steps.iter().try_fold(whole, |place, &step| place.step(b, step))?;
        if let Expression::ArrayLength(_) = expression {
            let total = self.stand_ins.value(b, "words_in_buffer", vec![resident], UINT);
            return place.length(b, total);
        }
        let ty = b.pointee(pointer);
        place.read(b, ty)
    }

    fn sample(&mut self, b: &mut Builder, expression: Expression) -> Expr {
        let Expression::ImageSample { image, sampler, gather, mut coordinate, offset, level, clamp_to_edge, .. } =
            expression
        else {
            return b.add(expression);
        };
        let source = if is_place(b, image) { "resident" } else { "texture" };
        let mut call = |b: &mut Builder, name: &str, rest: &[Expr], result| {
            self.stand_ins.value(b, &format!("{name}_{source}"), [&[image], rest].concat(), result)
        };
        if clamp_to_edge {
            coordinate = call(b, "inside_edge_texels", &[coordinate], shaped(Some(VectorSize::Bi), Scalar::F32));
        }
        let slopes =
            match level {
                SampleLevel::Gradient { x, y } => Some([x, y]),
                _ if walk::takes_derivatives(&expression) => Some([DerivativeAxis::X, DerivativeAxis::Y].map(|axis| {
                    b.add(Expression::Derivative { axis, ctrl: DerivativeControl::None, expr: coordinate })
                })),
                _ => None,
            };
        let mut lod = match slopes {
            Some(slopes) => call(b, "lod", &slopes, TypeInner::Scalar(Scalar::F32)),
            None => b.literal(None, Literal::F32(0.0)),
        };
        if let SampleLevel::Exact(more) | SampleLevel::Bias(more) = level {
            lod = b.binary(lod, Op::Add, more);
        }
        let of = if is_place(b, sampler) { "filtering_of_resident" } else { "filtering_of_sampler" };
        let filtering = self.stand_ins.value(b, of, vec![sampler, lod], COLOR);
        let offset = offset.unwrap_or_else(|| b.literal(Some(VectorSize::Bi), Literal::I32(0)));
        let mut arguments = vec![image, filtering, coordinate, offset];
        arguments.extend(gather.map(|component| b.uint(component as u32)));
        let name = if gather.is_some() { "gather" } else { "sample" };
        self.stand_ins.value(b, &format!("{name}_{source}"), arguments, COLOR)
    }
}

impl Rewrite for Tables {
    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let level = |b: &mut Builder, level: Option<Expr>| match level {
            Some(level) => b.convert(level, Scalar::U32),
            None => b.uint(0),
        };
        Ok(match expression {
            Expression::Access { base, .. } | Expression::AccessIndex { base, .. }
                if let Some((table, element)) = table(b, base)
                    && b.space(base).is_none() =>
            {
                let place = self.place(b, table, &expression);
                let Some([textures, samplers]) = self.arrays else { return Ok(place) };
                let is_texture = matches!(b.module.types[element].inner, TypeInner::Image { .. });
                let array = b.global(if is_texture { textures } else { samplers });
                b.element(array, place)
            }
            Expression::Load { pointer } | Expression::ArrayLength(pointer) => {
                self.read_buffer(b, expression, pointer)?
            }
            Expression::ImageSample { image, sampler, .. } if is_place(b, image) || is_place(b, sampler) => {
                self.sample(b, expression)
            }
            Expression::ImageLoad { image, coordinate, level: mip, .. } if is_place(b, image) => {
                let arguments = vec![image, b.convert(coordinate, Scalar::U32), level(b, mip)];
                self.stand_ins.value(b, "load_resident", arguments, COLOR)
            }
            Expression::ImageQuery { image, query: ImageQuery::Size { level: mip } } if is_place(b, image) => {
                let arguments = vec![image, level(b, mip)];
                self.stand_ins.value(b, "size_resident", arguments, shaped(Some(VectorSize::Bi), Scalar::U32))
            }
            Expression::ImageQuery { image, .. } if is_place(b, image) => {
                self.stand_ins.value(b, "mips_resident", vec![image], UINT)
            }
            other => b.add(other),
        })
    }
}
