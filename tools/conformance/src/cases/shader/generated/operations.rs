//! The operators, built-ins and constructors, with what the WGSL specification says that they give.

use super::expression::{
    Generator,
    Kind::{self, Bool, Float, Int, Uint},
    State, Type, Value,
};

type Apply = dyn Fn(&[Value], &mut State) -> Value;

pub struct Operation {
    /// Each `$` is the next operand.
    pub text: String,
    pub operands: Vec<Type>,
    /// The result is then made to fit its type.
    pub apply: Box<Apply>,
}

/// Takes the kind of the operands, and one component of each. An error is a result that only a run-time expression may
/// have.
type Scalar = fn(Kind, &[f64]) -> Result<f64, f64>;

const NUMBERS: &[Kind] = &[Int, Uint, Float];
const INTEGERS: &[Kind] = &[Int, Uint];

fn word(number: f64) -> u32 {
    number as i64 as u32
}

fn divides(x: &[f64]) -> bool {
    x[1] != 0.0 && x != [f64::from(i32::MIN), -1.0]
}

/// Those whose operands and result are of one type.
const UNIFORM: &[(&str, &[Kind], Scalar)] = &[
    ("($ + $)", NUMBERS, |_, x| Ok(x[0] + x[1])),
    ("($ - $)", NUMBERS, |_, x| Ok(x[0] - x[1])),
    ("($ * $)", &[Float], |_, x| Ok(x[0] * x[1])),
    ("($ * $)", INTEGERS, |_, x| Ok(word(x[0]).wrapping_mul(word(x[1])).into())),
    ("($ / $)", INTEGERS, |_, x| if divides(x) { Ok((x[0] as i64 / x[1] as i64) as f64) } else { Err(x[0]) }),
    ("($ % $)", INTEGERS, |_, x| if divides(x) { Ok(x[0] % x[1]) } else { Err(0.0) }),
    ("($ % 2)", &[Float], |_, x| Ok(x[0] % 2.0)),
    ("($ & $)", &[Bool, Int, Uint], |_, x| Ok((word(x[0]) & word(x[1])).into())),
    ("($ | $)", &[Bool, Int, Uint], |_, x| Ok((word(x[0]) | word(x[1])).into())),
    ("($ ^ $)", INTEGERS, |_, x| Ok((word(x[0]) ^ word(x[1])).into())),
    ("(- $)", &[Int, Float], |_, x| Ok(-x[0])),
    ("(~$)", INTEGERS, |_, x| Ok((!word(x[0])).into())),
    ("(!$)", &[Bool], |_, x| Ok(1.0 - x[0])),
    ("abs($)", NUMBERS, |_, x| Ok(x[0].abs())),
    ("sign($)", &[Int, Float], |_, x| Ok(f64::from(x[0] > 0.0) - f64::from(x[0] < 0.0))),
    ("min($, $)", NUMBERS, |_, x| Ok(x[0].min(x[1]))),
    ("max($, $)", NUMBERS, |_, x| Ok(x[0].max(x[1]))),
    ("clamp($, $, $)", INTEGERS, |_, x| if x[1] <= x[2] { Ok(x[0].max(x[1]).min(x[2])) } else { Err(x[2]) }),
    ("countOneBits($)", INTEGERS, |_, x| Ok(word(x[0]).count_ones().into())),
    ("countLeadingZeros($)", INTEGERS, |_, x| Ok(word(x[0]).leading_zeros().into())),
    ("countTrailingZeros($)", INTEGERS, |_, x| Ok(word(x[0]).trailing_zeros().into())),
    ("reverseBits($)", INTEGERS, |_, x| Ok(word(x[0]).reverse_bits().into())),
    ("firstTrailingBit($)", INTEGERS, |_, x| Ok(if x[0] == 0.0 { -1.0 } else { word(x[0]).trailing_zeros().into() })),
    ("firstLeadingBit($)", INTEGERS, |_, x| Ok(word(x[0].max(-1.0 - x[0])).checked_ilog2().map_or(-1.0, f64::from))),
    ("extractBits($, 3, 6)", INTEGERS, |kind, x| {
        Ok(if kind == Int { (word(x[0]).cast_signed() << 23 >> 26).into() } else { (word(x[0]) >> 3 & 63).into() })
    }),
    ("insertBits($, $, 28, 4)", INTEGERS, |_, x| Ok((word(x[0]) & 0x0fff_ffff | word(x[1]) << 28).into())),
    ("floor($)", &[Float], |_, x| Ok(x[0].floor())),
    ("ceil($)", &[Float], |_, x| Ok(x[0].ceil())),
    ("trunc($)", &[Float], |_, x| Ok(x[0].trunc())),
    ("round($)", &[Float], |_, x| Ok(x[0].round_ties_even())),
    ("fract($)", &[Float], |_, x| Ok(x[0] - x[0].floor())),
    ("modf($).fract", &[Float], |_, x| Ok(x[0].fract())),
    ("modf($).whole", &[Float], |_, x| Ok(x[0].trunc())),
    ("saturate($)", &[Float], |_, x| Ok(x[0].clamp(0.0, 1.0))),
    ("step($, $)", &[Float], |_, x| Ok((x[0] <= x[1]).into())),
    ("fma($, $, $)", &[Float], |_, x| Ok(x[0] * x[1] + x[2])),
    ("mix($, $, 0.25)", &[Float], |_, x| Ok(x[0] * 0.75 + x[1] * 0.25)),
];

