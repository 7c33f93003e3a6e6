//! What is shown.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    asset::{RenderAssetUsages, io::embedded::EmbeddedAssetRegistry},
    camera::ShadowLodOrigin,
    light::CascadeShadowConfigBuilder,
    pbr::ScreenSpaceAmbientOcclusion,
    post_process::bloom::Bloom,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use std::path::Path;

const MODEL: &str = "embedded://model.glb";

pub struct Stage {
    /// A glTF file.
    pub model: Vec<u8>,
}

#[derive(SystemSet, Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spawning;

impl Plugin for Stage {
    fn build(&self, app: &mut App) {
        let (files, name) = (app.world().resource::<EmbeddedAssetRegistry>(), Path::new("model.glb"));
        files.insert_asset(name.into(), name, self.model.clone());
        app.insert_resource(ClearColor(Color::srgb(0.05, 0.07, 0.12)))
            .insert_resource(GlobalAmbientLight { brightness: 500.0, ..default() })
            .add_systems(Startup, (camera_and_text, lights, shapes).in_set(Spawning))
            .add_systems(Update, animate);
    }
}

fn camera_and_text(mut commands: Commands) {
    let camera = commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 2.6, 5.6).looking_at(Vec3::Y * 0.8, Vec3::Y),
        Msaa::Off,
        ShadowLodOrigin,
        Bloom::NATURAL,
        ScreenSpaceAmbientOcclusion::default(),
        TemporalAntiAliasing::default(),
    ));
    let (camera, padding) = (camera.id(), UiRect::all(px(8)));
    commands.spawn((
        UiTargetCamera(camera),
        Node { margin: padding, padding, border_radius: BorderRadius::all(px(6)), ..default() },
        BackgroundColor(Color::srgba(0.0, 0.0, 0.0, 0.5)),
        children![Text::new("Bevy on rhi. Tab switches backend.")],
    ));
}

fn lights(mut commands: Commands) {
    commands.spawn((
        DirectionalLight { illuminance: 2500.0, shadow_maps_enabled: true, ..default() },
        CascadeShadowConfigBuilder { num_cascades: 2, maximum_distance: 20.0, ..default() }.build(),
        Transform::from_xyz(-3.0, 4.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let color = Color::srgb(1.0, 0.6, 0.3);
    commands.spawn((
        PointLight { color, intensity: 200_000.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(1.2, 1.6, 1.5),
    ));
    commands.spawn((
        SpotLight { color: Color::srgb(0.3, 0.5, 1.0), outer_angle: 0.5, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-0.5, 3.5, 2.5).looking_at(Vec3::new(-1.8, 0.0, 0.0), Vec3::Y),
    ));
}

fn tiles() -> Image {
    const SIDE: u32 = 64;
    let texel = |place: u32| if (place % SIDE / 4 + place / SIDE / 4).is_multiple_of(2) { 200 } else { 140 };
    let size = Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    let data = (0..SIDE * SIDE).map(texel).flat_map(|grey| [grey, grey, grey, 255]).collect();
    Image::new(size, TextureDimension::D2, data, TextureFormat::Rgba8UnormSrgb, RenderAssetUsages::RENDER_WORLD)
}

fn shapes(mut commands: Commands, assets: Res<AssetServer>) {
    commands.spawn(WorldAssetRoot(assets.load(GltfAssetLabel::Scene(0).from_asset(MODEL))));
    let mut add = |mesh: Mesh, material: StandardMaterial, at: [f32; 3]| {
        commands.spawn((
            Mesh3d(assets.add(mesh)),
            MeshMaterial3d(assets.add(material)),
            Transform::from_translation(at.into()),
        ));
    };
    let floor = StandardMaterial { base_color_texture: Some(assets.add(tiles())), ..default() };
    add(Plane3d::default().mesh().size(10.0, 10.0).into(), floor, [0.0; 3]);
    add(Cuboid::new(1.2, 1.2, 1.2).into(), Color::srgb(0.8, 0.8, 0.75).into(), [-1.9, 0.6, -0.3]);
    add(Cuboid::new(0.6, 0.6, 0.6).into(), Color::srgb(0.7, 0.2, 0.2).into(), [-1.2, 0.3, 0.5]);
    for (step, metallic) in [0.0, 0.5, 1.0].into_iter().enumerate() {
        let (base_color, perceptual_roughness) = (Color::srgb(0.9, 0.7, 0.3), 0.6 - 0.35 * metallic);
        let gold = StandardMaterial { base_color, metallic, perceptual_roughness, ..default() };
        add(Sphere::new(0.4).into(), gold, [1.1 + 0.75 * step as f32, 0.4, 0.6 - 0.5 * step as f32]);
    }
    let glow = StandardMaterial { emissive: LinearRgba::rgb(4.0, 30.0, 18.0), ..default() };
    add(Torus::new(0.25, 0.35).into(), glow, [1.6, 1.9, -1.0]);
    add(Cylinder::new(0.3, 0.8).into(), Color::srgba(0.3, 0.6, 1.0, 0.4).into(), [0.0, 0.41, 1.8]);
}

fn animate(
    mut commands: Commands,
    assets: Res<AssetServer>,
    players: Query<(Entity, &mut AnimationPlayer), Added<AnimationPlayer>>,
) {
    for (entity, mut player) in players {
        let (graph, clip) = AnimationGraph::from_clip(assets.load(GltfAssetLabel::Animation(0).from_asset(MODEL)));
        player.play(clip).repeat();
        commands.entity(entity).insert(AnimationGraphHandle(assets.add(graph)));
    }
}
