//! Where a site keeps its images: beside a post, or in a folder that the generator copies.

use std::{fs, path::PathBuf};

use super::{entry::Entry, generators::Site};
use crate::transfer::blogs::uploads::{Uploads, decoded, within};

/// Jekyll copies the root itself.
const COPIED_FOLDERS: [&str; 6] = ["static", "public", "assets", "content", "source", ""];
/// Hugo's themes take a bundle's file of such a name for its cover.
const COVER_NAMES: [&str; 3] = ["feature", "cover", "thumb"];

pub fn register(site: &Site, uploads: &mut Uploads) {
    COPIED_FOLDERS.iter().for_each(|folder| uploads.add_folder(&site.root.join(folder)));
    uploads.add_base_path(&site.base_path);
    if let Some(url) = &site.url {
        uploads.add_host_of(url);
        uploads.add_base_path(url.path());
    }
}

/// The file that a relative address names from the entry's own folder.
pub fn beside(entry: &Entry, address: &str) -> Option<PathBuf> {
    let path = decoded(address.split(['?', '#']).next()?);
    let file = entry.document.file.parent().filter(|_| !path.starts_with('/'))?.join(path);
    within(&entry.site.root, &file).filter(|file| file.to_str().is_some())
}

pub fn cover_by_name(entry: &Entry) -> Option<String> {
    let folder = entry.document.file.parent().filter(|_| entry.placement.is_bundle)?;
    let names =
        fs::read_dir(folder).ok()?.flatten().filter_map(|it| it.file_name().into_string().ok());
    let images = Vec::from_iter(names.filter(|name| image::ImageFormat::from_path(name).is_ok()));
    COVER_NAMES
        .iter()
        .find_map(|start| images.iter().filter(|name| name.starts_with(start)).min().cloned())
}
