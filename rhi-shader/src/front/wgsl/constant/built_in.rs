//! WGSL's built-in functions on constants. Floats are worked out with 64 bits, and then rounded.

use super::{
    operator,
    value::{Form, Kind, Number, Numbers, Shape, Type, Value},
};
use half::f16;

pub(super) fn bitcast(ty: &Type, arguments: &[&Value]) -> Option<Value> {
    let (&Type::Numbers(Some(kind), shape), [Value::Numbers(from)]) = (ty, arguments) else { return None };
    let from =
        from.converted(if (from.kind, kind) == (Kind::AbstractInt, Kind::U32) { kind } else { from.kind.concrete() })?;
    let items = from.items.iter().map(|&item| {
        let bits = if let Number::Float(value) = item { (value as f32).to_bits() } else { item.int() as u32 };
        if kind == Kind::F32 { Number::Float(f32::from_bits(bits).into()) } else { Number::Int(bits.into()) }
    });
    let fits = shape == from.shape
        && !matches!(shape, Shape::Matrix(..))
        && [kind, from.kind].iter().all(|kind| matches!(kind, Kind::I32 | Kind::U32 | Kind::F32));
    fits.then(|| Value::Numbers(Numbers::new(kind, shape, items)))
}

pub(super) fn call(name: &str, arguments: &[&Value]) -> Option<Value> {
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.numbers()).collect::<Option<_>>()?;
    if arguments.iter().any(|argument| matches!(argument.shape, Shape::Matrix(..))) {
        return matrix(name, &arguments).map(Value::Numbers);
    }
    let any_kind = || same_kind(&arguments, None).and_then(|all| of_any_kind(name, &all));
    let floats = same_kind(&arguments, Some(Kind::AbstractFloat));
    if let Some([only]) = floats.as_deref()
        && let Some(parts) = split(name, only)
    {
        return Some(parts);
    }
    let numbers = mixed(name, &arguments).or_else(any_kind).or_else(|| bits(name, &arguments));
    let of_floats = || floats.and_then(|all| componentwise(name, &all).or_else(|| geometric(name, &all)));
    numbers.or_else(|| packing(name, &arguments)).or_else(of_floats).map(Value::Numbers)
}

fn same_kind(arguments: &[&Numbers], least: Option<Kind>) -> Option<Vec<Numbers>> {
    let kind = Kind::common(arguments.iter().map(|argument| argument.kind).chain(least))?;
    arguments.iter().map(|argument| argument.converted(kind)).collect()
}

fn same_shape(arguments: &[Numbers]) -> Option<&Numbers> {
    arguments.first().filter(|first| arguments.iter().all(|argument| argument.shape == first.shape))
}

fn like(model: &Numbers, item: impl FnMut(usize) -> Option<Number>) -> Option<Numbers> {
    Some(Numbers::new(model.kind, model.shape, (0..model.items.len()).map(item).collect::<Option<Vec<_>>>()?))
}

fn floats(kind: Kind, items: impl IntoIterator<Item = f64>) -> Numbers {
    let items: Vec<_> = items.into_iter().map(Number::Float).collect();
    Numbers::new(kind, Shape::of(items.len()), items)
}

/// Those whose arguments are of different kinds.
fn mixed(name: &str, arguments: &[&Numbers]) -> Option<Numbers> {
    match (name, arguments) {
        ("all" | "any", [only]) if only.kind == Kind::Bool => {
            let count = only.items.iter().filter(|item| item.int() != 0).count();
            let holds = if name == "all" { count == only.items.len() } else { count > 0 };
            Some(Numbers::new(Kind::Bool, Shape::Scalar, [Number::Int(holds.into())]))
        }
        ("select", &[reject, accept, condition]) if condition.kind == Kind::Bool => {
            let choices = same_kind(&[reject, accept], None)?;
            let model = same_shape(&choices).filter(|model| [Shape::Scalar, model.shape].contains(&condition.shape))?;
            like(model, |index| Some(choices[condition.at(index).int() as usize].at(index)))
        }
        ("ldexp", [value, exponent]) if value.shape == exponent.shape => {
            let kind = if exponent.kind == Kind::AbstractInt || value.kind == Kind::F16 {
                Kind::AbstractFloat
            } else {
                Kind::F32
            };
            let (value, exponent) =
                (value.converted(Kind::common([value.kind, kind])?)?, exponent.converted(Kind::I32)?);
            like(&value, |index| Some(Number::Float(value.at(index).float() * exponent.at(index).float().exp2())))
        }
        _ => None,
    }
}

