//! Constant values and their types. What WGSL forbids gives `None`.

use crate::front::wgsl::splitting;
use std::{fmt, rc::Rc};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Bool,
    AbstractInt,
    AbstractFloat,
    I32,
    U32,
    F32,
    F16,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Scalar,
    Vector(usize),
    /// Columns and rows.
    Matrix(usize, usize),
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Number {
    /// Also a truth value.
    Int(i64),
    Float(f64),
}

/// A scalar, a vector, or a matrix column by column.
#[derive(Clone)]
pub(super) struct Numbers {
    pub kind: Kind,
    pub shape: Shape,
    pub items: Vec<Number>,
}

#[derive(Clone)]
pub(super) enum Value {
    Numbers(Numbers),
    Composite(Rc<Composite>),
}

pub(super) struct Composite {
    form: Form,
    parts: Vec<Value>,
    /// The numbers in all its parts.
    count: u64,
}

pub(super) enum Form {
    Array,
    Struct(Rc<StructType>),
    /// What a built-in gives: its name, its argument, and the names of the parts.
    Result(&'static str, Numbers, [&'static str; 2]),
}

/// What is left out is inferred from a constructor's arguments.
#[derive(Clone)]
pub(super) enum Type {
    Numbers(Option<Kind>, Shape),
    Array(Option<(Rc<Type>, usize)>),
    Struct(Rc<StructType>),
}

pub(super) struct StructType {
    name: String,
    members: Vec<(String, Type)>,
    count: u64,
}

impl Kind {
    pub fn is_float(self) -> bool {
        matches!(self, Self::AbstractFloat | Self::F32 | Self::F16)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::AbstractInt | Self::I32 | Self::U32)
    }

    pub fn concrete(self) -> Self {
        match self {
            Self::AbstractInt => Self::I32,
            Self::AbstractFloat => Self::F32,
            other => other,
        }
    }

    /// Whether it becomes `other` by itself.
    fn becomes(self, other: Self) -> bool {
        self == other
            || self == Self::AbstractInt && other != Self::Bool
            || self == Self::AbstractFloat && other.is_float()
    }

    /// The first kind that all of these become.
    pub fn common(kinds: impl IntoIterator<Item = Self>) -> Option<Self> {
        let mut kinds = kinds.into_iter();
        let first = kinds.next()?;
        kinds.try_fold(first, |all, next| if all.becomes(next) { Some(next) } else { next.becomes(all).then_some(all) })
    }

    /// The number as this kind holds it, rounded or wrapped around.
    pub fn fit(self, number: Number) -> Number {
        match self {
            Self::Bool => Number::Int((number.float() != 0.0).into()),
            Self::AbstractInt => Number::Int(number.int()),
            Self::I32 => Number::Int((number.int() as i32).into()),
            Self::U32 => Number::Int((number.int() as u32).into()),
            Self::AbstractFloat => Number::Float(number.float()),
            Self::F32 => Number::Float((number.float() as f32).into()),
            Self::F16 => Number::Float(half::f16::from_f64(number.float()).into()),
        }
    }
}

impl Shape {
    pub fn len(self) -> usize {
        match self {
            Self::Scalar => 1,
            Self::Vector(size) => size,
            Self::Matrix(columns, rows) => columns * rows,
        }
    }

    pub fn of(count: usize) -> Self {
        if count == 1 { Self::Scalar } else { Self::Vector(count) }
    }
}

impl Number {
    pub fn float(self) -> f64 {
        match self {
            Self::Int(value) => value as f64,
            Self::Float(value) => value,
        }
    }

    pub fn int(self) -> i64 {
        match self {
            Self::Int(value) => value,
            Self::Float(value) => value as i64,
        }
    }
}

impl Numbers {
    pub fn new(kind: Kind, shape: Shape, items: impl IntoIterator<Item = Number>) -> Self {
        Self { kind, shape, items: items.into_iter().map(|item| kind.fit(item)).collect() }
    }

