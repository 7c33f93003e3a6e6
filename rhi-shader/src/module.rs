//! A shader that has been read, and one entry point of it.

use crate::{
    Code, Error, Reflection, Result, Scalar, Source,
    front::{
        self, Ir,
        spirv::{Compiled, Neighbour},
        wgsl::outline::Outline,
    },
    guard::guarded,
    ir,
    reflect::reflect,
    source::{Files, Text},
};
use rhi_abi::{BindingKind, LayoutEntry, Stages, sdk::CacheKey};
use std::{fmt, sync::Arc};

/// A valid shader.
#[derive(Clone)]
pub struct Module(Arc<Inner>);

struct Inner {
    name: String,
    code: Code,
    included: Vec<String>,
    origin: Origin,
    entry_points: Vec<EntryPoint>,
    overrides: Vec<Override>,
}

/// What is read again for other constants, and the IR for the defaults.
enum Origin {
    Wgsl(Text, Arc<Ir>, Option<Outline>),
    /// Each entry point has a module of its own.
    Spirv(Box<dyn Compiled>, Vec<Arc<Ir>>),
}

/// A function that a pipeline can run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EntryPoint {
    /// Its name.
    pub name: String,
    /// Its stage.
    pub stage: Stages,
}

/// A constant that a pipeline may set: WGSL's `override`, or a specialisation constant.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Override {
    /// Its name, which SPIR-V may lack.
    pub name: String,
    /// Its `@id` or `constant_id`.
    pub id: Option<u32>,
    /// Its type.
    pub scalar: Scalar,
    /// Whether it has a value unless it is set.
    pub has_default: bool,
}

/// What a pipeline says about one of its stages.
#[derive(Clone, Debug, Default)]
pub struct StageOptions {
    /// Values of overrides, each by its name or its id. A `bool` is 0 or 1. Keys that the shader lacks are ignored.
    pub constants: Vec<(String, f64)>,
    /// Entries of the pipeline's layout with their groups, for a format or an access that GLSL or SPIR-V leaves open.
    pub layout: Vec<(u32, LayoutEntry)>,
    /// The value of `view_index`.
    pub view: u32,
    /// Whether the pipeline draws lines or triangles, so that its vertex stage need not give a point's size.
    pub draws_no_points: bool,
}

/// One entry point, with its constants filled in.
#[derive(Clone)]
pub struct Stage {
    module: Module,
    /// Its place among the module's entry points.
    entry: usize,
    pub(crate) options: StageOptions,
    neighbour: Option<Neighbour>,
    reflection: Arc<Reflection>,
    pub(crate) ir: Arc<Ir>,
    /// Its place in the IR.
    pub(crate) index: usize,
    pub(crate) is_trusted: bool,
    /// Whether it has been through `lowered`.
    pub(crate) is_lowered: bool,
}

impl Module {
    /// Reads and validates a shader. It needs little of the caller's stack.
    ///
    /// # Errors
    /// If the shader is wrong, too large or not portable.
    pub fn new(source: &Source) -> Result<Self> {
        let mut files = Files::new(source);
        let read = source.check().and_then(|()| guarded(|| Self::read(source, &mut files)));
        read.map_err(|error| error.during(format_args!("in shader {:?}", source.name)))
    }

    fn read(source: &Source, files: &mut Files) -> Result<Self> {
        let from_spirv = |binary: Box<dyn Compiled>| {
            let (entry_points, overrides, modules) = binary.read_all()?;
            Ok::<_, Error>((
                Origin::Spirv(binary, modules.into_iter().map(Arc::new).collect()),
                entry_points,
                overrides,
            ))
        };
        let (code, (origin, entry_points, overrides)) = match &source.code {
            Code::Wgsl(code) => {
                let text = front::wgsl::expand(code, source, files)?;
                let ir = front::wgsl::read(&text)?;
                let (entry_points, overrides) = describe(&ir.module);
                let outline = Outline::of(&text, entry_points.len());
                (Code::Wgsl(text.string.clone()), (Origin::Wgsl(text, ir.into(), outline), entry_points, overrides))
            }
            Code::Glsl(code, stage) => {
                let (expanded, binary) = front::glsl::compile(code, *stage, source, files)?;
                let stands_alone = source.defines.is_empty() && files.paths.is_empty();
                (Code::Glsl(if stands_alone { code.clone() } else { expanded }, *stage), from_spirv(binary)?)
            }
            Code::Spirv(spirv) => (source.code.clone(), from_spirv(spirv.open()?)?),
        };
        let (name, included) = (source.name.clone(), files.paths.clone());
        Ok(Self(Arc::new(Inner { name, code, included, origin, entry_points, overrides })))
    }

    /// The name of its source.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// Code that gives the same shader with no defines and no includes.
    pub fn code(&self) -> &Code {
        &self.0.code
    }

    /// The paths of the files that it includes or imports.
    pub fn included(&self) -> &[String] {
        &self.0.included
    }

    /// Its entry points, in the order of the source.
    pub fn entry_points(&self) -> &[EntryPoint] {
        &self.0.entry_points
    }

