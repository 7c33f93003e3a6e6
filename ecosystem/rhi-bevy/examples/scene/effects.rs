//! More of Bevy's renderer, in sets that go together.

use crate::stage;
use bevy::{
    anti_alias::{contrast_adaptive_sharpening::ContrastAdaptiveSharpening, fxaa::Fxaa, taa::TemporalAntiAliasing},
    core_pipeline::oit::OrderIndependentTransparencySettings,
    light::{
        Atmosphere, AtmosphereEnvironmentMapLight, FogVolume, VolumetricFog, VolumetricLight,
        atmosphere::ScatteringMedium,
    },
    pbr::{
        AtmosphereSettings, ContactShadows, DefaultOpaqueRendererMethod, ScreenSpaceAmbientOcclusion,
        ScreenSpaceReflections, ScreenSpaceTransmission,
    },
    post_process::{
        dof::{DepthOfField, DepthOfFieldMode},
        effect_stack::{ChromaticAberration, Vignette},
        motion_blur::MotionBlur,
    },
    prelude::*,
    render::{camera::TemporalJitter, occlusion_culling::OcclusionCulling},
};

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Effects {
    /// Deferred shading with reflections, contact shadows, occlusion culling and motion blur
    Deferred,
    /// An atmosphere that lights the scene, with volumetric fog
    Sky,
    /// Transparency in any order, transmission and sharpening
    Glass,
    /// MSAA and FXAA in place of TAA and SSAO, with depth of field and a lens's faults
    Lens,
}

impl Plugin for Effects {
    fn build(&self, app: &mut App) {
        if let Self::Deferred = self {
            app.insert_resource(DefaultOpaqueRendererMethod::deferred());
        }
        let effects = *self;
        let add = move |commands: Commands,
                        assets: Res<AssetServer>,
                        camera: Single<Entity, With<Camera>>,
                        sun: Single<(Entity, &mut DirectionalLight)>| {
            effects.add(commands, &assets, *camera, sun.into_inner());
        };
        app.add_systems(Startup, add.after(stage::Spawning));
    }
}

impl Effects {
    fn add(
        self,
        mut commands: Commands,
        assets: &AssetServer,
        camera: Entity,
        mut sun: (Entity, Mut<DirectionalLight>),
    ) {
        let mut camera = commands.entity(camera);
        match self {
            Self::Deferred => {
                let reflections = ScreenSpaceReflections::default();
                camera.insert((reflections, ContactShadows::default(), OcclusionCulling, MotionBlur::default()));
                sun.1.contact_shadows_enabled = true;
            }
            Self::Sky => {
                let light = AtmosphereEnvironmentMapLight { size: UVec2::splat(64), ..default() };
                camera.insert((AtmosphereSettings::default(), light, VolumetricFog::default()));
                commands.spawn(Atmosphere::earth(assets.add(ScatteringMedium::earth(256, 256))));
                commands.spawn((FogVolume::default(), Transform::from_scale(Vec3::splat(6.0))));
                commands.entity(sun.0).insert(VolumetricLight);
            }
            Self::Glass => {
                let (any_order, transmission) =
                    (OrderIndependentTransparencySettings::default(), ScreenSpaceTransmission::default());
                camera.insert((any_order, transmission, ContrastAdaptiveSharpening::default()));
                let glass = StandardMaterial {
                    specular_transmission: 0.9,
                    thickness: 0.5,
                    perceptual_roughness: 0.1,
                    ..default()
                };
                let ball = (Mesh3d(assets.add(Sphere::new(0.5).into())), MeshMaterial3d(assets.add(glass)));
                commands.spawn((ball, Transform::from_xyz(-0.9, 0.9, 1.8)));
            }
            Self::Lens => {
                let focus = DepthOfField {
                    mode: DepthOfFieldMode::Bokeh,
                    focal_distance: 4.0,
                    aperture_f_stops: 0.05,
                    ..default()
                };
                camera.remove::<(TemporalAntiAliasing, TemporalJitter, ScreenSpaceAmbientOcclusion)>();
                camera.insert((
                    Msaa::Sample4,
                    Fxaa::default(),
                    focus,
                    ChromaticAberration::default(),
                    Vignette::default(),
                ));
            }
        }
    }
}
