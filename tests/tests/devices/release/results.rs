//! What a replay leaves in its buffers and textures, and the text in which a release's results are kept.

use rhi::{replay::*, *};
use std::collections::BTreeMap;

/// Each buffer's and image's bytes, by a name such as `frame 1, cube, mip 0, layer 5, All, sample 0`.
pub type Results = BTreeMap<String, Vec<u8>>;

/// Runs a replay to its end, and reads everything after each frame.
pub fn results_of(replay: &mut Replay) -> Result<Results> {
    let (mut results, mut frame) = (Results::new(), 0);
    while let Some(picture) = replay.next_frame()? {
        frame += 1;
        results.insert(format!("frame {frame}, shown"), replay.device().read_texture(&picture)?.wait()?);
        for resource in replay.resources() {
            match resource.object {
                ResourceObject::Buffer(buffer) => {
                    let bytes = replay.device().read_buffer(&buffer)?.wait()?;
                    results.insert(format!("frame {frame}, {}", buffer.label()), bytes);
                }
                ResourceObject::Texture(texture) => {
                    for Image { mip, layer, aspect, samples, .. } in replay.images(&texture)? {
                        let image = format!("frame {frame}, {}, mip {mip}, layer {layer}, {aspect:?}", texture.label());
                        results.extend((0..).zip(samples).map(|(n, bytes)| (format!("{image}, sample {n}"), bytes)));
                    }
                }
                other => panic!("{other:?} is of a kind that this test does not read"),
            }
        }
    }
    Ok(results)
}

/// Reads lines of `name: 00ff00ff*3 8040`: bytes in hexadecimal, in groups that may be repeated.
pub fn parse(text: &str) -> Results {
    let group = |group: &str| {
        let (digits, times) = group.split_once('*').unwrap_or((group, "1"));
        let bytes = (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap());
        bytes.collect::<Vec<_>>().repeat(times.parse().unwrap())
    };
    let lines = text.lines().map(|line| line.split_once(": ").unwrap());
    lines.map(|(name, groups)| (name.into(), groups.split(' ').flat_map(group).collect())).collect()
}
