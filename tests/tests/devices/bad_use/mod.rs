//! One test for each [`Rule`]: every backend refuses a breach in the same words, and then goes on working.

mod scene;

pub use scene::Scene;

use crate::setup::{self, assert_silent};
use rhi::*;
use scene::COLOR;

/// Words that the error must hold, and the mistake.
type Case = (&'static str, fn(&Scene) -> Result<()>);

#[track_caller]
fn refused(rule: Rule, cases: &[Case]) {
    let mut first: Option<Vec<String>> = None;
    for backend in setup::all_backends() {
        let root = setup::root();
        if let Err(error) = root.adapters(backend) {
            return rhi_testing::skip(error);
        }
        let device = root.open(&DeviceDesc::new().backend(backend).debug(true)).unwrap();
        let scene = Scene::new(&device).unwrap();
        let mut messages = Vec::new();
        for (number, (words, mistake)) in cases.iter().enumerate() {
            let error = mistake(&scene).expect_err(&format!("case {number}, {words}, on {backend}"));
            assert!(error.rule() == Some(rule) && error.to_string().contains(words), "case {number}, {words}: {error}");
            messages.push(error.to_string());
        }
        assert_eq!(first.get_or_insert(messages.clone()), &messages, "on {backend}");
        scene.assert_draws();
        assert_silent(&device);
    }
}

fn square(size: u32) -> TextureDesc {
    TextureDesc::target([size; 2], COLOR)
}

#[test]
fn usage() {
    refused(
        Rule::Usage,
        &[
            ("buffer \"tints\"", |s| s.pass(|pass| pass.set_vertex_buffer(0, &s.tints))),
            ("buffer \"corners\"", |s| s.pass(|pass| pass.set_index_buffer(&s.corners, IndexFormat::Uint16))),
            ("buffer \"corners\"", |s| s.draw(|pass| pass.draw_indirect(&s.corners))),
            ("buffer \"corners\"", |s| s.material(&s.corners, &s.skin).map(drop)),
            ("buffer \"tints\"", |s| s.sum(&s.tints, |_| ())),
            ("texture \"skin\"", |s| s.targets(&[Target::load(&s.skin)])),
            ("texture \"new\"", |s| s.targets(&[Target::load(&s.texture(square(4).mips(2))?)])),
            ("texture \"new\"", |s| s.device.read_texture(&s.texture(square(4).samples(4))?).map(drop)),
            ("texture \"skin\"", |s| s.device.create_view(&s.skin, &ViewDesc::new().format(COLOR.srgb())).map(drop)),
        ],
    );
}

#[test]
fn range() {
    refused(
        Rule::Range,
        &[
            ("buffer \"cells\"", |s| s.device.write_buffer(&s.cells, 512, &[0u32])),
            ("buffer \"cells\"", |s| s.device.write_buffer(&s.cells, u64::MAX - 3, &[0u32; 2])),
            ("buffer \"cells\"", |s| s.device.read_buffer(s.cells.slice(..=u64::MAX)).map(drop)),
            ("buffer \"corners\"", |s| s.list(|list| list.copy_buffer(&s.cells, &s.corners, 0))),
            ("take 64 bytes, but there are 63", |s| s.device.write_texture(&s.skin, &[0u8; 63])),
            ("Rgba8Unorm, take 64 bytes, but there are 256", |s| s.device.write_texture(&s.skin, &[[0f32; 4]; 16])),
            ("take 64 bytes, but there are 65", |s| s.device.write_texture_rows(&s.skin, &[0u8; 65], Rows::TIGHT)),
            ("past the 16 bytes", |s| with_transient(s, 32, |pass| pass.push_uniform(&[0f32; 4]))),
            ("texture \"skin\"", |s| s.device.write_texture(s.skin.mip(u32::MAX), &[0u8; 64])),
            ("texture \"skin\"", |s| s.device.read_texture(s.skin.mip(0).rect([u32::MAX, 0], [2, 1])).map(drop)),
            ("texture \"skin\"", |s| {
                s.list(|list| list.copy_buffer_to_texture(&s.cells, Rows::TIGHT.pitch(1 << 31), &s.skin))
            }),
            ("texture \"skin\"", |s| s.list(|list| list.copy_texture(s.skin.mip(0).rect([0; 2], [2; 2]), &s.picture))),
            ("texture \"skin\"", |s| s.device.create_view(&s.skin, &ViewDesc::new().layer(1)).map(drop)),
            ("bind group \"material\"", |s| s.pass(|pass| pass.set_bind_group(0, &s.material, &[512]))),
            ("vertices 0..4", |s| s.draw(|pass| pass.draw(0..4, 0..1))),
            ("instances 2147483648..", |s| s.draw(|pass| pass.draw(0..3, 1 << 31..(1 << 31) + 1))),
            ("buffer \"cells\"", |s| s.draw(|pass| pass.draw_indirect(Indirect::new(&s.cells, 500)))),
            ("set_scissor in list \"frame\"", |s| s.pass(|pass| pass.set_scissor([1, 0], [4, 4]))),
            ("set_viewport in list \"frame\"", |s| s.pass(|pass| pass.set_viewport([0.0; 2], [f32::NAN; 2], 0.0..1.0))),
            ("query set \"queries\"", |s| s.pass(|pass| pass.occlusion_query(&s.queries, 2, |_| ()))),
        ],
    );
}

#[test]
fn alignment() {
    refused(
        Rule::Alignment,
        &[
            ("9 bytes apart", |s| {
                let layers =
                    s.device.create_texture(&TextureDesc::new(TextureKind::D2Array, [3, 3, 2], Format::Stencil8))?;
                let mut list = s.device.record("");
                list.copy_texture_to_buffer(&layers, &s.cells, Rows::TIGHT);
                list.finish().map(drop)
            }),
            ("buffer \"cells\"", |s| s.device.write_buffer(&s.cells, 2, &[0u32])),
            ("buffer \"cells\"", |s| s.list(|list| list.clear_buffer(s.cells.slice(..6)))),
            ("buffer \"cells\"", |s| {
                s.list(|list| list.copy_texture_to_buffer(&s.skin, s.cells.slice(2..), Rows::TIGHT))
            }),
            ("buffer \"corners\"", |s| s.pass(|pass| pass.set_vertex_buffer(0, s.corners.slice(2..)))),
            ("buffer \"tints\"", |s| s.material(s.tints.slice(16..), &s.skin).map(drop)),
            ("bind group \"material\"", |s| s.pass(|pass| pass.set_bind_group(0, &s.material, &[16]))),
            ("pipeline \"paint\"", |s| s.pipeline(|desc| desc.color(COLOR).vertices(VertexLayout::new(6))).map(drop)),
        ],
    );
}

#[test]
fn limit() {
    refused(
        Rule::Limit,
        &[
            ("max_buffer_size", |s| s.buffer((256 << 20) + 1, BufferUsage::VERTEX).map(drop)),
            ("buffer \"new\"", |s| s.buffer(u64::MAX, BufferUsage::VERTEX).map(drop)),
            ("max_texture_size", |s| s.texture(TextureDesc::d2([8193, 1], COLOR)).map(drop)),
            ("texture \"new\"", |s| {
                s.texture(TextureDesc::new(TextureKind::D3, [u32::MAX; 3], COLOR).all_mips()).map(drop)
            }),
            ("max_texture_layers", |s| s.texture(TextureDesc::new(TextureKind::D2Array, [1, 1, 257], COLOR)).map(drop)),
            ("max_uniform_binding_size", |s| s.material(&s.buffer(65552, BufferUsage::UNIFORM)?, &s.skin).map(drop)),
            ("query set \"new\"", |s| s.device.create_query_set("new", QueryKind::Occlusion, 4097).map(drop)),
            ("max_bind_groups", |s| s.pass(|pass| pass.set_bind_group(4, &s.material, &[0]))),
            ("max_vertex_buffers", |s| s.pass(|pass| pass.set_vertex_buffer(u32::MAX, &s.corners))),
            ("max_immediate_size", |s| s.pass(|pass| pass.set_immediate_bytes(&[0; 132]))),
            ("max_color_targets", |s| s.targets(&[Target::UNUSED; 9])),
            ("max_workgroups", |s| s.list(|list| list.compute(|pass| pass.dispatch([1, 65536, 1])))),
            ("transient_capacity", |s| s.pass(|pass| pass.set_vertex_data(0, &vec![0u8; (32 << 20) + 1]))),
        ],
    );
}

#[test]
fn feature() {
    refused(
        Rule::Feature,
        &[
            ("Features::BC", |s| s.texture(TextureDesc::d2([4, 4], Format::Bc1RgbaUnorm)).map(drop)),
            ("query set \"new\"", |s| s.device.create_query_set("new", QueryKind::Timestamp, 1).map(drop)),
            ("Features::WIREFRAME", |s| s.pipeline(|desc| desc.color(COLOR).wireframe(true)).map(drop)),
            ("Features::DEPTH_CLAMP", |s| s.pipeline(|desc| desc.color(COLOR).depth_clamp(true)).map(drop)),
        ],
    );
}

#[test]
fn format() {
    refused(
        Rule::Format,
        &[
            ("texture \"new\"", |s| s.texture(TextureDesc::target([4, 4], Format::Rgba8Snorm)).map(drop)),
            ("SAMPLES_8", |s| s.texture(square(4).samples(8)).map(drop)),
            ("texture \"depth\"", |s| s.device.write_texture(&s.depth, &[0f32; 16])),
            ("texture \"depth\"", |s| s.list(|list| list.copy_texture(&s.depth, &s.picture))),
            ("texture \"skin\"", |s| s.device.create_view(&s.skin, &ViewDesc::new().format(Format::R32Uint)).map(drop)),
            ("FLOAT32_BLEND", |s| {
                s.pipeline(|desc| desc.color(ColorOutput::new(Format::R32Float).blend(Blend::ADD))).map(drop)
            }),
        ],
    );
}

#[test]
fn descriptor() {
    refused(
        Rule::Descriptor,
        &[
            ("texture \"new\"", |s| s.texture(square(0)).map(drop)),
            ("texture \"new\"", |s| s.texture(square(4).mips(4)).map(drop)),
            ("texture \"new\"", |s| s.texture(TextureDesc::new(TextureKind::Cube, [4, 2, 6], COLOR)).map(drop)),
            ("buffer \"new\"", |s| s.buffer(4, BufferUsage::from_bits_retain(1 << 30)).map(drop)),
            ("sampler \"new\"", |s| {
                s.device.create_sampler(&SamplerDesc::nearest().label("new").anisotropy(4)).map(drop)
            }),
            ("binding 0 twice", |s| s.device.create_bind_group_layout(&[Binding::uniform(0); 2]).map(drop)),
            ("pipeline \"paint\"", |s| s.pipeline(|desc| desc.color(COLOR).depth_write(true)).map(drop)),
        ],
    );
}

#[test]
fn layout() {
    refused(
        Rule::Layout,
        &[
            ("buffer \"tints\"", |s| s.material(s.tints.slice(..8), &s.skin).map(drop)),
            ("bind group \"new\"", |s| s.material(&s.tints, &s.texture(TextureDesc::cube(4, COLOR))?).map(drop)),
            ("R32Uint", |s| s.material(&s.tints, &s.texture(TextureDesc::d2([4, 4], Format::R32Uint))?).map(drop)),
            ("at binding 2", |s| {
                s.device.create_bind_group(&BindGroupDesc::new(&s.add.bind_group_layout(0)?)).map(drop)
            }),
            ("bind group \"material\"", |s| s.pass(|pass| pass.set_bind_group(0, &s.material, &[]))),
            ("pipeline \"add\"", |s| {
                s.list(|list| {
                    list.compute(|pass| {
                        pass.set_pipeline(&s.add);
                        pass.set_bind_group(0, &s.material, &[0]);
                        pass.dispatch([1; 3]);
                    });
                })
            }),
            ("pipeline \"paint\"", |s| {
                let layout = s.device.create_bind_group_layout(&[Binding::uniform(0).dynamic()])?;
                s.pipeline(|desc| desc.color(COLOR).layout(0, &layout)).map(drop)
            }),
        ],
    );
}

#[test]
fn interface() {
    refused(
        Rule::Interface,
        &[
            ("\"absent\"", |s| s.pipeline(|desc| desc.color(COLOR).vertex_entry("absent")).map(drop)),
            ("\"absent\"", |s| s.pipeline(|desc| desc.color(COLOR).constant("absent", 1)).map(drop)),
            ("pipeline \"paint\"", |s| s.pipeline(|desc| desc.color(Format::R32Uint)).map(drop)),
            ("colour output 1", |s| s.pipeline(|desc| desc.color(COLOR).color(COLOR)).map(drop)),
            ("@location(0)", |s| {
                s.device.create_render_pipeline(&RenderPipelineDesc::new(&s.shader).color(COLOR)).map(drop)
            }),
        ],
    );
}

#[test]
fn target() {
    refused(
        Rule::Target,
        &[
            ("list \"frame\"", |s| s.targets(&[])),
            ("view \"new\"", |s| s.targets(&[Target::load(&s.picture), Target::load(&s.texture(square(8))?)])),
            ("view \"depth\"", |s| s.targets(&[Target::clear(&s.depth, Color::BLACK)])),
            ("view \"picture\"", |s| s.targets(&[Target::load(&s.picture).resolve(&s.texture(square(4))?)])),
            ("pipeline \"paint\"", |s| {
                s.list(|list| list.render(&[Target::load(&s.depth)], |pass| pass.set_pipeline(&s.paint)))
            }),
            ("pipeline \"paint\"", |s| s.pipeline(|desc| desc).map(drop)),
        ],
    );
}

#[test]
fn hazard() {
    refused(
        Rule::Hazard,
        &[
            ("texture \"picture\"", |s| {
                let mirror = s.material(s.tints.slice(..16), &s.picture)?;
                s.pass(|pass| pass.set_bind_group(0, &mirror, &[0]))
            }),
            ("texture \"picture\"", |s| s.targets(&[Target::load(&s.picture); 2])),
            ("texture \"skin\"", |s| s.list(|list| list.copy_texture(&s.skin, &s.skin))),
            ("buffer \"cells\"", |s| s.list(|list| list.copy_buffer(s.cells.slice(..4), &s.cells, 8))),
            ("buffer \"cells\"", |s| {
                s.sum(&s.cells, |pass| {
                    pass.set_immediates(&0u32);
                    pass.dispatch([1; 3]);
                })
            }),
        ],
    );
}

#[test]
fn foreign_object() {
    fn other() -> Result<Scene> {
        Scene::new(&setup::root().open(&setup::desc("null"))?)
    }
    fn in_pass(scene: &Scene, record: fn(&Scene, &mut RenderPass)) -> Result<()> {
        let other = other()?;
        scene.draw(|pass| record(&other, pass))
    }
    refused(
        Rule::ForeignObject,
        &[
            ("buffer \"cells\"", |s| s.device.write_buffer(&other()?.cells, 0, &[0u32])),
            ("texture \"skin\"", |s| s.device.read_texture(&other()?.skin).map(drop)),
            ("texture \"skin\"", |s| s.device.create_view(&other()?.skin, &ViewDesc::new()).map(drop)),
            ("view \"skin\"", |s| s.material(&s.tints, &other()?.skin).map(drop)),
            ("view \"picture\"", |s| s.targets(&[Target::load(&other()?.picture)])),
            ("buffer \"corners\"", |s| in_pass(s, |other, pass| pass.set_vertex_buffer(0, &other.corners))),
            ("buffer \"cells\"", |s| in_pass(s, |other, pass| pass.draw_indirect(&other.cells))),
            ("pipeline \"paint\"", |s| in_pass(s, |other, pass| pass.set_pipeline(&other.paint))),
            ("bind group \"material\"", |s| in_pass(s, |other, pass| pass.set_bind_group(0, &other.material, &[0]))),
            ("query set \"queries\"", |s| in_pass(s, |other, pass| pass.occlusion_query(&other.queries, 0, |_| ()))),
            ("list \"theirs\"", |s| s.device.submit([other()?.device.record("theirs").finish()?])),
        ],
    );
}

#[test]
fn missing_state() {
    refused(
        Rule::MissingState,
        &[
            ("draw in list \"frame\": no pipeline", |s| s.pass(|pass| pass.draw(0..3, 0..1))),
            ("no pipeline", |s| s.list(|list| list.compute(|pass| pass.dispatch([1; 3])))),
            ("no index buffer", |s| s.draw(|pass| pass.draw_indexed(0..3, 0, 0..1))),
            ("immediates", |s| s.sum(&s.buffer(4, BufferUsage::STORAGE)?, |pass| pass.dispatch([1; 3]))),
            ("pipeline \"paint\" needs bind group 0", |s| {
                s.pass(|pass| {
                    pass.set_pipeline(&s.paint);
                    pass.draw(0..3, 0..1);
                })
            }),
            ("pipeline \"paint\" needs vertex buffer 0", |s| {
                s.pass(|pass| {
                    pass.set_pipeline(&s.paint);
                    pass.set_bind_group(0, &s.material, &[0]);
                    pass.draw(0..3, 0..1);
                })
            }),
            ("a panic", |s| {
                s.list(|list| {
                    let cut_short = || list.compute(|_| std::panic::resume_unwind(Box::new(())));
                    std::panic::catch_unwind::<_, ()>(std::panic::AssertUnwindSafe(cut_short)).unwrap_err();
                })
            }),
        ],
    );
}

#[test]
fn discarded() {
    fn after_discard(scene: &Scene, record: impl FnOnce(&mut CommandList)) -> Result<()> {
        scene.list(|list| {
            list.render(&[Target::load(&scene.picture).discard()], |_| ());
            record(list);
        })
    }
    refused(
        Rule::Discarded,
        &[
            ("texture \"picture\"", |s| after_discard(s, |list| list.copy_texture(&s.picture, &s.skin))),
            ("texture \"picture\"", |s| after_discard(s, |list| list.render(&[Target::load(&s.picture)], |_| ()))),
        ],
    );
}

#[test]
fn query() {
    refused(
        Rule::Query,
        &[
            ("query set \"queries\"", |s| s.list(|list| list.write_timestamp(&s.queries, 0))),
            ("query set \"queries\"", |s| {
                s.pass(|pass| (0..2).for_each(|_| pass.occlusion_query(&s.queries, 0, |_| ())))
            }),
            ("inside another", |s| {
                s.pass(|pass| pass.occlusion_query(&s.queries, 0, |pass| pass.occlusion_query(&s.queries, 1, |_| ())))
            }),
        ],
    );
}

/// Sets a group that binds `size` bytes of transient data, at the offset that `offset` gives.
fn with_transient(scene: &Scene, size: usize, offset: impl FnOnce(&mut RenderPass) -> u32) -> Result<()> {
    let layout = scene.paint.bind_group_layout(0)?;
    let group = BindGroupDesc::new(&layout).label("passing").transient(0, size).texture(1, &scene.skin);
    let group = scene.device.create_bind_group(&group)?;
    scene.draw(|pass| {
        let offset = offset(pass);
        pass.set_bind_group(0, &group, &[offset]);
    })
}

#[test]
fn foreign_offset() {
    fn of_another_list(scene: &Scene) -> u32 {
        scene.device.record("other").push_uniform(&[1f32; 4])
    }
    refused(
        Rule::ForeignOffset,
        &[
            ("bind group \"passing\"", |s| {
                with_transient(s, 16, |pass| {
                    pass.push_uniform(&[0f32; 4]);
                    of_another_list(s)
                })
            }),
            ("bind group \"passing\"", |s| with_transient(s, 16, |pass| pass.push_uniform(&[0f32; 128]) + 16)),
            // The last frame's offset, once the group is in use and a draw takes the short way.
            ("bind group \"passing\"", |s| {
                let layout = s.paint.bind_group_layout(0)?;
                let group = BindGroupDesc::new(&layout).label("passing").transient(0, 16).texture(1, &s.skin);
                let (group, mut last) = (s.device.create_bind_group(&group)?, None);
                let mut frame = || {
                    s.draw(|pass| {
                        let own = pass.push_uniform(&[0f32; 4]);
                        for offset in [own, last.replace(own).unwrap_or(own)] {
                            pass.set_bind_group(0, &group, &[offset]);
                            pass.draw(0..3, 0..1);
                        }
                    })
                };
                frame().expect("a list's own offset");
                frame()
            }),
            ("bind group \"blocks\"", |s| {
                let layout = s.device.create_bind_group_layout(&[Binding::uniform(0).dynamic()])?;
                let group =
                    s.device.create_bind_group(&BindGroupDesc::new(&layout).label("blocks").transient(0, 16))?;
                s.list(|list| {
                    list.push_uniform(&[0f32; 4]);
                    list.compute(|pass| pass.set_bind_group(0, &group, &[of_another_list(s)]));
                })
            }),
        ],
    );
}
