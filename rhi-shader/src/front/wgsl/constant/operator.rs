//! WGSL's operators on constants.

use super::value::{Kind, Number, Numbers, Shape};

pub(super) fn unary(sign: &str, operand: &Numbers) -> Option<Numbers> {
    let apply = |&item: &Number| match (sign, operand.kind, item) {
        _ if matches!(operand.shape, Shape::Matrix(..)) => None,
        ("-", _, Number::Float(value)) => Some(Number::Float(-value)),
        ("-", Kind::AbstractInt | Kind::I32, _) => item.int().checked_neg().map(Number::Int),
        ("!", Kind::Bool, _) => Some(Number::Int(1 - item.int())),
        ("~", kind, _) if kind.is_integer() => Some(Number::Int(!item.int())),
        _ => None,
    };
    Some(Numbers::new(operand.kind, operand.shape, operand.items.iter().map(apply).collect::<Option<Vec<_>>>()?))
}

pub(super) fn binary(left: &Numbers, sign: &str, right: &Numbers) -> Option<Numbers> {
    let is_shift = matches!(sign, "<<" | ">>");
    let kind = if is_shift { left.kind } else { Kind::common([left.kind, right.kind])? };
    let (left, right) = (left.converted(kind)?, right.converted(if is_shift { Kind::U32 } else { kind })?);
    let shape = match (left.shape, sign, right.shape) {
        (Shape::Matrix(..), "*", Shape::Matrix(..) | Shape::Vector(_)) | (Shape::Vector(_), "*", Shape::Matrix(..)) => {
            return product(&left, &right);
        }
        (shape @ Shape::Matrix(..), "*", Shape::Scalar) | (Shape::Scalar, "*", shape @ Shape::Matrix(..)) => shape,
        (shape @ Shape::Matrix(..), "+" | "-", other) if shape == other => shape,
        (Shape::Matrix(..), ..) | (.., Shape::Matrix(..)) | (Shape::Vector(_), "&&" | "||", _) => return None,
        (shape, "+" | "-" | "*" | "/" | "%", Shape::Scalar) | (Shape::Scalar, "+" | "-" | "*" | "/" | "%", shape) => {
            shape
        }
        (shape, _, other) => (shape == other).then_some(shape)?,
    };
    let pairs = (0..shape.len()).map(|index| (left.at(index), right.at(index)));
    if let Some(compare) = comparison(sign).filter(|_| kind != Kind::Bool || matches!(sign, "==" | "!=")) {
        return Some(Numbers::new(
            Kind::Bool,
            shape,
            pairs.map(|(left, right)| Number::Int(compare(&left, &right).into())),
        ));
    }
    let items = pairs.map(|(left, right)| arithmetic(kind, left, sign, right)).collect::<Option<Vec<_>>>()?;
    Some(Numbers::new(kind, shape, items))
}

fn comparison(sign: &str) -> Option<fn(&Number, &Number) -> bool> {
    Some(match sign {
        "==" => Number::eq,
        "!=" => Number::ne,
        "<" => Number::lt,
        "<=" => Number::le,
        ">" => Number::gt,
        ">=" => Number::ge,
        _ => return None,
    })
}

fn arithmetic(kind: Kind, left: Number, sign: &str, right: Number) -> Option<Number> {
    if let (Number::Float(left), Number::Float(right)) = (left, right) {
        return Some(Number::Float(match sign {
            "+" => left + right,
            "-" => left - right,
            "*" => left * right,
            "/" => left / right,
            "%" => left % right,
            _ => return None,
        }));
    }
    let (left, right) = (i128::from(left.int()), i128::from(right.int()));
    let holds = |value: &i128| i64::try_from(*value).is_ok_and(|value| kind.fit(Number::Int(value)).int() == value);
    let bits = if kind == Kind::AbstractInt { 64 } else { 32 };
    let exact = match (sign, kind) {
        ("&", _) | ("&&", Kind::Bool) => left & right,
        ("|", _) | ("||", Kind::Bool) => left | right,
        (_, Kind::Bool) => return None,
        ("^", _) => left ^ right,
        ("+", _) => left + right,
        ("-", _) => left - right,
        ("*", _) => left * right,
        ("/", _) => left.checked_div(right).filter(holds)?,
        ("%", _) => left.checked_div(right).filter(holds).map(|_| left % right)?,
        ("<<", _) if right < bits => Some(left << right).filter(holds)?,
        (">>", _) if right < bits => left >> right,
        _ => return None,
    };
    // Only the concrete types wrap around.
    (kind != Kind::AbstractInt || holds(&exact)).then_some(Number::Int(exact as i64))
}

/// The product of two matrices, of which a vector is the only row of the left or the only column of the right.
fn product(left: &Numbers, right: &Numbers) -> Option<Numbers> {
    let (inner, rows) =
        if let Shape::Matrix(columns, rows) = left.shape { (columns, rows) } else { (left.items.len(), 1) };
    let (columns, height) =
        if let Shape::Matrix(columns, rows) = right.shape { (columns, rows) } else { (1, right.items.len()) };
    let item = |index: usize| {
        let term = |step| left.at(step * rows + index % rows).float() * right.at(index / rows * inner + step).float();
        Number::Float((0..inner).map(term).sum())
    };
    let shape = if columns.min(rows) == 1 { Shape::Vector(columns * rows) } else { Shape::Matrix(columns, rows) };
    (inner == height).then(|| Numbers::new(left.kind, shape, (0..columns * rows).map(item)))
}