const COMPARISONS: &[(&str, Scalar)] = &[
    ("($ == $)", |_, x| Ok((x[0] == x[1]).into())),
    ("($ != $)", |_, x| Ok((x[0] != x[1]).into())),
    ("($ < $)", |_, x| Ok((x[0] < x[1]).into())),
    ("($ >= $)", |_, x| Ok((x[0] >= x[1]).into())),
];

fn whole(text: impl Into<String>, operands: Vec<Type>, apply: impl Fn(&[Value]) -> Value + 'static) -> Operation {
    Operation { text: text.into(), operands, apply: Box::new(move |values, _| apply(values)) }
}

/// A scalar operand stands for each component.
fn each(text: impl Into<String>, operands: Vec<Type>, scalar: Scalar) -> Operation {
    let (kind, size) = (operands[0].kind, operands.iter().map(|ty| ty.size).max().unwrap_or(1));
    let apply = move |values: &[Value], state: &mut State| {
        let component = |at: usize| {
            let result = scalar(kind, &values.iter().map(|value| value[at % value.len()]).collect::<Vec<_>>());
            state.is_refused_as_constant |= result.is_err();
            result.unwrap_or_else(|at_run_time| at_run_time)
        };
        (0..size).map(component).collect()
    };
    Operation { text: text.into(), operands, apply: Box::new(apply) }
}

/// A vector of smaller parts, of which some may be zero values.
pub fn constructor(generator: &mut Generator, ty: Type) -> Operation {
    let (mut parts, mut left) = (Vec::new(), ty.size);
    while left > 0 {
        let size = generator.rng.usize(1..=left.min(ty.size - 1).max(1));
        parts.push((ty.kind.of(size), left < ty.size && generator.rng.u8(0..4) == 0));
        left -= size;
    }
    generator.rng.shuffle(&mut parts);
    let texts: Vec<_> =
        parts.iter().map(|(ty, is_zero)| if *is_zero { format!("{ty}()") } else { "$".into() }).collect();
    let operands = parts.iter().filter(|(_, is_zero)| !is_zero).map(|(ty, _)| *ty).collect();
    whole(format!("{ty}({})", texts.join(", ")), operands, move |values| {
        let mut values = values.iter();
        parts
            .iter()
            .flat_map(
                |(ty, is_zero)| if *is_zero { vec![0.0; ty.size] } else { values.next().cloned().unwrap_or_default() },
            )
            .collect()
    })
}

