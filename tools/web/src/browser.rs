//! Headless Chromium, driven through the pipes of its DevTools protocol. It exits when they close.

use anyhow::{Context, Result, bail, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::RgbaImage;
use serde_json::{Value, json};
use std::{
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// It takes its pipes as descriptors 3 and 4, and does not start as root with its sandbox.
const LAUNCH: &str = r#"[ "$(id -u)" = 0 ] && set -- "$@" --no-sandbox; exec "${CHROMIUM:-chromium}" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

const FLAGS: [&str; 13] = [
    "--headless",
    "--remote-debugging-pipe",
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    // Without these, what WebGPU presents does not reach a screenshot.
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
    "--use-angle=swiftshader",
    "--force-color-profile=srgb",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
];

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Browser {
    child: Child,
    replies: BufReader<ChildStdout>,
    calls: u64,
    session: Option<String>,
    site: String,
    _profile: TempDir,
}

impl Browser {
    /// Serves the site, and opens a blank page.
    pub fn start(site: &Path) -> Result<Self> {
        Self::on_display(site, 1)
    }

    /// On a display with `ratio` pixels along each side of a CSS pixel.
    pub fn on_display(site: &Path, ratio: u32) -> Result<Self> {
        let (profile, mut command) = (tempfile::tempdir()?, Command::new("sh"));
        command.args(["-c", LAUNCH, "sh"]).args(FLAGS).arg(format!("--user-data-dir={}", profile.path().display()));
        command.arg(format!("--force-device-scale-factor={ratio}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().context("cannot start a shell")?;
        let replies = BufReader::new(child.stdout.take().context("it has no output")?);
        let site = crate::server::start(site, 0)?.0;
        let mut this = Self { child, replies, calls: 0, session: None, site, _profile: profile };
        let page = this.call("Target.createTarget", json!({ "url": "about:blank" }));
        let page = page.context("Chromium does not start; put it on PATH, or name it in CHROMIUM")?;
        let attached = this.call("Target.attachToTarget", json!({ "targetId": page["targetId"], "flatten": true }))?;
        this.session = attached["sessionId"].as_str().map(String::from);
        this.call("Page.enable", json!({}))?;
        Ok(this)
    }

    pub fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.calls += 1;
        let mut call = json!({ "id": self.calls, "method": method, "params": params });
        self.session.iter().for_each(|session| call["sessionId"] = session[..].into());
        self.child.stdin.as_mut().context("it has no input")?.write_all(format!("{call}\0").as_bytes())?;
        loop {
            let mut message = Vec::new();
            self.replies.read_until(0, &mut message)?;
            ensure!(message.pop() == Some(0), "Chromium has exited");
            let mut message: Value = serde_json::from_slice(&message)?;
            if message["id"] == self.calls {
                ensure!(message["error"].is_null(), "{method} fails: {}", message["error"]);
                return Ok(message["result"].take());
            }
        }
    }

    /// Has each later page run this before its own scripts.
    pub fn prepare_pages(&mut self, script: &str) -> Result<()> {
        self.call("Page.addScriptToEvaluateOnNewDocument", json!({ "source": script })).map(drop)
    }

    /// Goes to a page of the site, and waits for its scripts to have run.
    pub fn open(&mut self, page: &str) -> Result<()> {
        self.call("Page.navigate", json!({ "url": format!("{}{page}", self.site) }))?;
        self.await_truth("document.readyState === 'complete'")
    }

    /// The value of an expression, or of its promise.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        let call = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut outcome = self.call("Runtime.evaluate", call)?;
        if !outcome["exceptionDetails"].is_null() {
            let thrown = &outcome["exceptionDetails"]["exception"];
            bail!(
                "{}\n{}",
                self.text()?,
                thrown["description"].as_str().or(thrown["value"].as_str()).unwrap_or_default()
            );
        }
        Ok(outcome["result"]["value"].take())
    }

    /// What the page, or the one in its frame, shows in words.
    pub fn text(&mut self) -> Result<String> {
        let call = json!({ "expression": "(frames[0] ?? window).document.body?.innerText" });
        Ok(self.call("Runtime.evaluate", call)?["result"]["value"].as_str().unwrap_or_default().into())
    }

    pub fn await_truth(&mut self, expression: &str) -> Result<()> {
        self.eventually(|browser| {
            ensure!(
                browser.evaluate(expression)? == true,
                "{expression} is not true, and the page says {:?}",
                browser.text()?
            );
            Ok(())
        })
    }

    /// Tries again until it works, or until patience runs out.
    pub fn eventually<T>(&mut self, mut attempt: impl FnMut(&mut Self) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        loop {
            match attempt(self) {
                Err(_) if start.elapsed() < PATIENCE => thread::sleep(Duration::from_millis(50)),
                outcome => return outcome,
            }
        }
    }

    /// In CSS pixels.
    pub fn resize(&mut self, [width, height]: [u32; 2]) -> Result<()> {
        let metrics = json!({ "width": width, "height": height, "deviceScaleFactor": 0, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", metrics).map(drop)
    }

    pub fn screenshot(&mut self) -> Result<RgbaImage> {
        let shot = self.call("Page.captureScreenshot", json!({}))?;
        Ok(image::load_from_memory(&BASE64_STANDARD.decode(shot["data"].as_str().unwrap_or_default())?)?.into_rgba8())
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.child.wait();
    }
}