    /// The constants that a pipeline may set.
    pub fn overrides(&self) -> &[Override] {
        &self.0.overrides
    }

    /// The entry point of a stage with this name, or else the only one.
    ///
    /// # Errors
    /// If there is none, or the constants do not fit it.
    pub fn stage(&self, stage: Stages, name: Option<&str>, options: StageOptions) -> Result<Stage> {
        let candidates = || self.entry_points().iter().enumerate().filter(|(_, entry)| entry.stage == stage);
        let mut chosen = candidates().filter(|(_, entry)| name.is_none_or(|name| name == entry.name));
        let (Some((entry, _)), None) = (chosen.next(), chosen.next()) else {
            let (noun, names) = (noun(stage), candidates().map(|(_, entry)| &entry.name).collect::<Vec<_>>());
            return Err(match name {
                _ if names.is_empty() => error!(Interface, "{self:?} has no {noun} entry point"),
                Some(name) => error!(Interface, "{self:?} has no {noun} entry point {name:?}, only {names:?}"),
                None => error!(Interface, "{self:?} has the {noun} entry points {names:?}; name one"),
            });
        };
        self.specialise(entry, options, None)
    }

    /// An entry point with no pipeline around it, in which an override with no default is 1.
    ///
    /// # Errors
    /// As for [`Self::stage`].
    pub fn stage_alone(&self, stage: Stages, name: &str) -> Result<Stage> {
        let open = self.overrides().iter().filter(|constant| !constant.has_default);
        let constants = open.map(|constant| (constant.name.clone(), 1.0)).collect();
        self.stage(stage, Some(name), StageOptions { constants, ..Default::default() })
    }

    fn specialise(&self, entry: usize, options: StageOptions, neighbour: Option<Neighbour>) -> Result<Stage> {
        let EntryPoint { name, stage } = &self.0.entry_points[entry];
        let specialised = || {
            let values = self.overrides().iter().map(|constant| Ok((constant, constant.bits(&options.constants)?)));
            let values = values.collect::<Result<Vec<_>>>()?;
            let is_open = |(_, entry): &(_, LayoutEntry)| {
                matches!(entry.kind, BindingKind::StorageBuffer | BindingKind::StorageTexture)
            };
            match &self.0.origin {
                Origin::Wgsl(text, ir, outline) => {
                    let read = |text: &Text| {
                        let (text, open) = front::wgsl::overrides::specialise(text, Some(name), &values);
                        check_unused(&open, &ir.module, entry)?;
                        Ok((front::wgsl::read(&text)?.into(), 0))
                    };
                    match &outline.as_ref().and_then(|outline| outline.excerpt(text, name)) {
                        Some(excerpt) => guarded(|| read(excerpt)),
                        None if values.is_empty() => Ok((ir.clone(), entry)),
                        None => guarded(|| match front::wgsl::plain_overrides::fill(ir, &values) {
                            Some(filled) => Ok((filled.into(), entry)),
                            None => read(text),
                        }),
                    }
                }
                Origin::Spirv(binary, all) => {
                    let values: Vec<_> = values.iter().filter_map(|(constant, bits)| constant.id.zip(*bits)).collect();
                    if values.is_empty() && neighbour.is_none() && !options.layout.iter().any(is_open) {
                        return Ok((all[entry].clone(), 0));
                    }
                    guarded(|| Ok((binary.read(entry, &values, &options.layout, neighbour.as_ref())?.into(), 0)))
                }
            }
        };
        let place = || format!("{} entry point {name:?} of {self:?}", noun(*stage));
        let (ir, index) = specialised().map_err(|error: Error| match error.kind {
            crate::ErrorKind::Invalid => Error { kind: crate::ErrorKind::Interface, ..error }
                .during(format_args!("the constants of {} do not fit", place())),
            _ => error.during(place()),
        })?;
        let (ir, index) = match ir.is_portable {
            true => (ir, index),
            false => (guarded(|| ir.settle(index, options.view)).map_err(|error| error.during(place()))?.into(), 0),
        };
        let function = (&ir.module.entry_points[index], ir.info.get_entry_point(index));
        let reflection =
            reflect(&ir.module, function, *stage, &ir.declared).map_err(|error| error.during(place()))?.into();
        Ok(Stage {
            module: self.clone(),
            entry,
            options,
            neighbour,
            reflection,
            ir,
            index,
            is_trusted: false,
            is_lowered: false,
        })
    }
}

/// The text may mention an override that a local name hides, so only the IR knows which are needed.
fn check_unused(overrides: &[&Override], module: &naga::Module, entry: usize) -> Result<()> {
    if !overrides.is_empty() {
        let mut module = module.clone();
        module.entry_points = vec![module.entry_points.swap_remove(entry)];
        ir::compact(&mut module);
        for Override { name, .. } in overrides {
            let is_used = module.overrides.iter().any(|(_, used)| used.name.as_ref() == Some(name));
            ensure!(!is_used, Invalid, "the override {name:?} has no default, and is not set");
        }
    }
    Ok(())
}

