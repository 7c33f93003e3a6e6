//! Functions: on their own, or in the place of their only call.

use super::{
    Frame, Item, Writer,
    uses::Uses,
    value::{Life, Value},
};
use crate::{
    Error, Result,
    ir::{self, Expr, walk},
};
use naga::{
    Function, Handle, Module, Statement, TypeInner,
    proc::{ResolveContext, TypeResolution},
};

/// The blocks and calls that one function may bring into its caller, inside each other.
const MOST_NESTING: usize = 16;

/// What a `return` does.
pub(super) enum Exit {
    Return,
    /// It is the end of a function that is written in its caller, which gets its result in this variable.
    Assign(Option<String>),
    /// It sets the stage's outputs, and `jumps` unless it is the end anyway.
    Stage {
        outputs: Vec<super::interface::Output>,
        jumps: bool,
    },
}

impl<'a> Frame<'a> {
    pub fn new(module: &Module, function: &'a Function) -> Result<Self> {
        let context = ResolveContext::with_locals(module, &function.local_variables, &function.arguments);
        let mut types = Vec::<TypeResolution>::with_capacity(function.expressions.len());
        for (_, expression) in function.expressions.iter() {
            let ty = context.resolve(expression, |operand| Ok(&types[operand.index()]));
            types.push(ty.map_err(|error| Error::untranslatable(&error))?);
        }
        let (uses, values) = (Uses::of_all(module, function), vec![None; types.len()]);
        let (arguments, locals) = Default::default();
        Ok(Self { function, types, uses, values, arguments, locals, exit: Exit::Return, continues: None })
    }
}

/// Whether nothing that could run follows any `return`.
pub(super) fn returns_last(block: &[Statement]) -> bool {
    let Some((last, earlier)) = block.split_last() else { return true };
    let returns = |statement: &Statement| {
        let mut is_return = |it: &Statement| matches!(it, Statement::Return { .. });
        is_return(statement) || walk::blocks(statement).any(|it| walk::any_statement(it, &mut is_return))
    };
    !earlier.iter().any(returns)
        && match last {
            Statement::Return { .. } => true,
            Statement::Block(_) | Statement::If { .. } => walk::blocks(last).all(|it| returns_last(it)),
            other => !returns(other),
        }
}

/// `earlier` has what each function brings into its caller.
fn nesting(block: &[Statement], earlier: &[usize]) -> usize {
    let inside = |statement: &Statement| match statement {
        Statement::Call { function, .. } => earlier[function.index()],
        other => walk::blocks(other).map(|block| nesting(block, earlier)).max().unwrap_or(0),
    };
    1 + block.iter().map(inside).max().unwrap_or(0)
}

impl<'a> Writer<'a> {
    /// The text of those that are not written in their callers.
    pub(super) fn separate_functions(&mut self) -> Result<String> {
        let (module, mut calls) = (self.module, vec![0; self.module.functions.len()]);
        for function in ir::functions(module) {
            walk::statements(&function.body, &mut |statement| {
                if let Statement::Call { function, .. } = statement {
                    calls[function.index()] += 1;
                }
            });
        }
        let (mut text, mut brought) = (String::new(), Vec::new());
        for (handle, function) in module.functions.iter() {
            let nesting = nesting(&function.body, &brought);
            let is_separate = match calls[handle.index()] {
                0 => false,
                1 => nesting > MOST_NESTING || !returns_last(&function.body),
                _ => true,
            };
            brought.push(if is_separate { 0 } else { nesting });
            if is_separate {
                text += &self.separate(handle, function)?;
            }
        }
        Ok(text)
    }

    fn separate(&mut self, handle: Handle<Function>, function: &'a Function) -> Result<String> {
        let (mut parameters, mut arguments) = (Vec::new(), Vec::new());
        for argument in &function.arguments {
            let name = self.new_name(argument.name.as_deref());
            parameters.push(match self.module.types[argument.ty].inner {
                TypeInner::Pointer { base, .. } => format!("inout {}", self.typed(base, &name)?),
                _ => self.typed(argument.ty, &name)?,
            });
            arguments.push(Value::variable(name));
        }
        let result = function.result.as_ref().map_or(Ok("void".into()), |result| self.type_name(result.ty))?;
        self.inside(function, arguments, Exit::Return, |this| {
            this.statements(&function.body)?;
            // Not every compiler sees that the end cannot be reached.
            match function.body.last() {
                Some(Statement::Return { .. }) => Ok(()),
                _ => this.leave(None),
            }
        })?;
        let (name, body) = (self.new_name(function.name.as_deref()), std::mem::take(&mut self.code));
        let text = format!("\n{result} {name}({}) {{\n{body}}}\n", parameters.join(", "));
        self.names.insert(Item::Function(handle), name);
        Ok(text)
    }

