//! Serving a folder on localhost.

use anyhow::{Result, anyhow};
use std::{
    fs::File,
    path::{Component, Path},
    thread::{self, JoinHandle},
};
use tiny_http::{Header, Response, Server};

/// Gives its address. Port 0 takes any that is free.
pub fn start(folder: &Path, port: u16) -> Result<(String, JoinHandle<()>)> {
    let server = Server::http(("127.0.0.1", port)).map_err(|error| anyhow!("cannot serve on port {port}: {error}"))?;
    let (address, folder) = (format!("http://{}/", server.server_addr()), folder.to_owned());
    let serve = move || {
        for request in server.incoming_requests() {
            // A visitor who has gone needs no answer.
            let _ = match find(&folder, request.url()) {
                Some(response) => request.respond(response),
                None => request.respond(Response::empty(404)),
            };
        }
    };
    Ok((address, thread::spawn(serve)))
}

fn find(folder: &Path, url: &str) -> Option<Response<File>> {
    let path = url.split('?').next()?.strip_prefix('/')?;
    let path = Path::new(if path.is_empty() { "index.html" } else { path });
    let kind = match path.extension()?.to_str()? {
        _ if !path.components().all(|part| matches!(part, Component::Normal(_))) => return None,
        "html" => "text/html",
        "css" => "text/css",
        "js" => "text/javascript",
        "json" => "application/json",
        "png" => "image/png",
        "wasm" => "application/wasm",
        _ => return None,
    };
    let headers = [
        ("Content-Type", kind),
        ("Cache-Control", "no-cache"),
        // An isolated page has a finer clock.
        ("Cross-Origin-Opener-Policy", "same-origin"),
        ("Cross-Origin-Embedder-Policy", "require-corp"),
    ];
    let headers = headers.into_iter().filter_map(|(name, value)| Header::from_bytes(name, value).ok());
    Some(headers.fold(Response::from_file(File::open(folder.join(path)).ok()?), Response::with_header))
}
