//! Runs the built `rhi-samples` as a user would, and checks what it draws and says.

mod expected;
mod support;

mod city;
mod command_line;
mod every_sample;
mod languages;
mod lowering;
mod pixels;
mod replay;
mod showcase;
mod switching;
mod tracing;
mod viewers;
mod watching;
mod windows;
