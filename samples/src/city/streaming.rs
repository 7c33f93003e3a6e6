//! Keeping the nearest districts' textures in memory, as many as the budget holds. A worker loads them.

use super::{
    culling::Draws,
    plan::{self, DISTRICTS, FACADE_SIDE},
    scene::Scene,
};
use crate::harness::Worker;
use anyhow::Result;
use glam::Vec2;
use rhi::{Bundle, Device, Format, TextureDesc, TextureUsage};
use std::{collections::BTreeMap, sync::Arc};

/// With all mips.
pub const FACADE_BYTES: u64 = (FACADE_SIDE as u64).pow(2) * 4 * 4 / 3;

pub struct Streaming {
    /// A district's bundle is all that holds its texture. It has none while it is on its way.
    districts: BTreeMap<u32, Option<Bundle>>,
    /// The most bytes that the user allows.
    allowance: u64,
    loader: Worker<u32, (u32, rhi::Result<Bundle>)>,
}

impl Streaming {
    pub fn start(device: &Device, scene: &Arc<Scene>, allowance: u64) -> Self {
        let (device, scene) = (device.clone(), scene.clone());
        let loader = Worker::start(move |district| (district, load(&device, &scene, district)));
        Self { districts: BTreeMap::new(), allowance, loader }
    }

    pub fn bytes(&self) -> u64 {
        self.districts.len() as u64 * FACADE_BYTES
    }

    /// The allowance, or less if other programs have taken so much that the heap would be above nine tenths full.
    pub fn budget(&self, device: &Device) -> Result<u64> {
        let heap = device.memory_heaps()?.main();
        let room = heap.budget.map(|budget| (budget / 10 * 9 + self.bytes()).saturating_sub(heap.usage));
        Ok(self.allowance.min(room.unwrap_or(u64::MAX)))
    }

    /// Drops what is no longer near `focus`, and asks for what has come near. A repeatable picture `waits` for it.
    pub fn follow(&mut self, device: &Device, scene: &Scene, focus: Vec2, waits: bool) -> Result<()> {
        let mut nearest: Vec<_> = (0..DISTRICTS).collect();
        nearest.sort_by_key(|&district| plan::middle_of(district).distance(focus) as u32);
        nearest.truncate((self.budget(device)? / FACADE_BYTES) as usize);
        // One that is on its way takes up memory until it has arrived.
        self.districts.retain(|district, bundle| bundle.is_none() || nearest.contains(district));
        for &district in &nearest {
            if self.districts.len() < nearest.len() && !self.districts.contains_key(&district) {
                self.districts.insert(district, None);
                self.loader.ask(district);
            }
        }
        for (district, bundle) in self.loader.take(self.districts.values().filter(|it| it.is_none()).count(), waits) {
            self.districts.insert(district, Some(bundle?));
        }
        let is_resident = |district| u32::from(self.districts.get(&district).is_some_and(Option::is_some));
        Ok(device.write_buffer(
            &scene.culling.is_resident,
            0,
            &(0..DISTRICTS).map(is_resident).collect::<Vec<_>>()[..],
        )?)
    }

    pub fn bundles(&self) -> impl Iterator<Item = &Bundle> {
        self.districts.values().flatten()
    }
}

fn load(device: &Device, scene: &Scene, district: u32) -> rhi::Result<Bundle> {
    let desc = TextureDesc::d2([FACADE_SIDE; 2], Format::Rgba8UnormSrgb).label("facade").mips(FACADE_SIDE.ilog2() + 1);
    let facade = device.create_texture(&desc.usage(TextureUsage::SAMPLED | TextureUsage::RENDER_TARGET))?;
    device.write_texture_with(&facade, |texels| plan::paint_facade(district, texels))?;
    let mut list = device.record("mips");
    list.generate_mips(&facade);
    device.submit([list.finish()?])?;
    scene.bundle(device, Draws::District(district), &facade)
}
