//! Keeping the user's folders off the page. Their names may hold the user's own, or a project's.

use crate::info::Report;
use html_escape::encode_text;
use std::{
    cmp::Reverse,
    env,
    path::{self, Path, PathBuf},
};

const STAND_IN: &str = "[folder]";

/// The page names no folder itself, but the messages of drivers and of the loader may.
pub fn without_folders(mut page: String, info: &Report, plugins: Option<&Path>) -> String {
    let loaded = info.plugins.iter().filter_map(|plugin| plugin.path.as_ref());
    let files = loaded.chain(&info.waiting).chain(info.skipped.iter().map(|skipped| &skipped.path)).map(PathBuf::from);
    let parents = files.chain(env::current_exe().ok()).filter_map(|file| Some(file.parent()?.to_owned()));
    let others = [env::home_dir(), env::current_dir().ok(), Some(env::temp_dir()), plugins.map(Path::to_owned)];
    let mut folders: Vec<_> = parents
        .chain(others.into_iter().flatten())
        .flat_map(|folder| [path::absolute(&folder).ok(), folder.canonicalize().ok(), Some(folder)])
        .flatten()
        .filter(|folder| folder.file_name().is_some())
        .map(|folder| folder.components().collect::<PathBuf>())
        // A relative one may be an ordinary word.
        .map(|folder| if folder.is_absolute() { folder } else { folder.join("") })
        .map(|folder| encode_text(&folder.to_string_lossy()).into_owned())
        .collect();
    folders.sort_by_key(|folder| Reverse(folder.len()));
    // Pictures are base64, in which a folder's name could occur by chance.
    for folder in folders {
        let hide = |piece: &str| match piece.split_once('>') {
            Some((tag, text)) => format!("{tag}>{}", text.replace(&folder, STAND_IN)),
            None => piece.to_owned(),
        };
        page = page.split('<').map(hide).collect::<Vec<_>>().join("<");
    }
    page
}
