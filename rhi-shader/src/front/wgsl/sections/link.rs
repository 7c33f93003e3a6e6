//! Moving what a section declares into the module of the whole.

use super::section::Section;
use crate::ir::{Expr, Global, Ty, walk};
use naga::{
    ArraySize, Block, Constant, EntryPoint, Expression, FastHashMap, Function, Handle, Module, Override, Span,
    Statement, TypeInner, diagnostic_filter::DiagnosticFilterNode,
};

type Place = Option<std::ops::Range<usize>>;
type Filter = Option<Handle<DiagnosticFilterNode>>;

/// Many sections hold the same declaration, which is known by its place in the text.
#[derive(Default)]
pub(super) struct Whole {
    pub module: Module,
    constants: FastHashMap<Place, Handle<Constant>>,
    overrides: FastHashMap<Place, Handle<Override>>,
    variables: FastHashMap<Place, Global>,
    functions: FastHashMap<String, Handle<Function>>,
}

impl Whole {
    pub fn add_function(&mut self, function: Function, span: Span) {
        let name = function.name.clone().unwrap_or_default();
        self.functions.insert(name, self.module.functions.append(function, span));
    }
}

/// Its methods give the whole's handle for one of the section's.
pub(super) struct Linker<'a> {
    pub whole: &'a mut Whole,
    from: &'a Module,
    section: &'a Section,
    types: Vec<Option<Ty>>,
    values: Vec<Option<Expr>>,
}

impl<'a> Linker<'a> {
    /// Moves everything but functions.
    pub fn new(whole: &'a mut Whole, from: &'a Module, section: &'a Section) -> Self {
        let (types, values) = (vec![None; from.types.len()], vec![None; from.global_expressions.len()]);
        let mut this = Self { whole, from, section, types, values };
        from.types.iter().for_each(|(ty, _)| _ = this.ty(ty));
        from.constants.iter().for_each(|(constant, _)| _ = this.constant(constant));
        from.overrides.iter().for_each(|(constant, _)| _ = this.overridable(constant));
        from.global_variables.iter().for_each(|(variable, _)| _ = this.variable(variable));
        let [desc, hit] =
            [from.special_types.ray_desc, from.special_types.ray_intersection].map(|ty| Some(this.ty(ty?)));
        let special = &mut this.whole.module.special_types;
        (special.ray_desc, special.ray_intersection) = (special.ray_desc.or(desc), special.ray_intersection.or(hit));
        for (kind, &ty) in &from.special_types.predeclared_types {
            let ty = this.ty(ty);
            this.whole.module.special_types.predeclared_types.insert(kind.clone(), ty);
        }
        if this.whole.module.diagnostic_filter_leaf.is_none() {
            this.whole.module.diagnostic_filter_leaf = this.filter(from.diagnostic_filter_leaf);
        }
        this
    }

    fn ty(&mut self, old: Ty) -> Ty {
        if let Some(new) = self.types[old.index()] {
            return new;
        }
        let mut ty = self.from.types[old].clone();
        match &mut ty.inner {
            TypeInner::Pointer { base, .. } => *base = self.ty(*base),
            TypeInner::Array { base, size, .. } | TypeInner::BindingArray { base, size } => {
                *base = self.ty(*base);
                if let ArraySize::Pending(count) = size {
                    *count = self.overridable(*count);
                }
            }
            TypeInner::Struct { members, .. } => members.iter_mut().for_each(|member| member.ty = self.ty(member.ty)),
            _ => {}
        }
        let span = self.section.place(self.from.types.get_span(old));
        *self.types[old.index()].insert(self.whole.module.types.insert(ty, span))
    }

    fn constant(&mut self, old: Handle<Constant>) -> Handle<Constant> {
        let span = self.section.place(self.from.constants.get_span(old));
        if !self.whole.constants.contains_key(&span.to_range()) {
            let mut constant = self.from.constants[old].clone();
            (constant.ty, constant.init) = (self.ty(constant.ty), self.value(constant.init));
            self.whole.constants.insert(span.to_range(), self.whole.module.constants.append(constant, span));
        }
        self.whole.constants[&span.to_range()]
    }

    fn overridable(&mut self, old: Handle<Override>) -> Handle<Override> {
        let span = self.section.place(self.from.overrides.get_span(old));
        if !self.whole.overrides.contains_key(&span.to_range()) {
            let mut constant = self.from.overrides[old].clone();
            (constant.ty, constant.init) = (self.ty(constant.ty), constant.init.map(|init| self.value(init)));
            self.whole.overrides.insert(span.to_range(), self.whole.module.overrides.append(constant, span));
        }
        self.whole.overrides[&span.to_range()]
    }

