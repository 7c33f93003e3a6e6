//! Captures from strangers.

use crate::{
    capture::{captured, replay_on},
    release::captures::CALLS,
    setup::{self, assert_silent},
};
use lz4_flex::frame::{FrameDecoder, FrameEncoder};
use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};
use rhi::{
    replay::{Capture, Replay},
    *,
};
use std::io::{Cursor, Read, Write};

const START_BYTES: usize = 12;

fn run_on(device: &Device, bytes: &[u8]) -> Result<()> {
    let mut replay = Replay::new(Capture::read(Cursor::new(bytes.to_vec()))?.memory_limit(1 << 20), device);
    while replay.next_frame()?.is_some() {}
    Ok(())
}

fn null() -> Device {
    replay_on("null", CALLS.bytes).unwrap().device().clone()
}

fn records() -> Vec<u8> {
    let mut records = Vec::new();
    FrameDecoder::new(&CALLS.bytes[START_BYTES..]).read_to_end(&mut records).unwrap();
    records
}

/// A file whose checksums are right, whatever its records are.
fn packed(records: &[u8]) -> Vec<u8> {
    let mut frame = FrameEncoder::new(CALLS.bytes[..START_BYTES].to_vec());
    frame.write_all(records).unwrap();
    frame.finish().unwrap()
}

#[track_caller]
fn assert_refused(outcome: Result<()>, cause: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind() == ErrorKind::Capture && error.to_string().contains(cause), "{error}");
}

#[test]
fn a_file_that_is_cut_short_says_so() {
    let device = null();
    // The last four bytes only close the compressed stream.
    for length in (0..40).chain((40..CALLS.bytes.len() - 4).step_by(97)).chain([CALLS.bytes.len() - 5]) {
        assert_refused(run_on(&device, &CALLS.bytes[..length]), "cut short");
    }
}

#[test]
fn a_changed_bit_is_noticed() {
    let device = null();
    for place in (0..CALLS.bytes.len() - 4).step_by(23) {
        let mut bytes = CALLS.bytes.to_vec();
        bytes[place] ^= 1 << (place % 8);
        assert_refused(run_on(&device, &bytes), "capture");
    }
}

#[test]
fn a_newer_file_and_another_kind_of_file_are_named() {
    let mut newer = CALLS.bytes.to_vec();
    newer[8] = 200;
    assert_refused(run_on(&null(), &newer), "version 200");
    assert_refused(run_on(&null(), b"\x89PNG\r\n\x1a\n and so on"), "not a capture");
}

#[test]
fn declared_sizes_past_the_limits_are_refused() {
    let (device, mut records) = (null(), records());
    records[6..14].copy_from_slice(&(1u64 << 40).to_le_bytes());
    assert_refused(run_on(&device, &packed(&records)), "1099511627776 bytes");

    let _large = device.create_texture(&TextureDesc::d2([8192; 2], Format::Rgba32Float)).unwrap();
    assert_refused(run_on(&device, &captured(&device, "..", || Ok(()))), "memory limit");
}

/// Most changes are refused. The rest are valid programs, which the debug layers must accept.
fn mutate(device: &Device, cases: u32) {
    let (records, outcomes) = (records(), std::cell::RefCell::new([0; 2]));
    let config = Config { cases, rng_seed: RngSeed::Fixed(8), failure_persistence: None, ..Config::default() };
    let byte = prop_oneof![0..4u8, Just(u8::MAX), any::<u8>()];
    proptest!(config, |(changes in prop::collection::vec((any::<Index>(), byte), 1..3))| {
        let mut records = records.clone();
        changes.iter().for_each(|(place, byte)| *place.get_mut(&mut records) = *byte);
        outcomes.borrow_mut()[usize::from(run_on(device, &packed(&records)).is_ok())] += 1;
        assert!(!device.is_lost());
        assert_silent(device);
    });
    let [refused, ran] = outcomes.take();
    assert!(refused > 0 && ran > 0, "{refused} were refused and {ran} ran");
}

#[test]
fn mutated_records_never_panic() {
    mutate(&null(), 600);
}

#[test]
fn mutated_records_never_reach_a_driver_unchecked() {
    setup::open("vulkan").inspect(|device| mutate(device, 60));
}
