//! Materials, with their textures and samplers.

use super::{coating::Coating, document::Document};
use anyhow::{Context, Result};
use bytemuck::{Pod, Zeroable};
use glam::{Affine2, Vec2};
use gltf::json::{
    self, Index,
    extensions::texture::TextureTransform,
    material::AlphaMode,
    texture::{MagFilter, MinFilter, WrappingMode},
    validation::Checked,
};
use rhi::*;
use std::collections::{HashMap, hash_map::Entry};

/// Base colour, metallic-roughness, normal, occlusion and emissive.
pub const MAPS: usize = 5;
pub const NORMAL_MAP: usize = 2;
const IS_COLOR: [bool; MAPS] = [true, false, false, false, true];

pub struct Material {
    pub group: BindGroup,
    /// For each map that it has, the texture coordinates that the map reads.
    pub uv_sets: [Option<u32>; MAPS],
    pub is_blended: bool,
    pub is_double_sided: bool,
}

/// As in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Factors {
    pub base_color: [f32; 4],
    pub emissive: [f32; 3],
    pub metallic: f32,
    pub roughness: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    pub alpha_cutoff: f32,
    pub is_blended: u32,
    is_unlit: u32,
    has_normal_map: u32,
    padding: u32,
    coating: Coating,
    pub uv_rows: [[[f32; 4]; 2]; MAPS],
}

/// A material before it is bound. A map that it lacks is white.
pub struct Maps {
    pub factors: Factors,
    pub bound: Vec<(Texture, Sampler)>,
    pub uv_sets: [Option<u32>; MAPS],
}

/// A material's use of a texture.
struct Map {
    texture: Index<json::Texture>,
    uv_set: u32,
    transform: Affine2,
}

impl Map {
    fn new(texture: Index<json::Texture>, uv_set: u32, transform: Option<TextureTransform>) -> Self {
        let TextureTransform { offset, rotation, scale, tex_coord, .. } = transform.unwrap_or_default();
        // The angle runs counter-clockwise in an image whose V runs down.
        let transform = Affine2::from_scale_angle_translation(scale.0.into(), -rotation.0, Vec2::from(offset.0));
        Self { texture, uv_set: tex_coord.unwrap_or(uv_set), transform }
    }

    fn all_of(material: &json::Material) -> Result<[Option<Self>; MAPS]> {
        let plain = |info: &Option<json::texture::Info>| {
            let info = info.as_ref()?;
            Some(Self::new(info.index, info.tex_coord, info.extensions.clone().and_then(|all| all.texture_transform)))
        };
        // The `gltf` crate leaves the transforms of normal and occlusion maps unparsed.
        let unparsed = |texture, uv_set, extensions: Option<&serde_json::Map<_, _>>| -> Result<_> {
            let transform = extensions.and_then(|all| all.get("KHR_texture_transform")).cloned();
            Ok(Self::new(texture, uv_set, transform.map(serde_json::from_value).transpose()?))
        };
        let normal = material.normal_texture.as_ref();
        let normal =
            normal.map(|map| unparsed(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others)));
        let occlusion = material.occlusion_texture.as_ref();
        let occlusion =
            occlusion.map(|map| unparsed(map.index, map.tex_coord, map.extensions.as_ref().map(|all| &all.others)));
        Ok([
            plain(&material.pbr_metallic_roughness.base_color_texture),
            plain(&material.pbr_metallic_roughness.metallic_roughness_texture),
            normal.transpose()?,
            occlusion.transpose()?,
            plain(&material.emissive_texture),
        ])
    }
}

/// Makes a document's materials, which share their images and samplers.
pub struct MaterialLoader<'a> {
    device: &'a Device,
    document: &'a Document,
    white: Texture,
    /// By image, and whether it holds colours.
    images: HashMap<(usize, bool), Texture>,
    samplers: HashMap<Option<usize>, Sampler>,
}

impl<'a> MaterialLoader<'a> {
    /// The factors, then a texture and a sampler for each map.
    pub fn bindings() -> Vec<Binding> {
        let map = |map| {
            let texture = Binding::texture(1 + 2 * map, TextureKind::D2, SampleType::Float);
            [texture, Binding::sampler(2 + 2 * map, SamplerKind::Filtering)].map(|one| one.stages(Stages::FRAGMENT))
        };
        (0..MAPS as u32).flat_map(map).chain([Binding::uniform(0)]).collect()
    }

    pub fn new(device: &'a Device, document: &'a Document) -> Result<Self> {
        let white = device.create_texture(&TextureDesc::d2([1, 1], Format::Rgba8Unorm).label("white"))?;
        device.write_texture(&white, &[u32::MAX])?;
        Ok(Self { device, document, white, images: HashMap::new(), samplers: HashMap::new() })
    }

    pub fn maps(&mut self, material: &json::Material) -> Result<Maps> {
        // A texture with no source has its image in an extension.
        let json = &self.document.json;
        let has_image = |map: &Map| json.get(json.textures[map.texture.value()].source).is_some();
        let maps = Map::all_of(material)?.map(|map| map.filter(has_image));
        let mut bound = Vec::new();
        for (map, is_color) in maps.iter().zip(IS_COLOR) {
            bound.push(match map.as_ref().map(|map| &json.textures[map.texture.value()]) {
                Some(texture) => {
                    let image = texture.source.value();
                    let sampler = self.sampler(texture.sampler.map(|sampler| sampler.value()))?;
                    (self.image(image, is_color).with_context(|| format!("image {image}"))?, sampler)
                }
                None => (self.white.clone(), self.sampler(None)?),
            });
        }

        let factors = factors(material, &maps, Coating::of(material)?);
        Ok(Maps { factors, bound, uv_sets: maps.map(|map| Some(map?.uv_set)) })
    }