fn describe(module: &naga::Module) -> (Vec<EntryPoint>, Vec<Override>) {
    let entry_points =
        module.entry_points.iter().map(|entry| EntryPoint { name: entry.name.clone(), stage: stages(entry.stage) });
    let overrides = module.overrides.iter().filter_map(|(_, constant)| {
        let (name, scalar) = (constant.name.clone()?, Scalar::of(module.types[constant.ty].inner.scalar()?));
        Some(Override { name, id: constant.id.map(u32::from), scalar, has_default: constant.init.is_some() })
    });
    (entry_points.collect(), overrides.collect())
}

impl Override {
    /// Whether a pipeline's constant with this key is for it.
    pub fn answers_to(&self, key: &str) -> bool {
        self.id.is_some_and(|id| key.parse() == Ok(id)) || !key.is_empty() && key == self.name
    }

    fn bits(&self, constants: &[(String, f64)]) -> Result<Option<u32>> {
        let Some(&(ref key, value)) = constants.iter().rfind(|(key, _)| self.answers_to(key)) else { return Ok(None) };
        let whole = value.is_finite().then_some(value as i64);
        let bits = match self.scalar {
            Scalar::Bool => Some((value != 0.0 && !value.is_nan()).into()),
            Scalar::Uint | Scalar::Uint64 => whole.and_then(|whole| u32::try_from(whole).ok()),
            Scalar::Sint | Scalar::Sint64 => whole.and_then(|whole| i32::try_from(whole).ok()).map(i32::cast_unsigned),
            Scalar::Half => Some(value as f32).filter(|value| value.abs() <= 65504.0).map(f32::to_bits),
            Scalar::Float => Some(value as f32).filter(|value| value.is_finite()).map(f32::to_bits),
        };
        ensure!(bits.is_some(), Invalid, "{value} does not fit the override {key:?}, which is {}", self.scalar);
        Ok(bits)
    }
}

impl Stage {
    /// What it reads, writes and binds.
    pub fn reflection(&self) -> &Reflection {
        &self.reflection
    }

    /// Fits a vertex and a fragment stage to each other, where GLSL and SPIR-V leave that to the linker: locations by
    /// name, interpolation, the widths of vectors, and resources of different kinds that have one binding number.
    ///
    /// # Errors
    /// If an input has no output of its name.
    pub fn link(vertex: Self, fragment: Self) -> Result<[Self; 2]> {
        let fragment = fragment.beside(&vertex)?;
        let vertex = vertex.beside(&fragment)?.initialised_as(&fragment);
        let fragment = fragment.initialised_as(&vertex);
        Ok([vertex, fragment])
    }

    /// In OpenGL a loose uniform that two stages declare is one, so either may have its initialiser.
    fn initialised_as(mut self, other: &Self) -> Self {
        let (own, theirs) = (&self.ir.declared.initial_values, &other.ir.declared.initial_values);
        if !theirs.0.is_empty() {
            [theirs, own].iter().for_each(|values| values.give_to(Arc::make_mut(&mut self.reflection)));
        }
        self
    }

    fn beside(self, other: &Self) -> Result<Self> {
        if matches!(self.module.0.origin, Origin::Wgsl(..)) {
            return Ok(self);
        }
        let neighbour = Neighbour::of(other.reflection());
        if neighbour.fits(self.reflection()) {
            return Ok(self);
        }
        Ok(Self { is_trusted: self.is_trusted, ..self.module.specialise(self.entry, self.options, Some(neighbour))? })
    }

    /// Leaves out the checks of indices and texel coordinates, and the counters that end endless loops.
    ///
    /// # Safety
    /// Wherever the written code is run, it stays inside its arrays and textures, and each of its loops ends.
    #[must_use]
    pub unsafe fn trusted(self) -> Self {
        Self { is_trusted: true, ..self }
    }

    /// Adds all that its translations depend on to the key of a cache.
    pub fn identify(&self, key: CacheKey) -> CacheKey {
        let key = key.bytes(crate::REVISION).value((self.entry, &self.options, &self.neighbour, self.is_trusted));
        match self.module.code() {
            Code::Wgsl(text) => key.bytes("wgsl").bytes(text),
            Code::Glsl(text, stage) => key.value(stage).bytes(text),
            Code::Spirv(bytes) => key.bytes("spirv").bytes(&**bytes),
        }
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shader {:?}", self.name())
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} entry point {:?} of {:?}", noun(self.reflection.stage), self.reflection.name, self.module)
    }
}

impl fmt::Debug for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

pub(crate) fn stages(stage: naga::ShaderStage) -> Stages {
    match stage {
        naga::ShaderStage::Vertex => Stages::VERTEX,
        naga::ShaderStage::Fragment => Stages::FRAGMENT,
        naga::ShaderStage::Compute => Stages::COMPUTE,
        naga::ShaderStage::Task => Stages::TASK,
        naga::ShaderStage::Mesh => Stages::MESH,
        _ => Stages::empty(),
    }
}

pub(crate) fn noun(stage: Stages) -> &'static str {
    match stage {
        Stages::VERTEX => "vertex",
        Stages::FRAGMENT => "fragment",
        Stages::TASK => "task",
        Stages::MESH => "mesh",
        _ => "compute",
    }
}