    pub fn parse(word: &str) -> Option<Self> {
        let hex = word.strip_prefix("0x").or_else(|| word.strip_prefix("0X"));
        let digits = hex.unwrap_or(word);
        let is_float = digits.contains('.') || digits.contains(if hex.is_some() { ['p', 'P'] } else { ['e', 'E'] });
        let (kind, digits) = match digits.split_at_checked(digits.len().checked_sub(1)?)? {
            _ if word == "true" || word == "false" => {
                return Some(Self::new(Kind::Bool, Shape::Scalar, [Number::Int((word == "true").into())]));
            }
            (digits, "i") => (Kind::I32, digits),
            (digits, "u") => (Kind::U32, digits),
            (digits, "h") => (Kind::F16, digits),
            (digits, "f") if hex.is_none() || digits.contains(['p', 'P']) => (Kind::F32, digits),
            _ => (if is_float { Kind::AbstractFloat } else { Kind::AbstractInt }, digits),
        };
        let number = match (kind, hex) {
            (Kind::F32, None) => Number::Float(digits.parse::<f32>().ok()?.into()),
            (Kind::AbstractFloat | Kind::F16, None) => Number::Float(digits.parse().ok()?),
            (Kind::F32 | Kind::F16 | Kind::AbstractFloat, Some(_)) => {
                let (mantissa, exponent) = digits.split_once(['p', 'P']).unwrap_or((digits, "0"));
                let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
                let exponent = exponent.parse::<i32>().ok()?.checked_sub(4 * i32::try_from(fraction.len()).ok()?)?;
                Number::Float(
                    u128::from_str_radix(&[whole, fraction].concat(), 16).ok()? as f64 * f64::from(exponent).exp2(),
                )
            }
            _ => Number::Int(i64::from_str_radix(digits, if hex.is_some() { 16 } else { 10 }).ok()?),
        };
        let fits = if kind.is_float() { kind.fit(number).float().is_finite() } else { kind.fit(number) == number };
        fits.then(|| Self::new(kind, Shape::Scalar, [number]))
    }

    /// The conversion that needs no constructor.
    pub fn converted(&self, kind: Kind) -> Option<Self> {
        let converted = Self::new(kind, self.shape, self.items.iter().copied());
        (self.kind.becomes(kind) && (kind.is_float() || converted.items == self.items)).then_some(converted)
    }

    /// The conversion of a constructor. A float saturates at the last integer that its own type holds exactly.
    fn cast(&self, kind: Kind) -> Option<Self> {
        let (least, most) = match (self.kind, kind) {
            (Kind::AbstractInt, Kind::I32 | Kind::U32) => return self.converted(kind),
            (Kind::F32, Kind::I32) => (i32::MIN.into(), (i32::MAX as f32).next_down().into()),
            (Kind::F32, Kind::U32) => (0.0, (u32::MAX as f32).next_down().into()),
            (Kind::AbstractFloat, Kind::I32) => (i32::MIN.into(), i32::MAX.into()),
            (Kind::AbstractFloat | Kind::F16, Kind::U32) => (0.0, u32::MAX.into()),
            _ => return Some(Self::new(kind, self.shape, self.items.iter().copied())),
        };
        Some(Self::new(kind, self.shape, self.floats().map(|item| Number::Float(item.clamp(least, most)))))
    }

    pub fn floats(&self) -> impl Iterator<Item = f64> {
        self.items.iter().map(|item| item.float())
    }

    /// A component. A scalar stands for all of them.
    pub fn at(&self, index: usize) -> Number {
        self.items[index.min(self.items.len() - 1)]
    }
}

impl Value {
    pub fn composite(form: Form, parts: Vec<Self>) -> Self {
        Self::Composite(Rc::new(Composite { count: parts.iter().map(Self::count).sum(), form, parts }))
    }

    pub fn numbers(&self) -> Option<&Numbers> {
        if let Self::Numbers(numbers) = self { Some(numbers) } else { None }
    }

    pub fn index(&self) -> Option<usize> {
        self.numbers().filter(|it| it.shape == Shape::Scalar && it.kind.is_integer())?.items[0].int().try_into().ok()
    }

    pub fn count(&self) -> u64 {
        match self {
            Self::Numbers(numbers) => numbers.items.len() as u64,
            Self::Composite(whole) => whole.count,
        }
    }

    /// The parts of a composite have been asked already.
    pub fn is_finite(&self) -> bool {
        self.numbers().is_none_or(|numbers| numbers.floats().all(f64::is_finite))
    }

    pub fn is_result_of_built_in(&self) -> bool {
        matches!(self, Self::Composite(whole) if matches!(whole.form, Form::Result(..)))
    }

    pub fn element(&self, index: usize) -> Option<Self> {
        match self {
            Self::Composite(whole) => whole.parts.get(index).filter(|_| matches!(whole.form, Form::Array)).cloned(),
            Self::Numbers(Numbers { shape: Shape::Scalar, .. }) => None,
            Self::Numbers(Numbers { kind, shape, items }) => {
                let size = if let Shape::Matrix(_, rows) = *shape { rows } else { 1 };
                Some(Self::Numbers(Numbers::new(*kind, Shape::of(size), items.chunks(size).nth(index)?.to_vec())))
            }
        }
    }

