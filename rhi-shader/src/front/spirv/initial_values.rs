//! The GLSL front end has put each loose uniform's initialiser on a private variable, which `main` stores to.

use super::{Reader, binary::Id};
use crate::{
    Result, Type,
    front::glsl::{INITIAL, LOOSE_UNIFORMS},
    reflect::InitialValues,
};
use naga::FastHashMap;

/// Reflection holds a copy of all the bytes.
const MAX_BYTES: u32 = 1 << 20;

impl Reader<'_> {
    pub fn initial_values(&self) -> Result<InitialValues> {
        let (mut values, variables) = (InitialValues::default(), || self.spirv.variables.keys().copied());
        let uniform = |id: Id| Some((id, self.spirv.name((id, None))?.strip_prefix(INITIAL)?));
        let initialised = Vec::from_iter(variables().filter_map(uniform));
        let loose = |id: &Id| self.spirv.variable_name(*id) == LOOSE_UNIFORMS;
        let Some(loose) = initialised.first().and_then(|_| variables().find(loose)) else { return Ok(values) };
        // A block with no layout is refused where it is used.
        let layout = self.spirv.data(self.contents(loose)?).map(|data| &data.layout);
        let Ok(Type::Struct(block)) = layout else { return Ok(values) };
        ensure!(block.size <= MAX_BYTES, Limit, "the uniforms outside blocks may have {MAX_BYTES} bytes");
        let types: FastHashMap<_, _> = block.members.iter().map(|member| (&*member.name, &member.ty)).collect();

        let main = self.spirv.function(self.entry.function)?.blocks.values().flat_map(|block| block.iter());
        let stores = main.filter(|it| it.op == spirv::Op::Store).map(|it| Ok((it.at(0)?, it.at(1)?)));
        let stored = stores.collect::<Result<FastHashMap<Id, Id>>>()?;
        for (id, name, ty) in initialised.into_iter().filter_map(|(id, name)| Some((id, name, *types.get(name)?))) {
            let value = stored.get(&id).and_then(|&value| self.spirv.constant(value).ok()).ok_or_else(|| {
                error!(Unsupported, "glslang cannot work out the initialiser of the uniform `{name}`; write its value")
            })?;
            let mut bytes = vec![0; ty.size() as usize];
            value.write(ty, &mut bytes);
            values.0.insert(name.into(), (ty.clone(), bytes));
        }
        Ok(values)
    }
}