fn of_any_kind(name: &str, arguments: &[Numbers]) -> Option<Numbers> {
    let model = same_shape(arguments).filter(|model| model.kind != Kind::Bool)?;
    if let ("dot", [left, right], Shape::Vector(_), false) = (name, arguments, model.shape, model.kind.is_float()) {
        let products = operator::binary(left, "*", right)?;
        let mut terms = products.items.iter().map(|&item| Numbers::new(model.kind, Shape::Scalar, [item]));
        let first = terms.next()?;
        return terms.try_fold(first, |sum, term| operator::binary(&sum, "+", &term));
    }
    let min = |a: Number, b: Number| if b < a { b } else { a };
    let max = |a: Number, b: Number| if a < b { b } else { a };
    like(model, |index| {
        Some(match (name, &arguments.iter().map(|argument| argument.at(index)).collect::<Vec<_>>()[..]) {
            ("abs", &[Number::Int(value)]) => Number::Int(value.wrapping_abs()),
            ("abs", &[Number::Float(value)]) => Number::Float(value.abs()),
            ("sign", &[value]) if model.kind != Kind::U32 => {
                Number::Int(i64::from(value.float() > 0.0) - i64::from(value.float() < 0.0))
            }
            ("min", &[a, b]) => min(a, b),
            ("max", &[a, b]) => max(a, b),
            ("clamp", &[value, low, high]) if low <= high => min(max(value, low), high),
            _ => return None,
        })
    })
}

fn bits(name: &str, arguments: &[&Numbers]) -> Option<Numbers> {
    let operands = if name == "insertBits" { 2 } else { 1 };
    let (operands, range) = arguments.split_at_checked(operands)?;
    let kind = Kind::common(operands.iter().map(|operand| operand.kind)).filter(|kind| kind.is_integer())?.concrete();
    let operands = same_kind(operands, Some(kind))?;
    let unsigned = |it: &&Numbers| Some(it.converted(Kind::U32).filter(|it| it.shape == Shape::Scalar)?.at(0).int());
    let range: Vec<_> = range.iter().map(unsigned).collect::<Option<_>>()?;
    like(same_shape(&operands)?, |index| {
        let value = operands[0].at(index).int();
        let word = value as u32;
        Some(Number::Int(match (name, &range[..]) {
            ("countLeadingZeros", []) => word.leading_zeros().into(),
            ("countTrailingZeros", []) => word.trailing_zeros().into(),
            ("countOneBits", []) => word.count_ones().into(),
            ("reverseBits", []) => word.reverse_bits().into(),
            ("firstTrailingBit", []) if word == 0 => -1,
            ("firstTrailingBit", []) => word.trailing_zeros().into(),
            ("firstLeadingBit", []) => {
                31 - i64::from(if value < 0 { word.leading_ones() } else { word.leading_zeros() })
            }
            (_, &[offset, count]) if offset + count > 32 => return None,
            ("extractBits", [_, 0]) => 0,
            ("extractBits", &[offset, count]) if kind == Kind::I32 => value << (64 - offset - count) >> (64 - count),
            ("extractBits", &[offset, count]) => value >> offset & ((1 << count) - 1),
            ("insertBits", &[offset, count]) => {
                let mask = ((1 << count) - 1) << offset;
                value & !mask | operands[1].at(index).int() << offset & mask
            }
            _ => return None,
        }))
    })
}