pub fn any(generator: &mut Generator, ty: Type) -> Operation {
    let (Type { kind, size }, other, width) = (ty, generator.pick(NUMBERS), generator.rng.usize(2..=4));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    let (uint, columns) = (Uint.of(1), vec!["$"; width].join(", "));
    match (generator.rng.u8(0..24), kind) {
        (0, _) => constructor(generator, ty),
        (1, _) => {
            let picks: Vec<_> = (0..size).map(|_| generator.rng.usize(..width)).collect();
            let text = format!("$.{}", picks.iter().map(|&at| &"xyzw"[at..=at]).collect::<String>());
            whole(text, vec![kind.of(width)], move |values| picks.iter().map(|&at| values[0][at]).collect())
        }
        (2, _) => {
            whole("array($, $, $)[$ % 3]", vec![ty, ty, ty, uint], |values| values[values[3][0] as usize % 3].clone())
        }
        (3, _) if size == 1 => whole(format!("$[$ % {width}]"), vec![kind.of(width), uint], move |values| {
            vec![values[0][values[1][0] as usize % width]]
        }),
        (3, _) => whole(format!("{ty}($)"), vec![kind.of(1)], move |values| values[0].repeat(size)),
        (4, _) => {
            each("select($, $, $)", vec![ty, ty, Bool.of(generator.pick(&[1, size]))], |_, x| Ok(x[x[2] as usize]))
        }
        (5, Uint) if other == Float => each(format!("{ty}($)"), vec![Float.of(size)], |_, x| Ok(x[0].max(0.0))),
        (5, _) => each(format!("{ty}($)"), vec![other.of(size)], |_, x| Ok(x[0])),
        (6, _) => each(format!("{ty}($)"), vec![Bool.of(size)], |_, x| Ok(x[0])),
        (7..14, Bool) => {
            let (text, scalar) = generator.pick(COMPARISONS);
            each(text, vec![other.of(size); 2], scalar)
        }
        (14, Bool) if size == 1 => whole("all($)", vec![Bool.of(width)], |values| vec![values[0].iter().product()]),
        (15, Bool) if size == 1 => whole("any($)", vec![Bool.of(width)], |values| vec![values[0].iter().sum()]),
        (16, Bool) if size == 1 => each("($ && $)", vec![ty; 2], |_, x| Ok(x[0] * x[1])),
        (17, Bool) if size == 1 => each("($ || $)", vec![ty; 2], |_, x| Ok(x[0] + x[1])),
        (7, Int | Uint) => each("($ << $)", vec![ty, Uint.of(size)], |kind, x| {
            let shifted = kind.fit(word(x[0]).wrapping_shl(word(x[1])).into(), &mut State::default());
            if x[1] < 32.0 && shifted == x[0] * x[1].exp2() { Ok(shifted) } else { Err(shifted) }
        }),
        (8, Int | Uint) => each("($ >> $)", vec![ty, Uint.of(size)], |_, x| {
            let shifted = (x[0] as i64 >> (word(x[1]) % 32)) as f64;
            if x[1] < 32.0 { Ok(shifted) } else { Err(shifted) }
        }),
        (9, Int | Uint) => each(format!("bitcast<{ty}>($)"), vec![generator.pick(INTEGERS).of(size)], |_, x| Ok(x[0])),
        (10, Int | Uint) if size == 1 => whole("dot($, $)", vec![kind.of(width); 2], |values| {
            vec![
                values[0]
                    .iter()
                    .zip(&values[1])
                    .fold(0u32, |sum, (&a, &b)| sum.wrapping_add(word(a).wrapping_mul(word(b))))
                    .into(),
            ]
        }),
        (11, Uint) if size == 1 => whole("pack4xI8($)", vec![Int.of(4)], |values| {
            vec![u32::from_le_bytes([0, 1, 2, 3].map(|at| word(values[0][at]) as u8)).into()]
        }),
        (11, Int) if size == 4 => whole("unpack4xI8($)", vec![uint], |values| {
            word(values[0][0]).to_le_bytes().map(|byte| byte.cast_signed().into()).into()
        }),
        (7, Float) if size == 1 => {
            whole("dot($, $)", vec![Float.of(width); 2], move |values| vec![dot(&values[0], &values[1])])
        }
        (7, Float) => {
            let operands = [vec![ty; width], vec![Float.of(width)]].concat();
            whole(format!("(mat{width}x{size}f({columns}) * $)"), operands, move |values| {
                (0..size)
                    .map(|row| (0..width).map(|column| values[column][row] * values[width][column]).sum())
                    .collect()
            })
        }
        (8, Float) if size == 1 => whole("determinant(mat2x2f($, $))", vec![Float.of(2); 2], |it| {
            vec![it[0][0] * it[1][1] - it[0][1] * it[1][0]]
        }),
        (8, Float) => whole(
            format!("transpose(mat{size}x{width}f({}))[1]", vec!["$"; size].join(", ")),
            vec![Float.of(width); size],
            |values| values.iter().map(|column| column[1]).collect(),
        ),
        _ => {
            let fitting: Vec<_> = UNIFORM.iter().filter(|(_, kinds, _)| kinds.contains(&kind)).collect();
            let &(text, _, scalar) = generator.pick(&fitting);
            let mut operands = vec![ty; text.matches('$').count()];
            if ["($ + $)", "($ * $)", "($ / $)", "($ % $)"].contains(&text) && generator.rng.bool() {
                operands[generator.rng.usize(..2)].size = 1;
            }
            each(text, operands, scalar)
        }
    }
}
