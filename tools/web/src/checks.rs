//! Trying the site as a visitor would.

use crate::{browser::Browser, site::compressed_size};
use anyhow::{Context, Error, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use image::RgbaImage;
use rhi_testing::picture::{check_pixel, check_same, coverage};
use serde_json::{Value, json};
use std::{fs, path::Path, process::Command};

const MOST_BYTES_OF_THE_TRIANGLE: usize = 1_000_000;
const SIZE: [u32; 2] = [320, 180];
const HIDE_STATUS: &str = "(frames[0] ?? window).document.querySelector('output').hidden = true";

/// `samples` is the desktop's program. Without it, the site has only the game and the kit.
pub fn run(site: &Path, samples: Option<&Path>) -> Result<()> {
    [1, 2].into_iter().try_for_each(|ratio| the_game_follows_its_canvas(site, ratio)).context("the game")?;
    let browser = &mut Browser::start(site)?;
    if let Some(samples) = samples {
        the_triangle_is_small(site)?;
        each_sample_is_the_desktop_s(browser, site, samples)?;
        keys_and_the_pointer_play_the_showcase(browser).context("input")?;
        a_dropped_capture_is_replayed(browser, samples).context("a dropped capture")?;
    } else {
        calls_that_would_block_name_their_other_forms(browser).context("blocking calls")?;
    }
    browser.prepare_pages("delete Navigator.prototype.gpu")?;
    browser.open("stage.html?program=game")?;
    await_text(browser, "This browser has no WebGPU")
}

fn await_text(browser: &mut Browser, wanted: &str) -> Result<()> {
    browser.eventually(|browser| {
        let text = browser.text()?;
        ensure!(text.contains(wanted), "the page says {text:?}, and not {wanted:?}");
        Ok(())
    })
}

fn the_game_follows_its_canvas(site: &Path, ratio: u32) -> Result<()> {
    let mut browser = Browser::on_display(site, ratio)?;
    browser.open("stage.html?program=game")?;
    for size in [[300, 200], [120, 260]] {
        let [width, height] = size.map(|side| side * ratio);
        browser.resize(size)?;
        browser.await_truth(&format!(
            "(it => it?.width === {width} && it.height === {height})(document.querySelector('canvas'))"
        ))?;
        browser.eventually(|browser| {
            let picture = browser.screenshot()?;
            // It is wider at the bottom.
            check_pixel(&picture, (width / 3, height * 7 / 10), [255, 255, 0, 255], 0).map_err(Error::msg)?;
            check_pixel(&picture, (width / 3, height * 3 / 10), [0, 0, 0, 255], 0).map_err(Error::msg)
        })?;
    }
    Ok(())
}

fn calls_that_would_block_name_their_other_forms(browser: &mut Browser) -> Result<()> {
    browser.open("stage.html?program=kit")?;
    let errors: Vec<String> = serde_json::from_value(browser.evaluate("program.then(it => it.blocking())")?)?;
    let forms = ["`Root::open_async`", "`readback.await`", "`fence.await`", "`device.fence()?.await`"];
    let is_right = |(error, form): (&String, _)| error.starts_with("WouldBlock") && error.ends_with(form);
    ensure!(errors.len() == forms.len() && errors.iter().zip(forms).all(is_right), "they give {errors:#?}");
    Ok(())
}

fn the_triangle_is_small(site: &Path) -> Result<()> {
    let files = ["game", "stage.html", "stage.js", "drop.js", "style.css", "programs.json"];
    let bytes = files.iter().map(|file| compressed_size(&site.join(file))).sum::<Result<usize>>()?;
    println!(
        "The triangle is {bytes} bytes compressed, and the other samples {}",
        compressed_size(&site.join("rhi-samples"))?
    );
    ensure!(bytes <= MOST_BYTES_OF_THE_TRIANGLE, "the triangle may be {MOST_BYTES_OF_THE_TRIANGLE} bytes");
    Ok(())
}

/// Gives the last frame. The environment has chosen SwiftShader, on which the browser draws too.
fn on_the_desktop(samples: &Path, folder: &Path, arguments: &[&str]) -> Result<RgbaImage> {
    let (mut command, size) = (Command::new(std::path::absolute(samples)?), format!("--size={}x{}", SIZE[0], SIZE[1]));
    command.current_dir(folder).args(["--headless", "--backend=vulkan", "--screenshot=frame.png", &size]);
    let output = command.args(arguments).output()?;
    ensure!(output.status.success(), "{command:?} fails: {}", String::from_utf8_lossy(&output.stderr));
    let mut picture = image::open(folder.join("frame.png"))?.into_rgba8();
    // A window ignores it.
    picture.pixels_mut().for_each(|pixel| pixel[3] = 255);
    Ok(picture)
}

fn await_picture(browser: &mut Browser, expected: &RgbaImage, keep_as: &Path) -> Result<()> {
    ensure!(coverage(expected, expected[(0, 0)].0, 8) < 0.99, "the desktop's picture is blank");
    browser.evaluate(HIDE_STATUS)?;
    browser.eventually(|browser| {
        let picture = browser.screenshot()?;
        picture.save(keep_as)?;
        check_same(&picture, expected, 2, expected.pixels().len() / 1000).map_err(Error::msg)
    })
}

fn each_sample_is_the_desktop_s(browser: &mut Browser, site: &Path, samples: &Path) -> Result<()> {
    let (list, folder) =
        (serde_json::from_slice::<Vec<Value>>(&fs::read(site.join("samples.json"))?)?, tempfile::tempdir()?);
    browser.resize(SIZE)?;
    for name in list.iter().filter_map(|sample| sample["name"].as_str()) {
        browser.open(&format!("stage.html?sample={name}&frames=1&time=2&quality=high&panel=off"))?;
        await_text(browser, &format!("{name} | webgpu |"))?;
        // These are others in a window.
        if !["city", "two-windows", "ui"].contains(&name) {
            let expected = on_the_desktop(samples, folder.path(), &[name, "--time=2"])?;
            await_picture(browser, &expected, &site.with_file_name(format!("web-{name}.png")))
                .context(name.to_owned())?;
        }
        println!("{name} runs");
    }
    Ok(())
}

fn keys_and_the_pointer_play_the_showcase(browser: &mut Browser) -> Result<()> {
    browser.resize([160, 90])?;
    browser.open("stage.html?sample=showcase&quality=low&panel=off")?;
    await_text(browser, "0 of 8 crystals")?;
    // A crystal floats on the lake, straight ahead.
    browser.call("Input.dispatchKeyEvent", json!({ "type": "keyDown", "code": "KeyW", "key": "w" }))?;
    browser.await_truth("/[1-8] of 8 crystals/.test(document.body.innerText)")?;
    browser.call("Input.dispatchKeyEvent", json!({ "type": "keyUp", "code": "KeyW", "key": "w" }))?;

    // This one stands still until it is dragged.
    browser.open("stage.html?sample=texture")?;
    await_text(browser, "texture | webgpu |")?;
    browser.evaluate(HIDE_STATUS)?;
    let before = browser.eventually(|browser| {
        let (first, second) = (browser.screenshot()?, browser.screenshot()?);
        ensure!(first == second && coverage(&first, first[(0, 0)].0, 0) < 1.0, "it does not settle");
        Ok(first)
    })?;
    for (kind, x) in [("mouseMoved", 40), ("mousePressed", 40), ("mouseMoved", 90)] {
        let (button, buttons) = if x == 40 && kind == "mouseMoved" { ("none", 0) } else { ("left", 1) };
        browser.call(
            "Input.dispatchMouseEvent",
            json!({ "type": kind, "x": x, "y": 40, "button": button, "buttons": buttons }),
        )?;
    }
    browser.eventually(|browser| {
        Some(browser.screenshot()?).filter(|it| *it != before).map(drop).context("a drag moves nothing")
    })
}

fn a_dropped_capture_is_replayed(browser: &mut Browser, samples: &Path) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let expected = on_the_desktop(samples, folder.path(), &["shadow-map", "--frames=3", "--capture=run.rhicap"])?;
    let drop = |browser: &mut Browser, bytes: &[u8]| {
        browser.evaluate(&format!(
            "{{ const dataTransfer = new DataTransfer();
                dataTransfer.items.add(new File([Uint8Array.fromBase64('{}')], 'a capture.rhicap'));
                frames[0].dispatchEvent(new DragEvent('drop', {{ dataTransfer }})) }}",
            BASE64_STANDARD.encode(bytes)
        ))
    };
    browser.resize(SIZE)?;
    browser.open("#cube")?;
    await_text(browser, "cube | webgpu |")?;
    drop(browser, b"<b>not a capture</b>")?;
    await_text(browser, "not a capture")?;
    drop(browser, &fs::read(folder.path().join("run.rhicap"))?)?;
    await_text(browser, "The capture ended after frame 3")?;
    browser.evaluate("document.querySelector('nav').hidden = true")?;
    await_picture(browser, &expected, &folder.path().join("replayed.png"))
}
