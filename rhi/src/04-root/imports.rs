//! Finding what a library lacks, which Windows does not tell.

use super::loader::open;
use object::{NameOrOrdinal, Object};
use std::{collections::BTreeMap, fs, path::Path};

/// Libraries may import each other.
const DEEPEST: usize = 8;

/// The first library or function that is missing, of those that the file needs directly or through its neighbours.
///
/// # Safety
/// The libraries that it imports may be loaded.
pub(super) unsafe fn first_missing(file: &Path) -> Option<String> {
    let mut file = file.to_owned();
    let mut needer = String::new();
    'files: for _ in 0..DEEPEST {
        for (name, functions) in imports(&file)? {
            let neighbour = Some(file.with_file_name(&name)).filter(|neighbour| neighbour.is_file());
            // SAFETY: the caller's promise.
            let library = match (unsafe { open(neighbour.as_deref().unwrap_or(name.as_ref())) }, neighbour) {
                (Ok(library), _) => library,
                (Err(_), None) => return Some(format!("{name}{needer}")),
                (Err(_), Some(neighbour)) => {
                    (file, needer) = (neighbour, format!(", which {name} needs"));
                    continue 'files;
                }
            };
            // SAFETY: the address is not used.
            let is_missing = |function: &&String| unsafe { library.get::<*const ()>(function.as_str()) }.is_err();
            if let Some(function) = functions.iter().find(is_missing) {
                return Some(format!("{function} in {name}{needer}"));
            }
        }
        break;
    }
    None
}

/// The names of the functions, by the name of their library.
fn imports(file: &Path) -> Option<BTreeMap<String, Vec<String>>> {
    let (bytes, mut imports) = (fs::read(file).ok()?, BTreeMap::<_, Vec<_>>::new());
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    for import in object::NativeFile::parse(&*bytes).ok()?.imports().ok()?.map_while(Result::ok) {
        let functions = imports.entry(text(import.library())).or_default();
        if let NameOrOrdinal::Name(name) = import.name() {
            functions.push(text(name));
        }
    }
    Some(imports)
}
