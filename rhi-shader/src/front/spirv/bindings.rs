//! The variable that stands for each resource.

use super::{
    Reader,
    binary::Id,
    declarations::Variable,
    malformed,
    places::kind,
    types::{Image, Resource},
    uses::Use,
};
use crate::{
    Error, Result, Type,
    ir::{self, Builder, Global, Ty},
};
use naga::{AddressSpace, ImageClass, ImageDimension, Scalar, ScalarKind, StorageAccess, StorageFormat, TypeInner};
use rhi_abi::{Access, BindingKind, Format, LayoutEntry, Stages};
use spirv::{Decoration, Dim, ImageFormat, StorageClass};

/// How a buffer or a variable is declared, if not with the type of its value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Words {
    Array,
    Rows,
    Fields,
}

impl Reader<'_> {
    pub fn variable(&self, id: Id) -> Result<Variable> {
        self.spirv.variables.get(&id).copied().ok_or_else(|| malformed(format_args!("%{id} is no variable")))
    }

    pub fn words(&self, id: Id) -> Result<Option<Words>> {
        let variable = self.variable(id)?;
        let (data, is_atomic) = (self.spirv.data(self.contents(id)?)?, self.uses.has(id, Use::Atomic));
        let is_own = data.is_plain && !self.aliases.contains_key(&id) && !self.is_table(id);
        let words = match (variable.class, kind(self.spirv, variable)) {
            (StorageClass::PushConstant, _) => (!data.is_plain || data.has_array).then_some(Words::Fields),
            (StorageClass::Workgroup, _) => is_atomic.then_some(Words::Array),
            (_, BindingKind::StorageBuffer) => (is_atomic || !is_own).then_some(Words::Array),
            (StorageClass::Uniform, _) => (!is_own || !data.is_uniform).then_some(Words::Rows),
            _ => None,
        };
        if words.is_some() && !data.is_of_words {
            return Err(Error::not_portable(format_args!(
                "`{}`, which has numbers of 16 or 64 bits beside atomics, a shared binding or a layout that WGSL lacks,",
                self.spirv.variable_name(id)
            )));
        }
        Ok(words)
    }

    /// The type that a variable holds or, for an array of buffers, that each of them does.
    pub fn contents(&self, id: Id) -> Result<Id> {
        let Variable { class, ty, .. } = self.variable(id)?;
        let is_buffer = matches!(class, StorageClass::Uniform | StorageClass::StorageBuffer);
        Ok(if is_buffer { self.spirv.block_of(ty) } else { ty })
    }

    /// The variable for one of the module's, or for an element of an array of resources.
    pub fn global(&mut self, b: &mut Builder, id: Id, element: u32, wants_sampler: bool) -> Result<Global> {
        ensure!(
            !self.spirv.is_invented(id),
            Unsupported,
            "in OpenGL's style, a sampler in a struct takes only constant indices, and a function cannot index or \
             combine the samplers that it is given; use an array of samplers that is a uniform itself"
        );
        let id = self.aliases.get(&id).copied().unwrap_or(id);
        let (variable, mut name) = (self.variable(id)?, self.spirv.variable_name(id));
        let resource = self.spirv.resource(variable.ty);
        let is_half = wants_sampler && resource.is_some_and(|it| it.image.is_some());
        if let Some(&global) = self.globals.get(&(id, element, is_half)) {
            return Ok(global);
        }
        let at = self
            .places
            .get(&id)
            .map(|it| [it.group, if is_half { it.sampler } else { it.binding }.saturating_add(element)]);
        let offered =
            self.layout.iter().find(|(group, entry)| Some([*group, entry.binding]) == at).map(|(_, entry)| *entry);
        let is_table = self.is_table(id);
        let (space, mut ty) = match resource {
            Some(Resource { image: Some(Image { is_storage: true, .. }), .. }) if is_table => {
                return Err(Error::not_portable(format_args!("a table of storage textures, such as `{name}`,")));
            }
            Some(Resource { image: Some(image), .. }) if !wants_sampler => {
                (AddressSpace::Handle, b.ty(self.image_type(id, image, offered)?))
            }
            Some(_) => (AddressSpace::Handle, b.ty(TypeInner::Sampler { comparison: self.uses.has(id, Use::Compare) })),
            None if is_table => {
                ensure!(
                    !self.uses.has(id, Use::Write),
                    Unsupported,
                    "the buffers of a table, such as `{name}`, are only read"
                );
                (AddressSpace::Storage { access: StorageAccess::LOAD }, b.buffer_in_table())
            }
            None => (self.space(id, variable, offered)?, self.data_type(b, id)?),
        };
        let is_bound = matches!(space, AddressSpace::Handle | AddressSpace::Uniform | AddressSpace::Storage { .. });
        ensure!(
            at.is_some() || !is_bound,
            Limit,
            "there is no room for `{name}`; give it and other resources a binding"
        );
        if is_table {
            ty = b.table_of(ty);
            let is_alias = |it: &naga::GlobalVariable| it.ty == ty && it.binding.map(|it| [it.group, it.binding]) == at;
            if let Some(alias) = b.module.global_variables.fetch_if(is_alias) {
                return Ok(alias);
            }
        } else if self.spirv.bound_apart(variable).is_some() {
            name += &format!("[{element}]");
        }
        let global = ir::add_global(b.module, &name, space, ty, at);
        if let Ok(data) = self.spirv.data(self.contents(id)?) {
            self.declared.layouts.insert(global, data.layout.clone());
        }
        if matches!(space, AddressSpace::Storage { access } if access.contains(StorageAccess::STORE))
            && offered.is_none()
            && !self.uses.has(id, Use::Write)
            && !self.uses.has(id, Use::Atomic)
        {
            self.unwritten.push(global);
        }
        self.globals.insert((id, element, is_half), global);
        Ok(global)
    }

    /// Direct3D lets no derivative depend on writable memory, and authors often leave out `readonly`.
    pub fn close_sources_of_derivatives(&self, module: &mut naga::Module) {
        if self.entry.stage != Stages::FRAGMENT || self.unwritten.is_empty() {
            return;
        }
        let sources = ir::derivatives::sources(module, &module.entry_points[0].function);
        for &buffer in self.unwritten.iter().filter(|&buffer| sources.contains(buffer)) {
            module.global_variables[buffer].space = AddressSpace::Storage { access: StorageAccess::LOAD };
        }
    }

    fn space(&self, id: Id, variable: Variable, offered: Option<LayoutEntry>) -> Result<AddressSpace> {
        let is_block = matches!(self.spirv.data(self.contents(id)?)?.layout, Type::Struct(_))
            && !matches!(self.spirv.data(variable.ty)?.layout, Type::Array { count: None, .. });
        Ok(match (variable.class, kind(self.spirv, variable)) {
            (StorageClass::Private | StorageClass::Input | StorageClass::Output, _) => AddressSpace::Private,
            (StorageClass::Workgroup, _) => AddressSpace::WorkGroup,
            (StorageClass::PushConstant, _) => AddressSpace::Immediate,
            (StorageClass::Uniform | StorageClass::StorageBuffer, _) if !is_block => {
                return Err(Error::not_portable(format_args!(
                    "a table of uniform buffers or an array of arrays of buffers, such as `{}`,",
                    self.spirv.variable_name(id)
                )));
            }
            (_, BindingKind::StorageBuffer) => {
                let members = 0..self.spirv.data(variable.ty)?.parts.len() as u32;
                let is_read_only = |target| self.spirv.has(target, Decoration::NonWritable);
                let is_read_only =
                    is_read_only((id, None)) || members.into_iter().all(|it| is_read_only((variable.ty, Some(it))));
                // A vertex stage can bind only one that is read-only, and the fragment stage may share that.
                let place = self.places.get(&id).map(|it| (it.group, it.binding, BindingKind::StorageBuffer));
                let is_shared = self.neighbour.zip(place).is_some_and(|(other, place)| other.places.contains(&place));
                let is_open = self.entry.stage != Stages::VERTEX && !is_shared;
                let is_open = offered.map_or(is_open, |entry| entry.access != Access::Read);
                let writes = self.uses.has(id, Use::Write) || !is_read_only && is_open;
                AddressSpace::Storage {
                    access: if writes { StorageAccess::LOAD | StorageAccess::STORE } else { StorageAccess::LOAD },
                }
            }
            (StorageClass::Uniform, _) => AddressSpace::Uniform,
            (other, _) => {
                return Err(Error::not_portable(format_args!(
                    "`{}`, which is in {other:?} storage,",
                    self.spirv.variable_name(id)
                )));
            }
        })
    }

    fn data_type(&mut self, b: &mut Builder, id: Id) -> Result<Ty> {
        let contents = self.contents(id)?;
        let layout = &self.spirv.data(contents)?.layout;
        Ok(match self.words(id)? {
            None => self.value_type(b, contents)?,
            Some(Words::Rows) => b.rows_type(layout.size()),
            Some(Words::Array) => {
                let scalar = if self.uses.has(id, Use::SignedOrder) { Scalar::I32 } else { Scalar::U32 };
                let word =
                    if self.uses.has(id, Use::Atomic) { TypeInner::Atomic(scalar) } else { TypeInner::Scalar(scalar) };
                b.array_type(word, (!layout.is_open()).then_some(layout.size() / 4))
            }
            Some(Words::Fields) => {
                ensure!(layout.size() <= 4096, Limit, "the push constants take {} bytes", layout.size());
                let ty = b.ty(TypeInner::Scalar(Scalar::U32));
                let word = |index| naga::StructMember {
                    name: Some(format!("word{index}")),
                    ty,
                    binding: None,
                    offset: 4 * index,
                };
                let span = layout.size().max(4);
                let inner = TypeInner::Struct { members: (0..span / 4).map(word).collect(), span };
                b.module.types.insert(naga::Type { name: Some("Words".into()), inner }, Default::default())
            }
        })
    }

    fn image_type(&self, id: Id, image: Image, offered: Option<LayoutEntry>) -> Result<TypeInner> {
        let (dim, arrayed) = match image.dim {
            Dim::Dim1D => (ImageDimension::D1, image.arrayed),
            Dim::Dim3D => (ImageDimension::D3, image.arrayed),
            // A storage cube is its faces.
            Dim::DimCube if image.is_storage => (ImageDimension::D2, true),
            Dim::DimCube => (ImageDimension::Cube, image.arrayed),
            _ => (ImageDimension::D2, image.arrayed),
        };
        if arrayed && (dim == ImageDimension::D1 || image.multi) || image.multi && image.is_storage {
            let noun =
                if dim == ImageDimension::D1 { "an array of 1D layers" } else { "a multisampled array or image" };
            return Err(Error::not_portable(format_args!("{noun}, such as `{}`,", self.spirv.variable_name(id))));
        }
        let class = if image.is_storage {
            let offered = offered.filter(|entry| entry.kind == BindingKind::StorageTexture);
            // With no qualifier, GLSL's is both read and written, which only these formats can always be.
            let is_stated =
                [Decoration::NonReadable, Decoration::NonWritable].iter().any(|&it| self.spirv.has((id, None), it));
            let is_both =
                !is_stated && matches!(image.format, ImageFormat::R32f | ImageFormat::R32i | ImageFormat::R32ui);
            let is_both = is_both && self.entry.stage != Stages::VERTEX;
            let is_open = |access| offered.map_or(is_both, |entry| [access, Access::ReadWrite].contains(&entry.access));
            let reads = self.uses.has(id, Use::Read) || is_open(Access::Read);
            let writes = self.uses.has(id, Use::Write) || is_open(Access::Write);
            let is_atomic = self.uses.has(id, Use::Atomic) || offered.is_some_and(|it| it.access == Access::Atomic);
            let access = match (reads, writes) {
                _ if is_atomic => StorageAccess::LOAD | StorageAccess::STORE | StorageAccess::ATOMIC,
                (true, true) => StorageAccess::LOAD | StorageAccess::STORE,
                (false, false) if !self.spirv.has((id, None), Decoration::NonWritable) => StorageAccess::STORE,
                (false, true) => StorageAccess::STORE,
                (_, false) => StorageAccess::LOAD,
            };
            // HLSL has no formats, so its compilers guess one from the type.
            let stated = FORMATS.iter().find(|(format, ..)| *format == image.format).map(|(.., format)| *format);
            let offered = offered.and_then(|entry| FORMATS.iter().find(|(_, format, _)| *format == entry.format));
            let offered = offered.map(|(.., format)| *format).filter(|_| stated.is_none() || self.spirv.is_from_hlsl);
            let usual = match (image.scalar.kind, reads && writes) {
                (ScalarKind::Uint, _) => StorageFormat::R32Uint,
                (ScalarKind::Sint, _) => StorageFormat::R32Sint,
                (_, true) => StorageFormat::R32Float,
                (_, false) => StorageFormat::Rgba8Unorm,
            };
            ImageClass::Storage { format: offered.or(stated).unwrap_or(usual), access }
        } else if image.is_depth || self.uses.has(id, Use::Compare) {
            if matches!(dim, ImageDimension::D1 | ImageDimension::D3) {
                let name = self.spirv.variable_name(id);
                return Err(Error::not_portable(format_args!("a 1D or 3D texture of depths, such as `{name}`,")));
            }
            ImageClass::Depth { multi: image.multi }
        } else {
            ImageClass::Sampled { kind: image.scalar.kind, multi: image.multi }
        };
        Ok(TypeInner::Image { dim, arrayed, class })
    }
}

