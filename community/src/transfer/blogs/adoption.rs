//! Makes records of posts. What breaks a rule of the site is adjusted and reported, never refused.

use anyhow::Result;
use foldhash::HashMap;
use serde_json::{Map, Value};
use url::Url;

use super::{
    Settings,
    addresses::Addresses,
    existing::Existing,
    ids::Ids,
    links, people,
    people::Handles,
    pictures::Pictures,
    post::{Origin, Person, Post, Remark, Visibility},
    report::Report,
    threads,
    threads::Place,
};
use crate::{
    access::Role,
    calendar,
    calendar::Millis,
    settings::SiteSettings,
    text::image_name::ImageName,
    transfer::{
        record::{Article, Comment, Id, Kind, Record, Time, User},
        spool::{Sorter, Spools},
    },
    validation,
};

pub struct Adoption {
    settings: Settings,
    /// With what has been adopted so far.
    existing: Existing,
    ids: Ids,
    /// Each author of a post, and whether any post of theirs is public.
    authors: HashMap<Origin, bool>,
    addresses: Addresses,
    pictures: Pictures,
    handles: Handles,
    records: Sorter,
    report: Report,
    now: Millis,
}

impl Adoption {
    pub fn new(
        settings: Settings,
        existing: Existing,
        ids: Ids,
        authors: HashMap<Origin, bool>,
        addresses: Addresses,
        pictures: Pictures,
        report: Report,
    ) -> Result<Self> {
        let (handles, records, now) = (Handles::default(), Sorter::new()?, calendar::now());
        Ok(Self {
            settings,
            existing,
            ids,
            authors,
            addresses,
            pictures,
            handles,
            records,
            report,
            now,
        })
    }

    pub fn finish(self) -> Result<(Spools, Report)> {
        Ok((self.records.finish()?, self.report))
    }

    /// A site that has settings keeps them.
    pub fn site(&mut self, old: SiteSettings) -> Result<()> {
        let name = self.cut(
            "site names that were too long, cut",
            old.name.trim(),
            validation::LONGEST_NAME,
            "",
        );
        if self.existing.has_settings || validation::name(&name).is_err() {
            return Ok(());
        }
        let mut site = SiteSettings { name, ..SiteSettings::default() };
        let (description, logo_url) = (old.description, self.picture(old.logo_url.as_deref())?);
        let changes: [&dyn Fn(SiteSettings) -> SiteSettings; 3] = [
            &|site| SiteSettings { description: description.clone(), ..site },
            &|site| SiteSettings { logo_url: logo_url.clone(), ..site },
            &|site| SiteSettings { language: old.language.clone(), ..site },
        ];
        for change in changes {
            match change(site.clone()).into_row() {
                Ok(row) => site = SiteSettings::of(row),
                Err(problem) => self.report.left_out("settings of the site", &problem.to_string()),
            }
        }
        self.report.site_name = Some(site.name.clone());
        self.records.add(1, &Record::Site(site))
    }

    pub fn post(&mut self, mut post: Post) -> Result<()> {
        let remarks = threads::in_order(std::mem::take(&mut post.comments));
        let article = match self.existing.articles.get(&post.origin) {
            Some(id) => {
                self.report.left_out("posts that were imported before", &post.title);
                *id
            }
            None => {
                let id = self.ids.articles.take()?;
                self.pictures.bring_all(id, &mut post, &mut self.records, &mut self.report)?;
                post.body = self.with_local_links(&post);
                self.article(id, &post).map(|()| id)?
            }
        };
        remarks.into_iter().try_for_each(|remark| self.comment(article, &post, remark))
    }

    /// With the old host, a link to another post would count as one to another site, and would die with that host.
    fn with_local_links(&self, post: &Post) -> String {
        links::rewrite_all(&post.body, post.format, |address| {
            let url =
                Url::parse(address).ok().filter(|it| self.pictures.uploads.is_on_own_host(it));
            self.addresses.of_post(&url?)
        })
    }

