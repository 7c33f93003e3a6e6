//! The CPU time of a frame in which nothing can be drawn together.

use crate::headless;
use bevy::prelude::*;
use cpu_time::ProcessTime;

const FRAMES: usize = 20;

pub fn measure(mut app: App, count: u32) -> anyhow::Result<AppExit> {
    app.add_systems(Startup, move |commands: Commands, assets: Res<AssetServer>| spawn(commands, &assets, count));
    app.add_systems(Update, |shapes: Query<&mut Transform, With<Mesh3d>>| {
        shapes.into_iter().for_each(|mut shape| shape.rotate_y(0.01));
    });
    headless::warm_up(&mut app, |_| true)?;
    let mut times = Vec::new();
    for _ in 0..FRAMES {
        let start = ProcessTime::try_now()?;
        headless::frame(&mut app)?;
        times.push(start.try_elapsed()?);
    }
    times.sort();
    println!("{:.3}", times[FRAMES / 2].as_secs_f64() * 1e3);
    Ok(AppExit::Success)
}

fn spawn(mut commands: Commands, assets: &AssetServer, count: u32) {
    let side = count.isqrt() + 1;
    for index in 0..count {
        let share = index as f32 / count as f32;
        let place = (UVec2::new(index % side, index / side).as_vec2() / side as f32 - 0.5) * 8.0;
        commands.spawn((
            Mesh3d(assets.add(Cuboid::from_size(Vec3::new(1.0, 1.0 + share, 1.0) * 4.0 / side as f32).into())),
            MeshMaterial3d::<StandardMaterial>(assets.add(Color::hsl(share * 360.0, 0.8, 0.5).into())),
            Transform::from_translation(place.extend(0.0)),
        ));
    }
    commands.spawn((Camera3d::default(), Transform::from_xyz(0.0, 0.0, 11.0)));
    commands.spawn(DirectionalLight { shadow_maps_enabled: true, ..default() });
}
