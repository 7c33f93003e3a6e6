//! Which variables a derivative may depend on. The order of statements and the parts of a variable are not told apart, so
//! it finds too many rather than too few.

use super::{Expr, Global, walk};
use naga::{
    AddressSpace, Block, Expression, FastHashMap, FastHashSet, Function, Handle, ImageClass, Module, Statement,
    StorageAccess, TypeInner, valid::FunctionInfo,
};

/// Those with a first number are of the function with that index. The entry point comes after the last.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Derivatives,
    Global(Global),
    Value(usize, Expr),
    Local(usize, usize),
    Argument(usize, usize),
    Result(usize),
    /// Whether a function runs. With a second number above 0, all that one statement depends on.
    Control(usize, usize),
}

/// How one node needs another.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    Within,
    /// What a call gives needs the callee. It needs that call's arguments too, so no other call's count from there on.
    IntoCallee,
    ToCallers,
}

type Needs = FastHashMap<Node, Vec<(Node, Edge)>>;

/// Of one entry point, in a module whose calls and operands exist.
pub(crate) fn sources(module: &Module, entry: &Function) -> FastHashSet<Global> {
    let (mut needs, mut seen) = (Needs::default(), FastHashSet::default());
    let mut left = vec![(module.functions.len(), entry)];
    while let Some((index, function)) = left.pop() {
        let pointers = walk::pointers(module, function);
        let mut graph = Graph { function, index, pointers, controls: 0, needs: &mut needs, callees: Vec::new() };
        graph.values();
        graph.block(&function.body, Node::Control(index, 0), Node::Control(index, 0));
        let new = graph.callees.into_iter().filter(|&callee| seen.insert(callee));
        left.extend(new.map(|callee| (callee.index(), &module.functions[callee])));
    }
    let (mut left, mut seen) = (vec![(Node::Derivatives, true)], FastHashSet::default());
    while let Some((node, reaches_callers)) = left.pop() {
        // Any call may have written a global variable.
        let reaches_callers = reaches_callers || matches!(node, Node::Global(_));
        if seen.insert((node, reaches_callers)) {
            let next = needs.get(&node).into_iter().flatten().filter(|it| reaches_callers || it.1 != Edge::ToCallers);
            left.extend(next.map(|&(node, edge)| (node, reaches_callers && edge != Edge::IntoCallee)));
        }
    }
    seen.into_iter().filter_map(|(node, _)| if let Node::Global(global) = node { Some(global) } else { None }).collect()
}

pub(crate) fn depend_on_writable_memory(module: &Module, entry: &Function, info: &FunctionInfo) -> bool {
    let is_read_and_writable = |global: Global| {
        let variable = &module.global_variables[global];
        let access = match (variable.space, &module.types[variable.ty].inner) {
            (AddressSpace::Storage { access }, _) => access,
            (_, &TypeInner::Image { class: ImageClass::Storage { access, .. }, .. }) => access,
            _ => return false,
        };
        !info[global].is_empty() && access.contains(StorageAccess::LOAD) && access != StorageAccess::LOAD
    };
    module.global_variables.iter().any(|(global, _)| is_read_and_writable(global))
        && sources(module, entry).into_iter().any(is_read_and_writable)
}

struct Graph<'a> {
    function: &'a Function,
    index: usize,
    pointers: Vec<bool>,
    controls: usize,
    needs: &'a mut Needs,
    callees: Vec<Handle<Function>>,
}

