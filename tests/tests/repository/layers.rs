//! Each layer of the host names only itself and those before it, and the architecture page draws them in that order.

use crate::CHECKOUT;
use proc_macro2::{TokenStream, TokenTree};
use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
};

fn files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files(&entry.unwrap().path())).collect(),
        Err(_) => path.extension().filter(|&it| it == "rs").map(|_| path.into()).into_iter().collect(),
    }
}

/// The name of each layer with its folder or file, in order.
fn layers() -> Vec<(String, PathBuf)> {
    let entries = Path::new(CHECKOUT).join("rhi/src").read_dir().unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with("lib.rs")).collect();
    paths.sort();
    let name = |path: &Path| Some(path.file_stem()?.to_str()?.split_once('-')?.1.to_owned());
    paths.into_iter().map(|path| (name(&path).unwrap_or_else(|| panic!("{path:?} is in no layer")), path)).collect()
}

/// What the code names at the crate's root, in imports, paths and macros alike.
fn named_at_root(code: TokenStream) -> Vec<String> {
    let (tokens, mut names) = (code.into_iter().collect::<Vec<_>>(), Vec::new());
    for (index, token) in tokens.iter().enumerate() {
        match (token, tokens.get(index + 1..index + 4)) {
            (TokenTree::Group(group), _) => names.extend(named_at_root(group.stream())),
            (TokenTree::Ident(root), Some([colon, _, next])) if root == "crate" && colon.to_string() == ":" => {
                let TokenTree::Group(list) = next else {
                    names.push(next.to_string());
                    continue;
                };
                let list: Vec<_> = list.stream().into_iter().map(|token| token.to_string()).collect();
                names.extend(list.split(|token| token == ",").filter_map(|path| path.first().cloned()));
            }
            _ => {}
        }
    }
    names
}

#[test]
fn no_layer_names_a_later_one() {
    let layers = layers();
    let mut places: HashMap<_, _> = layers.iter().enumerate().map(|(place, (name, _))| (&**name, place)).collect();
    let root = fs::read_to_string(Path::new(CHECKOUT).join("rhi/src/lib.rs")).unwrap();
    for (layer, names) in root.split("\npub use ").filter_map(|rest| rest.split_once(';')?.0.split_once("::")) {
        let names = names.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        places.get(layer).copied().into_iter().for_each(|place| places.extend(names.clone().map(|name| (name, place))));
    }
    assert!(places["Device"] > places["Buffer"]);

    let mut upward = Vec::new();
    for (place, (_, path)) in layers.iter().enumerate() {
        for file in files(path) {
            let names = named_at_root(fs::read_to_string(&file).unwrap().parse().unwrap());
            let is_later = |name: &String| name == "*" || places.get(&**name).is_some_and(|&other| other > place);
            upward.extend(names.into_iter().filter(is_later).map(|name| format!("{}: {name}", file.display())));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn every_way_to_name_a_layer_is_seen() {
    let code = "use crate::{Result, queue::{Gpu, turn}};
        /// [`crate::Root`]
        pub(crate) fn f() { m!(crate::device::Device, $crate::Buffer); }";
    assert_eq!(named_at_root(code.parse().unwrap()), ["Result", "queue", "device", "Buffer"]);
}

#[test]
fn the_architecture_page_draws_every_layer_with_the_last_on_top() {
    let page = fs::read_to_string(Path::new(CHECKOUT).join("docs/architecture.md")).unwrap();
    let drawn: Vec<_> = page.lines().filter_map(|line| line.strip_prefix("│ ")?.split_whitespace().next()).collect();
    let layers = layers();
    let folders: Vec<_> = layers.iter().rev().map(|(_, path)| path.file_stem().unwrap().to_str().unwrap()).collect();
    assert_eq!(drawn, folders);
}
