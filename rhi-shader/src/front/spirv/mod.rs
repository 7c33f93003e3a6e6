//! Reading SPIR-V as glslang, DXC and Slang write it.
//!
//! naga's reader takes little more than what WGSL can say. This one reads one entry point at a time, with its
//! specialisation constants filled in, and puts what WGSL lacks in other terms:
//!
//! - A combined sampler is a texture and a sampler, and a short array of textures or uniform buffers is one binding for each element.
//! - A buffer whose layout WGSL cannot state, that has atomics or that shares its binding is an array of words.
//! - Inputs and outputs are private variables, which a new entry point copies from and to single locations.

mod arithmetic;
mod ballot;
mod binary;
mod bindings;
mod bits;
mod composite;
mod constants;
mod conversion;
mod declarations;
mod flow;
mod function;
mod half_bits;
mod image;
mod initial_values;
mod interface;
mod memory;
mod places;
mod sampling;
mod subgroup;
mod tables;
mod types;
mod uses;

pub(crate) use binary::{Binary, Glsl};
pub(crate) use interface::Neighbour;

use super::Ir;
use crate::{
    Declared, EntryPoint, Error, Override, Result,
    ir::{Global, Ty},
    limits, pass,
};
use binary::Id;
use declarations::{Declarations, Entry};
use naga::{FastHashMap, FastHashSet, FastIndexMap, Handle, Module};
use rhi_abi::LayoutEntry;

const MAX_ENTRY_POINTS: usize = 256;

/// What the functions of one entry point share as they are read.
struct Reader<'a> {
    spirv: &'a Declarations<'a>,
    entry: &'a Entry,
    layout: &'a [(u32, LayoutEntry)],
    neighbour: Option<&'a Neighbour>,
    uses: uses::Uses,
    places: FastHashMap<Id, places::Place>,
    aliases: FastHashMap<Id, Id>,
    types: FastHashMap<Id, Ty>,
    constants: FastHashMap<Id, Handle<naga::Constant>>,
    /// By variable, element, and whether it is the sampler of a combined one.
    globals: FastHashMap<(Id, u32, bool), Global>,
    implied: FastIndexMap<naga::BuiltIn, Global>,
    functions: FastHashMap<function::Call, Handle<naga::Function>>,
    /// The members of blocks of built-ins that the code uses.
    members: FastHashSet<(Id, u32)>,
    /// The buffers that are writable only since they do not say otherwise.
    unwritten: Vec<Global>,
    declared: Declared,
    calls_deep: usize,
    operations: usize,
}

/// A module that is read again for each specialisation.
pub(crate) trait Compiled: Send + Sync {
    /// Each entry point, with the defaults of the constants.
    fn read_all(&self) -> Result<(Vec<EntryPoint>, Vec<Override>, Vec<Ir>)>;

    /// One entry point. `values` has the bits of constants by their ids.
    fn read(
        &self,
        entry: usize,
        values: &[(u32, u32)],
        layout: &[(u32, LayoutEntry)],
        neighbour: Option<&Neighbour>,
    ) -> Result<Ir>;
}

impl Compiled for Binary {
    fn read_all(&self) -> Result<(Vec<EntryPoint>, Vec<Override>, Vec<Ir>)> {
        let spirv = Declarations::new(self, &[])?;
        ensure!(spirv.entries.len() <= MAX_ENTRY_POINTS, Limit, "a module may have {MAX_ENTRY_POINTS} entry points");
        let modules =
            spirv.entries.iter().map(|entry| self.translate(&spirv, entry, &[], None)).collect::<Result<_>>()?;
        let entry_points =
            spirv.entries.iter().map(|entry| EntryPoint { name: entry.name.clone(), stage: entry.stage });
        Ok((entry_points.collect(), spirv.overrides.clone(), modules))
    }

    fn read(
        &self,
        entry: usize,
        values: &[(u32, u32)],
        layout: &[(u32, LayoutEntry)],
        neighbour: Option<&Neighbour>,
    ) -> Result<Ir> {
        let spirv = Declarations::new(self, values)?;
        self.translate(&spirv, &spirv.entries[entry], layout, neighbour)
    }
}

impl Binary {
    fn translate(
        &self,
        spirv: &Declarations,
        entry: &Entry,
        layout: &[(u32, LayoutEntry)],
        neighbour: Option<&Neighbour>,
    ) -> Result<Ir> {
        let text = self.glsl.as_ref().map(|glsl| &glsl.text);
        let mut uses = uses::Uses::of(spirv, entry.function)?;
        let places = places::assign(spirv, entry.stage, &uses, layout, neighbour);
        let mut reader = Reader {
            spirv,
            entry,
            layout,
            neighbour,
            aliases: places::aliases(spirv, &places, layout, &mut uses)?,
            places,
            uses,
            types: Default::default(),
            constants: Default::default(),
            globals: Default::default(),
            implied: Default::default(),
            functions: Default::default(),
            members: Default::default(),
            unwritten: Vec::new(),
            declared: Declared { discard_ends: true, ..Declared::default() },
            calls_deep: 0,
            operations: 0,
        };
        reader.declared.initial_values = reader.initial_values()?;
        let mut module = Module::default();
        reader.entry_point(&mut module).map_err(|error| match text {
            Some(text) => text.explain(error),
            None => Error { span: None, ..error },
        })?;
        pass::fall_through::remove(&mut module)?;
        pass::indexed_copies::remove(&mut module)?;
        pass::pointer_arguments::simplify(&mut module)?;
        pass::held_constants::for_validation(&mut module)?;
        limits::check_structure(&module)?;
        reader.close_sources_of_derivatives(&mut module);
        pass::long_expressions::split(&mut module);
        Ok(Ir { declared: reader.declared, ..Ir::validate(module, text)? })
    }
}

fn malformed(what: impl std::fmt::Display) -> Error {
    error!(Invalid, "not usable SPIR-V: {what}")
}

#[cfg(test)]
mod tests;
