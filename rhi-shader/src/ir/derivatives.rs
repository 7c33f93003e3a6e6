//! Which variables a derivative may depend on. The order of statements and the parts of a variable are not told apart, so
//! it finds too many rather than too few.

use super::{Expr, Global, functions, walk};
use naga::{Block, Expression, FastHashMap, FastHashSet, Function, Module, Statement};

/// Those with a first number are of that one of [`functions`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Derivatives,
    Global(Global),
    Value(usize, Expr),
    Local(usize, usize),
    Argument(usize, usize),
    Result(usize),
    /// Whether a function, or with a second number above 0 a statement's blocks, run.
    Control(usize, usize),
}

/// For a module whose calls and operands exist.
pub(crate) fn sources(module: &Module) -> FastHashSet<Global> {
    let mut needs = FastHashMap::default();
    for (index, function) in functions(module).enumerate() {
        let pointers = walk::pointers(module, function);
        let mut graph = Graph { function, index, pointers, controls: 0, needs: &mut needs };
        graph.values();
        graph.block(&function.body, Node::Control(index, 0), Node::Control(index, 0));
    }
    let (mut left, mut found) = (vec![Node::Derivatives], FastHashSet::default());
    while let Some(node) = left.pop() {
        left.extend(needs.remove(&node).into_iter().flatten());
        if let Node::Global(global) = node {
            found.insert(global);
        }
    }
    found
}

struct Graph<'a> {
    function: &'a Function,
    index: usize,
    pointers: Vec<bool>,
    controls: usize,
    needs: &'a mut FastHashMap<Node, Vec<Node>>,
}

impl Graph<'_> {
    fn add(&mut self, node: Node, needed: impl IntoIterator<Item = Node>) {
        self.needs.entry(node).or_default().extend(needed);
    }

    fn node(&self, value: Expr) -> Node {
        match self.function.expressions[value] {
            Expression::GlobalVariable(global) => Node::Global(global),
            Expression::LocalVariable(local) => Node::Local(self.index, local.index()),
            Expression::FunctionArgument(place) => Node::Argument(self.index, place as usize),
            Expression::CallResult(callee) => Node::Result(callee.index()),
            _ => Node::Value(self.index, value),
        }
    }

    fn variable(&self, pointer: Expr) -> Node {
        self.node(walk::path(self.function, pointer).0)
    }

    fn values(&mut self) {
        for (value, expression) in self.function.expressions.iter() {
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
                Statement::Call { function, ref arguments, .. } => self.call(function.index(), arguments, control),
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

    fn call(&mut self, callee: usize, arguments: &[Expr], control: Node) {
        self.add(Node::Control(callee, 0), [control]);
        for (place, &given) in arguments.iter().enumerate() {
            self.add(Node::Argument(callee, place), [self.node(given)]);
            if self.pointers[given.index()] {
                self.add(self.variable(given), [Node::Argument(callee, place)]);
            }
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
            ("x = dpdx(twice(at.x)) * given;", false),
            ("put(&x); if given > 0 { x += 1; } x += dpdx(at.x);", false),
        ] {
            let wgsl = format!(
                "@group(0) @binding(0) var<storage> given: f32;
                fn put(to: ptr<function, f32>) {{ *to = given; }} fn twice(x: f32) -> f32 {{ return x * 2; }}
                @fragment fn main(@builtin(position) at: vec4f) -> @location(0) f32 {{ var x = 0.0; {body} return x; }}"
            );
            let module = naga::front::wgsl::parse_str(&wgsl).unwrap();
            assert_eq!(super::sources(&module).len(), usize::from(is_found), "{body}");
        }
    }
}
