//! The settings, the score and the frame times, in egui.

use super::quality::Budget;
use crate::harness::{Controls, Quality, VSYNC_MODES, can_draw};
use clap::ValueEnum;
use egui::{Align2, Color32, ComboBox, Context, FontId, Grid, RichText, Sense, Shape, Ui, Window, pos2, vec2};
use rhi::{Device, Root, SwitchDesc};
use rhi_profiler::Frame;
use std::{collections::VecDeque, ops::Range, time::Duration};
use web_time::Instant;

/// It has one backend, and nowhere to write a capture.
const IS_A_PAGE: bool = cfg!(target_family = "wasm");
const WIDTH: f32 = 230.0;
/// The frames in a graph.
const HISTORY: usize = 120;
const CPU: Color32 = Color32::from_rgb(255, 190, 80);
const GPU: Color32 = Color32::from_rgb(90, 210, 255);
const KEYS: &str = match IS_A_PAGE {
    true => "W S roll    A D turn    Space jumps    R restarts    F1 hides this",
    false => "W S roll    A D turn    Space jumps    R restarts    Tab switches backend    F1 hides this",
};

/// What the panel shows, and what it may change.
pub struct Panel<'a> {
    pub root: &'a Root,
    pub device: &'a Device,
    pub frames: &'a VecDeque<Frame>,
    pub summary: &'a str,
    pub controls: &'a mut Controls,
    pub budget: &'a mut Budget,
}

impl Panel<'_> {
    pub fn show(&mut self, context: &Context) {
        Window::new("rhi").default_pos([8.0, 8.0]).default_width(WIDTH).resizable(false).show(context, |ui| {
            Grid::new("settings").show(ui, |ui| {
                row(ui, "Backend", |ui| self.backends(ui));
                row(ui, "Adapter", |ui| self.adapters(ui));
                row(ui, "Vsync", |ui| {
                    for (mode, name) in VSYNC_MODES {
                        ui.selectable_value(&mut self.controls.vsync, mode, name);
                    }
                });
                row(ui, "Quality", |ui| self.qualities(ui));
                row(ui, "MSAA", |ui| _ = ui.checkbox(&mut self.budget.msaa, "4 samples"));
                if !IS_A_PAGE {
                    row(ui, "Capture", |ui| self.controls.capture |= ui.button("next frame").clicked());
                }
            });
            ui.separator();
            graph(ui, "CPU", self.frames.iter().filter_map(Frame::cpu_time), CPU);
            graph(ui, "GPU", self.frames.iter().filter_map(Frame::gpu_time), GPU);
            self.frames.back().inspect(|frame| scopes(ui, frame));
            ui.small(self.summary);
            if let Some(path) = &self.controls.captured {
                ui.small(format!("Captured {}", path.display()));
            }
            if let Some(problem) = &self.controls.problem {
                ui.label(RichText::new(problem).color(ui.visuals().error_fg_color));
            }
        });
        self.captions(context);
    }

    fn backends(&mut self, ui: &mut Ui) {
        let present = self.device.adapter().backend;
        for backend in self.root.backends().into_iter().filter(can_draw) {
            if ui.selectable_label(backend.name == present, &backend.name).on_hover_text(backend.description).clicked()
            {
                self.controls.switch_to = Some(SwitchDesc::new(backend.name));
            }
        }
    }

    fn adapters(&mut self, ui: &mut Ui) {
        let present = self.device.adapter();
        ui.set_max_width(WIDTH - 60.0);
        ComboBox::from_id_salt("adapter").selected_text(&present.name).truncate().show_ui(ui, |ui| {
            for adapter in self.device.adapters() {
                if ui.selectable_label(adapter.name == present.name, &adapter.name).clicked() {
                    self.controls.switch_to = Some(SwitchDesc::new(adapter.backend).adapter(adapter.name));
                }
            }
        });
    }

    fn qualities(&mut self, ui: &mut Ui) {
        for &quality in Quality::value_variants() {
            let is_chosen = *self.budget == Budget { msaa: self.budget.msaa, ..quality.into() };
            if ui.selectable_label(is_chosen, format!("{quality:?}").to_lowercase()).clicked() {
                *self.budget = quality.into();
            }
        }
    }

    fn captions(&self, context: &Context) {
        let (painter, screen) = (context.layer_painter(egui::LayerId::background()), context.content_rect());
        // A page has its own line of status along the bottom.
        let margin = if IS_A_PAGE { 22.0 } else { 10.0 };
        for (text, size, lift) in [(self.controls.status.as_str(), 22.0, margin + 20.0), (KEYS, 13.0, margin)] {
            for (offset, color) in [(1.0, Color32::from_black_alpha(200)), (0.0, Color32::WHITE)] {
                let place = screen.center_bottom() + vec2(offset, offset - lift);
                painter.text(place, Align2::CENTER_BOTTOM, text, FontId::proportional(size), color);
            }
        }
    }
}

fn row(ui: &mut Ui, label: &str, contents: impl FnOnce(&mut Ui)) {
    ui.label(label);
    ui.horizontal(contents);
    ui.end_row();
}

fn scopes(ui: &mut Ui, frame: &Frame) {
    let milliseconds = |span: &Range<Instant>| format!("{:.2}", (span.end - span.start).as_secs_f32() * 1e3);
    Grid::new("scopes").min_row_height(0.0).spacing([8.0, 0.0]).show(ui, |ui| {
        ["", "CPU ms", "GPU ms", "fragments"].into_iter().for_each(|heading| _ = ui.small(heading));
        ui.end_row();
        for scope in &frame.scopes {
            ui.small("   ".repeat(scope.depth) + &scope.name);
            ui.small(RichText::new(milliseconds(&scope.cpu)).color(CPU));
            ui.small(RichText::new(scope.gpu.as_ref().map(milliseconds).unwrap_or_default()).color(GPU));
            ui.small(scope.statistics.map(|work| work.fragments.to_string()).unwrap_or_default());
            ui.end_row();
        }
    });
}

/// The newest time is on the right, and the longest reaches the top.
fn graph(ui: &mut Ui, name: &str, times: impl DoubleEndedIterator<Item = Duration>, color: Color32) {
    let milliseconds: Vec<_> = times.rev().take(HISTORY).map(|time| time.as_secs_f32() * 1e3).collect();
    let (response, painter) = ui.allocate_painter(vec2(WIDTH, 36.0), Sense::hover());
    painter.rect_filled(response.rect, 3.0, Color32::from_black_alpha(140));
    let (plot, longest) = (response.rect.shrink(3.0), milliseconds.iter().copied().fold(1e-3, f32::max));
    let point = |(age, time): (usize, &f32)| {
        pos2(plot.right() - plot.width() * age as f32 / HISTORY as f32, plot.bottom() - plot.height() * time / longest)
    };
    painter.add(Shape::line(milliseconds.iter().enumerate().map(point).collect(), (1.0, color)));
    let text = match milliseconds.first() {
        Some(latest) => format!("{name} {latest:.1} ms, at most {longest:.1}"),
        None => format!("{name} not measured"),
    };
    painter.text(plot.left_bottom(), Align2::LEFT_BOTTOM, text, FontId::proportional(11.0), Color32::WHITE);
}