    pub fn load(&mut self, material: &json::Material, layout: &BindGroupLayout) -> Result<Material> {
        let Maps { factors, bound, uv_sets } = self.maps(material)?;
        let buffer = self.device.create_buffer_with("material", BufferUsage::UNIFORM, &[factors])?;
        let group = (0..).zip(&bound).fold(BindGroupDesc::new(layout), |group, (map, (texture, sampler))| {
            group.texture(1 + 2 * map, texture).sampler(2 + 2 * map, sampler)
        });
        Ok(Material {
            group: self.device.create_bind_group(&group.buffer(0, &buffer))?,
            uv_sets,
            is_blended: factors.is_blended != 0,
            is_double_sided: material.double_sided,
        })
    }

    fn image(&mut self, index: usize, is_color: bool) -> Result<Texture> {
        let entry = match self.images.entry((index, is_color)) {
            Entry::Occupied(entry) => return Ok(entry.get().clone()),
            Entry::Vacant(entry) => entry,
        };
        let image = self.document.image(index, self.device.limits().max_texture_size as u32)?;
        let format = if is_color { Format::Rgba8UnormSrgb } else { Format::Rgba8Unorm };
        let desc = TextureDesc::target(image.dimensions().into(), format).all_mips().label(format!("image {index}"));
        let texture = self.device.create_texture(&desc)?;
        self.device.write_texture(&texture, &image)?;
        let mut list = self.device.record("mips");
        list.generate_mips(&texture);
        self.device.submit([list.finish()?])?;
        Ok(entry.insert(texture).clone())
    }

    fn sampler(&mut self, index: Option<usize>) -> Result<Sampler> {
        if let Some(sampler) = self.samplers.get(&index) {
            return Ok(sampler.clone());
        }
        let source = index.map(|index| self.document.json.samplers[index].clone()).unwrap_or_default();
        let sampler = self.device.create_sampler(&sampler_desc(&source))?;
        Ok(self.samplers.entry(index).or_insert(sampler).clone())
    }
}

fn factors(material: &json::Material, maps: &[Option<Map>; MAPS], coating: Coating) -> Factors {
    let (pbr, extensions) = (&material.pbr_metallic_roughness, material.extensions.clone().unwrap_or_default());
    let strength = extensions.emissive_strength.map_or(1.0, |extension| extension.emissive_strength.0);
    let mode = material.alpha_mode.unwrap();
    Factors {
        base_color: pbr.base_color_factor.0,
        emissive: material.emissive_factor.0.map(|channel| channel * strength),
        metallic: pbr.metallic_factor.0,
        roughness: pbr.roughness_factor.0,
        normal_scale: material.normal_texture.as_ref().map_or(1.0, |map| map.scale),
        occlusion_strength: material.occlusion_texture.as_ref().map_or(1.0, |map| map.strength.0),
        alpha_cutoff: if mode == AlphaMode::Mask { material.alpha_cutoff.unwrap_or_default().0 } else { f32::MIN },
        is_blended: (mode == AlphaMode::Blend).into(),
        is_unlit: extensions.unlit.is_some().into(),
        has_normal_map: maps[NORMAL_MAP].is_some().into(),
        padding: 0,
        coating,
        uv_rows: maps.each_ref().map(|map| {
            let [x, y, offset] = map.as_ref().map_or(Affine2::IDENTITY, |map| map.transform).to_cols_array_2d();
            [0, 1].map(|row| [x[row], y[row], offset[row], 0.0])
        }),
    }
}

fn sampler_desc(source: &json::texture::Sampler) -> SamplerDesc {
    let wrap = |mode: Checked<_>| match mode.unwrap() {
        WrappingMode::ClampToEdge => Wrap::Clamp,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::Repeat => Wrap::Repeat,
    };
    let (min_filter, mip_filter) = match source.min_filter.map(Checked::unwrap) {
        Some(MinFilter::Nearest) => (Filter::Nearest, None),
        Some(MinFilter::Linear) => (Filter::Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (Filter::Nearest, Some(Filter::Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Filter::Linear, Some(Filter::Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Filter::Nearest, Some(Filter::Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (Filter::Linear, Some(Filter::Linear)),
    };
    let is_blocky = source.mag_filter.map(Checked::unwrap) == Some(MagFilter::Nearest);
    let desc = SamplerDesc::linear().wrap_axes([wrap(source.wrap_s), wrap(source.wrap_t), Wrap::Repeat]);
    let desc = desc.mag_filter(if is_blocky { Filter::Nearest } else { Filter::Linear }).min_filter(min_filter);
    match mip_filter {
        Some(filter) => desc.mip_filter(filter),
        // This stays on mip 0, yet leaves room above zero for the minifying filter to be chosen.
        None => desc.mip_filter(Filter::Nearest).lod([0.0, 0.25]),
    }
}
