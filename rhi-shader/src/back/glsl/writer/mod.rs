//! GLSL with WGSL's meaning, in the form that a driver compiles soonest.
//!
//! A driver's time goes with the variables, calls and branches that it must take apart again. So a value gets a variable
//! only if it needs one, a function that is called once is written in its caller, and only what is used is declared.

mod arithmetic;
mod calls;
mod declarations;
mod expressions;
mod interface;
mod math;
mod statements;
mod synchronisation;
#[cfg(test)]
mod tests;
mod textures;
mod uses;
mod value;

use super::{Target, Unit, names};
use crate::{
    Error, Result,
    ir::{self, Expr, Global, Ty, walk},
};
use calls::Exit;
use naga::{
    Barrier, FastHashMap, Function, Handle, Module, Scalar, ShaderStage, Statement, TypeInner, VectorSize,
    proc::TypeResolution,
};
use std::{collections::BTreeSet, fmt::Write};
use uses::Uses;
use value::Value;

/// What has a name outside the functions.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Struct(Ty),
    Zero(Ty),
    Constant(Handle<naga::Constant>),
    Variable(Global),
    Length(Global),
    Function(Handle<Function>),
    /// With its sampler, and whether that reads only the first mip.
    Texture(Global, Option<Global>, bool),
    Count(usize),
    Immediates,
}

struct Writer<'a> {
    module: &'a Module,
    target: &'a Target,
    units: &'a mut Vec<Unit>,
    is_trusted: bool,
    sizes: ir::frames::Sizes,
    /// What the shader has barriers for.
    shared: Barrier,
    /// Each texture with each sampler that it is used with.
    pairings: Vec<(Global, Global)>,
    extensions: BTreeSet<String>,
    names: FastHashMap<Item, String>,
    names_made: usize,
    declarations: String,
    /// The name and declaration of each struct of inputs or outputs. Mostly only their members are used.
    interface_structs: Vec<(String, String)>,
    /// What `main` begins with.
    prologue: String,
    code: String,
    indent: usize,
    needs_first_vertex: bool,
    /// Mesa takes longer to start on a later one.
    version: u16,
    frame: Frame<'a>,
}

/// The function that is being written.
struct Frame<'a> {
    function: &'a Function,
    types: Vec<TypeResolution>,
    uses: Vec<Uses>,
    values: Vec<Option<Value>>,
    arguments: Vec<Value>,
    locals: Vec<String>,
    exit: Exit,
    /// Inside a `switch`, the variable that carries a `continue` out of it.
    continues: Option<String>,
}

/// For a module with one entry point, which calls all of its functions.
pub(super) fn write(module: &Module, target: &Target, units: &mut Vec<Unit>, is_trusted: bool) -> Result<String> {
    let mut shared = Barrier::empty();
    for function in ir::functions(module) {
        walk::statements(&function.body, &mut |statement| {
            if let Statement::ControlBarrier(scope) | Statement::MemoryBarrier(scope) = statement {
                shared |= *scope;
            }
        });
    }
    let mut writer = Writer {
        module,
        target,
        units,
        is_trusted,
        sizes: ir::frames::Sizes::of(module),
        shared,
        pairings: textures::pairings(module),
        extensions: BTreeSet::new(),
        names: FastHashMap::default(),
        names_made: 0,
        declarations: String::new(),
        interface_structs: Vec::new(),
        prologue: String::new(),
        code: String::new(),
        indent: 1,
        needs_first_vertex: false,
        version: target.version.min(430),
        frame: Frame::new(module, &module.entry_points[0].function)?,
    };
    let functions = writer.separate_functions()?;
    writer.entry_point()?;

    let Writer { extensions, declarations, interface_structs, prologue, code, needs_first_vertex, version, .. } =
        writer;
    let rest = format!("{declarations}{functions}\nvoid main() {{\n{prologue}{code}}}\n");
    let structs =
        String::from_iter(interface_structs.into_iter().filter_map(|(name, it)| rest.contains(&name).then_some(it)));
    let extensions = String::from_iter(extensions);
    let (profile, precision) =
        if target.is_es() { ("es", "precision highp float;\nprecision highp int;\n") } else { ("core", "") };
    let note = if needs_first_vertex { names::FIRST_VERTEX } else { "" };
    Ok(format!("#version {version} {profile}\n{extensions}{precision}{structs}{rest}{note}"))
}