macro_rules! formats {
    ($($spirv:ident $ours:ident),*) => {
        const FORMATS: &[(ImageFormat, Format, StorageFormat)] = &[$((ImageFormat::$spirv, Format::$ours, StorageFormat::$ours)),*];
    };
}

formats! {
    Rgba32f Rgba32Float, Rgba16f Rgba16Float, R32f R32Float, Rgba8 Rgba8Unorm, Rgba8Snorm Rgba8Snorm, Rg32f Rg32Float,
    Rg16f Rg16Float, R11fG11fB10f Rg11b10Ufloat, R16f R16Float, Rgba16 Rgba16Unorm, Rgb10A2 Rgb10a2Unorm, Rg16 Rg16Unorm,
    Rg8 Rg8Unorm, R16 R16Unorm, R8 R8Unorm, Rgba16Snorm Rgba16Snorm, Rg16Snorm Rg16Snorm, Rg8Snorm Rg8Snorm,
    R16Snorm R16Snorm, R8Snorm R8Snorm, Rgba32i Rgba32Sint, Rgba16i Rgba16Sint, Rgba8i Rgba8Sint, R32i R32Sint,
    Rg32i Rg32Sint, Rg16i Rg16Sint, Rg8i Rg8Sint, R16i R16Sint, R8i R8Sint, Rgba32ui Rgba32Uint, Rgba16ui Rgba16Uint,
    Rgba8ui Rgba8Uint, R32ui R32Uint, Rgb10a2ui Rgb10a2Uint, Rg32ui Rg32Uint, Rg16ui Rg16Uint, Rg8ui Rg8Uint,
    R16ui R16Uint, R8ui R8Uint
}
