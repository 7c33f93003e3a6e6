//! Chrome's trace event format, which Perfetto and `chrome://tracing` open.

use crate::Frame;
use serde_json::json;
use std::{
    collections::BTreeSet,
    io::{self, BufWriter, Write},
    ops::Range,
};
use web_time::Instant;

const GPU_TRACK: usize = 0;

/// Writes the frames as JSON, with a track for the GPU and one for each thread, all on one clock.
///
/// # Errors
/// Those of the writer.
pub fn write_chrome_trace(writer: impl Write, frames: &[Frame]) -> io::Result<()> {
    let scopes = || frames.iter().flat_map(|frame| frame.scopes.iter().map(|scope| (frame.number, scope)));
    let starts = scopes().flat_map(|(_, scope)| scope.gpu.iter().chain([&scope.cpu])).map(|span| span.start);
    let origin = starts.min().unwrap_or_else(Instant::now);
    let microseconds = |span: Range<Instant>| (span.end - span.start).as_secs_f64() * 1e6;
    let track_name = |track, name: &str| json!({ "ph": "M", "name": "thread_name", "pid": 1, "tid": track, "args": { "name": name } });

    let mut writer = BufWriter::new(writer);
    write!(writer, "{{\"traceEvents\":[\n{}", track_name(GPU_TRACK, "GPU"))?;
    for thread in scopes().map(|(_, scope)| scope.thread).collect::<BTreeSet<_>>() {
        write!(writer, ",\n{}", track_name(thread + 1, &format!("CPU thread {thread}")))?;
    }
    for (frame, scope) in scopes() {
        let mut arguments = json!({ "frame": frame });
        if let Some(work) = scope.statistics {
            arguments = json!({
                "frame": frame, "vertices": work.vertices, "primitives": work.primitives,
                "clipped primitives": work.clipped_primitives, "fragments": work.fragments, "computed": work.computed,
            });
        }
        for (track, span) in scope.gpu.iter().map(|span| (GPU_TRACK, span)).chain([(scope.thread + 1, &scope.cpu)]) {
            let event = json!({
                "ph": "X", "name": scope.name, "pid": 1, "tid": track, "args": arguments,
                "ts": microseconds(origin..span.start), "dur": microseconds(span.clone()),
            });
            write!(writer, ",\n{event}")?;
        }
    }
    writeln!(writer, "\n]}}")?;
    writer.flush()
}
