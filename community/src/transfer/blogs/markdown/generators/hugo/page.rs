//! A page, with what its ancestors have handed down.

use std::rc::Rc;

use crate::transfer::blogs::markdown::generators::sections::Folder;

/// A file's place in the content.
pub struct Page {
    /// With its language and its extension.
    pub path: String,
    /// Without them, and without the `/index` of a bundle.
    pub key: String,
    pub language: String,
    pub is_bundle: bool,
}

/// A folder that holds a page.
pub struct Ancestor {
    pub name: String,
    pub folder: Rc<Folder>,
}

impl Page {
    pub fn folder(&self) -> &str {
        self.key.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn name(&self) -> &str {
        self.key.rsplit('/').next().unwrap_or_default()
    }

    /// What a `target` is matched with, which was the file's path before Hugo 0.123.
    pub fn spellings(&self) -> [String; 2] {
        [format!("/{}", self.key.replace(' ', "-")), format!("/{}", self.path)]
    }
}
