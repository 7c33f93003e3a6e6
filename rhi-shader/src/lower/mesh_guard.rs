//! Leaving out the primitives of a native mesh stage that are culled, or that name a vertex which it has not given.
//!
//! The APIs define no result for the second kind, and lavapipe crashes on the built-in for the first. So the flag becomes
//! an output that nothing reads. Such a triangle or line is shrunk to nothing, and such a point is taken from the list.

use crate::{
    Result,
    ir::{
        self, Builder, Expr, Global, Rewrite, Ty,
        stand_in::{self, StandIns, name},
    },
    reflect::mesh::{Outputs, members},
};
use naga::{
    ArraySize, Binding, BuiltIn, Expression, Function, Interpolation, MeshOutputTopology, Module, Scalar, Span,
    Statement, TypeInner,
};

const UINT: TypeInner = TypeInner::Scalar(Scalar::U32);

/// Gives the text of the function that the entry point now ends with.
pub(super) fn add(module: &mut Module) -> Result<String> {
    let flag = outputs(module).map(|outputs| members(module, outputs.lists[1].element))?;
    let flag = flag.iter().position(|it| it.binding == Some(Binding::BuiltIn(BuiltIn::CullPrimitive)));
    flag.into_iter().try_for_each(|flag| make_plain(module, flag))?;
    stand_in::anonymise_data(module);
    let text = guard(module, &outputs(module)?, flag, module.entry_points[0].workgroup_size.iter().product());

    let mut body = std::mem::take(&mut module.entry_points[0].function);
    let entry = Function { arguments: body.arguments.clone(), ..Default::default() };
    body.arguments.iter_mut().for_each(|argument| argument.binding = None);
    let (body, mut stand_ins) = (module.functions.append(body, Span::UNDEFINED), StandIns::default());
    let mut b = Builder::new(module, Function::default());
    let arguments = b.keep_arguments(&entry);
    b.call(body, arguments);
    let lane = b.built_in(BuiltIn::LocalInvocationIndex, UINT);
    stand_ins.call(&mut b, "guard_primitives", vec![lane], None);
    module.entry_points[0].function = b.finish();
    stand_ins.finish(module);
    Ok(text)
}

fn outputs(module: &Module) -> Result<Outputs<'_>> {
    Outputs::of(module, &module.entry_points[0]).ok_or_else(|| error!(Interface, "it has no outputs"))
}

fn guard(module: &Module, outputs: &Outputs, flag: Option<usize>, lanes: u32) -> String {
    let ([vertices, primitives], whole) = (&outputs.lists, name('g', outputs.info.output_variable.index()));
    let [vertex_count, count, all] = [vertices.count_member, primitives.count_member, primitives.array_member]
        .map(|it| format!("{whole}.{}", name('m', it)));
    let indices = Some(Binding::BuiltIn(outputs.info.topology.to_builtin()));
    let indices = members(module, primitives.element).iter().position(|it| it.binding == indices).unwrap_or(0);
    let (indices, culled) =
        (format!("{all}[at].{}", name('m', indices)), flag.map(|it| format!("{all}[at].{} != 0 ||", name('m', it))));
    let culled = culled.unwrap_or_default();
    let sweep = match outputs.info.topology {
        MeshOutputTopology::Points => format!(
            "if lane == 0 {{
                {count} = 0;
                for (var at = 0u; at < count; at++) {{
                    if !({culled} {indices} >= vertices) {{ {all}[{count}] = {all}[at]; {count} += 1; }}
                }}
            }}"
        ),
        _ => format!(
            "if lane == 0 {{ {count} = count; }}
            for (var at = lane; at < count; at += {lanes}) {{
                if {culled} any({indices} >= vertices + {indices} * 0) {{ {indices} *= 0; }}
            }}"
        ),
    };
    format!(
        "fn guard_primitives(lane: u32) {{
            workgroupBarrier();
            let vertices = min({vertex_count}, {});
            let count = select(min({count}, {}), 0, vertices == 0);
            workgroupBarrier();
            {sweep}
        }}\n",
        vertices.most, primitives.most
    )
}

/// Gives the output variable types of its own, in which the flag is a `u32`, and converts what is loaded and stored.
fn make_plain(module: &mut Module, flag: usize) -> Result<()> {
    let Outputs { info, lists } = outputs(module)?;
    let taken = lists.iter().flat_map(|list| members(module, list.element)).map(|member| match member.binding {
        Some(Binding::Location { location, .. }) => location + 1,
        _ => 0,
    });
    let (location, interpolation) = (taken.max().unwrap_or(0), Some(Interpolation::Flat));
    let binding = Binding::Location { location, interpolation, sampling: None, blend_src: None, per_primitive: true };
    let (variable, list) = (info.output_variable, lists[1].array_member);
    let whole = module.global_variables[variable].ty;
    let originals = [lists[1].element, members(module, whole)[list].ty, whole];

    let mut part = ir::add_type(module, UINT);
    let twins = originals.map(|original| {
        let mut inner = module.types[original].inner.clone();
        match &mut inner {
            TypeInner::Struct { members, .. } if original == whole => members[list].ty = part,
            TypeInner::Struct { members, .. } => {
                (members[flag].ty, members[flag].binding) = (part, Some(binding.clone()))
            }
            TypeInner::Array { base, .. } => *base = part,
            _ => {}
        }
        part = ir::add_type(module, inner);
        part
    });
    module.global_variables[variable].ty = part;
    module.entry_points[0].mesh_info.iter_mut().for_each(|info| info.primitive_output_type = twins[0]);
    ir::rewrite(module, &mut Conversions { variable, originals, twins, flag: flag as u32 })
}

struct Conversions {
    variable: Global,
    /// Of a primitive, of their array, and of the variable.
    originals: [Ty; 3],
    twins: [Ty; 3],
    flag: u32,
}

fn converted(b: &mut Builder, value: Expr, ty: Ty) -> Expr {
    let parts = match b.module.types[ty].inner {
        _ if *b.type_of(value) == b.module.types[ty].inner => return value,
        TypeInner::Struct { ref members, .. } => members.iter().map(|member| member.ty).collect(),
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => vec![base; count.get() as usize],
        ref other => return b.convert(value, other.scalar().unwrap_or(Scalar::U32)),
    };
    let part = |(index, ty)| {
        let part = b.part(value, index);
        converted(b, part, ty)
    };
    let parts = (0..).zip(parts).map(part).collect();
    b.compose(ty, parts)
}

impl Rewrite for Conversions {
    fn expression(&mut self, b: &mut Builder, expression: Expression) -> Result<Expr> {
        let Expression::Load { pointer } = expression else { return Ok(b.add(expression)) };
        let (value, ty) = (b.add(expression), b.pointee(pointer));
        Ok(match (self.twins.iter().position(|twin| *twin == ty), &b.function.expressions[pointer]) {
            (Some(place), _) => converted(b, value, self.originals[place]),
            (_, &Expression::AccessIndex { base, index }) => {
                let is_flag = index == self.flag && b.pointee(base) == self.twins[0];
                if is_flag { b.convert(value, Scalar::BOOL) } else { value }
            }
            _ => value,
        })
    }

    fn statement(&mut self, b: &mut Builder, mut statement: Statement) -> Result<Option<Expr>> {
        if let Statement::Store { pointer, value } = &mut statement
            && b.function.expressions[b.path(*pointer).0] == Expression::GlobalVariable(self.variable)
        {
            let ty = b.pointee(*pointer);
            *value = converted(b, *value, ty);
        }
        Ok(b.perform(statement))
    }
}
