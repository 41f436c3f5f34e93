//! Finds the posts that a membership or paywall plugin closed, wholly or in part.
//!
//! WordPress exports such a post as published, with all its text. The plugin's mark is in the post's
//! meta, in its body, on one of its terms or in an item that holds a rule. Some plugins keep their
//! rules in tables that are not exported, and then only their presence can be seen.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::{
    fields::{is_page, meta},
    xml::Element,
};
use crate::transfer::blogs::post::{Doubt, Visibility};

const MAYBE_CLOSED: Visibility = Visibility::Doubtful(Doubt::Plugin);

/// Meta that closes a post or a term, unless its value is one of `OPEN_VALUES`.
const CLOSING_META: [&str; 17] = [
    "_is_paid",
    "_jetpack_memberships_contains_paid_content",
    "_jetpack_memberships_contains_paywalled_content",
    "_jetpack_newsletter_access",
    "_jetpack_newsletter_tier_id",
    "_members_access_role",
    "_wpmem_block",
    "groups-read",
    "memberful_available_to_any_registered_user",
    "memberful_available_to_anybody_subscribed_to_a_plan",
    "patreon-level",
    "rcp_access_level",
    "rcp_restricted_meta",
    "rcp_subscription_level",
    "rcp_user_level",
    "rcuserlevel",
    "s2member_ccaps_req",
];
const OPEN_VALUES: [&str; 12] = [
    "",
    "0",
    "all",
    "default",
    "everybody",
    "everyone",
    "false",
    "no",
    "none",
    "off",
    "public",
    "unrestricted",
];
/// Plugins that keep their rules elsewhere, each with a type of item or a text that gives it away.
const UNKNOWN_RULES: [(&str, &str); 12] = [
    ("ARMember", "[arm_setup"),
    ("Leaky Paywall", "[leaky_paywall_"),
    ("Paid Member Subscriptions", "pms-subscription"),
    ("Paid Memberships Pro", "[pmpro_"),
    ("Paid Memberships Pro", "<!-- wp:pmpro/"),
    ("Restrict User Access", "restriction"),
    ("s2Member", "[s2Member-"),
    ("Simple Membership", "[swpm_"),
    ("WishList Member", "[wlm_"),
    ("WooCommerce Memberships", "wc_membership_plan"),
    ("WP-Members", "[wpmem_"),
    ("WP-Members", "wpmem_product"),
];

/// The names of blocks and shortcodes that show their content to some readers only.
static GATE: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?ix) paywall | premium([_-]content|$) | restrict | protect | private | passster | locker
        | logged[_-]?in | subscribers?[_-]only | members?[_-](only|content|access) | patrons[_-]only
        | ^(access|hidden|hide|member|members|membership|not_member|secret|um_show_content)$
        | ^(content_control|groups_(can|member)|mepr-(active|hide|rule|show)|ppwp|s2if)
        | ^(content-control|memberful|wcm_|wlm_|wpmem_) | /membership$";
    Regex::new(names).expect("a pattern")
});
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    let mark = r"(?s)<!--\s*(?:wp:)?(?<block>\w+(?:[/-]\w+)*)(?<settings>.*?)-->|\[(?<closing>/)?(?<shortcode>[\w-]+)[\s\]]";
    Regex::new(mark).expect("a pattern")
});
/// Settings that hide a block of any kind: WordPress's own, and those of plugins.
static HIDING_SETTING: LazyLock<Regex> = LazyLock::new(|| {
    let settings = r#"(?x) "blockVisibility":(false|\{"[^v]|\{"visibility)
        | "(contentControls":\{"enabled|pmproVisibilityEnabled|um_is_restrict)":true
        | "(memberful_visibility|mepr_protect|pmsContentRestriction|wcm_restrict)"#;
    Regex::new(settings).expect("a pattern")
});
/// What other plugins and themes call such meta.
static SUSPECT_META: LazyLock<Regex> = LazyLock::new(|| {
    let names = r"(?x) paywall | restrict(ed|ion|_access)?$ | restrict-(user-status|subscription)
        | (members?|subscribers?)[_-]only | (^|_)(is_)?(premium|private|protected)(_content|_post)?$";
    Regex::new(names).expect("a pattern")
});

/// What the whole export says about who may read what.
#[derive(Default)]
pub struct Access {
    closed_posts: HashSet<String>,
    /// By their slugs or their ids, since a rule may give either.
    closed_terms: HashSet<String>,
    term_ids_by_slug: HashMap<String, String>,
    /// A rule closes all pages, or those below one.
    has_closed_pages: bool,
    unknown_rules: Option<&'static str>,
}

impl Access {
    pub fn learn(&mut self, element: &Element) {
        let kind = element.get("wp:post_type");
        let slug =
            ["wp:category_nicename", "wp:tag_slug", "wp:term_slug"].map(|it| element.get(it));
        if let Some(slug) = slug.into_iter().find(|slug| !slug.is_empty()) {
            self.learn_term(element, slug);
        } else if kind == "memberpressrule" && element.get("wp:status") == "publish" {
            self.learn_memberpress_rule(element);
        } else if kind != "post" {
            // A post may only be telling of a plugin, but a page that has its forms uses it.
            let body = element.get("content:encoded");
            let is_there = |sign: &str| {
                if sign.starts_with(['[', '<']) { body.contains(sign) } else { sign == kind }
            };
            let plugin = UNKNOWN_RULES.iter().find(|(_, sign)| is_there(sign));
            self.unknown_rules = self.unknown_rules.or(plugin.map(|(name, _)| *name));
        }
    }

    pub fn plugin_with_unknown_rules(&self) -> Option<&'static str> {
        self.unknown_rules
    }

    /// Of a published post, apart from its body.
    pub fn of(&self, item: &Element) -> Visibility {
        let is_closed = self.closed_posts.contains(item.get("wp:post_id"))
            || item.all("category").any(|term| self.is_closed_term(&term.slug));
        let is_exempt = meta(item, "_wc_memberships_force_public").any(|it| it == "yes")
            || meta(item, "_wpmem_block").any(|it| it == "0");
        of_meta(item, "wp:postmeta").max(Visibility::strictest([
            (is_closed, Visibility::Restricted),
            (self.has_closed_pages && is_page(item), MAYBE_CLOSED),
            (self.unknown_rules.is_some() && !is_exempt, MAYBE_CLOSED),
        ]))
    }

    fn learn_term(&mut self, term: &Element, slug: &str) {
        self.term_ids_by_slug.insert(slug.to_owned(), term.get("wp:term_id").to_owned());
        if of_meta(term, "wp:termmeta") != Visibility::Public {
            self.closed_terms.insert(slug.to_owned());
        }
    }

    fn is_closed_term(&self, slug: &str) -> bool {
        self.closed_terms.contains(slug)
            || self.term_ids_by_slug.get(slug).is_some_and(|id| self.closed_terms.contains(id))
    }

    fn learn_memberpress_rule(&mut self, rule: &Element) {
        let [kind, subject] = ["_mepr_rules_type", "_mepr_rules_content"]
            .map(|key| meta(rule, key).next().unwrap_or_default().to_owned());
        match &*kind {
            "single_post" | "single_page" => self.closed_posts.extend([subject]),
            "category" | "tag" => self.closed_terms.extend([subject]),
            "all_pages" | "parent_page" => self.has_closed_pages = true,
            // A partial rule is used by a shortcode, and the others are about other types of item.
            "partial" => {}
            _ if kind.starts_with("single_") || kind.starts_with("parent_") => {}
            _ => self.unknown_rules = Some("MemberPress"),
        }
    }
}

