//! Adding expressions and statements to a function.

use super::{Expr, Global, Ty, add_type, walk};
use crate::Result;
use naga::{
    AddressSpace, AtomicFunction, BinaryOperator as Op, Block, Expression, Function, Handle, Literal, LocalVariable,
    MathFunction, Module, PredeclaredType, Range, Scalar, Span, Statement, SwizzleComponent, TypeInner, UnaryOperator,
    VectorSize,
    proc::{ResolveContext, TypeResolution},
};

/// A function in the making, which knows the type of each of its expressions.
pub(crate) struct Builder<'m> {
    pub module: &'m mut Module,
    pub function: Function,
    /// What is added is said to come from here.
    pub span: Span,
    /// The innermost block so far.
    block: Block,
    types: Vec<TypeResolution>,
}

/// A scalar, or a vector of `size` of them.
pub(crate) fn shaped(size: Option<VectorSize>, scalar: Scalar) -> TypeInner {
    size.map_or(TypeInner::Scalar(scalar), |size| TypeInner::Vector { size, scalar })
}

/// Types.
impl<'m> Builder<'m> {
    /// `function` has its name, arguments and result, and no code.
    pub fn new(module: &'m mut Module, function: Function) -> Self {
        Self { module, function, span: Span::UNDEFINED, block: Block::new(), types: Vec::new() }
    }

    /// For more code in a function that has some, which its values cannot take part in. Its body must be taken out first.
    pub fn beside(module: &'m mut Module, function: Function) -> Self {
        let types = vec![TypeResolution::Value(TypeInner::Scalar(Scalar::BOOL)); function.expressions.len()];
        Self { types, ..Self::new(module, function) }
    }

    pub fn finish(self) -> Function {
        Function { body: self.block, ..self.function }
    }

    pub fn vector_size(count: u32) -> Option<VectorSize> {
        [VectorSize::Bi, VectorSize::Tri, VectorSize::Quad].into_iter().find(|&size| size as u32 == count)
    }

    pub fn ty(&mut self, inner: TypeInner) -> Ty {
        add_type(self.module, inner)
    }

    pub fn type_of(&self, value: Expr) -> &TypeInner {
        self.types[value.index()].inner_with(&self.module.types)
    }

    pub fn type_handle(&mut self, value: Expr) -> Ty {
        self.register(self.types[value.index()].clone())
    }

    /// The size and scalar of a scalar or vector. Anything else counts as a `bool`, which validation then refuses.
    pub fn shape(&self, value: Expr) -> (Option<VectorSize>, Scalar) {
        self.type_of(value).vector_size_and_scalar().unwrap_or((None, Scalar::BOOL))
    }

    /// The type of a value, or of what a pointer points to.
    pub fn pointee(&mut self, value: Expr) -> Ty {
        match self.type_of(value).pointer_base_type() {
            Some(pointee) => self.register(pointee),
            None => self.type_handle(value),
        }
    }

    pub fn space(&self, pointer: Expr) -> Option<AddressSpace> {
        self.type_of(pointer).pointer_space()
    }

    fn register(&mut self, ty: TypeResolution) -> Ty {
        match ty {
            TypeResolution::Handle(handle) => handle,
            TypeResolution::Value(inner) => self.ty(inner),
        }
    }
}