    pub fn member(&self, name: &str) -> Option<Self> {
        match self {
            Self::Composite(whole) => {
                let index = match &whole.form {
                    Form::Array => None,
                    Form::Struct(ty) => ty.members.iter().position(|(member, _)| member == name),
                    Form::Result(.., names) => names.iter().position(|member| *member == name),
                };
                whole.parts.get(index?).cloned()
            }
            Self::Numbers(Numbers { kind, shape: Shape::Vector(_), items }) if (1..=4).contains(&name.len()) => {
                let pick = |set: &str| name.chars().map(|letter| items.get(set.find(letter)?).copied()).collect();
                let picked: Option<Vec<_>> = pick("xyzw");
                Some(Self::Numbers(Numbers::new(*kind, Shape::of(name.len()), picked.or_else(|| pick("rgba"))?)))
            }
            Self::Numbers(_) => None,
        }
    }

    /// The conversion that needs no constructor.
    pub fn converted(&self, ty: &Type) -> Option<Self> {
        match (self, ty) {
            (Self::Numbers(numbers), &Type::Numbers(kind, shape)) if shape == numbers.shape => {
                numbers.converted(kind?).map(Self::Numbers).filter(Self::is_finite)
            }
            (Self::Composite(whole), _) => match (&whole.form, ty) {
                (Form::Array, Type::Array(Some(_))) => ty.construct(&whole.parts.iter().collect::<Vec<_>>()),
                (Form::Struct(own), Type::Struct(other)) => Rc::ptr_eq(own, other).then(|| self.clone()),
                _ => None,
            },
            _ => None,
        }
    }

    /// What an abstract array becomes when it is indexed at run time.
    pub fn made_concrete(&self) -> Option<Self> {
        let kind = self.kind().filter(|&kind| kind != kind.concrete())?;
        self.converted(&self.ty(Some(kind.concrete()))?)
    }

    /// Its type, with `kind` for that of the numbers outside structs.
    fn ty(&self, kind: Option<Kind>) -> Option<Type> {
        Some(match self {
            Self::Numbers(numbers) => Type::Numbers(kind, numbers.shape),
            Self::Composite(whole) => match &whole.form {
                Form::Array => Type::Array(Some((whole.parts.first()?.ty(kind)?.into(), whole.parts.len()))),
                Form::Struct(ty) => Type::Struct(ty.clone()),
                Form::Result(..) => return None,
            },
        })
    }

    fn kind(&self) -> Option<Kind> {
        match self {
            Self::Numbers(numbers) => Some(numbers.kind),
            Self::Composite(whole) => whole.parts.first().filter(|_| matches!(whole.form, Form::Array))?.kind(),
        }
    }
}

impl StructType {
    pub fn new(name: &str, members: Vec<(String, Type)>) -> Rc<Self> {
        let count = members.iter().fold(0u64, |count, (_, ty)| count.saturating_add(ty.count()));
        Rc::new(Self { name: name.into(), members, count: count.max(1) })
    }
}

impl Type {
    /// The numbers in a value of it.
    pub fn count(&self) -> u64 {
        match self {
            Self::Numbers(_, shape) => shape.len() as u64,
            Self::Array(array) => {
                array.as_ref().map_or(1, |(element, count)| element.count().saturating_mul(*count.max(&1) as u64))
            }
            Self::Struct(ty) => ty.count,
        }
    }

    pub fn zero(&self) -> Option<Value> {
        Some(match self {
            &Self::Numbers(kind, shape) => {
                let kind = kind.or(matches!(shape, Shape::Vector(_)).then_some(Kind::AbstractInt))?;
                Value::Numbers(Numbers::new(kind, shape, vec![Number::Int(0); shape.len()]))
            }
            Self::Array(array) => {
                let (element, count) = array.as_ref().filter(|(_, count)| *count > 0)?;
                Value::composite(Form::Array, vec![element.zero()?; *count])
            }
            Self::Struct(ty) => Value::composite(
                Form::Struct(ty.clone()),
                ty.members.iter().map(|(_, ty)| ty.zero()).collect::<Option<_>>()?,
            ),
        })
    }

