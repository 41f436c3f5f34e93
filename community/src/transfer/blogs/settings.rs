//! What the one who imports has said of the blog.

use std::path::PathBuf;

use clap::ValueEnum;
use jiff::tz::TimeZone;
use url::Url;

/// What the one who imports has said of the blog.
#[derive(Clone, Default)]
pub struct Settings {
    /// The old address, for images and files. By default the one that the blog names itself.
    pub site_url: Option<Url>,
    /// A folder that has its uploads.
    pub media: Option<PathBuf>,
    /// Overrules the zone that the blog's own configuration names.
    pub zone: Option<TimeZone>,
    /// Which posts become drafts.
    pub drafts: Drafts,
}

/// Which posts become drafts.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Drafts {
    /// Only those that the old blog is known to have withheld
    Withheld,
    /// Also those that it may have withheld
    #[default]
    Doubtful,
    /// Every post, for a private blog whose export does not say so
    All,
}

impl Settings {
    pub(super) fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or(TimeZone::UTC)
    }

    /// Without a final slash, and empty if it is not known, so that a path can follow it.
    pub(super) fn site_root(&self) -> &str {
        self.site_url.as_ref().map_or("", |url| url.as_str().trim_end_matches('/'))
    }
}

/// With a final slash, so that a relative address keeps the whole path.
pub fn as_folder(mut url: Url) -> Url {
    url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
    url
}