fn componentwise(name: &str, arguments: &[Numbers]) -> Option<Numbers> {
    let has_one_blend = name == "mix" && arguments.len() == 3 && arguments[2].shape == Shape::Scalar;
    let mut model = same_shape(if has_one_blend { &arguments[..2] } else { arguments })?.clone();
    if name == "quantizeToF16" {
        model.kind = Kind::F32;
    }
    like(&model, |index| {
        Some(Number::Float(match (name, &arguments.iter().map(|it| it.at(index).float()).collect::<Vec<_>>()[..]) {
            (_, &[x]) => unary(name)?(x),
            ("atan2", &[y, x]) => y.atan2(x),
            ("pow", &[x, y]) if x >= 0.0 => x.powf(y),
            ("step", &[edge, x]) => f64::from(edge <= x),
            ("fma", &[a, b, c]) => a.mul_add(b, c),
            ("mix", &[a, b, t]) => a * (1.0 - t) + b * t,
            ("smoothstep", &[low, high, _]) if low == high => f64::NAN,
            ("smoothstep", &[low, high, x]) => {
                let t = ((x - low) / (high - low)).clamp(0.0, 1.0);
                t * t * (3.0 - 2.0 * t)
            }
            _ => return None,
        }))
    })
}

fn unary(name: &str) -> Option<fn(f64) -> f64> {
    Some(match name {
        "acos" => f64::acos,
        "acosh" => f64::acosh,
        "asin" => f64::asin,
        "asinh" => f64::asinh,
        "atan" => f64::atan,
        "atanh" => f64::atanh,
        "ceil" => f64::ceil,
        "cos" => f64::cos,
        "cosh" => f64::cosh,
        "degrees" => f64::to_degrees,
        "exp" => f64::exp,
        "exp2" => f64::exp2,
        "floor" => f64::floor,
        "fract" => |x| x - x.floor(),
        "inverseSqrt" => |x| x.sqrt().recip(),
        "log" => f64::ln,
        "log2" => f64::log2,
        "quantizeToF16" => |x| f16::from_f32(x as f32).to_f64(),
        "radians" => f64::to_radians,
        "round" => f64::round_ties_even,
        "saturate" => |x| x.clamp(0.0, 1.0),
        "sin" => f64::sin,
        "sinh" => f64::sinh,
        "sqrt" => f64::sqrt,
        "tan" => f64::tan,
        "tanh" => f64::tanh,
        "trunc" => f64::trunc,
        _ => return None,
    })
}

fn geometric(name: &str, arguments: &[Numbers]) -> Option<Numbers> {
    let model = same_shape(if name == "refract" { arguments.get(..2)? } else { arguments })?;
    let all: Vec<Vec<f64>> = arguments.iter().map(|argument| argument.floats().collect()).collect();
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let sum = |a: &[f64], of_a: f64, b: &[f64], of_b: f64| a.iter().zip(b).map(|(a, b)| a * of_a + b * of_b).collect();
    let items: Vec<f64> = match (name, &all[..]) {
        ("length", [a]) => vec![dot(a, a).sqrt()],
        ("distance", [a, b]) => Some(sum(a, 1.0, b, -1.0)).map(|way: Vec<_>| vec![dot(&way, &way).sqrt()])?,
        _ if model.shape == Shape::Scalar => return None,
        ("dot", [a, b]) => vec![dot(a, b)],
        ("normalize", [a]) => a.iter().map(|item| item / dot(a, a).sqrt()).collect(),
        ("cross", [a, b]) if a.len() == 3 => [(1, 2), (2, 0), (0, 1)].map(|(i, j)| a[i] * b[j] - a[j] * b[i]).into(),
        ("faceForward", [a, b, c]) => a.iter().map(|&item| if dot(b, c) < 0.0 { item } else { -item }).collect(),
        ("reflect", [ray, normal]) => sum(ray, 1.0, normal, -2.0 * dot(normal, ray)),
        ("refract", [ray, normal, ratio]) if ratio.len() == 1 => {
            let (ratio, cosine) = (ratio[0], dot(normal, ray));
            match 1.0 - ratio * ratio * (1.0 - cosine * cosine) {
                ..0.0 => vec![0.0; ray.len()],
                square => sum(ray, ratio, normal, -(ratio * cosine + square.sqrt())),
            }
        }
        _ => return None,
    };
    Some(floats(model.kind, items))
}

