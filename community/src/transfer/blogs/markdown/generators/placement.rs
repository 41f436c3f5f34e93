//! What a generator says of one file.

use jiff::tz::TimeZone;

use crate::transfer::blogs::{markdown::document::Document, post::Visibility};

pub trait Generator {
    /// Also gives the document the fields that it inherits.
    fn place(&self, document: &mut Document, zone: &TimeZone) -> Placement;
}

#[derive(Default)]
pub struct Placement {
    pub is_page: bool,
    /// As far as the generator's own rules decide.
    pub visibility: Visibility,
    /// Without a date or a language.
    pub name: String,
    /// Unless it is the site's main one.
    pub language: Option<String>,
    /// What other files call it in a link.
    pub source_path: String,
    pub date: Option<String>,
    pub expiry: Option<String>,
    /// Its path on the old site, which ends in a slash if it did there.
    pub address: Option<String>,
    /// Paths that it may have had under another version or time zone.
    pub guesses: Vec<String>,
    /// Whether the files beside it were served with it.
    pub is_bundle: bool,
}

impl Placement {
    /// What the document alone suggests.
    pub fn of(document: &Document) -> Self {
        Self {
            is_page: document.is_page(),
            visibility: Visibility::Public,
            name: document.name(),
            source_path: document.path.clone(),
            date: document.written_date(),
            expiry: document.fields.text(&["expiryDate", "unpublishDate"]),
            ..Self::default()
        }
    }
}
