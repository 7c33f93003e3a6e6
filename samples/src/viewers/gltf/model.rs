//! A whole model, ready to draw.

use super::{
    bounds::Bounds,
    camera::Lens,
    document::{Document, each},
    material::MaterialLoader,
    primitive::{Primitive, deformation_group},
    renderer::Layouts,
    rig::{Pose, Rig},
};
use anyhow::{Context, Result, ensure};
use rhi::Device;
use std::rc::Rc;

pub const MOST_DRAWS: usize = 1_000_000;

pub struct Model {
    pub rig: Rig,
    /// Each scene's roots. A file with no scene has one of all its nodes.
    scenes: Vec<Option<Vec<gltf::json::Index<gltf::json::Node>>>>,
    pub default_scene: usize,
    nodes: Vec<Node>,
    meshes: Vec<Vec<Primitive>>,
}

struct Node {
    mesh: Option<usize>,
    skin: Option<usize>,
    lens: Option<Lens>,
}

/// What one scene has in it.
pub struct Scene {
    pub index: usize,
    /// The nodes that have a mesh.
    meshes: Vec<usize>,
    pub cameras: Vec<(usize, Lens)>,
}

/// A primitive as one node shows it.
pub struct Part<'a> {
    pub node: usize,
    pub skin: Option<usize>,
    pub primitive: &'a Primitive,
}

impl Model {
    pub fn load(device: &Device, layouts: &Layouts, document: &Document) -> Result<Self> {
        let json = &document.json;
        let rig = Rig::load(document)?;
        let lenses = each("camera", &json.cameras, Lens::new)?;
        let nodes = json.nodes.iter().map(|node| Node {
            mesh: node.mesh.map(|mesh| mesh.value()),
            skin: node.skin.map(|skin| skin.value()),
            lens: node.camera.map(|camera| lenses[camera.value()]),
        });
        let nodes: Vec<_> = nodes.collect();
        let draws: usize = nodes.iter().filter_map(|node| Some(json.meshes[node.mesh?].primitives.len())).sum();
        ensure!(
            draws <= MOST_DRAWS,
            "it is too large: its nodes show {draws} primitives, and the limit is {MOST_DRAWS}"
        );

        let mut loader = MaterialLoader::new(device, document)?;
        let materials =
            each("material", &json.materials, |material| loader.load(material, &layouts.material).map(Rc::new))?;
        let plain = Rc::new(loader.load(&Default::default(), &layouts.material)?);
        let rigid = deformation_group(device, &layouts.deformation, &[[0.0; 4]])?;
        let meshes = each("mesh", &json.meshes, |mesh| {
            let primitives = each("primitive", &mesh.primitives, |primitive| {
                let material = primitive.material.map_or(&plain, |index| &materials[index.value()]);
                Primitive::load(device, document, primitive, material, (&layouts.deformation, &rigid))
            });
            Ok(primitives?.into_iter().flatten().collect())
        })?;

        let mut scenes: Vec<_> = json.scenes.iter().map(|scene| Some(scene.nodes.clone())).collect();
        scenes.extend(scenes.is_empty().then_some(None));
        let model = Self { rig, scenes, default_scene: json.scene.map_or(0, |scene| scene.value()), nodes, meshes };
        for part in (0..model.nodes.len()).flat_map(|node| model.parts_of(node)) {
            model.check_joints(&part).with_context(|| format!("node {}", part.node))?;
        }
        Ok(model)
    }

    fn check_joints(&self, part: &Part) -> Result<()> {
        if let Some((skin, (&joint, _))) = part.skin.zip(part.primitive.joint_bounds.last_key_value()) {
            let joints = self.rig.skins[skin].len();
            ensure!(joint < joints, "the joint index {joint} is out of range of the {joints} joints of skin {skin}");
        }
        Ok(())
    }

    pub fn scene_count(&self) -> usize {
        self.scenes.len()
    }

    pub fn scene(&self, index: usize) -> Scene {
        let nodes = self.rig.descendants(self.scenes[index].as_deref());
        let cameras = nodes.iter().filter_map(|&node| Some((node, self.nodes[node].lens?))).collect();
        Scene { index, meshes: nodes.into_iter().filter(|&node| self.nodes[node].mesh.is_some()).collect(), cameras }
    }

    pub fn parts<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = Part<'a>> {
        scene.meshes.iter().flat_map(|&node| self.parts_of(node))
    }

    fn parts_of(&self, node: usize) -> impl Iterator<Item = Part<'_>> {
        let Node { mesh, skin, .. } = self.nodes[node];
        let primitives = mesh.into_iter().flat_map(|mesh| &self.meshes[mesh]);
        primitives.map(move |primitive| Part { node, skin: skin.filter(|_| primitive.influence_sets > 0), primitive })
    }
}

impl Part<'_> {
    /// In the world.
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let Some(skin) = self.skin else {
            return Bounds::EMPTY.with_moved(self.primitive.bounds, pose.world[self.node]);
        };
        let joints = self.primitive.joint_bounds.iter();
        joints.fold(Bounds::EMPTY, |all, (&joint, &bounds)| all.with_moved(bounds, pose.joints[skin][joint]))
    }
}