    pub fn construct(&self, arguments: &[&Value]) -> Option<Value> {
        let common = || Kind::common(arguments.iter().filter_map(|argument| argument.kind()));
        match self {
            &Self::Numbers(kind, shape) => {
                let parts: Vec<_> = arguments.iter().map(|argument| argument.numbers()).collect::<Option<_>>()?;
                let floor = matches!(shape, Shape::Matrix(..)).then_some(Kind::AbstractFloat);
                let kind = kind.or_else(|| Kind::common(common().into_iter().chain(floor)))?;
                let fits = |part: &&Numbers| match shape {
                    Shape::Matrix(_, rows) => part.shape == parts[0].shape && [1, rows].contains(&part.items.len()),
                    _ => !matches!(part.shape, Shape::Matrix(..)),
                };
                let items = match parts[..] {
                    [only] if only.shape == shape => only.cast(kind)?.items,
                    [only] if only.shape == Shape::Scalar && floor.is_none() => {
                        only.converted(kind)?.items.repeat(shape.len())
                    }
                    _ if !parts.iter().all(fits) => return None,
                    _ => {
                        parts.iter().map(|part| Some(part.converted(kind)?.items)).collect::<Option<Vec<_>>>()?.concat()
                    }
                };
                (items.len() == shape.len()).then_some(Value::Numbers(Numbers { kind, shape, items }))
            }
            Self::Array(None) => {
                Self::Array(Some((arguments.first()?.ty(common())?.into(), arguments.len()))).construct(arguments)
            }
            Self::Array(Some((element, count))) => {
                let parts = arguments.iter().map(|argument| argument.converted(element)).collect::<Option<Vec<_>>>()?;
                (parts.len() == *count).then(|| Value::composite(Form::Array, parts))
            }
            Self::Struct(ty) => {
                let parts = arguments.iter().zip(&ty.members).map(|(argument, (_, ty))| argument.converted(ty));
                let parts = parts.collect::<Option<_>>().filter(|_| arguments.len() == ty.members.len())?;
                Some(Value::composite(Form::Struct(ty.clone()), parts))
            }
        }
    }
}

fn write_call(f: &mut fmt::Formatter<'_>, name: &str, arguments: impl Iterator<Item = String>) -> fmt::Result {
    write!(f, "{name}({})", arguments.collect::<Vec<_>>().join(", "))
}

impl fmt::Display for Numbers {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let literal = |item: &Number| {
            let text = match (self.kind, item.int()) {
                (Kind::Bool, value) => (value != 0).to_string(),
                (Kind::AbstractInt, i64::MIN) => format!("{} - 1", i64::MIN + 1),
                (Kind::AbstractInt, value) => value.to_string(),
                (Kind::I32, value) if value == i32::MIN.into() => format!("i32({value})"),
                (Kind::I32, value) => format!("{value}i"),
                (Kind::U32, value) => format!("{value}u"),
                (Kind::AbstractFloat, _) => format!("{:e}", item.float()),
                (Kind::F32, _) => format!("{:e}f", item.float() as f32),
                (Kind::F16, _) => format!("{:e}h", item.float()),
            };
            if text.starts_with('-') { format!("({text})") } else { text }
        };
        match self.shape {
            Shape::Scalar => f.write_str(&literal(&self.items[0])),
            Shape::Vector(size) => write_call(f, &format!("vec{size}"), self.items.iter().map(literal)),
            Shape::Matrix(columns, rows) => {
                write_call(f, &format!("mat{columns}x{rows}"), self.items.iter().map(literal))
            }
        }
    }
}

impl Value {
    /// An expression that has this value and type. naga cannot evaluate `modf` or `frexp` where it `must_be_constant`.
    pub fn spelled(&self, must_be_constant: bool) -> String {
        let whole = match self {
            Self::Numbers(numbers) => return numbers.to_string(),
            Self::Composite(whole) => whole,
        };
        let name = match &whole.form {
            Form::Array => "array".into(),
            Form::Struct(ty) => ty.name.clone(),
            Form::Result(name, Numbers { kind, shape, .. }, _) if must_be_constant => {
                splitting::Form(shape.len(), if *kind == Kind::F16 { 'h' } else { 'f' }).struct_name(name)
            }
            Form::Result(name, argument, _) => {
                return format!(
                    "{name}({})",
                    Numbers::new(argument.kind.concrete(), argument.shape, argument.items.clone())
                );
            }
        };
        format!("{name}({})", Vec::from_iter(whole.parts.iter().map(|part| part.spelled(must_be_constant))).join(", "))
    }
}