    fn variable(&mut self, old: Global) -> Global {
        let span = self.section.place(self.from.global_variables.get_span(old));
        if !self.whole.variables.contains_key(&span.to_range()) {
            let mut variable = self.from.global_variables[old].clone();
            (variable.ty, variable.init) = (self.ty(variable.ty), variable.init.map(|init| self.value(init)));
            self.whole.variables.insert(span.to_range(), self.whole.module.global_variables.append(variable, span));
        }
        self.whole.variables[&span.to_range()]
    }

    fn value(&mut self, old: Expr) -> Expr {
        if let Some(new) = self.values[old.index()] {
            return new;
        }
        let mut expression = self.from.global_expressions[old].clone();
        walk::operands_mut(&mut expression, |operand| *operand = self.value(*operand));
        self.relink(&mut expression);
        let span = self.section.place(self.from.global_expressions.get_span(old));
        *self.values[old.index()].insert(self.whole.module.global_expressions.append(expression, span))
    }

    fn filter(&mut self, old: Filter) -> Filter {
        let mut node = self.from.diagnostic_filters[old?].clone();
        node.parent = self.filter(node.parent);
        let span = self.section.place(self.from.diagnostic_filters.get_span(old?));
        Some(self.whole.module.diagnostic_filters.append(node, span))
    }

    /// None if it has not been linked yet, as when functions call each other.
    fn callee(&self, old: Handle<Function>) -> Option<Handle<Function>> {
        self.whole.functions.get(self.from.functions[old].name.as_ref()?).copied()
    }

    fn relink(&mut self, expression: &mut Expression) {
        use Expression as E;
        match expression {
            E::Constant(constant) => *constant = self.constant(*constant),
            E::Override(constant) => *constant = self.overridable(*constant),
            E::GlobalVariable(variable) => *variable = self.variable(*variable),
            E::CallResult(function) => *function = self.callee(*function).unwrap_or(*function),
            E::ZeroValue(ty)
            | E::Compose { ty, .. }
            | E::Bitcast { ty, .. }
            | E::AtomicResult { ty, .. }
            | E::WorkGroupUniformLoadResult { ty }
            | E::SubgroupOperationResult { ty } => *ty = self.ty(*ty),
            _ => {}
        }
    }

    fn relink_block(&self, block: &mut Block) -> Option<()> {
        for (statement, span) in block.span_iter_mut() {
            span.into_iter().for_each(|span| *span = self.section.place(*span));
            if let Statement::Call { function, .. } = statement {
                *function = self.callee(*function)?;
            }
            walk::blocks_mut(statement).into_iter().try_for_each(|inner| self.relink_block(inner))?;
        }
        Some(())
    }

    pub fn function(&mut self, mut function: Function) -> Option<Function> {
        let results = function.result.iter_mut().map(|result| &mut result.ty);
        function.arguments.iter_mut().map(|it| &mut it.ty).chain(results).for_each(|ty| *ty = self.ty(*ty));
        for (_, mut local, span) in function.local_variables.take().drain() {
            local.ty = self.ty(local.ty);
            function.local_variables.append(local, self.section.place(span));
        }
        for (_, mut expression, span) in function.expressions.take().drain() {
            self.relink(&mut expression);
            function.expressions.append(expression, self.section.place(span));
        }
        function.diagnostic_filter_leaf = self.filter(function.diagnostic_filter_leaf);
        self.relink_block(&mut function.body).map(|()| function)
    }

    pub fn entry_point(&mut self, mut entry: EntryPoint) -> Option<EntryPoint> {
        let sizes = entry.workgroup_size_overrides.iter_mut().flatten().flatten();
        sizes.for_each(|size| *size = self.value(*size));
        entry.task_payload = entry.task_payload.map(|payload| self.variable(payload));
        if let Some(mesh) = &mut entry.mesh_info {
            let counts = mesh.max_vertices_override.iter_mut().chain(&mut mesh.max_primitives_override);
            counts.for_each(|count| *count = self.value(*count));
            mesh.vertex_output_type = self.ty(mesh.vertex_output_type);
            mesh.primitive_output_type = self.ty(mesh.primitive_output_type);
            mesh.output_variable = self.variable(mesh.output_variable);
        }
        Some(EntryPoint { function: self.function(entry.function)?, ..entry })
    }
}