    fn article(&mut self, id: Id, post: &Post) -> Result<()> {
        let slugs = self.addresses.grant(post, &mut self.existing.slugs, &mut self.report);
        let label = slugs.first().unwrap_or(&post.title);
        let (published_at, first_published_at) = self.publication(post, label);
        let created_at = post.date.unwrap_or(self.now).min(self.now);
        let excerpt = post.excerpt.as_deref().map(str::trim).filter(|it| !it.is_empty());
        let article = Article {
            id,
            author: self.author(post, created_at)?,
            title: self.title(&post.title, label),
            body: self.cut(
                "bodies that were too long, cut",
                &post.body,
                validation::LONGEST_ARTICLE,
                label,
            ),
            body_format: post.format,
            tags: self.tags(&post.tags),
            published_at,
            first_published_at,
            created_at: Some(Time(created_at)),
            updated_at: post.updated_at.map(|at| Time(at.clamp(created_at, self.now))),
            excerpt: excerpt.map(|it| {
                self.cut("excerpts that were too long, cut", it, validation::LONGEST_EXCERPT, label)
            }),
            cover_url: match &post.cover_url {
                Some(brought) if ImageName::at(brought).is_some() => Some(brought.clone()),
                other => self.address(other.as_deref()),
            },
            canonical_url: self.address(post.canonical_url.as_deref()),
            meta: self.meta(post, label),
            slug: slugs.first().cloned(),
            former_slugs: slugs.iter().skip(1).cloned().collect(),
            origin: Some(post.origin.to_string()),
            comments_closed: post.comments_closed,
            kind: Kind::of(post.is_page),
            pinned_at: post.is_pinned.then_some(Time(created_at)),
            ..Article::default()
        };
        if post.is_page {
            self.report.pages += 1;
        } else {
            self.report.articles += 1;
            self.report.drafts += usize::from(published_at.is_none());
        }
        self.records.add(post.line, &Record::Article(Box::new(article)))
    }

    /// When it is published, and when it was if it now is not.
    fn publication(&mut self, post: &Post, label: &str) -> (Option<Time>, Option<Time>) {
        match (post.visibility, post.date) {
            (Visibility::Public, Some(at)) => return (Some(Time(at)), None),
            (Visibility::Public, None) => {
                self.report.changed("posts without a date that can be read, now drafts", label);
            }
            (withheld, at) => {
                if let Some(reason) = withheld.reason() {
                    self.report.changed(reason, label);
                    return (None, at.filter(|at| *at <= self.now).map(Time));
                }
            }
        }
        (None, None)
    }

    fn author(&mut self, post: &Post, since: Millis) -> Result<Id> {
        match (self.existing.author, post.authors.first()) {
            (Some(author), _) => Ok(author),
            (None, Some(person)) => self.user(person, post.line, since),
            (None, None) => {
                self.report.changed("posts that name no author, given to Author", &post.title);
                let (origin, name) = (Origin::of(&["unnamed author"]), "Author".to_owned());
                self.authors.insert(origin, true);
                self.user(&Person { origin, name, ..Person::default() }, post.line, since)
            }
        }
    }

    fn user(&mut self, person: &Person, line: u64, since: Millis) -> Result<Id> {
        if let Some(id) = self.existing.users.get(&person.origin) {
            return Ok(*id);
        }
        let (id, name) = (self.ids.users.take()?, people::name(person));
        let has_published = self.authors.get(&person.origin).copied();
        // The old blog showed the profile only of those who had a public post.
        let (bio, avatar_url) = match has_published {
            Some(true) => (person.bio.as_ref(), person.avatar_url.as_deref()),
            _ => (None, None),
        };
        if bio.is_none() && person.bio.is_some() {
            self.report.left_out("profiles of authors who have no public post", &name);
        }
        let user = User {
            id,
            handle: self.handles.grant(person, &mut self.existing.handles),
            created_at: Time(since),
            bio: bio.map(|it| {
                self.cut("biographies that were too long, cut", it, validation::LONGEST_BIO, &name)
            }),
            avatar_url: self.picture(avatar_url)?,
            name,
            origin: Some(person.origin.to_string()),
            role: has_published.map(|_| Role::Author),
            ..User::default()
        };
        self.existing.users.insert(person.origin, id);
        self.report.users += 1;
        self.records.add(line, &Record::User(user)).map(|()| id)
    }

