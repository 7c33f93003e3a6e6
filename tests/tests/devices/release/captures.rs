//! Released captures replay to the results that they had.

use super::results::{Results, parse, results_of};
use crate::setup::{self, BACKENDS, assert_silent, open};
use lz4_flex::frame::FrameDecoder;
use rhi::{replay::*, *};
use std::{collections::BTreeSet, io::Read};

pub struct Released {
    name: &'static str,
    pub bytes: &'static [u8],
    results: &'static str,
    /// How far a byte may be from the one that was kept.
    tolerance: u8,
}

macro_rules! released {
    ($name:literal, $tolerance:literal) => {
        Released {
            name: $name,
            bytes: include_bytes!(concat!("../../../released/captures/", $name, ".rhicap")),
            results: include_str!(concat!("../../../released/captures/", $name, ".txt")),
            tolerance: $tolerance,
        }
    };
}

/// Each of its three blends may round either way.
pub const CALLS: Released = released!("calls", 3);
/// Its resolve and its sRGB read may round either way.
const DESCRIPTORS: Released = released!("descriptors", 1);
const RESOURCES: Released = released!("resources", 0);
const LENIENT: Released = released!("lenient", 0);
const NATIVE: Released = released!("native", 0);

fn replay(capture: Capture, backend: &str) -> Result<Results> {
    let device = capture.open_device(&setup::root(), &setup::desc(backend))?;
    let results = results_of(&mut Replay::new(capture, &device))?;
    assert_silent(&device);
    Ok(results)
}

impl Released {
    fn assert_gave(&self, results: &Results, backend: &str) {
        let kept = parse(self.results);
        assert!(kept.contains_key("frame 1, shown"));
        for (name, expected) in kept {
            let bytes = results.get(&name).unwrap_or_else(|| panic!("{} on {backend} has no {name}", self.name));
            let is_near = bytes.len() == expected.len()
                && bytes.iter().zip(&expected).all(|(a, b)| a.abs_diff(*b) <= self.tolerance);
            assert!(is_near, "{} on {backend}: {name} is {bytes:?}, not {expected:?}", self.name);
        }
    }
}

#[test]
fn version_1_asks_for_what_needed_no_feature_then() -> Result<()> {
    let device = Capture::read(CALLS.bytes)?.open_device(&setup::root(), &DeviceDesc::new().backend("null"))?;
    assert!(device.features().contains(Features::STORAGE_DERIVATIVES));
    Ok(())
}

#[test]
fn each_gives_its_results_on_every_backend() -> Result<()> {
    let Some(_) = open(BACKENDS[0]) else { return Ok(()) };
    for backend in BACKENDS {
        for released in [CALLS, DESCRIPTORS, RESOURCES, LENIENT] {
            released.assert_gave(&replay(Capture::read(released.bytes)?, backend)?, backend);
        }
    }
    Ok(())
}

#[test]
fn a_native_shader_runs_on_its_backend_and_is_stood_in_for_on_the_others() -> Result<()> {
    let Some(_) = open("gl") else { return Ok(()) };
    // SAFETY: the shader writes one word inside its buffer.
    let trusted = unsafe { Capture::read(NATIVE.bytes)?.allow_native_shaders() };
    NATIVE.assert_gave(&replay(trusted, "gl")?, "gl");
    for backend in BACKENDS {
        let results = replay(Capture::read(NATIVE.bytes)?.skip_native_shaders(), backend)?;
        assert_eq!(results["frame 1, shown"], [0, 255, 0, 255], "on {backend}");
    }
    Ok(())
}

/// Reads the format as the manual gives it, without the library.
#[test]
fn between_them_they_hold_every_call_of_format_1() {
    const LIST: u16 = 7;
    fn bytes<'a>(input: &mut &'a [u8]) -> &'a [u8] {
        let length = u64::from_le_bytes(input.split_off(..8).unwrap().try_into().unwrap());
        input.split_off(..length as usize).unwrap()
    }
    fn note(mut records: &[u8], opcodes: &mut BTreeSet<u16>) {
        while let Some(&[low, high, ..]) = records.split_off(..6) {
            let (opcode, mut arguments) = (u16::from_le_bytes([low, high]), bytes(&mut records));
            opcodes.insert(opcode);
            if opcode == LIST {
                let _label = bytes(&mut arguments);
                note(bytes(&mut arguments), opcodes);
            }
        }
    }
    let mut opcodes = BTreeSet::new();
    for released in [CALLS, DESCRIPTORS, RESOURCES, LENIENT, NATIVE] {
        let mut records = Vec::new();
        FrameDecoder::new(released.bytes.strip_prefix(b"RHICAPT\n\x01\0\0\0").unwrap())
            .read_to_end(&mut records)
            .unwrap();
        note(&records, &mut opcodes);
    }
    let stored = [1..=7, 10..=19, 30..=32, 52..=56, 60..=65, 70..=71, 80..=94, 110..=113];
    assert_eq!(opcodes, stored.into_iter().flatten().collect());
}
