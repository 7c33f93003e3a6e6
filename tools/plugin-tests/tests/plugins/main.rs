//! Plugins as real files. Most are mocks that gcc builds.
#![cfg(target_os = "linux")]

mod bad_plugins;
mod compatibility;
mod components;
mod config;
mod copies;
mod crashes;
mod discovery;
mod game;
mod languages;
mod lifecycle;
mod panics;
mod reload;
mod selection;
mod support;
mod tracing;
mod valgrind;
