//! `rhi.toml`, as people save it and as they get it wrong.

use crate::{game::*, support::*};
use rhi_testing::Mock;

#[test]
fn a_file_gives_the_same_however_it_was_saved() {
    let game = Game::with([gpu("vulkan")]);
    Mock::new("gl").build(game.path("my mods/größe 日本"));
    let clean = "# Mine\nbackend = \"gl\"\nplugins = [\"my mods/größe 日本\"]\n";
    for text in [
        clean.into(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")),
        clean.replace("backend = \"gl\"", "\tBackend=' OpenGL '  ").replace("plugins", "PLUGINS"),
        format!("# Any\u{a0}“text” ｈｅｒｅ\n{}", clean.replace("gl", "gl\u{a0}")),
        "backend = ['gl']\nplugins = 'my mods\\größe 日本\\librhi_plugin_gl.so'".into(),
        format!("backend = 'gl'\nplugins = '{}/'", game.path("my mods/größe 日本").display()),
    ] {
        assert_eq!(game.configure(&text).launch(&[]).backend(), "gl", "{text}");
    }
    assert_eq!(game.configure("\u{feff}").launch(&[]).backend(), "vulkan");
}

#[test]
fn a_mistake_gets_its_line_and_a_suggestion() {
    let game = Game::with([gpu("vulkan"), gpu("my-own")]);
    for (mistake, line, advice) in [
        ("bakend = 'gl'", 3, "did you mean \"backend\""),
        ("plugin = 'mods'", 3, "did you mean \"plugins\""),
        ("colour = 'red'", 3, "the keys are backend, fallback"),
        ("backend = 'vulcan'", 3, "did you mean \"vulkan\""),
        ("fallback = [\r\n'gl',\r\n'my-onw']", 5, "did you mean \"my-own\""),
        ("[backends]\r\nopnegl = false", 4, "did you mean \"gl\""),
        ("adapter = 'discreet'", 3, "did you mean \"discrete\""),
        ("backend = gl", 3, "quote"),
        ("backend = \"ｇｌ\"", 3, "a full-width character (U+FF47); type a plain g"),
        ("fallback = ['gl', 'ｍｙ－ｏｗｎ']", 3, "a full-width character (U+FF4D)"),
        ("backend = 'gl、vulkan'", 3, "an ideographic comma (U+3001)"),
        ("backend = 'Direct3D\u{a0}12'", 3, "a no-break space (U+00A0)"),
        ("backend = 'gl\u{200b}'", 3, "an invisible character (U+200B); delete it"),
        ("[backends]\r\n'ｇｌ' = false", 4, "a full-width character"),
        ("adapter = 'ｓｏｆｔｗａｒｅ'", 3, "a full-width character"),
        ("backend =\u{a0}\"gl\"", 3, "a no-break space (U+00A0); type a plain space"),
        ("backend\u{a0}= \"gl\"", 3, "a no-break space"),
        ("\u{a0}backend = \"gl\"", 3, "a no-break space"),
        ("backend = \"gl\"\u{a0}# Mine", 3, "a no-break space"),
        ("plugins = ['ｍｏｄｓ',\u{a0}'more']", 3, "a no-break space"),
        ("backend\u{3000}= 'gl'", 3, "a special space (U+3000)"),
        ("backend ＝ 'gl'", 3, "type a plain ="),
        ("backend = “gl”", 3, "a curly quote (U+201C)"),
        ("backend = gl # ｇｌ", 3, "quote"),
        ("backend = \"\"", 3, "name is empty"),
        ("backend = ['gl', ' ']", 3, "name is empty"),
        ("backend = 3", 3, "expected text in quotes"),
        ("backends = 'gl'", 3, "write `backend`"),
        ("[backends]\r\ngl = 'no'", 4, "`true` or `false`"),
        ("[backends]\r\nadapter = 'software'", 4, "belongs above"),
        ("Backend = 'gl'\r\nbackend = 'vk'", 4, "given twice"),
        ("backend = 'gl'\r\nBackend = 'vk'", 4, "given twice"),
        (r#"plugins = "C:\Games\mods""#, 3, "single quotes"),
        (r#"plugins = "mods\new""#, 3, "single quotes"),
    ] {
        let launch = game.configure(format!("\u{feff}# Größe\r\n\r\n{mistake}\r\n")).launch(&[]);
        assert_says(
            launch.error(),
            &[&format!("rhi.toml, line {line}:"), advice, mistake.lines().last().unwrap().trim()],
        );
    }
}

#[test]
fn a_backend_that_this_machine_lacks_is_no_mistake() {
    let game = Game::with([gpu("vulkan")]);
    assert_eq!(game.configure("backend = ['d3d12', 'console']").launch(&[]).backend(), "vulkan");
}

#[test]
fn a_file_that_cannot_be_read_is_refused_with_the_cause() {
    let game = Game::with([gpu("vulkan")]);
    let utf16: Vec<_> = "\u{feff}backend = 'gl'".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_says(game.configure(utf16).launch(&[]).error(), &["rhi.toml", "save it as UTF-8"]);
    assert_eq!(game.configure("#".repeat(64 << 10)).launch(&[]).backend(), "vulkan");
    assert_says(game.configure("#".repeat((64 << 10) + 1)).launch(&[]).error(), &["at most 64 KiB"]);
    for nested in [format!("backend = {}", "[".repeat(60_000)), format!("{}a = 1", "a.".repeat(30_000))] {
        assert_says(game.configure(nested).launch(&[]).error(), &["rhi.toml, line 1:"]);
    }
}

#[test]
fn a_stray_character_in_a_name_from_the_program_is_named_too() {
    let game = Game::with([gpu("gl")]);
    for argument in ["backend=ｇｌ", "adapter=ｓｏｆｔｗａｒｅ"] {
        assert_says(game.launch(&[argument]).error(), &["a full-width character"]);
    }
}