    /// Lets `write` write the body of another function.
    fn inside<T>(
        &mut self,
        function: &'a Function,
        arguments: Vec<Value>,
        exit: Exit,
        write: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let outer = std::mem::replace(&mut self.frame, Frame { arguments, exit, ..Frame::new(self.module, function)? });
        self.declare_locals()?;
        let outcome = write(self);
        self.frame = outer;
        outcome
    }

    pub(super) fn declare_locals(&mut self) -> Result<()> {
        for (_, local) in self.frame.function.local_variables.iter() {
            let value = local.init.map(|init| self.get(init)).transpose()?;
            let start = self.start(value, local.ty)?;
            let name = self.new_name(local.name.as_deref());
            let declaration = self.typed(local.ty, &name)?;
            self.line(format_args!("{declaration}{start};"));
            self.frame.locals.push(name);
        }
        Ok(())
    }

    pub(super) fn call(&mut self, callee: Handle<Function>, arguments: &[Expr], result: Option<Expr>) -> Result<()> {
        let mut values = arguments.iter().map(|&argument| self.get(argument)).collect::<Result<Vec<_>>>()?;
        if let Some(name) = self.names.get(&Item::Function(callee)) {
            return self.perform(Value::call(name, &Vec::from_iter(&values)), result);
        }
        // A constant must not reach an index that is out of range and never used, which GLSL would refuse.
        for (&argument, value) in arguments.iter().zip(&mut values) {
            if !(value.is_repeatable() && value.life == Life::Fixed) && self.type_of(argument).pointer_space().is_none()
            {
                *value = self.keep(argument, value)?;
            }
        }
        let function = &self.module.functions[callee];
        let value = match (function.body.split_last(), &function.result) {
            (Some((&Statement::Return { value: Some(value) }, earlier)), _) => {
                let write = |this: &mut Self| this.statements(earlier).and_then(|()| this.get(value));
                Some(self.inside(function, values, Exit::Assign(None), write)?)
            }
            (_, returned) => {
                let mut variable = None;
                if let Some(returned) = returned {
                    let name = variable.insert(self.new_name(function.name.as_deref()));
                    let declaration = self.typed(returned.ty, name)?;
                    self.line(format_args!("{declaration};"));
                }
                self.inside(function, values, Exit::Assign(variable.clone()), |this| this.statements(&function.body))?;
                variable.map(Value::variable)
            }
        };
        match result.zip(value) {
            Some((result, _)) if self.frame.uses[result.index()].count == 0 => Ok(()),
            Some((result, value)) if value.life == Life::Constant => self.perform(value, Some(result)),
            Some((result, value)) => self.define(result, value),
            None => Ok(()),
        }
    }

    /// Evaluates what has an effect here, and keeps its result if that is used.
    pub(super) fn perform(&mut self, call: Value, result: Option<Expr>) -> Result<()> {
        match result.filter(|result| self.frame.uses[result.index()].count > 0) {
            Some(result) => self.frame.values[result.index()] = Some(self.keep(result, &call)?),
            None => self.line(format_args!("{call};")),
        }
        Ok(())
    }

    pub(super) fn leave(&mut self, returned: Option<Expr>) -> Result<()> {
        let value = match (returned, &self.frame.function.result) {
            (Some(value), _) => Some(self.get(value)?),
            (None, result) => result.as_ref().map(|result| self.zero(result.ty)).transpose()?,
        };
        let exit = std::mem::replace(&mut self.frame.exit, Exit::Return);
        match (&exit, value) {
            (Exit::Return, Some(value)) => self.line(format_args!("return {};", value.text)),
            (Exit::Return, None) => self.line("return;"),
            (Exit::Assign(Some(variable)), Some(value)) => self.line(format_args!("{variable} = {};", value.text)),
            (Exit::Assign(_), _) => {}
            (Exit::Stage { outputs, jumps }, value) => {
                value.map_or(Ok(()), |value| self.set_outputs(outputs, value))?;
                jumps.then(|| self.line("return;"));
            }
        }
        self.frame.exit = exit;
        Ok(())
    }
}