impl Graph<'_> {
    fn add(&mut self, node: Node, needed: impl IntoIterator<Item = Node>) {
        self.link(node, Edge::Within, needed);
    }

    fn link(&mut self, node: Node, edge: Edge, needed: impl IntoIterator<Item = Node>) {
        self.needs.entry(node).or_default().extend(needed.into_iter().map(|needed| (needed, edge)));
    }

    fn node(&self, value: Expr) -> Node {
        match self.function.expressions[value] {
            Expression::GlobalVariable(global) => Node::Global(global),
            Expression::LocalVariable(local) => Node::Local(self.index, local.index()),
            Expression::FunctionArgument(place) => Node::Argument(self.index, place as usize),
            _ => Node::Value(self.index, value),
        }
    }

    fn variable(&self, pointer: Expr) -> Node {
        self.node(walk::path(self.function, pointer).0)
    }

    fn values(&mut self) {
        let is_size = |it: &Expression| matches!(it, Expression::ArrayLength(_) | Expression::ImageQuery { .. });
        for (value, expression) in self.function.expressions.iter().filter(|(_, it)| !is_size(it)) {
            walk::operands(expression, |operand| self.add(self.node(value), [self.node(operand)]));
        }
    }

    /// `round` is the control of the loop or switch around the block.
    fn block(&mut self, block: &Block, control: Node, round: Node) {
        for statement in block {
            match *statement {
                Statement::Emit(ref values) => {
                    for value in values.clone().filter(|&it| walk::takes_derivatives(&self.function.expressions[it])) {
                        self.add(Node::Derivatives, [Node::Value(self.index, value), control]);
                    }
                }
                Statement::Store { pointer, value } => {
                    self.add(self.variable(pointer), [self.node(pointer), self.node(value), control])
                }
                Statement::Call { function, ref arguments, result } => self.call(function, arguments, result, control),
                Statement::Return { value } => {
                    self.add(
                        Node::Result(self.index),
                        value.map(|value| self.node(value)).into_iter().chain([control]),
                    );
                    // It decides whether the rest runs.
                    self.add(Node::Control(self.index, 0), [control]);
                }
                Statement::Break | Statement::Continue => self.add(round, [control]),
                _ => {
                    self.controls += 1;
                    let inner = Node::Control(self.index, self.controls);
                    self.add(inner, [control]);
                    walk::inputs(statement, |input| self.add(inner, [self.node(input)]));
                    walk::result(statement).into_iter().for_each(|result| self.add(self.node(result), [inner]));
                    let is_left = matches!(statement, Statement::Loop { .. } | Statement::Switch { .. });
                    walk::blocks(statement).for_each(|it| self.block(it, inner, if is_left { inner } else { round }));
                }
            }
        }
    }

    fn call(&mut self, callee: Handle<Function>, arguments: &[Expr], result: Option<Expr>, control: Node) {
        self.callees.push(callee);
        self.controls += 1;
        let (callee, call) = (callee.index(), Node::Control(self.index, self.controls));
        self.add(call, [control]);
        self.link(Node::Control(callee, 0), Edge::ToCallers, [control]);
        for (place, &given) in arguments.iter().enumerate() {
            self.add(call, [self.node(given)]);
            self.link(Node::Argument(callee, place), Edge::ToCallers, [self.node(given)]);
            if self.pointers[given.index()] {
                self.add(self.variable(given), [call]);
                self.link(self.variable(given), Edge::IntoCallee, [Node::Argument(callee, place)]);
            }
        }
        if let Some(result) = result {
            self.add(self.node(result), [call]);
            self.link(self.node(result), Edge::IntoCallee, [Node::Result(callee)]);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_variable_reaches_a_derivative_through_values_calls_and_conditions() {
        for (body, is_found) in [
            ("x = dpdx(at.x * given);", true),
            ("put(&x); x = dpdx(x);", true),
            ("x = dpdx(twice(given));", true),
            ("if given > 0 { x = 1; } x = dpdx(x);", true),
            ("if given > 0 { return 0; } x = dpdx(at.x);", true),
            ("loop { if x > given { break; } x += 1; } x = dpdx(x);", true),
            ("x = slope(twice(given));", true),
            ("keep(given); x = dpdx(kept());", true),
            ("x = dpdx(at.x * f32(arrayLength(&list))) * list[0];", false),
            ("x = dpdx(twice(at.x)) * given;", false),
            ("x = dpdx(twice(at.x)) * twice(given);", false),
            ("put(&x); if given > 0 { x += 1; } x += dpdx(at.x);", false),
        ] {
            let wgsl = format!(
                "@group(0) @binding(0) var<storage> given: f32; @group(0) @binding(1) var<storage> list: array<f32>;
                fn put(to: ptr<function, f32>) {{ *to = given; }} fn twice(x: f32) -> f32 {{ return x * 2; }}
                var<private> held: f32; fn keep(x: f32) {{ held = x; }} fn kept() -> f32 {{ return held; }}
                fn slope(x: f32) -> f32 {{ return dpdx(x); }} @fragment fn other() {{ _ = slope(given); }}
                @fragment fn main(@builtin(position) at: vec4f) -> @location(0) f32 {{ var x = 0.0; {body} return x; }}"
            );
            let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            let sources = super::sources(&module, &module.entry_points[1].function);
            assert_eq!(sources.iter().any(|&it| module.global_variables[it].binding.is_some()), is_found, "{body}");
        }
    }
}
