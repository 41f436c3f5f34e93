//! Where a post's links to other files, and its images, lead after the move.

use std::path::PathBuf;

use foldhash::HashMap;

use super::{
    document::{file_keys, format_of},
    entry::Entry,
};
use crate::{
    text::slug,
    transfer::blogs::{links, post::Visibility},
};

#[derive(Default)]
pub struct References {
    /// By a language, unless it is the main one, and by a file's path or name.
    links: HashMap<(Option<String>, String), String>,
    /// For each bundle's folder, the path on the old site that its files were served under.
    bundles: HashMap<PathBuf, String>,
}

impl References {
    /// `pages` are those that do not come in, and stay on the old site.
    pub fn new(mut posts: Vec<&Entry>, pages: &[Entry]) -> Self {
        let mut wishes = HashMap::<_, usize>::default();
        for post in posts.iter().filter(|post| post.visibility == Visibility::Public) {
            *wishes.entry(post.slug()).or_default() += 1;
        }
        let mut references = Self::default();
        for page in pages {
            let address = page
                .placement
                .address
                .as_deref()
                .filter(|_| !page.document.name().starts_with("_index"));
            let link = address.and_then(|it| links::resolve(page.site.url.as_ref(), it, ""));
            link.into_iter().for_each(|link| references.add(page, link));
        }
        posts.sort_by_key(|post| post.visibility == Visibility::Public);
        for post in posts {
            // Of several that want one slug, each is sure only of its old address.
            let is_shared = wishes.get(&post.slug()).is_some_and(|count| *count > 1);
            let slug =
                post.placement.address.clone().filter(|_| is_shared).unwrap_or_else(|| post.slug());
            references.add(post, format!("/{}", slug::normalise(&slug).replace(' ', "-")));
        }
        references
    }

    /// For a link that names a source file, and perhaps a place in it.
    pub fn link(&self, from: &Entry, target: &str) -> Option<String> {
        let (file, fragment) = target.split_at(target.find('#').unwrap_or(target.len()));
        if file.is_empty() {
            return Some(fragment.to_owned());
        }
        let [path, name] = file_keys(&file.to_lowercase());
        let folder = from.placement.source_path.rsplit_once('/').map_or("", |(folder, _)| folder);
        let keys = [format!("{}/{path}", folder.to_lowercase()), path, name];
        let link = [from.placement.language.clone(), None].iter().find_map(|language| {
            keys.iter().find_map(|key| self.links.get(&(language.clone(), key.clone())))
        });
        Some(format!("{}{fragment}", link?))
    }

    /// For an address without a host in a body. `None` if it cannot be told where that led.
    pub fn address(&self, from: &Entry, address: &str) -> Option<String> {
        let (site, path) = (from.site.url.as_ref(), address.split('#').next()?);
        let is_source = format_of(path.as_ref()).is_some_and(|it| it.is_markdown());
        if let Some(link) = self.link(from, address).filter(|_| is_source) {
            Some(link)
        } else if address.starts_with('/') {
            if links::is_file(address) {
                links::resolve(site, "", address)
            } else {
                Some(address.to_owned())
            }
        } else if links::is_file(address) {
            links::resolve(site, self.bundle(from).or(from.placement.address.as_deref())?, address)
        } else {
            links::resolve(None, from.placement.address.as_deref()?, address)
        }
    }

    /// A theme looks for a cover among the bundle's files, and then from the site's root.
    pub fn cover(&self, from: &Entry, address: String) -> String {
        let is_beside = from.document.file.with_file_name(&address).is_file()
            || !address.trim_start_matches("./").contains('/');
        let page = match self.bundle(from) {
            Some(bundle) if is_beside => bundle,
            _ if address.starts_with('.') => from.placement.address.as_deref().unwrap_or_default(),
            _ => "",
        };
        let resolved = links::resolve(from.site.url.as_ref(), page, &address);
        resolved.filter(|_| links::is_local(&address)).unwrap_or(address)
    }

    fn bundle(&self, entry: &Entry) -> Option<&str> {
        let folder = entry.document.file.parent().filter(|_| entry.placement.is_bundle)?;
        self.bundles.get(folder).map(String::as_str)
    }

    fn add(&mut self, entry: &Entry, link: String) {
        let Entry { document, placement, .. } = entry;
        for key in [&document.path, &placement.source_path].into_iter().flat_map(|it| file_keys(it))
        {
            self.links.insert((placement.language.clone(), key.to_lowercase()), link.clone());
        }
        let bundle = document.file.parent().filter(|_| placement.is_bundle);
        if let Some((folder, address)) = bundle.zip(placement.address.as_ref()) {
            // Translations share the files, which are served with the main language.
            if placement.language.is_none() || !self.bundles.contains_key(folder) {
                let path =
                    address.strip_suffix(".html").map_or(address.clone(), |it| format!("{it}/"));
                self.bundles.insert(folder.to_owned(), path);
            }
        }
    }
}
