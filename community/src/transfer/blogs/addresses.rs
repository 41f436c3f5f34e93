//! Shares out the slugs, where two posts want one or the site uses it already.

use foldhash::{HashMap, HashSet};
use url::{Position, Url};

use super::{
    post::{Claim, Post, Visibility},
    report::Report,
};
use crate::{text::slug, validation};

/// Leaves room for a number.
const LONGEST_STEM: usize = validation::LONGEST_SLUG - 20;

/// An address that a public post had goes before any claim of a draft.
type Strength = (bool, Claim);

#[derive(Default)]
pub struct Addresses {
    strongest: HashMap<String, Strength>,
    /// For a slug that several want, the last number that was put after it.
    numbers: HashMap<String, usize>,
}

impl Addresses {
    /// Spells the post's slugs as the site does, and notes that it wants them.
    pub fn ask_for(&mut self, post: &mut Post, report: &mut Report) {
        let mut places = HashMap::default();
        for (wanted, claim) in std::mem::take(&mut post.slugs) {
            let normal = slug::normalise(&wanted);
            let slug = make_fit(&normal);
            if slug != normal && claim == Claim::Current {
                report.changed("slugs that an address cannot hold, respelled", &normal);
            }
            if validation::slug("slug", &slug).is_ok() {
                let place = *places.entry(slug.clone()).or_insert_with(|| {
                    post.slugs.push((slug, claim));
                    post.slugs.len() - 1
                });
                let (_, strongest) = &mut post.slugs[place];
                *strongest = claim.max(*strongest);
            }
        }
        for (slug, claim) in &post.slugs {
            let strength = strength(post, *claim);
            let strongest = self.strongest.entry(slug.clone()).or_insert(strength);
            *strongest = strength.max(*strongest);
        }
    }

    /// For an address of the old blog, the same without its host if it is a post's. WordPress also has `/?p=42`.
    pub fn of_post(&self, url: &Url) -> Option<String> {
        let path = url.path().strip_suffix("index.html").unwrap_or(url.path());
        let slug = slug::normalise(url.query().filter(|_| path == "/").unwrap_or(path));
        let local = format!("/{}", url[Position::BeforePath..].trim_start_matches('/'));
        self.strongest.contains_key(&slug).then_some(local)
    }

    /// The post's slug, and then its former ones. Without any, it has one made from its title.
    pub fn grant(
        &mut self,
        post: &Post,
        taken: &mut HashSet<String>,
        report: &mut Report,
    ) -> Vec<String> {
        let mut granted = Vec::new();
        for (slug, claim) in &post.slugs {
            if self.strongest[slug] == strength(post, *claim) && taken.insert(slug.clone()) {
                granted.push(slug.clone());
            } else if *claim >= Claim::Current {
                report.changed("slugs that another article has, replaced", slug);
            } else if *claim == Claim::Former {
                report.left_out("former slugs that another article has", slug);
            }
        }
        // WordPress's `p=42` leads to a post, but is no name for it.
        let has_name = granted.iter().any(|slug| !slug.starts_with("p="));
        if let Some((wanted, _)) = post.slugs.first().filter(|_| !has_name) {
            granted.insert(0, self.numbered(wanted, taken));
        }
        granted
    }

    fn numbered(&mut self, wanted: &str, taken: &mut HashSet<String>) -> String {
        let stem: String = wanted.chars().take(LONGEST_STEM).collect();
        let number = self.numbers.entry(stem.clone()).or_insert(1);
        loop {
            *number += 1;
            let slug = format!("{stem}-{number}");
            if !self.strongest.contains_key(&slug) && taken.insert(slug.clone()) {
                return slug;
            }
        }
    }
}

fn strength(post: &Post, claim: Claim) -> Strength {
    (post.visibility == Visibility::Public && claim > Claim::Guessed, claim)
}

fn make_fit(slug: &str) -> String {
    let parts = slug.split('/').filter(|part| !matches!(*part, "" | "." | ".."));
    let fit = parts.collect::<Vec<_>>().join("/").replace(validation::is_unfit_for_a_slug, "-");
    slug::normalise(&fit.chars().take(validation::LONGEST_SLUG).collect::<String>())
}