/// Expressions.
impl Builder<'_> {
    /// Adds an expression that no `Emit` covers.
    fn append(&mut self, expression: Expression) -> Expr {
        let context =
            ResolveContext::with_locals(self.module, &self.function.local_variables, &self.function.arguments);
        // Validation says what is wrong with one that has no type.
        let ty = context.resolve(&expression, |operand| Ok(&self.types[operand.index()]));
        self.types.push(ty.unwrap_or(TypeResolution::Value(TypeInner::Scalar(Scalar::BOOL))));
        self.function.expressions.append(expression, self.span)
    }

    /// Adds an expression, evaluated here.
    pub fn add(&mut self, expression: Expression) -> Expr {
        let is_emitted = !expression.needs_pre_emit();
        let value = self.append(expression);
        if is_emitted {
            match self.block.last_mut() {
                Some(Statement::Emit(range)) if range.index_range().end as usize == value.index() => {
                    let all = range.index_range().start..value.index() as u32 + 1;
                    *range = Range::from_index_range(all, &self.function.expressions);
                }
                _ => self.push(Statement::Emit(Range::new_from_bounds(value, value))),
            }
        }
        value
    }

    /// Makes a writer of text keep a value in a variable.
    pub fn name(&mut self, value: Expr, name: &str) -> Expr {
        self.function.named_expressions.insert(value, name.into());
        value
    }

    pub fn uint(&mut self, value: u32) -> Expr {
        self.literal(None, Literal::U32(value))
    }

    pub fn literal(&mut self, size: Option<VectorSize>, literal: Literal) -> Expr {
        let value = self.add(Expression::Literal(literal));
        size.map_or(value, |size| self.add(Expression::Splat { size, value }))
    }

    pub fn zero(&mut self, ty: Ty) -> Expr {
        let shape = self.module.types[ty].inner.vector_size_and_scalar();
        match shape.and_then(|(size, scalar)| Some((size, Literal::zero(scalar)?))) {
            Some((size, zero)) => self.literal(size, zero),
            None => self.add(Expression::ZeroValue(ty)),
        }
    }

    pub fn not(&mut self, expr: Expr) -> Expr {
        self.add(Expression::Unary { op: UnaryOperator::LogicalNot, expr })
    }

    pub fn binary(&mut self, left: Expr, op: Op, right: Expr) -> Expr {
        self.add(Expression::Binary { op, left, right })
    }

    /// An operation whose right side is a literal of the left side's shape.
    pub fn with(&mut self, left: Expr, op: Op, right: Literal) -> Expr {
        let right = self.literal(self.shape(left).0, right);
        self.binary(left, op, right)
    }

    pub fn with_uint(&mut self, left: Expr, op: Op, right: u32) -> Expr {
        self.with(left, op, Literal::U32(right))
    }

    pub fn select(&mut self, condition: Expr, accept: Expr, reject: Expr) -> Expr {
        self.add(Expression::Select { condition, accept, reject })
    }

    pub fn math(&mut self, fun: MathFunction, arg: Expr, rest: &[Expr]) -> Expr {
        let [arg1, arg2, arg3] = [0, 1, 2].map(|index| rest.get(index).copied());
        self.add(Expression::Math { fun, arg, arg1, arg2, arg3 })
    }

    pub fn convert(&mut self, expr: Expr, target: Scalar) -> Expr {
        if self.shape(expr).1 == target { expr } else { self.add(Expression::As { expr, target }) }
    }

    /// The same bits, in a scalar or vector of `scalar`.
    pub fn bitcast(&mut self, expr: Expr, scalar: Scalar) -> Expr {
        let (size, own) = self.shape(expr);
        if own == scalar {
            return expr;
        }
        let ty = self.ty(shaped(size, scalar));
        self.add(Expression::Bitcast { expr, ty })
    }

    pub fn part(&mut self, base: Expr, index: u32) -> Expr {
        self.add(Expression::AccessIndex { base, index })
    }

    pub fn element(&mut self, base: Expr, index: Expr) -> Expr {
        self.add(Expression::Access { base, index })
    }

    pub fn compose(&mut self, ty: Ty, components: Vec<Expr>) -> Expr {
        self.add(Expression::Compose { ty, components })
    }

    /// A vector of these scalars, or the only one.
    pub fn vector(&mut self, components: Vec<Expr>) -> Expr {
        let ty = match components[..] {
            [only] => return only,
            [first, ..] => shaped(Self::vector_size(components.len() as u32), self.shape(first).1),
            [] => TypeInner::Scalar(Scalar::BOOL),
        };
        let ty = self.ty(ty);
        self.compose(ty, components)
    }

    /// The scalars of a scalar or vector.
    pub fn components(&mut self, value: Expr) -> Vec<Expr> {
        self.shape(value).0.map_or(vec![value], |size| (0..size as u32).map(|index| self.part(value, index)).collect())
    }

    /// `count` components of a vector, from the `first` on.
    pub fn slice(&mut self, vector: Expr, first: u32, count: u32) -> Expr {
        let pattern = [0, 1, 2, 3].map(|place| SwizzleComponent::from_index((first + place).min(3)));
        match Self::vector_size(count) {
            size if size == self.shape(vector).0 && first == 0 => vector,
            Some(size) => self.add(Expression::Swizzle { size, vector, pattern }),
            None => self.part(vector, first),
        }
    }

    /// A scalar or vector, cut to `count` components or filled up from (0, 0, 0, 1).
    pub fn resize(&mut self, value: Expr, count: u32) -> Expr {
        let (size, scalar) = self.shape(value);
        let own = size.map_or(1, u32::from);
        if own >= count {
            return self.slice(value, 0, count);
        }
        let mut components = self.components(value);
        let filling = (own..count).filter_map(|place| Literal::new((place == 3).into(), scalar));
        components.extend(filling.map(|literal| self.literal(None, literal)));
        self.vector(components)
    }

    /// The coordinates of `textureSampleBaseClampToEdge`.
    pub fn inside_edge_texels(&mut self, image: Expr, coordinate: Expr) -> Expr {
        let size = self.add(Expression::ImageQuery { image, query: naga::ImageQuery::Size { level: None } });
        let size = self.convert(size, Scalar::F32);
        let [half, one] = [0.5, 1.0].map(|value| self.literal(Some(VectorSize::Bi), Literal::F32(value)));
        let low = self.binary(half, Op::Divide, size);
        let high = self.binary(one, Op::Subtract, low);
        self.math(MathFunction::Clamp, coordinate, &[low, high])
    }

    pub fn global(&mut self, variable: Global) -> Expr {
        self.add(Expression::GlobalVariable(variable))
    }

    /// A pointer to a new local variable.
    pub fn local(&mut self, name: &str, ty: Ty) -> Expr {
        let local = LocalVariable { name: Some(name.into()), ty, init: None };
        let local = self.function.local_variables.append(local, self.span);
        self.add(Expression::LocalVariable(local))
    }

    /// A pointer to a new local variable that holds `value`.
    pub fn hold(&mut self, name: &str, value: Expr) -> Expr {
        let ty = self.type_handle(value);
        let pointer = self.local(name, ty);
        self.store(pointer, value);
        pointer
    }

    /// A pointer to a new local variable that is false.
    pub fn flag(&mut self, name: &str) -> Expr {
        let no = self.literal(None, Literal::Bool(false));
        self.hold(name, no)
    }

    pub fn load(&mut self, pointer: Expr) -> Expr {
        self.add(Expression::Load { pointer })
    }

    pub fn path(&self, pointer: Expr) -> (Expr, Vec<Expr>) {
        super::walk::path(&self.function, pointer)
    }
}

