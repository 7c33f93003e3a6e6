//! The array of buffers of a lowered stage. naga cannot write one, so its words are loaded by a function of our own.

use super::Register;
use crate::{
    Result,
    ir::{
        self,
        stand_in::{MARK, StandIns},
    },
};
use naga::{AddressSpace, Expression, Module, Scalar, TypeInner};
use rhi_abi::BINDLESS_BUFFERS;

const LOAD: &str = "load_from_array";

/// Gives its register, if there is one.
pub(super) fn call_for_loads(module: &mut Module) -> Result<Option<Register>> {
    let Some((array, at)) = module.global_variables.iter().find_map(|(handle, global)| {
        let is_array = matches!(module.types[global.ty].inner, TypeInner::BindingArray { .. });
        global.binding.filter(|_| is_array && global.space != AddressSpace::Handle).map(|at| (handle, at))
    }) else {
        return Ok(None);
    };
    let mut stand_ins = StandIns::default();
    ir::rewrite_expressions(module, |b, expression| {
        let Expression::Load { pointer } = expression else { return Ok(b.add(expression)) };
        let (root, steps) = b.path(pointer);
        let index =
            |step| if let Expression::Access { index, .. } = b.function.expressions[step] { Some(index) } else { None };
        match steps.into_iter().map(index).collect::<Vec<_>>()[..] {
            _ if b.function.expressions[root] != Expression::GlobalVariable(array) => Ok(b.add(expression)),
            [Some(buffer), None, Some(word)] => {
                Ok(stand_ins.value(b, LOAD, vec![buffer, word], TypeInner::Scalar(Scalar::U32)))
            }
            _ => Err(error!(Unsupported, "a stage with a table of buffers must be lowered first")),
        }
    })?;
    stand_ins.finish(module);
    Ok(Some(Register::array(at.binding)))
}

/// Puts the array and the function in the place of the stand-in.
pub(super) fn define(source: &str, Register { index, space }: Register) -> String {
    let start = format!("uint {MARK}{LOAD}(");
    let Some((before, (_, after))) =
        source.split_once(&start).and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
    else {
        return source.into();
    };
    format!(
        "{before}ByteAddressBuffer {MARK}buffers[{BINDLESS_BUFFERS}] : register(t{index}, space{space});\n\
        {start}uint element, uint word) {{ return {MARK}buffers[NonUniformResourceIndex(element)].Load(word * 4); }}{after}"
    )
}
