//! WGSL's built-in functions of numbers.

use super::{
    Shape, Writer, lacking,
    value::{Value, call, operation},
};
use crate::{Result, ir::Expr};
use naga::{MathFunction as F, Scalar, proc::TypeResolution};

/// The function that GLSL has with the same arguments and meaning.
fn same_in_glsl(fun: F) -> Option<&'static str> {
    Some(match fun {
        F::Abs => "abs",
        F::Min => "min",
        F::Max => "max",
        F::Clamp => "clamp",
        F::Cos => "cos",
        F::Cosh => "cosh",
        F::Sin => "sin",
        F::Sinh => "sinh",
        F::Tan => "tan",
        F::Tanh => "tanh",
        F::Acos => "acos",
        F::Atan | F::Atan2 => "atan",
        F::Asinh => "asinh",
        F::Acosh => "acosh",
        F::Atanh => "atanh",
        F::Radians => "radians",
        F::Degrees => "degrees",
        F::Ceil => "ceil",
        F::Floor => "floor",
        F::Round => "roundEven",
        F::Fract => "fract",
        F::Trunc => "trunc",
        F::Ldexp => "ldexp",
        F::Exp => "exp",
        F::Exp2 => "exp2",
        F::Log => "log",
        F::Log2 => "log2",
        F::Pow => "pow",
        F::Dot => "dot",
        F::Outer => "outerProduct",
        F::Cross => "cross",
        F::Distance => "distance",
        F::Length => "length",
        F::Normalize => "normalize",
        F::FaceForward => "faceforward",
        F::Reflect => "reflect",
        F::Refract => "refract",
        F::Sign => "sign",
        F::Fma => "fma",
        F::Mix => "mix",
        F::Step => "step",
        F::Sqrt => "sqrt",
        F::InverseSqrt => "inversesqrt",
        F::Inverse => "inverse",
        F::Transpose => "transpose",
        F::Determinant => "determinant",
        F::ReverseBits => "bitfieldReverse",
        F::Pack4x8snorm => "packSnorm4x8",
        F::Pack4x8unorm => "packUnorm4x8",
        F::Pack2x16snorm => "packSnorm2x16",
        F::Pack2x16unorm => "packUnorm2x16",
        F::Pack2x16float => "packHalf2x16",
        F::Unpack4x8snorm => "unpackSnorm4x8",
        F::Unpack4x8unorm => "unpackUnorm4x8",
        F::Unpack2x16snorm => "unpackSnorm2x16",
        F::Unpack2x16unorm => "unpackUnorm2x16",
        _ => return None,
    })
}

fn bytes_of(word: &Value, scalar: Scalar) -> Value {
    match scalar {
        Scalar::I32 => operation!("(ivec4({}) << ivec4(24, 16, 8, 0)) >> 24", word.text),
        _ => operation!("(uvec4({}) >> uvec4(0, 8, 16, 24)) & 255u", word.text),
    }
}

