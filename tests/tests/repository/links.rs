//! Every link between the repository's Markdown pages leads to a file, and to a heading if it names one.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

fn pages(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let is_ours = |path: &PathBuf| {
        !path.join("CACHEDIR.TAG").exists() && !path.ends_with(".git") && !path.ends_with("node_modules")
    };
    let found = paths.filter(is_ours).flat_map(|path| if path.is_dir() { pages(&path) } else { vec![path] });
    found.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

/// As GitHub makes them, which numbers a repeated heading.
fn anchors(page: &str) -> Vec<String> {
    let (mut anchors, mut heading, mut seen) = (Vec::new(), String::new(), HashMap::new());
    for event in Parser::new_ext(page, Options::ENABLE_TABLES) {
        match event {
            Event::Start(Tag::Heading { .. }) => heading.clear(),
            Event::Text(text) | Event::Code(text) => heading += &text.to_lowercase().replace(' ', "-"),
            Event::End(TagEnd::Heading(_)) => {
                heading.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
                let repeats = *seen.entry(heading.clone()).and_modify(|repeats| *repeats += 1).or_insert(0);
                anchors.push(if repeats == 0 { heading.clone() } else { format!("{heading}-{repeats}") });
            }
            _ => {}
        }
    }
    anchors
}

fn dead_links(path: &Path) -> Vec<String> {
    let page = fs::read_to_string(path).unwrap();
    let targets = Parser::new_ext(&page, Options::ENABLE_TABLES).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => Some(dest_url.into_string()),
        _ => None,
    });
    let is_dead = |target: &String| {
        let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
        let file = if file.is_empty() { path.into() } else { path.parent().unwrap().join(file) };
        !file.exists()
            || !anchor.is_empty() && !anchors(&fs::read_to_string(file).unwrap()).iter().any(|it| it == anchor)
    };
    targets.filter(|target| !target.contains("://")).filter(is_dead).collect()
}

#[test]
fn no_page_has_a_dead_link() {
    let pages = pages(Path::new(crate::CHECKOUT));
    assert!(pages.iter().any(|page| page.ends_with("docs/backends/gl.md")));
    let dead: Vec<_> = pages.iter().map(|page| (page, dead_links(page))).filter(|(_, dead)| !dead.is_empty()).collect();
    assert!(dead.is_empty(), "{dead:#?}");
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("other.md"), "# The `rhi.toml` file\n## Twice\n## Twice\n```sh\n# code\n```").unwrap();
    let good = "# Own\n[a](#own) [b](other.md#the-rhitoml-file) [c](other.md#twice-1) `[d](code.md)`\n\n";
    let bad = "![e](gone.png) [f](#gone)\n\n| g |\n| - |\n| [h](other.md#code) |";
    fs::write(folder.path().join("page.md"), format!("{good}{bad}")).unwrap();
    assert_eq!(dead_links(&folder.path().join("page.md")), ["gone.png", "#gone", "other.md#code"]);
}