pub fn is_gate(name: &str) -> bool {
    GATE.is_match(name)
}

pub fn of_body(html: &str) -> Visibility {
    let closes = MARK.captures_iter(html).any(|mark| match mark.name("shortcode") {
        // A word in brackets is prose, unless it is closed again or is a divider.
        Some(name) => match mark.name("closing") {
            Some(_) => is_gate(name.as_str()),
            None => name.as_str().contains("paywall") && mark[0].ends_with(']'),
        },
        None => is_gate(&mark["block"]) || HIDING_SETTING.is_match(&mark["settings"]),
    });
    Visibility::strictest([(closes, Visibility::Restricted)])
}

pub fn is_private_comment(comment: &Element) -> bool {
    entries(comment, "wp:commentmeta").any(|(key, value)| {
        ["private", "secret", "whisper"].iter().any(|word| key.contains(word)) && is_set(value)
    })
}

fn of_meta(element: &Element, name: &str) -> Visibility {
    let each = entries(element, name).map(|(key, value)| match &*key {
        // Ultimate Member saves all its settings on every post, and 0 is "everyone".
        "um_content_restriction" => {
            let is_on = |setting| serialised_values(value).skip_while(|it| *it != setting).nth(1);
            let closes = ["_um_custom_access_settings", "_um_accessible"]
                .map(|setting| is_on(setting).is_some_and(is_set));
            (closes == [true; 2], Visibility::Restricted)
        }
        "_issuem_leaky_paywall_visibility" => (!value.contains(r#""default""#), MAYBE_CLOSED),
        "memberful_acl" => (value.contains("i:"), Visibility::Restricted),
        key if CLOSING_META.contains(&key) => (is_set(value), Visibility::Restricted),
        key => (SUSPECT_META.is_match(key) && is_set(value), MAYBE_CLOSED),
    });
    Visibility::strictest(each)
}

/// With the keys in lower case.
fn entries<'a>(element: &'a Element, name: &'a str) -> impl Iterator<Item = (String, &'a str)> {
    element.all(name).map(|it| (it.get("wp:meta_key").to_lowercase(), it.get("wp:meta_value")))
}

fn is_set(value: &str) -> bool {
    let is_open = |value: &str| OPEN_VALUES.contains(&&*value.to_lowercase());
    match value.starts_with("a:") {
        true => !serialised_values(value).skip(1).step_by(2).all(is_open),
        false => !is_open(value),
    }
}

/// The keys and values of an array as PHP serialises it, in turn.
fn serialised_values(array: &str) -> impl Iterator<Item = &str> {
    static SCALAR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"s:\d+:"(.*?)";|[bi]:(\d+);|a:(0):\{\}|N();"#).expect("a pattern")
    });
    SCALAR.captures_iter(array).map(|found| found.extract::<1>().1[0])
}