/// `modf` and `frexp`.
fn split(name: &str, argument: &Numbers) -> Option<Value> {
    let exponent = |x: f64| if x == 0.0 { 0.0 } else { ((x.to_bits() >> 52 & 0x7ff) as f64) - 1022.0 };
    let part = |kind, part: &dyn Fn(f64) -> f64| Value::Numbers(floats(kind, argument.floats().map(part)));
    let (kind, integer) =
        (argument.kind, if argument.kind == Kind::AbstractFloat { Kind::AbstractInt } else { Kind::I32 });
    let (name, names, parts) = match name {
        "modf" => ("modf", ["fract", "whole"], [part(kind, &f64::fract), part(kind, &f64::trunc)]),
        "frexp" => ("frexp", ["fract", "exp"], [part(kind, &|x| x / exponent(x).exp2()), part(integer, &exponent)]),
        _ => return None,
    };
    Some(Value::composite(Form::Result(name, argument.clone(), names), parts.into()))
}

fn matrix(name: &str, arguments: &[&Numbers]) -> Option<Numbers> {
    let [only @ &Numbers { kind, shape: Shape::Matrix(columns, rows), .. }] = *arguments else { return None };
    match name {
        "transpose" => {
            let items = (0..columns * rows).map(|index| only.at(index % columns * rows + index / columns));
            Some(Numbers::new(kind, Shape::Matrix(rows, columns), items))
        }
        "determinant" if columns == rows => Some(floats(kind, [determinant(&only.floats().collect::<Vec<_>>(), rows)])),
        _ => None,
    }
}

fn determinant(items: &[f64], size: usize) -> f64 {
    let term = |row: usize| {
        let minor: Vec<_> = (size..items.len()).filter(|index| index % size != row).map(|index| items[index]).collect();
        items[row] * determinant(&minor, size - 1) * if row.is_multiple_of(2) { 1.0 } else { -1.0 }
    };
    if size == 0 { 1.0 } else { (0..size).map(term).sum() }
}

fn packing(name: &str, arguments: &[&Numbers]) -> Option<Numbers> {
    let word =
        |argument: &Numbers| Some(argument.converted(Kind::U32).filter(|it| it.shape == Shape::Scalar)?.at(0).int());
    if let ("dot4I8Packed" | "dot4U8Packed", [left, right]) = (name, arguments) {
        let unpack = |side| packing(if name == "dot4I8Packed" { "unpack4xI8" } else { "unpack4xU8" }, &[side]);
        return of_any_kind("dot", &[unpack(left)?, unpack(right)?]);
    }
    let (unpacks, format) = (name.starts_with("un"), name.trim_start_matches("un").strip_prefix("pack")?);
    let (count, kind, is_signed) = match format {
        "4x8snorm" | "4x8unorm" => (4, Kind::F32, format.ends_with("snorm")),
        "2x16snorm" | "2x16unorm" | "2x16float" => (2, Kind::F32, format.ends_with("snorm")),
        "4xI8Clamp" | "4xU8Clamp" if unpacks => return None,
        "4xI8" | "4xI8Clamp" => (4, Kind::I32, true),
        "4xU8" | "4xU8Clamp" => (4, Kind::U32, false),
        _ => return None,
    };
    let (width, [only]) = (32 / count, arguments) else { return None };
    let (mask, most) = ((1i64 << width) - 1, (1i64 << (width - usize::from(is_signed))) - 1);
    if unpacks {
        let word = word(only)?;
        let items = (0..count).map(|place| word >> (place * width) & mask).map(|field| {
            let field = if field > most { field - mask - 1 } else { field };
            match kind {
                _ if format == "2x16float" => Number::Float(f16::from_bits(field as u16).to_f64()),
                Kind::F32 => Number::Float((field as f64 / most as f64).max(-1.0)),
                _ => Number::Int(field),
            }
        });
        return Some(Numbers::new(kind, Shape::Vector(count), items));
    }
    let field = |item: &Number| match kind {
        _ if format == "2x16float" => {
            Some(f16::from_f64(item.float())).filter(|half| half.is_finite()).map(|half| half.to_bits().into())
        }
        Kind::F32 => Some((0.5 + most as f64 * item.float().clamp(-f64::from(is_signed), 1.0)).floor() as i64),
        _ if format.ends_with("Clamp") => Some(item.int().clamp(most - mask, most)),
        _ => Some(item.int()),
    };
    let items = only.converted(kind).filter(|it| it.shape == Shape::Vector(count))?.items;
    let word = items.iter().rev().try_fold(0, |word, item| Some(word << width | field(item)? & mask))?;
    Some(Numbers::new(Kind::U32, Shape::Scalar, [Number::Int(word)]))
}
