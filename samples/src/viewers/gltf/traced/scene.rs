//! A model as rays meet it: a structure for each primitive, and tables of all that a hit needs.

use super::super::{
    bounds::Bounds,
    document::{Document, each},
    geometry::Geometry,
    material::{Maps, MaterialLoader},
    model::MOST_DRAWS,
    rig::Rig,
};
use crate::viewers::check_choice;
use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use gltf::json;
use rhi::*;

/// Base colour, metallic-roughness and emissive, among the viewer's maps.
const MAPS: [usize; 3] = [0, 1, 4];

pub struct Scene {
    pub group: BindGroup,
    pub bounds: Bounds,
}

/// As in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Material {
    base_color: [f32; 4],
    emissive: [f32; 3],
    metallic: f32,
    roughness: f32,
    alpha_cutoff: f32,
    is_blended: u32,
    padding: u32,
    maps: [Map; 3],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Map {
    uv_rows: [[f32; 4]; 2],
    /// The slots of its texture and of its sampler, and padding.
    slots: [u32; 4],
}

/// A primitive of triangles.
struct Mesh {
    structure: AccelerationStructure,
    /// The material, and then the vertices.
    data: Buffer,
    indices: Buffer,
    bounds: Bounds,
}

impl Scene {
    pub fn load(device: &Device, layout: &BindGroupLayout, document: &Document, scene: Option<usize>) -> Result<Self> {
        let json = &document.json;
        let mut loader = MaterialLoader::new(device, document)?;
        let mut all_maps = each("material", &json.materials, |material| loader.maps(material))?;
        all_maps.push(loader.maps(&Default::default())?);
        let slots = (all_maps.len() * MAPS.len()) as u32;
        let (images, samplers) =
            (device.create_table(&TableDesc::textures(slots))?, device.create_table(&TableDesc::samplers(slots))?);
        for (slot, (texture, sampler)) in (0..).zip(all_maps.iter().flat_map(|maps| MAPS.map(|map| &maps.bound[map]))) {
            device.set_slot(&images, slot, texture)?;
            device.set_slot(&samplers, slot, sampler)?;
        }

        let (mut list, mut meshes) = (device.record("building"), Vec::new());
        let ranges = each("mesh", &json.meshes, |mesh| {
            let first = meshes.len();
            each("primitive", &mesh.primitives, |primitive| {
                let material = primitive.material.map_or(json.materials.len(), |index| index.value());
                meshes.extend(Mesh::load(device, &mut list, document, primitive, (material, &all_maps[material]))?);
                Ok(())
            })?;
            Ok(first..meshes.len())
        })?;
        let desc = TableDesc::buffers(meshes.len().max(1) as u32);
        let (data, indices) = (device.create_table(&desc)?, device.create_table(&desc)?);
        for (slot, mesh) in (0..).zip(&meshes) {
            device.set_slot(&data, slot, &mesh.data)?;
            device.set_slot(&indices, slot, &mesh.indices)?;
        }

        let rig = Rig::load(document)?;
        let scene =
            check_choice("scene", scene.or(json.scene.map(|it| it.value())).unwrap_or(0), json.scenes.len().max(1))?;
        let (pose, mut instances, mut bounds) = (rig.pose(&[], 0.0), Vec::new(), Bounds::EMPTY);
        for node in rig.descendants(json.scenes.get(scene).map(|scene| &scene.nodes[..])) {
            // A skinned mesh stays as it was modelled, wherever its first joint is.
            let skin = json.nodes[node].skin.and_then(|skin| pose.joints[skin.value()].first());
            let world = *skin.unwrap_or(&pose.world[node]);
            let [x, y, z, _] = world.transpose().to_cols_array_2d();
            for mesh in json.nodes[node].mesh.into_iter().flat_map(|mesh| ranges[mesh.value()].clone()) {
                instances.push(RayInstance::new(mesh as u32).custom_data(mesh as u32).transform([x, y, z]));
                bounds = bounds.with_moved(meshes[mesh].bounds, world);
            }
            ensure!(instances.len() <= MOST_DRAWS, "it is too large: its nodes show more than {MOST_DRAWS} primitives");
        }
        let top = device
            .create_acceleration_structure(&AccelerationDesc::instances(instances.len() as u32).label("scene"))?;
        let instances = device.create_buffer_with("instances", BufferUsage::STORAGE, &instances)?;
        list.build_instances(&top, &Vec::from_iter(meshes.iter().map(|mesh| &mesh.structure)), &instances);
        device.submit([list.finish()?])?;

        let group = BindGroupDesc::new(layout).acceleration_structure(0, &top).table(1, &data).table(2, &indices);
        Ok(Self { group: device.create_bind_group(&group.table(3, &images).table(4, &samplers))?, bounds })
    }
}

impl Mesh {
    fn load(
        device: &Device,
        list: &mut CommandList,
        document: &Document,
        primitive: &json::mesh::Primitive,
        (material, Maps { factors, uv_sets, .. }): (usize, &Maps),
    ) -> Result<Option<Self>> {
        let set = MAPS.iter().find_map(|&map| uv_sets[map]).unwrap_or(0);
        let Some(geometry) =
            Geometry::read(document, primitive, &[set], None)?.filter(|it| it.topology == Topology::Triangles)
        else {
            return Ok(None);
        };
        let map =
            |at: usize| Map { uv_rows: factors.uv_rows[MAPS[at]], slots: [(material * MAPS.len() + at) as u32; 4] };
        let head = Material {
            base_color: factors.base_color,
            emissive: factors.emissive,
            metallic: factors.metallic,
            roughness: factors.roughness,
            alpha_cutoff: factors.alpha_cutoff,
            is_blended: factors.is_blended,
            padding: 0,
            maps: [0, 1, 2].map(map),
        };
        let mut words: Vec<f32> = bytemuck::cast_slice(&[head]).into();
        for (vertex, [u, v]) in geometry.vertices.iter().zip(&geometry.uv_sets[&set]) {
            words.extend(vertex.position.iter().chain([u]).chain(&vertex.normal).chain([v]).chain(&vertex.color));
        }
        let data = device.create_buffer_with("material and vertices", BufferUsage::STORAGE, &words)?;
        let indices = device.create_buffer_with("indices", BufferUsage::STORAGE, &geometry.indices)?;

        let desc = AccelerationDesc::triangles(geometry.indices.len() as u32 / 3).compacts(true);
        let triangles = RayGeometry::triangles(data.slice(size_of::<Material>() as u64..), 48)
            .indices(&indices, IndexFormat::Uint32);
        let structure = device.create_acceleration_structure(&desc)?;
        list.build_structure(&structure, &[triangles.opaque(factors.is_blended == 0 && factors.alpha_cutoff <= 0.0)]);
        let bounds =
            Bounds::around(geometry.indices.iter().map(|&index| geometry.vertices[index as usize].position.into()));
        Ok(Some(Self { structure, data, indices, bounds }))
    }
}
