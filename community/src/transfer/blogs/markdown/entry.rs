//! A file with its place on the old site, and the slugs that follow from that.

use std::rc::Rc;

use anyhow::Result;

use super::{
    document,
    document::{Document, file_keys},
    files::SourceFile,
    generators::{Placement, Site},
    syntax,
};
use crate::transfer::blogs::{
    post::{Claim, Doubt, Visibility},
    report::Report,
};

pub struct Entry {
    pub document: Document,
    pub site: Rc<Site>,
    pub placement: Placement,
    pub identity: (String, String),
    /// By everything but its body.
    pub visibility: Visibility,
    /// Whether its expiry date is still to come.
    pub will_expire: bool,
}

impl Entry {
    pub fn read(SourceFile { file, path, site }: SourceFile, report: &mut Report) -> Result<Self> {
        let page = syntax::read_page(&file)?;
        if let Some(cause) = &page.mended {
            report.warn(&format!("{path}: {cause}"));
        }
        let has_front_matter = page.front_matter.is_some();
        let fields = page.front_matter.unwrap_or_default();
        let mut document = Document { file, path, has_front_matter, fields };
        let (identity, own) = (document.identity(), document.visibility());

        let placement = site.place(&mut document);
        let (expiry, expires_at) = document::expiry(placement.expiry.as_deref(), &site.zone);
        let inherited = match document.visibility() {
            // Its author may not know that it is a draft, so the report must say so.
            Visibility::Draft => Visibility::NotBuilt,
            other => other,
        };
        let mended = Visibility::strictest([(
            page.mended.is_some(),
            Visibility::Doubtful(Doubt::Unreadable),
        )]);
        let visibility =
            [inherited, placement.visibility, expiry, mended].into_iter().fold(own, Ord::max);
        Ok(Self {
            document,
            site,
            placement,
            identity,
            visibility,
            will_expire: expires_at.is_some(),
        })
    }

    /// Of a page: whether someone has written it, and it is no list of others or a theme's own.
    pub fn can_stand_alone(&self) -> bool {
        let name = self.document.name();
        self.document.has_front_matter
            && !name.starts_with("_index")
            && !["index", "404"].contains(&&*name)
    }

    /// Of what has the form of a post. A wrong guess would drop its tags, and publish it without a date, so a
    /// plain folder of files has no such pages.
    pub fn may_be_a_page(&self) -> bool {
        let Self { document, site, .. } = self;
        let is_filed = !document.fields.all(&["tags", "tag", "categories", "category"]).is_empty();
        site.settings().is_some()
            && !self.is_in_a_section()
            && !is_filed
            && document.date_in_name().is_none()
    }

    /// Hugo's themes keep standing pages in a folder `page`.
    pub fn is_in_a_section(&self) -> bool {
        let [path, _] = file_keys(&self.placement.source_path);
        path.split_once('/').is_some_and(|(section, _)| !["page", "pages"].contains(&section))
    }

    /// The one that it should have from now on. A translation's has its language in front.
    pub fn slug(&self) -> String {
        let Placement { name, language, address, .. } = &self.placement;
        // The `12` of `reviews/2020/12` says nothing by itself.
        let whole = address.as_ref().filter(|_| name.parse::<u64>().is_ok());
        let chosen = self.document.chosen_slugs().into_iter().next();
        let slug = chosen.unwrap_or_else(|| whole.unwrap_or(name).trim_end_matches('/').to_owned());
        match language {
            Some(language) if !slug.contains('/') => format!("{language}/{slug}"),
            _ => slug,
        }
    }

    pub fn slugs(&self) -> Vec<(String, Claim)> {
        let Self { document, placement, .. } = self;
        let slug = self.slug();
        let address = placement.address.as_deref();
        let aliases = document.fields.all(&["aliases", "alias", "redirect_from"]);
        let chosen = document.chosen_slugs().into_iter().skip(1);

        // Hugo reads an alias without a leading slash from the page's own folder.
        let folder = address
            .and_then(|it| it.trim_end_matches('/').rsplit_once('/'))
            .map(|(folder, _)| folder);
        let beside = aliases.iter().filter(|it| !it.starts_with('/'));
        let beside = beside.filter_map(|alias| Some(format!("{}/{alias}", folder?)));
        let last_part = slug.trim_matches('/').rsplit('/').next().unwrap_or_default().to_owned();
        let dated =
            document.date_in_name().map(|day| format!("{}/{last_part}", day.replace('-', "/")));
        let in_folder = document.path.contains('/').then(|| file_keys(&document.path)[0].clone());
        let in_folder = in_folder.filter(|path| !path.starts_with('_') && !path.contains("/_"));
        let base_path = self.site.url.as_ref().map_or(&*self.site.base_path, |url| url.path());
        let variants = address.into_iter().flat_map(|address| {
            let whole = format!("{base_path}/{address}");
            [address.trim_end_matches(".html").to_owned(), whole]
        });
        let guesses = [placement.name.clone(), last_part].into_iter().chain(dated).chain(in_folder);
        let guesses =
            guesses.chain(variants).chain(beside).chain(placement.guesses.iter().cloned());

        let mut slugs = vec![(slug, Claim::Current)];
        slugs.extend(address.map(|it| (it.to_owned(), Claim::Permalink)));
        slugs.extend(chosen.chain(aliases.iter().cloned()).map(|it| (it, Claim::Former)));
        slugs.extend(guesses.map(|it| (it, Claim::Guessed)));
        slugs
    }
}
