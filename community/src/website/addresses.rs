//! The address of each thing, and what an address asks for. `examples/site/src/routes.tsx` has the same routes.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

/// As `encodeURIComponent` has it, so that the server and the script spell an address alike.
const IN_A_NAME: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');
const IN_A_PATH: &AsciiSet = &IN_A_NAME.remove(b'/');

/// The pages that only the script can draw, each with its title. A last `*` stands for any one name.
const SCRIPTED: [(&str, &str); 22] = [
    ("archive", "Archive"),
    ("bookmarks", "Bookmarks"),
    ("confirm-email", "Confirm your address"),
    ("drafts", "Drafts"),
    ("edit/*", "Edit article"),
    ("feed", "Your feed"),
    ("forgot-password", "Forgot your password?"),
    ("moderation", "Reports"),
    ("moderation/log", "Moderation log"),
    ("moderation/resolved", "Resolved reports"),
    ("moderation/subjects/*", "Moderation"),
    ("notifications", "Notifications"),
    ("reset-password", "Choose a new password"),
    ("search", "Search"),
    ("settings", "Settings"),
    ("settings/site", "Site settings"),
    ("sign-in", "Sign in"),
    ("sign-up", "Sign up"),
    ("signed-in", "Sign in"),
    ("trending", "Trending"),
    ("write", "New article"),
    ("write/page", "New page"),
];
/// The first names of all other routes, but those with a dot.
const OTHER_ROUTES: [&str; 9] =
    ["articles", "assets", "graphiql", "graphql", "health", "media", "metrics", "people", "tags"];
pub const FEED: &str = "feed.xml";

/// What a list or a feed is of.
#[derive(Clone, Copy)]
pub enum Topic<'a> {
    Everything,
    Tag(&'a str),
    Person(&'a str),
}

pub enum Route<'a> {
    List(Topic<'a>),
    Month(&'a str),
    Feed(Topic<'a>),
    Article(String),
    /// With its title.
    Scripted(&'static str),
    Robots,
    /// The whole, or a numbered part.
    Sitemap(Option<usize>),
    /// A standing page, an old address, or nothing.
    Other,
}

/// A path's names, decoded. Slashes at its end or side by side make none.
pub fn names_in(path: &str) -> Vec<String> {
    let names = path.split('/').filter(|name| !name.is_empty());
    names.map(|name| percent_decode_str(name).decode_utf8_lossy().into_owned()).collect()
}

impl<'a> Route<'a> {
    pub fn of(names: &[&'a str]) -> Self {
        match *names {
            [] => Self::List(Topic::Everything),
            ["tags", name] => Self::List(Topic::Tag(name)),
            ["people", handle] => Self::List(Topic::Person(handle)),
            ["archive", month] => Self::Month(month),
            [FEED] => Self::Feed(Topic::Everything),
            ["tags", name, FEED] => Self::Feed(Topic::Tag(name)),
            ["people", handle, FEED] => Self::Feed(Topic::Person(handle)),
            ["articles", ref slug @ ..] => Self::Article(slug.join("/")),
            ["robots.txt"] => Self::Robots,
            ["sitemap.xml"] => Self::Sitemap(None),
            [name] if sitemap_part(name).is_some() => Self::Sitemap(sitemap_part(name)),
            _ => SCRIPTED
                .iter()
                .find(|(pattern, _)| matches(pattern, names))
                .map_or(Self::Other, |(_, title)| Self::Scripted(title)),
        }
    }
}

impl Topic<'_> {
    pub fn path(self) -> String {
        match self {
            Self::Everything => "/".to_owned(),
            Self::Tag(name) => format!("/tags/{}", utf8_percent_encode(name, IN_A_NAME)),
            Self::Person(handle) => format!("/people/{handle}"),
        }
    }

    pub fn feed_path(self) -> String {
        format!("{}/{FEED}", self.path().trim_end_matches('/'))
    }
}

/// A page whose slug could be taken for a route or a file stays among the articles.
pub fn of_article(slug: &str, is_page: bool) -> String {
    let first = first_name(slug);
    let mut routes = SCRIPTED.iter().map(|(pattern, _)| first_name(pattern)).chain(OTHER_ROUTES);
    // The script's router ignores letter case.
    let stands_alone =
        is_page && !first.contains('.') && !routes.any(|it| it.eq_ignore_ascii_case(first));
    let folder = if stands_alone { "/" } else { "/articles/" };
    format!("{folder}{}", utf8_percent_encode(slug, IN_A_PATH))
}

fn first_name(path: &str) -> &str {
    path.split_once('/').map_or(path, |(first, _)| first)
}

fn sitemap_part(name: &str) -> Option<usize> {
    name.strip_prefix("sitemap-")?.strip_suffix(".xml")?.parse().ok()
}

fn matches(pattern: &str, names: &[&str]) -> bool {
    pattern.split('/').count() == names.len()
        && pattern.split('/').zip(names).all(|(wanted, name)| wanted == "*" || wanted == *name)
}
