//! What every subject draws. Each draw fills a pixel of its own, so a picture shows whether any was left out.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The bytes from one object's uniforms to the next, and so the alignment that every subject asks its device for.
pub const OBJECT_BYTES: u32 = size_of::<Object>() as u32;
pub const IMMEDIATE_BYTES: u32 = size_of::<Uniforms>() as u32;
pub const VERTEX_BYTES: u32 = size_of::<[f32; 3]>() as u32;
const LIGHTS: usize = 1024;
const MESHES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Workload {
    /// A new dynamic offset for each draw.
    DynamicOffset,
    /// 64 bytes of immediates for each draw.
    Immediates,
    /// Another texture's bind group for each draw, and another pipeline every 100.
    Textures,
    /// Shadow, main and post passes over indexed meshes, with all uniforms uploaded in each frame.
    Game,
    /// A pass for each draw.
    SmallPass,
    /// A new scissor and texture for each draw.
    Ui,
    /// A write of each object's uniforms, and no draw.
    BufferWrite,
    /// Another texture for each draw, whose arguments are in a buffer.
    Indirect,
    /// Two buffers and a bind group that no other draw uses.
    OwnResources,
    /// A list and a submission for each draw.
    Submit,
    /// The draws of `Textures`, recorded once.
    Bundle,
    /// Dispatches, each of which reads the one before.
    Dispatch,
    /// A bind group that is made for each draw, and dropped. Ten draws have the same texture.
    BindGroup,
    /// The same with no two alike.
    NewBindGroup,
}

impl Workload {
    /// Those that are measured on every API.
    pub const DRAWS: [Self; 4] = [Self::DynamicOffset, Self::Immediates, Self::Textures, Self::Game];
    /// The other things that an engine's frames are made of, each with their number in a frame and the frames that take
    /// long enough to time.
    pub const ENGINE: [(Self, usize, usize); 10] = [
        (Self::SmallPass, 1000, 10),
        (Self::Ui, 10_000, 20),
        (Self::BufferWrite, 10_000, 3),
        (Self::Indirect, 10_000, 20),
        (Self::OwnResources, 10_000, 5),
        (Self::Submit, 1000, 2),
        (Self::Bundle, 100_000, 5),
        (Self::Dispatch, 10_000, 5),
        (Self::BindGroup, 10_000, 3),
        (Self::NewBindGroup, 10_000, 3),
    ];

