//! Ray queries that walk the host's own trees.

use crate::{
    Result,
    ir::{self, stand_in},
    pass::ray_calls::{self, Callee},
};
use naga::{Expression, Literal, Module, ResourceBinding, Scalar, Type, TypeInner};

/// Turns each acceleration structure into its number, and gives the text that the calls need.
pub(super) fn emulate(module: &mut Module) -> Result<String> {
    let is_scene = |ty: &TypeInner| matches!(ty, TypeInner::AccelerationStructure { .. });
    let scenes = module.global_variables.iter().filter(|(_, global)| is_scene(&module.types[global.ty].inner));
    let scenes: Vec<_> = scenes.filter_map(|(handle, global)| Some((handle, global.binding?))).collect();
    for (_, expression) in ir::functions_mut(module).flat_map(|function| function.expressions.iter_mut()) {
        if let Some(number) = scenes.iter().position(|(scene, _)| *expression == Expression::GlobalVariable(*scene)) {
            *expression = Expression::Literal(Literal::U32(number as u32));
        }
    }
    for (handle, ty) in module.types.clone().iter() {
        if is_scene(&ty.inner) || matches!(ty.inner, TypeInner::RayQuery { .. }) {
            let name = Some(stand_in::name('t', handle.index()));
            stand_in::replace_type(module, handle, Type { name, inner: TypeInner::Scalar(Scalar::U32) });
        }
    }
    let queries = ray_calls::introduce(module, Callee::OnePerQuery)?;
    ir::compact(module);

    let (mut text, mut cases) = (String::from(include_str!("rays.wgsl")), String::new());
    for (number, (_, ResourceBinding { group, binding })) in scenes.iter().enumerate() {
        text += &format!("@group({group}) @binding({binding}) var<storage> scene_{number}: array<vec4u>;\n");
        let condition = if number + 1 < scenes.len() { format!("if scene == {number} ") } else { String::new() };
        cases += &format!("{condition}{{ return scene_{number}[at]; }}\n");
    }
    let otherwise = if scenes.is_empty() { "return vec4u();" } else { "" };
    text += &format!("fn row(scene: u32, at: u32) -> vec4u {{\n{cases}{otherwise}}}\n");
    text.extend((0..queries).map(|number| include_str!("ray_query.wgsl").replace("_Z", &format!("_{number}x"))));
    Ok(text)
}
