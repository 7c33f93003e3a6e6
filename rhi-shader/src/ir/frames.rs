//! Where a stage's arrays lie if they share one run of words, as on a stack. Nothing recurses, so each place is fixed.
//!
//! The host's limit is the length of that run, and the HLSL writer makes it where arrays would not fit otherwise.

use super::{Expr, Ty, walk};
use naga::{
    AddressSpace, ArraySize, Block, Expression, FastHashMap, Function, Module, Statement, StorageAccess, TypeInner,
    valid::{FunctionInfo, ModuleInfo},
};

/// For each type, its words with no padding, and whether it is or holds an array.
pub(crate) struct Sizes(Vec<(u32, bool)>);

impl Sizes {
    pub fn of(module: &Module) -> Self {
        let mut sizes = Self(Vec::with_capacity(module.types.len()));
        for (_, ty) in module.types.iter() {
            sizes.0.push(sizes.measure(&ty.inner));
        }
        sizes
    }

    fn measure(&self, ty: &TypeInner) -> (u32, bool) {
        match *ty {
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                (self.words(base).saturating_mul(count.get()), true)
            }
            TypeInner::Struct { ref members, .. } => {
                let parts = members.iter().map(|member| self.0[member.ty.index()]);
                parts.fold((0u32, false), |all, part| (all.0.saturating_add(part.0), all.1 || part.1))
            }
            TypeInner::Matrix { columns, rows, .. } => (columns as u32 * rows as u32, false),
            TypeInner::Pointer { .. } | TypeInner::ValuePointer { .. } => (0, false),
            ref other => {
                let scalar = other.scalar().map_or(0, |scalar| u32::from(scalar.width).div_ceil(4));
                (scalar * other.components().unwrap_or(1), false)
            }
        }
    }

    /// The words of a type that need not be the module's, though its parts are.
    pub fn of_any(&self, ty: &TypeInner) -> u32 {
        self.measure(ty).0
    }

    /// The same for a type that holds no array.
    pub fn plain(&self, ty: &TypeInner) -> Option<u32> {
        Some(self.measure(ty)).filter(|(_, holds_array)| !holds_array).map(|(words, _)| words)
    }

    pub fn words(&self, ty: Ty) -> u32 {
        self.0[ty.index()].0
    }

    /// The words of a type that is or holds an array.
    pub fn array(&self, ty: Ty) -> Option<u32> {
        self.0.get(ty.index()).filter(|(_, holds_array)| *holds_array).map(|&(words, _)| words)
    }
}

/// The registers that a type takes if no two scalars or vectors share one. A matrix counts as one.
pub(crate) fn registers(module: &Module, ty: Ty) -> u32 {
    match module.types[ty].inner {
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            registers(module, base).saturating_mul(count.get())
        }
        TypeInner::Struct { ref members, .. } => {
            members.iter().fold(0, |sum, member| sum.saturating_add(registers(module, member.ty)))
        }
        _ => 1,
    }
}

/// The first word of each array of one function. They lie after those of all that it calls.
#[derive(Default)]
#[cfg_attr(not(feature = "hlsl-out"), expect(dead_code))]
pub(crate) struct Frame {
    /// The words of its variables, which are whole rows of four.
    pub variables: std::ops::Range<u32>,
    pub locals: Vec<Option<u32>>,
    /// The caller copies those that are passed by value to here.
    pub arguments: Vec<Option<u32>>,
    pub result: Option<(u32, Ty)>,
    /// The values that need a copy of their own. Any other is read from what it was made of.
    pub values: FastHashMap<Expr, u32>,
    pub end: u32,
}

/// The frames of [`super::functions`].
pub(crate) fn frames(module: &Module, info: &ModuleInfo, sizes: &Sizes) -> Vec<Frame> {
    let mut frames = Vec::<Frame>::new();
    for (function, info) in super::functions(module).zip(super::function_infos(module, info)) {
        let mut start = 0;
        walk::statements(&function.body, &mut |statement| {
            if let Statement::Call { function, .. } = statement {
                start = start.max(frames[function.index()].end);
            }
        });
        let mut end = start;
        let mut place = |ty| sizes.array(ty).map(|words| take(&mut end, words));
        let arguments = function.arguments.iter().map(|argument| place(argument.ty)).collect();
        let result = function.result.as_ref().and_then(|result| Some((place(result.ty)?, result.ty)));
        let first = end;
        let place = |(_, local): (_, &naga::LocalVariable)| sizes.array(local.ty).map(|words| take(&mut end, words));
        let locals = function.local_variables.iter().map(place).collect();
        let mut stack = Stack { needs: needs(module, function, info, sizes), top: end, end, ..Default::default() };
        stack.walk(&function.body);
        frames.push(Frame { variables: first..end, locals, arguments, result, values: stack.places, end: stack.end });
    }
    frames
}

/// Gives `end`, and moves it past whole rows for so many words.
pub(crate) fn take(end: &mut u32, words: u32) -> u32 {
    std::mem::replace(end, end.saturating_add(words.saturating_add(3) & !3))
}

