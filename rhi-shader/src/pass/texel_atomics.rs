//! An atomic operation outside its texture does nothing. OpenGL and Direct3D see to that themselves.

use crate::{
    Result,
    ir::{self, walk},
};
use naga::{BinaryOperator as Op, Expression, ImageQuery, Module, Scalar, Statement};

pub(crate) fn exist(module: &Module) -> bool {
    let mut is_atomic = |statement: &Statement| matches!(statement, Statement::ImageAtomic { .. });
    ir::functions(module).any(|function| walk::any_statement(&function.body, &mut is_atomic))
}

pub(crate) fn guard(module: &mut Module, checks_layer: bool) -> Result<()> {
    ir::rewrite_statements(module, |b, statement| {
        let Statement::ImageAtomic { image, coordinate, array_index, .. } = statement else {
            return Ok(b.perform(statement));
        };
        let size = b.add(Expression::ImageQuery { image, query: ImageQuery::Size { level: None } });
        let mut axes: Vec<_> = b.components(coordinate).into_iter().zip(b.components(size)).collect();
        if let Some(layer) = array_index.filter(|_| checks_layer) {
            axes.push((layer, b.add(Expression::ImageQuery { image, query: ImageQuery::NumLayers })));
        }
        let mut is_inside = None;
        for (place, count) in axes {
            let place = b.bitcast(place, Scalar::U32);
            let fits = b.binary(place, Op::Less, count);
            is_inside = Some(is_inside.map_or(fits, |so_far| b.binary(so_far, Op::And, fits)));
        }
        Ok(is_inside.and_then(|is_inside| b.when(is_inside, |b| b.perform(statement))))
    })
}