    fn shows_materials(self) -> bool {
        matches!(self, Self::Textures | Self::Ui | Self::Indirect | Self::Bundle | Self::BindGroup | Self::NewBindGroup)
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct SceneDesc {
    pub workload: Workload,
    pub draws: usize,
    /// How many textures the draws take turns with.
    pub materials: usize,
}

impl SceneDesc {
    pub fn new(workload: Workload, draws: usize) -> Self {
        let materials = match workload {
            Workload::Game => 100,
            Workload::NewBindGroup => draws,
            _ if workload.shows_materials() => 1000,
            _ => 0,
        };
        Self { workload, draws, materials }
    }
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Uniforms {
    transform: [f32; 12],
    color: [f32; 4],
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Object {
    pub uniforms: Uniforms,
    /// Direct3D 12 binds uniforms only at multiples of 256 bytes.
    padding: [Uniforms; if cfg!(windows) { 3 } else { 0 }],
}

/// What one object is drawn with, as places in the scene's lists.
#[derive(Clone, Copy, PartialEq)]
pub struct Item {
    pub pipeline: u16,
    pub material: u16,
    pub mesh: u16,
}

impl Item {
    /// Differs from every item in every field.
    pub const NONE: Self = Self { pipeline: u16::MAX, material: u16::MAX, mesh: u16::MAX };
}

pub struct Mesh {
    pub vertices: [[f32; 3]; 6],
    pub indices: [u16; 4],
}

/// A bind group layout.
#[derive(Clone, Copy)]
pub enum Group {
    /// A dynamic uniform buffer.
    Object,
    /// A texture and its sampler.
    Material,
    /// The lights, the shadow map and its sampler.
    Frame,
}

#[derive(Clone, Copy)]
pub struct Pipeline {
    pub vertex: &'static str,
    /// Without one it draws only depth.
    pub fragment: Option<&'static str>,
    pub groups: &'static [Group],
}

impl Pipeline {
    pub fn has_immediates(&self) -> bool {
        self.vertex == "from_immediates"
    }

    /// Meshes come from vertex buffers.
    pub fn draws_meshes(&self) -> bool {
        self.vertex == "from_mesh"
    }

    /// Those of the game do.
    pub fn tests_depth(&self) -> bool {
        self.draws_meshes() && self.fragment != Some("plain")
    }
}

/// Places among the game's pipelines. Its items use the first two.
pub const SHADOW_PIPELINE: usize = 2;
pub const POST_PIPELINE: usize = 3;

pub struct Scene {
    pub desc: SceneDesc,
    /// The width and height of every target: a multiple of 64, so that no API pads its rows.
    pub side: u32,
    pub pipelines: Vec<Pipeline>,
    pub objects: Vec<Object>,
    pub items: Vec<Item>,
    /// The one texel of each texture.
    pub materials: Vec<[u8; 4]>,
    pub meshes: Vec<Mesh>,
    pub lights: Vec<[f32; 4]>,
}

impl Scene {
    pub fn new(desc: SceneDesc) -> Self {
        let (is_game, pipelines) = (desc.workload == Workload::Game, pipelines(desc.workload));
        let count = if is_game { desc.draws / 2 } else { desc.draws };
        let side = (count.isqrt() as u32 + 1).next_multiple_of(64);
        // A prime step, so that the textures come in no order that a cache could follow.
        let material = |turn: usize| (turn * 7919 % desc.materials.max(1)) as u16;
        let item = |index: usize| match is_game {
            true => Item {
                pipeline: (index / 256 % 2) as u16,
                material: material(index / 16),
                mesh: (index / 4 % MESHES) as u16,
            },
            false => Item { pipeline: (index / 100 % pipelines.len()) as u16, material: material(index), mesh: 0 },
        };
        let meshes = match desc.workload {
            Workload::Game => MESHES,
            Workload::OwnResources => count,
            _ => 0,
        };
        Self {
            desc,
            side,
            objects: (0..count).map(|index| object(index, side as usize)).collect(),
            items: (0..count).map(item).collect(),
            materials: (0..desc.materials).map(color).collect(),
            meshes: (0..meshes).map(mesh).collect(),
            pipelines,
            lights: (0..LIGHTS).map(|index| [unit(index as u8 | 1); 4]).collect(),
        }
    }

    pub fn wgsl(&self) -> String {
        format!("const SIDE = {}u;\n{}", self.side, include_str!("scene.wgsl"))
    }

    /// All of the game's objects but the last, whose draw goes to the post pass.
    pub fn shadow_casters(&self) -> &[Item] {
        &self.items[..self.items.len() - 1]
    }

    /// What the buffer of all the objects starts with.
    pub fn first_objects(&self) -> Vec<Object> {
        let is_written = self.desc.workload == Workload::BufferWrite;
        self.objects.iter().map(|&object| if is_written { Object::zeroed() } else { object }).collect()
    }

    /// The one that an item fills.
    pub fn pixel(&self, index: u32) -> [u32; 2] {
        [index % self.side, index / self.side]
    }

    /// Those of each item's indirect draw.
    pub fn arguments(&self) -> Vec<[u32; 4]> {
        (0..self.items.len() as u32).map(|index| [3, 1, index * 3, 0]).collect()
    }

    /// For each dispatch: 0 for the first, and then 1 and 2 in turn.
    pub fn chain(&self) -> impl Iterator<Item = usize> {
        (0..self.items.len()).map(|index| if index == 0 { 0 } else { 2 - index % 2 })
    }

    /// The right picture: RGBA rows, from the top. For an even number of dispatches, it is their count.
    pub fn expected(&self) -> Vec<u8> {
        if self.desc.workload == Workload::Dispatch {
            return (self.items.len() as u32).to_le_bytes().into();
        }
        let mut pixels = vec![[0; 4]; (self.side * self.side) as usize];
        for (index, (pixel, item)) in pixels.iter_mut().zip(&self.items).enumerate() {
            let swap = |[r, g, b, a]: [u8; 4]| if item.pipeline == 1 { [g, r, b, a] } else { [r, g, b, a] };
            let (own @ [red, green, ..], material) = (color(index), color(item.material.into()));
            *pixel = match self.desc.workload {
                Workload::OwnResources => [red, green, index as u8, u8::MAX],
                Workload::Game => {
                    let shaded = is_near(index) && index < self.shadow_casters().len();
                    swap([red, material[0], item.mesh as u8, if shaded { 0 } else { green | 1 }])
                }
                workload if workload.shows_materials() => swap(material),
                _ => own,
            };
        }
        let inverts = self.desc.workload == Workload::Game;
        pixels.as_flattened().iter().map(|&byte| if inverts { !byte } else { byte }).collect()
    }
}

fn pipelines(workload: Workload) -> Vec<Pipeline> {
    let pipeline = |vertex, fragment, groups| Pipeline { vertex, fragment: Some(fragment), groups };
    let (object, material): (&[_], &[_]) = (&[Group::Object], &[Group::Material]);
    let all = &[Group::Object, Group::Material, Group::Frame];
    match workload {
        Workload::DynamicOffset | Workload::BufferWrite => vec![pipeline("from_uniform", "plain", object)],
        Workload::Immediates | Workload::SmallPass | Workload::Submit | Workload::Dispatch => {
            vec![pipeline("from_immediates", "plain", &[])]
        }
        Workload::OwnResources => vec![pipeline("from_mesh", "plain", object)],
        Workload::Ui | Workload::Indirect | Workload::BindGroup | Workload::NewBindGroup => {
            vec![pipeline("from_index", "textured", material)]
        }
        Workload::Textures | Workload::Bundle => {
            vec![pipeline("from_index", "textured", material), pipeline("from_index", "textured_swapped", material)]
        }
        Workload::Game => vec![
            pipeline("from_mesh", "lit", all),
            pipeline("from_mesh", "lit_swapped", all),
            Pipeline { vertex: "from_mesh", fragment: None, groups: object },
            pipeline("whole_screen", "inverted", material),
        ],
    }
}

fn color(index: usize) -> [u8; 4] {
    let [low, middle, high, ..] = index.to_le_bytes();
    [low, middle, high, u8::MAX]
}

fn unit(byte: u8) -> f32 {
    f32::from(byte) / 255.0
}

fn is_near(index: usize) -> bool {
    index.is_multiple_of(3)
}

fn object(index: usize, side: usize) -> Object {
    let pixel = 2.0 / side as f32;
    let (x, y) = ((index % side) as f32 * pixel - 1.0, 1.0 - (index / side) as f32 * pixel);
    let depth = if is_near(index) { 0.25 } else { 0.75 };
    let transform = [[pixel, 0.0, 0.0, 0.0], [0.0, -pixel, 0.0, 0.0], [x, y, depth, 1.0]];
    let uniforms = Uniforms { transform: bytemuck::cast(transform), color: color(index).map(unit) };
    Object { uniforms, ..Zeroable::zeroed() }
}

/// Half of its vertices draw nothing, and which half alternates, so that the wrong index buffer shows.
fn mesh(index: usize) -> Mesh {
    let (first, mut vertices) = (index % 2 * 3, [[0.0; 3]; 6]);
    let corners = [[0.0, 0.0], [1.5, 0.0], [0.0, 1.5]].map(|[x, y]| [x, y, unit(index as u8)]);
    vertices[first..][..3].copy_from_slice(&corners);
    Mesh { vertices, indices: [0, 1, 2, 0].map(|corner| first as u16 + corner) }
}