fn lacking(what: impl std::fmt::Debug) -> Error {
    error!(Unsupported, "GLSL for OpenGL has no {what:?}")
}

impl Writer<'_> {
    fn stage(&self) -> ShaderStage {
        self.module.entry_points[0].stage
    }

    fn type_of(&self, value: Expr) -> &TypeInner {
        self.frame.types[value.index()].inner_with(&self.module.types)
    }

    /// The size and scalar of a scalar or vector. A matrix counts as its scalar.
    fn shape(&self, value: Expr) -> Shape {
        let ty = self.type_of(value);
        let size = ty.vector_size_and_scalar().and_then(|(size, _)| size);
        Shape { size, scalar: ty.scalar().unwrap_or(Scalar::BOOL) }
    }

    fn new_name(&mut self, wanted: Option<&str>) -> String {
        self.names_made += 1;
        names::identifier(wanted, self.names_made)
    }

    /// The name of an item, which `declare` declares and gives the first time.
    fn once(&mut self, item: Item, declare: impl FnOnce(&mut Self) -> Result<String>) -> Result<String> {
        if let Some(name) = self.names.get(&item) {
            return Ok(name.clone());
        }
        let name = declare(self)?;
        self.names.insert(item, name.clone());
        Ok(name)
    }

    fn declare(&mut self, declaration: impl std::fmt::Display) {
        _ = writeln!(self.declarations, "{declaration};");
    }

    fn line(&mut self, line: impl std::fmt::Display) {
        self.code.extend(std::iter::repeat_n('\t', self.indent));
        _ = writeln!(self.code, "{line}");
    }

    /// The code that `fill` writes, one level further in.
    fn aside(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<String> {
        let outer = std::mem::take(&mut self.code);
        self.indented(fill)?;
        Ok(std::mem::replace(&mut self.code, outer))
    }

    fn indented(&mut self, fill: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.indent += 1;
        fill(self)?;
        self.indent -= 1;
        Ok(())
    }

    /// Whether the driver has GLSL 4.50, in which the shader then is.
    fn take_450(&mut self) -> bool {
        self.version = self.target.version;
        self.version >= 450
    }

    /// An extension may build on any of the driver's version.
    fn require(&mut self, extension: &str) {
        self.version = self.target.version;
        self.extensions.insert(format!("#extension GL_{extension} : require\n"));
    }

    /// Enables whichever of the extensions a driver of OpenGL ES has, unless its version has taken them in.
    fn require_on_es(&mut self, extensions: &[&str], core: u16) {
        if self.target.is_es() && self.target.version < core {
            let enable = |name| format!("#ifdef GL_{name}\n#extension GL_{name} : enable\n#endif\n");
            self.extensions.extend(extensions.iter().map(enable));
        }
    }
}

/// A scalar or vector type, which prints as its name.
#[derive(Clone, Copy)]
struct Shape {
    size: Option<VectorSize>,
    scalar: Scalar,
}

impl Shape {
    fn new(count: u32, scalar: Scalar) -> Self {
        Self { size: ir::Builder::vector_size(count), scalar }
    }

    fn of(self, scalar: Scalar) -> Self {
        Self { scalar, ..self }
    }

    fn count(self) -> usize {
        self.size.map_or(1, |size| size as usize)
    }
}

impl std::fmt::Display for Shape {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names = match self.scalar {
            Scalar::I32 => ["int", "ivec2", "ivec3", "ivec4"],
            Scalar::U32 => ["uint", "uvec2", "uvec3", "uvec4"],
            Scalar::BOOL => ["bool", "bvec2", "bvec3", "bvec4"],
            _ => ["float", "vec2", "vec3", "vec4"],
        };
        f.write_str(names[self.count() - 1])
    }
}