    fn comment(&mut self, article: Id, post: &Post, remark: Remark) -> Result<()> {
        if self.existing.comments.contains_key(&remark.origin) {
            self.report.left_out("comments that were imported before", &post.title);
            return Ok(());
        }
        let kind = "comments that were too long, cut";
        let body = self.cut(kind, &remark.markdown, validation::LONGEST_COMMENT, &post.title);
        if validation::comment_body(&body).is_err() {
            self.report.left_out("empty comments", &post.title);
            return Ok(());
        }
        let answered = remark.answers.and_then(|it| self.existing.comments.get(&it).copied());
        if remark.answers.is_some() && answered.is_none() {
            self.report
                .changed("replies to a comment that is not here, now top-level", &post.title);
        } else if answered.is_some_and(|answered| answered.parent.is_some()) {
            self.report.changed("deep replies, joined to their top-level comment", &post.title);
        }

        let at = remark.date.or(post.date).unwrap_or(self.now).min(self.now);
        let place = Place { id: self.ids.comments.take()?, parent: answered.map(Place::top_level) };
        let comment = Comment {
            id: place.id,
            article,
            author: Some(self.user(&remark.author, post.line, at)?),
            parent: place.parent,
            reply_to: Some(answered.map(|answered| answered.id)),
            body,
            created_at: Time(at),
            origin: Some(remark.origin.to_string()),
            ..Comment::default()
        };
        self.existing.comments.insert(remark.origin, place);
        self.report.comments += 1;
        self.records.add(post.line, &Record::Comment(comment))
    }

    fn title(&mut self, title: &str, label: &str) -> String {
        let title = self.cut(
            "titles that were too long, cut",
            title.trim(),
            validation::LONGEST_TITLE,
            label,
        );
        if validation::title(&title).is_ok() {
            return title;
        }
        self.report.changed("posts without a title, now Untitled", label);
        "Untitled".to_owned()
    }

    fn tags(&mut self, names: &[String]) -> Vec<String> {
        let mut tags = Vec::new();
        for name in names.iter().filter(|name| !name.trim().is_empty()) {
            let name = self.cut(
                "tags that were too long, cut",
                name.trim(),
                validation::LONGEST_TAG,
                name,
            );
            match validation::tag(&name) {
                Ok(tag) if tags.contains(&tag) => {}
                Ok(tag) if tags.len() < validation::MOST_TAGS => tags.push(tag),
                Ok(_) => self.report.left_out("tags past the tenth", &name),
                Err(_) => self.report.left_out("tags that cannot be stored", &name),
            }
        }
        tags
    }

    fn meta(&mut self, post: &Post, label: &str) -> Option<Map<String, Value>> {
        let mut meta = post.meta.clone();
        if post.authors.len() > 1 {
            self.report.changed("posts with several authors, the others in meta.coauthors", label);
            meta.insert("coauthors".into(), post.authors[1..].iter().map(people::name).collect());
        }
        if validation::meta(&meta).is_err() {
            self.report.left_out("meta of more than 16 KB", label);
            return None;
        }
        Some(meta).filter(|meta| !meta.is_empty())
    }

    /// For an image that belongs to no post.
    fn picture(&mut self, written: Option<&str>) -> Result<Option<String>> {
        let Some(address) = written else { return Ok(None) };
        let image = self.pictures.bring(address, None, &mut self.records, &mut self.report)?;
        Ok(image.map(|it| it.address()).or_else(|| self.address(written)))
    }

    fn address(&mut self, written: Option<&str>) -> Option<String> {
        let written = written.map(str::trim).filter(|it| !it.is_empty())?;
        let url = match &self.settings.site_url {
            _ if written.starts_with("//") => Url::parse(&format!("https:{written}")),
            site_url => Url::options().base_url(site_url.as_ref()).parse(written),
        };
        let url = url.ok().map(String::from).filter(|url| validation::web_address("", url).is_ok());
        if url.is_none() {
            self.report
                .left_out("covers and other addresses that are not whole; see --site-url", written);
        }
        url
    }

    /// Also drops NUL, which no database need store and no reader saw.
    fn cut(&mut self, kind: &'static str, text: &str, longest: usize, example: &str) -> String {
        let mut characters = text.chars().filter(|c| *c != '\0');
        let kept = characters.by_ref().take(longest).collect();
        if characters.next().is_some() {
            self.report.changed(kind, example);
        }
        kept
    }
}
