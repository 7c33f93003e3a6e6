//! The minimap. The game knows its interface only: a plugin paints it, and without one there is no map.

use super::{
    game::{Game, Obstacle},
    terrain::ISLAND,
};
use crate::harness::{Frame, Setup};
use glam::{Vec2, Vec3Swizzles};
use rhi::*;
use rhi_minimap_api::{Marker, Minimap, Player, Zoom};
use std::time::Duration;
use web_time::Instant;

const SEARCH_INTERVAL: Duration = Duration::from_secs(1);
const RANGE: f32 = 45.0;
const LONGEST_SIDE: u32 = 256;

pub struct Map {
    root: Root,
    painter: Option<Component<dyn Minimap>>,
    last_search: Instant,
    pipeline: RenderPipeline,
    picture: Option<(Texture, BindGroup)>,
    pixels: Vec<[u8; 4]>,
}

impl Map {
    pub fn new(setup: &Setup) -> Result<Self> {
        let fullscreen = setup.device.create_shader(shaders::fullscreen())?;
        let shader = setup.device.create_shader(shaders::showcase_map())?;
        let desc = RenderPipelineDesc::new(&fullscreen).fragment_shader(&shader).label("minimap");
        Ok(Self {
            root: setup.root.clone(),
            painter: find_painter(setup.root),
            last_search: Instant::now(),
            pipeline: setup
                .device
                .create_render_pipeline(&desc.color(ColorOutput::new(setup.format).blend(Blend::ALPHA)))?,
            picture: None,
            pixels: Vec::new(),
        })
    }

    /// Draws the map in the top right corner.
    pub fn draw(
        &mut self,
        list: &mut CommandList,
        frame: &Frame,
        game: &Game,
        heading: Vec2,
        obstacles: &[Obstacle],
    ) -> Result<()> {
        if self.painter.is_none() && self.last_search.elapsed() > SEARCH_INTERVAL {
            self.root.rescan();
            (self.painter, self.last_search) = (find_painter(&self.root), Instant::now());
        }
        let [width, height] = frame.target.size();
        let side = (width.min(height) / 4).min(LONGEST_SIDE);
        let Some(painter) = self.painter.as_ref().filter(|_| side > 0) else { return Ok(()) };

        let player = Player { position: game.ball.xz().into(), forward: heading.into() };
        self.pixels.resize((side * side) as usize, [0; 4]);
        if let Err(error) = painter.paint(&player, &markers(game, obstacles), side, &mut self.pixels) {
            log::warn!("the minimap failed: {error}");
            self.painter = None;
            return Ok(());
        }
        let fitting = self.picture.take().filter(|(texture, _)| texture.size() == [side; 2]);
        let picture = fitting.map_or_else(|| self.new_picture(frame.device, side), Ok)?;
        let (texture, group) = self.picture.insert(picture);
        frame.device.write_texture(&*texture, &self.pixels)?;

        let margin = side / 12;
        list.render(&[Target::load(frame.target)], |pass| {
            pass.set_viewport([(width - side - margin) as f32, margin as f32], [side as f32; 2], 0.0..1.0);
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, group, &[]);
            pass.draw(0..3, 0..1);
        });
        Ok(())
    }

    fn new_picture(&self, device: &Device, side: u32) -> Result<(Texture, BindGroup)> {
        let desc = TextureDesc::d2([side; 2], Format::Rgba8UnormSrgb).contents(Contents::Transient).label("minimap");
        let (texture, layout) = (device.create_texture(&desc)?, self.pipeline.bind_group_layout(0)?);
        let group = device.create_bind_group(&BindGroupDesc::new(&layout).texture(0, &texture))?;
        Ok((texture, group))
    }
}

fn find_painter(root: &Root) -> Option<Component<dyn Minimap>> {
    let painter = root.create::<dyn Minimap>().ok()?;
    if let Some(Err(error)) = painter.cast::<dyn Zoom>().map(|zoom| zoom.set_range(RANGE)) {
        log::warn!("the minimap keeps its own range: {error}");
    }
    Some(painter)
}

fn markers(game: &Game, obstacles: &[Obstacle]) -> Vec<Marker> {
    let marker = |place: Vec2, radius, color, pinned| Marker { position: place.into(), radius, color, pinned };
    let obstacles = obstacles.iter().map(|thing| marker(thing.center, 2.0 * thing.radius, [70, 130, 80], 0));
    let crystals = game.crystals.iter().map(|place| marker(place.xz(), 2.0, [255, 95, 192], 1));
    obstacles.chain([marker(ISLAND, 3.0, [80, 216, 255], 0)]).chain(crystals).collect()
}
