//! Lone 2D textures and cubes as arrays of one.
//!
//! Only an array view can start past a texture's first layer, and a shader must declare the very dimension of its view.

use crate::{
    Result,
    ir::{self, Builder, Expr, Rewrite},
};
use naga::{Expression, ImageClass, ImageDimension, Literal, Module, SampleLevel, Statement, TypeInner};

pub(super) fn add(module: &mut Module) -> Result<()> {
    let lone: Vec<_> = module.types.iter().filter_map(|(handle, ty)| Some((handle, as_array(&ty.inner)?))).collect();
    for (old, inner) in lone.iter().cloned() {
        let new = ir::add_type(module, inner);
        let tables = module.types.iter().filter_map(|(handle, ty)| match ty.inner {
            TypeInner::BindingArray { base, size } if base == old => Some((handle, size)),
            _ => None,
        });
        for (table, size) in tables.collect::<Vec<_>>() {
            let ty = ir::add_type(module, TypeInner::BindingArray { base: new, size });
            module.global_variables.iter_mut().filter(|(_, it)| it.ty == table).for_each(|(_, global)| global.ty = ty);
        }
        let arguments =
            module.functions.iter_mut().flat_map(|(_, function)| &mut function.arguments).map(|it| &mut it.ty);
        let uses = module.global_variables.iter_mut().map(|(_, global)| &mut global.ty).chain(arguments);
        uses.filter(|ty| **ty == old).for_each(|ty| *ty = new);
    }
    if lone.is_empty() { Ok(()) } else { ir::rewrite(module, &mut Layers) }
}

fn as_array(ty: &TypeInner) -> Option<TypeInner> {
    match *ty {
        TypeInner::Image { dim: dim @ (ImageDimension::D2 | ImageDimension::Cube), arrayed: false, class }
            if !class.is_multisampled() && class != ImageClass::External =>
        {
            Some(TypeInner::Image { dim, arrayed: true, class })
        }
        _ => None,
    }
}

fn add_layer(b: &mut Builder, image: Expr, layer: &mut Option<Expr>) {
    if layer.is_none() && matches!(b.type_of(image), TypeInner::Image { arrayed: true, .. }) {
        *layer = Some(b.literal(None, Literal::I32(0)));
    }
}

struct Layers;

impl Rewrite for Layers {
    fn expression(&mut self, b: &mut Builder, mut expression: Expression) -> Result<Expr> {
        if let Expression::ImageLoad { image, array_index, .. } | Expression::ImageSample { image, array_index, .. } =
            &mut expression
        {
            add_layer(b, *image, array_index);
        }
        // `textureSampleBaseClampToEdge` takes no array.
        if let Expression::ImageSample { image, coordinate, level, clamp_to_edge, .. } = &mut expression
            && std::mem::take(clamp_to_edge)
        {
            (*coordinate, *level) =
                (b.inside_edge_texels(*image, *coordinate), SampleLevel::Exact(b.literal(None, Literal::F32(0.0))));
        }
        Ok(b.add(expression))
    }

    fn statement(&mut self, b: &mut Builder, mut statement: Statement) -> Result<Option<Expr>> {
        if let Statement::ImageStore { image, array_index, .. } | Statement::ImageAtomic { image, array_index, .. } =
            &mut statement
        {
            add_layer(b, *image, array_index);
        }
        Ok(b.perform(statement))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::{after, assert_has};

    #[test]
    fn a_lone_texture_is_read_at_layer_zero() {
        let wgsl = "@group(0) @binding(0) var t: texture_2d<f32>;
            @fragment fn main(@location(0) @interpolate(flat) at: vec2u) -> @location(0) vec4f { return textureLoad(t, at, 1); }";
        assert_has(&after(wgsl, super::add), &["texture_2d_array<f32>", "textureLoad(t, at, 0i, 1i)"]);
    }
}