impl Writer<'_> {
    pub(super) fn math(&mut self, result: Expr, fun: F, arguments: &[Expr]) -> Result<Value> {
        let (shape, is_es) = (self.shape(arguments[0]), self.target.is_es());
        match fun {
            // GLSL's own is undefined where the edges descend.
            F::SmoothStep => {
                let (low, high, x) = (self.share(arguments[0])?, self.get(arguments[1])?, self.get(arguments[2])?);
                let t = self.step(self.shape(result), &call!("clamp(({x} - {low}) / ({high} - {low}), 0.0, 1.0)"));
                return Ok(operation!("{t} * {t} * (3.0 - 2.0 * {t})"));
            }
            // GLSL promises no precision for its own, and Mesa's is further off than WGSL allows.
            F::Asin => {
                let x = self.share(arguments[0])?;
                return Ok(operation!("2.0 * atan({x} / (1.0 + sqrt((1.0 - {x}) * (1.0 + {x}))))"));
            }
            F::Modf | F::Frexp => return self.split(result, fun, arguments[0]),
            F::QuantizeToF16 => {
                let value = self.share(arguments[0])?;
                let rounded = |part: Value| call!("unpackHalf2x16(packHalf2x16(vec2({part}))).x");
                let part = |index| if shape.size.is_some() { value.component(index) } else { value.clone() };
                let parts = Vec::from_iter((0..shape.count()).map(part).map(rounded));
                return Ok(self.precise(shape, Value::call(shape, &Vec::from_iter(&parts))));
            }
            _ => {}
        }
        let values = arguments.iter().map(|&argument| self.get(argument)).collect::<Result<Vec<_>>>()?;
        let (is_float, signed, unsigned) = (shape.scalar == Scalar::F32, shape.of(Scalar::I32), shape.of(Scalar::U32));
        Ok(match (fun, &values[..]) {
            (F::Abs, [value]) if shape.scalar == Scalar::U32 => value.clone(),
            (F::Saturate, [value]) => call!("clamp({}, 0.0, 1.0)", value.text),
            // GLSL's own is undefined where the bounds descend.
            (F::Clamp, [value, low, high]) if !is_float => {
                Value::call("min", &[&Value::call("max", &[value, low]), high])
            }
            (F::Dot, [a, b]) if !is_float => self.fold(shape, &operation!("{a} * {b}"), " + "),
            (F::Dot4I8Packed | F::Dot4U8Packed, [a, b]) => {
                let scalar = self.shape(result).scalar;
                self.fold(
                    Shape::new(4, scalar),
                    &operation!("{} * {}", bytes_of(a, scalar), bytes_of(b, scalar)),
                    " + ",
                )
            }

            (F::CountOneBits | F::FirstTrailingBit | F::FirstLeadingBit, [value]) => {
                let function = match fun {
                    F::CountOneBits => "bitCount",
                    F::FirstTrailingBit => "findLSB",
                    _ => "findMSB",
                };
                self.precise(signed, Value::call(function, &[value])).bitcast(signed, shape.scalar)
            }
            (F::CountTrailingZeros, [value]) => {
                let first = self.precise(signed, Value::call("findLSB", &[value]));
                call!("min({unsigned}({first}), 32u)").bitcast(unsigned, shape.scalar)
            }
            (F::CountLeadingZeros, [value]) => {
                let last = self.precise(signed, Value::call("findMSB", &[&value.clone().bitcast(shape, Scalar::U32)]));
                operation!("31 - {last}").bitcast(signed, shape.scalar)
            }
            (F::ExtractBits | F::InsertBits, [value, inserted @ .., offset, count]) => {
                // These have the precision of their value, and Mesa takes a constant's to be medium.
                let value = self.precise(shape, value.clone());
                let first = self.step("uint", &call!("min({}, 32u)", offset.text));
                let range = [call!("int({first})"), call!("int(min({}, 32u - {first}))", count.text)];
                let function = if fun == F::ExtractBits { "bitfieldExtract" } else { "bitfieldInsert" };
                Value::call(function, &Vec::from_iter([&value].into_iter().chain(inserted).chain(&range)))
            }

            (F::Pack4xI8 | F::Pack4xU8, [bytes]) => self.pack(bytes),
            (F::Pack4xI8Clamp, [bytes]) => self.pack(&call!("clamp({}, -128, 127)", bytes.text)),
            (F::Pack4xU8Clamp, [bytes]) => self.pack(&call!("min({}, 255u)", bytes.text)),
            (F::Unpack4xI8 | F::Unpack4xU8, [word]) => bytes_of(word, self.shape(result).scalar),
            (F::Unpack2x16float, [word]) => self.precise(self.shape(result), Value::call("unpackHalf2x16", &[word])),

            // GLSL ES 3.10 lacks it, and WGSL lets it round twice.
            (F::Fma, [a, b, addend]) if is_es => operation!("{a} * {b} + {addend}"),
            // There these work in medium precision.
            (F::Unpack4x8unorm, [word]) if is_es => operation!("vec4({}) / 255.0", bytes_of(word, Scalar::U32).text),
            (F::Unpack4x8snorm, [word]) if is_es => {
                call!("max(vec4({}) / 127.0, -1.0)", bytes_of(word, Scalar::I32).text)
            }
            (F::Pack4x8unorm | F::Pack4x8snorm, [value]) if is_es => {
                let (least, most) = if fun == F::Pack4x8unorm { (0, 255) } else { (-1, 127) };
                self.pack(&call!("ivec4(floor(clamp({}, {least}.0, 1.0) * {most}.0 + 0.5))", value.text))
            }
            _ => Value::call(same_in_glsl(fun).ok_or_else(|| lacking(fun))?, &Vec::from_iter(&values)),
        })
    }

    fn split(&mut self, result: Expr, fun: F, argument: Expr) -> Result<Value> {
        let (shape, value) = (self.shape(argument), self.share(argument)?);
        let (function, other) = if fun == F::Modf { ("modf", shape) } else { ("frexp", shape.of(Scalar::I32)) };
        let mut rest = Value::variable(self.new_name(None));
        self.line(format_args!("{other} {rest};"));
        let fraction = self.step(shape, &Value::call(function, &[&value, &rest]));
        if fun == F::Frexp {
            // Mesa can take the sign of a negative zero for a part of its exponent.
            rest = operation!("{rest} * {other}({}({value}))", shape.of(Scalar::BOOL));
        }
        let TypeResolution::Handle(ty) = self.frame.types[result.index()] else { return Err(lacking(fun)) };
        self.compose(ty, vec![fraction, rest])
    }

    /// In GLSL ES, a lower precision of this value would pass to what is computed from it.
    fn precise(&mut self, shape: Shape, value: Value) -> Value {
        if self.target.is_es() { self.step(shape, &value) } else { value }
    }

    /// A vector's components, with an operator between them.
    fn fold(&mut self, shape: Shape, vector: &Value, operator: &str) -> Value {
        let vector = self.step(shape, vector);
        operation!("{}", Vec::from_iter((0..shape.count()).map(|index| vector.component(index).text)).join(operator))
    }

    fn pack(&mut self, bytes: &Value) -> Value {
        let shifted = operation!("(uvec4({}) & 255u) << uvec4(0, 8, 16, 24)", bytes.text);
        self.fold(Shape::new(4, Scalar::U32), &shifted, " | ")
    }
}
