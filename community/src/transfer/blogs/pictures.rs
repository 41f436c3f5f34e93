//! Brings in the images that posts use, as uploads would.

use std::{
    collections::BTreeMap,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use anyhow::Result;
use foldhash::HashMap;

use super::{links, post::Post, report::Report, uploads::Uploads};
use crate::{
    images,
    images::{ImageCache, LARGEST_SOURCE},
    text::image_name::ImageName,
    transfer::{
        record::{Id, ImageFile, ImagePath, Record},
        spool::Sorter,
    },
};

const EXTENSIONS: [&str; 5] = ["gif", "jpeg", "jpg", "png", "webp"];

pub struct Pictures {
    pub uploads: Uploads,
    /// `None` for a file that cannot be taken.
    seen: HashMap<PathBuf, Option<ImageName>>,
}

impl Pictures {
    pub fn new(uploads: Uploads) -> Self {
        Self { uploads, seen: HashMap::default() }
    }

    /// Gives the post's body and cover the new addresses, and records the old ones.
    pub fn bring_all(
        &mut self,
        article: Id,
        post: &mut Post,
        records: &mut Sorter,
        report: &mut Report,
    ) -> Result<()> {
        let (mut former_paths, mut failure) = (BTreeMap::new(), Ok(()));
        let mut moved = |address: &str| {
            let beside = post
                .files
                .iter()
                .find(|(known, _)| known == address)
                .map(|(_, file)| file.as_path());
            let image = self
                .bring(address, beside, records, report)
                .map_err(|error| failure = Err(error))
                .ok()??;
            former_paths.extend(self.uploads.own_path(address).map(|path| (path, image)));
            Some(image.address())
        };
        let body = links::rewrite_all(&post.body, post.format, &mut moved);
        let cover_url = post.cover_url.as_deref().and_then(|it| moved(it.trim()));
        (post.body, post.cover_url) = (body, cover_url.or(post.cover_url.take()));
        for (path, image) in
            former_paths.into_iter().filter(|(path, _)| ImageCache::can_have_been_at(path))
        {
            records.add(
                post.line,
                &Record::ImagePath(ImagePath { path, article, image: image.to_string() }),
            )?;
        }
        failure
    }

    /// `None` if the address is to stay as it is. `beside` is its file, if a reader has found that.
    pub fn bring(
        &mut self,
        address: &str,
        beside: Option<&Path>,
        records: &mut Sorter,
        report: &mut Report,
    ) -> Result<Option<ImageName>> {
        let Some(path) = self.uploads.own_path(address).filter(|_| links::is_file(address)) else {
            return Ok(None);
        };
        let name = path.rsplit('/').next().unwrap_or_default();
        if !name.rsplit_once('.').is_some_and(|(_, it)| EXTENSIONS.contains(&&*it.to_lowercase())) {
            report.left_out("files such as SVG, PDF and video, which you must go on hosting", name);
            return Ok(None);
        }
        let Some(file) = beside.map(Path::to_owned).or_else(|| self.uploads.file_at(&path)) else {
            report.left_out(
                "images that were not found, and keep their old addresses; see --media",
                name,
            );
            return Ok(None);
        };
        if let Some(known) = self.seen.get(&file) {
            return Ok(*known);
        }
        let image = match prepare(&file) {
            Ok(images::Prepared { name, files }) => {
                for images::File { name, bytes } in files {
                    records.add(1, &Record::Image(ImageFile::new(name, &bytes)))?;
                }
                report.images += 1;
                Some(name)
            }
            Err(problem) => {
                report.warn(&format!("{path} keeps its old address: {problem}"));
                None
            }
        };
        self.seen.insert(file, image);
        Ok(image)
    }
}

fn prepare(file: &Path) -> Result<images::Prepared> {
    let mut source = Vec::new();
    File::open(file)?.take(LARGEST_SOURCE as u64 + 1).read_to_end(&mut source)?;
    anyhow::ensure!(source.len() <= LARGEST_SOURCE, "it has more than 20 MB");
    images::prepare(&source).map_err(|unfit| anyhow::anyhow!("it {unfit}"))
}