/// Time is counted in statements other than `Emit`, so nothing is written between two events of one time.
#[derive(Clone, Copy, Default)]
struct Life {
    made: u32,
    last_used: u32,
    /// Whether it is used while memory changes: as a part of a value that is being stored, or as an argument.
    is_part: bool,
    is_argument: bool,
    is_indexed: bool,
}

/// For each value that needs a copy, its words and when it is last used.
fn needs(module: &Module, function: &Function, info: &FunctionInfo, sizes: &Sizes) -> FastHashMap<Expr, (u32, u32)> {
    let words = |value: Expr| sizes.array(info[value].ty.handle()?);
    let (mut lives, mut now) = (vec![Life::default(); function.expressions.len()], 0);
    walk::statements(&function.body, &mut |statement| match statement {
        Statement::Emit(values) => values.clone().for_each(|value| lives[value.index()].made = now),
        _ => {
            walk::inputs(statement, |input| {
                let life = &mut lives[input.index()];
                life.last_used = now;
                life.is_argument |= matches!(statement, Statement::Call { .. });
            });
            now += 1;
            walk::result(statement).into_iter().for_each(|result| lives[result.index()].made = now);
        }
    });
    let mut needs = FastHashMap::default();
    for (value, expression) in function.expressions.iter().rev() {
        let (life, size) = (lives[value.index()], words(value));
        let is_passing = life.last_used <= life.made && !life.is_part;
        let needs_copy = match *expression {
            Expression::Compose { .. } => life.is_indexed,
            Expression::Load { pointer } => {
                !is_passing && info[pointer].ty.inner_with(&module.types).pointer_space().is_some_and(can_change)
            }
            // The next call's frame may lie where the result does.
            Expression::CallResult(_) => !is_passing || life.is_argument,
            Expression::WorkGroupUniformLoadResult { .. } => true,
            _ => false,
        };
        needs.extend(size.filter(|_| needs_copy).map(|size| (value, (size, life.last_used))));
        let is_view = size.is_some() && !needs_copy;
        walk::operands(expression, |operand| {
            let source = &mut lives[operand.index()];
            source.last_used = source.last_used.max(if is_view { life.last_used } else { life.made });
            source.is_indexed |= matches!(expression, Expression::Access { .. }) || is_view && life.is_indexed;
            source.is_part |= is_view && (life.is_part || matches!(expression, Expression::Compose { .. }));
            source.is_argument |= is_view && life.is_argument;
        });
    }
    needs
}

fn can_change(space: AddressSpace) -> bool {
    space.access().contains(StorageAccess::STORE)
}

#[derive(Default)]
struct Stack {
    needs: FastHashMap<Expr, (u32, u32)>,
    places: FastHashMap<Expr, u32>,
    /// The values on it, as their first word and when they are last used.
    held: Vec<(u32, u32)>,
    now: u32,
    top: u32,
    end: u32,
}

impl Stack {
    fn push(&mut self, value: Expr) {
        if let Some(&(words, last_used)) = self.needs.get(&value) {
            self.held.push((self.top, last_used));
            self.places.insert(value, take(&mut self.top, words));
            self.end = self.end.max(self.top);
        }
    }

    /// A block leaves the values from outside it alone, since a loop may use them again.
    fn walk(&mut self, block: &Block) {
        let outer = self.held.len();
        for statement in block {
            if let Statement::Emit(values) = statement {
                values.clone().for_each(|value| self.push(value));
                continue;
            }
            self.now += 1;
            walk::blocks(statement).for_each(|block| self.walk(block));
            while let Some(&(start, _)) = self.held[outer..].last().filter(|(_, last_used)| *last_used < self.now) {
                self.top = start;
                self.held.pop();
            }
            walk::result(statement).into_iter().for_each(|result| self.push(result));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Sizes, frames};

    /// How many arrays of 100 words the stage holds at most.
    fn arrays(body: &str) -> u32 {
        let wgsl = format!(
            "alias A = array<u32, 100>;
            @group(0) @binding(0) var<storage> given: A; @group(0) @binding(1) var<storage, read_write> out: A;
            fn work(i: u32) {{ var a: A; a[i] = 1; out[i] = a[1]; }}
            fn first(a: A) -> u32 {{ return a[0]; }}
            fn make() -> A {{ return out; }}
            @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) i: u32) {{ {body} }}"
        );
        let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
        frames(&module, &crate::ir::analyse(&module).unwrap(), &Sizes::of(&module)).last().unwrap().end / 100
    }

    #[test]
    fn only_what_is_alive_together_adds_up() {
        for (body, count) in [
            ("work(i); work(i); out[0] = first(out);", 1),
            ("var a = out; work(i); out = a;", 2),
            ("let a = given; out[i] = 1; out[1] = a[i];", 0),
            ("let a = out; out[1] = a[i];", 0),
            ("let a = out; out[i] = 1; out[1] = a[i]; let b = out; out[i] = 1; out[1] = b[i];", 1),
            ("let a = out; loop { out[1] = a[i]; let b = out; out[i] = 1; if b[i] > 0 { break; } }", 2),
            ("out = make();", 1),
            ("out[0] = first(make());", 2),
            ("out = array(out, out)[i];", 2),
        ] {
            assert_eq!(arrays(body), count, "{body}");
        }
    }
}