/// Statements.
impl Builder<'_> {
    pub fn push(&mut self, statement: Statement) {
        self.block.push(statement, self.span);
    }

    pub fn extend(&mut self, block: Block) {
        self.block.extend_block(block);
    }

    /// Adds a statement with a new result, if it has one, in place of the one that it names.
    pub fn perform(&mut self, mut statement: Statement) -> Option<Expr> {
        let outcome = match &mut statement {
            Statement::Call { function, result, .. } => {
                let returns = self.module.functions[*function].result.is_some();
                *result = returns.then(|| self.append(Expression::CallResult(*function)));
                *result
            }
            Statement::Atomic { fun, value, result: Some(result), .. } => {
                let comparison = matches!(fun, AtomicFunction::Exchange { compare: Some(_) });
                let pair = PredeclaredType::AtomicCompareExchangeWeakResult(self.shape(*value).1);
                let ty =
                    if comparison { self.module.generate_predeclared_type(pair) } else { self.type_handle(*value) };
                *result = self.append(Expression::AtomicResult { ty, comparison });
                Some(*result)
            }
            Statement::WorkGroupUniformLoad { pointer, result } => {
                let mut ty = self.pointee(*pointer);
                if let TypeInner::Atomic(scalar) = self.module.types[ty].inner {
                    ty = self.ty(TypeInner::Scalar(scalar));
                }
                *result = self.append(Expression::WorkGroupUniformLoadResult { ty });
                Some(*result)
            }
            Statement::RayQuery { fun: naga::RayQueryFunction::Proceed { result }, .. } => {
                *result = self.append(Expression::RayQueryProceedResult);
                Some(*result)
            }
            Statement::SubgroupBallot { result, .. } => {
                *result = self.append(Expression::SubgroupBallotResult);
                Some(*result)
            }
            Statement::SubgroupBallotFindBit { result, .. } => {
                let ty = self.ty(TypeInner::Scalar(Scalar::U32));
                *result = self.append(Expression::SubgroupOperationResult { ty });
                Some(*result)
            }
            Statement::SubgroupGather { argument, result, .. }
            | Statement::SubgroupCollectiveOperation { argument, result, .. } => {
                let ty = self.type_handle(*argument);
                *result = self.append(Expression::SubgroupOperationResult { ty });
                Some(*result)
            }
            _ => None,
        };
        self.push(statement);
        outcome
    }

    pub fn call(&mut self, function: Handle<Function>, arguments: Vec<Expr>) -> Option<Expr> {
        self.perform(Statement::Call { function, arguments, result: None })
    }

    pub fn atomic(&mut self, pointer: Expr, fun: AtomicFunction, value: Expr) -> Expr {
        self.perform(Statement::Atomic { pointer, fun, value, result: Some(value) }).unwrap_or(value)
    }

    pub fn store(&mut self, pointer: Expr, value: Expr) {
        self.push(Statement::Store { pointer, value });
    }

    pub fn raise(&mut self, flag: Expr) {
        let yes = self.literal(None, Literal::Bool(true));
        self.store(flag, yes);
    }

    /// Adds a statement, with what `fill` adds for each of its blocks in place of that.
    pub fn push_with_blocks(&mut self, mut statement: Statement, mut fill: impl FnMut(&mut Self, Block)) {
        for block in walk::blocks_mut(&mut statement) {
            let outer = self.enter();
            fill(self, std::mem::take(block));
            *block = self.leave(outer);
        }
        self.push(statement);
    }

    /// Ends the function with a value that nobody reads.
    pub fn return_zero(&mut self) {
        let value = self.function.result.as_ref().map(|result| result.ty).map(|ty| self.zero(ty));
        self.push(Statement::Return { value });
    }

    /// As [`Self::return_zero`], unless the function already ends in a `return`.
    pub fn ensure_return(&mut self) {
        if !self.has_returned() {
            self.return_zero();
        }
    }

    pub fn has_returned(&self) -> bool {
        matches!(self.block.last(), Some(Statement::Return { .. }))
    }

    /// Starts a block, and gives the one around it, which [`Self::leave`] takes back.
    pub fn enter(&mut self) -> Block {
        std::mem::take(&mut self.block)
    }

    pub fn leave(&mut self, outer: Block) -> Block {
        std::mem::replace(&mut self.block, outer)
    }

    /// Adds what `fill` adds, under a condition.
    pub fn when<T>(&mut self, condition: Expr, fill: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.enter();
        let outcome = fill(self);
        let accept = self.leave(outer);
        self.push(Statement::If { condition, accept, reject: Block::new() });
        outcome
    }

    /// Adds a loop that runs `each` for `start`, `start + step` and so on, below `end`.
    pub fn repeat(
        &mut self,
        start: Expr,
        step: u32,
        end: u32,
        each: impl FnOnce(&mut Self, Expr) -> Result<()>,
    ) -> Result<()> {
        let (counter, outer) = (self.hold("index", start), self.enter());
        let index = self.load(counter);
        let is_done = self.with_uint(index, Op::GreaterEqual, end);
        self.when(is_done, |this| this.push(Statement::Break));
        each(self, index)?;
        let next = self.with_uint(index, Op::Add, step);
        self.store(counter, next);
        let body = self.leave(outer);
        self.push(Statement::Loop { body, continuing: Block::new(), break_if: None });
        Ok(())
    }

    /// A built-in input of the entry point. It may be declared only once, so one that is there is reused.
    pub fn built_in(&mut self, built_in: naga::BuiltIn, ty: TypeInner) -> Expr {
        let binding = Some(naga::Binding::BuiltIn(built_in));
        for (place, argument) in (0..).zip(self.function.arguments.clone()) {
            let member = match &self.module.types[argument.ty].inner {
                TypeInner::Struct { members, .. } => members.iter().position(|member| member.binding == binding),
                _ => None,
            };
            if member.is_some() || argument.binding == binding {
                let whole = self.add(Expression::FunctionArgument(place));
                return member.map_or(whole, |member| self.part(whole, member as u32));
            }
        }
        let ty = self.ty(ty);
        self.argument("built_in", ty, binding)
    }

    /// Adds an argument.
    pub fn argument(&mut self, name: &str, ty: Ty, binding: Option<naga::Binding>) -> Expr {
        self.function.arguments.push(naga::FunctionArgument { name: Some(name.into()), ty, binding });
        self.add(Expression::FunctionArgument(self.function.arguments.len() as u32 - 1))
    }
}
