//! Ghost's *cards* are the parts of a post that are not plain text. Some rely on its theme's styles and scripts.

use std::cell::Cell;

use lol_html::{RewriteStrSettings, element, html_content::ContentType, rewrite_str};

/// Without Ghost's styles these would show as stray text, or as an icon at the width of the page.
const FURNITURE: &str = ".kg-video-overlay, .kg-video-player-container, .kg-audio-player, .kg-audio-hide, \
    .kg-bookmark-icon, .kg-bookmark-thumbnail";

pub struct Standalone {
    pub html: String,
    pub had_sign_up_form: bool,
}

/// The HTML as it reads without Ghost. All but the cards stays as it is written.
pub fn standalone(html: &str) -> Standalone {
    let had_sign_up_form = Cell::new(false);
    let handlers = [
        element!(FURNITURE, |part| {
            part.remove();
            Ok(())
        }),
        element!(".kg-signup-card", |card| {
            had_sign_up_form.set(true);
            card.remove();
            Ok(())
        }),
        element!(".kg-bookmark-author", |name| {
            name.after(" ", ContentType::Text);
            Ok(())
        }),
        // Its poster is a blank, with the still behind it.
        element!(".kg-video-container video[style]", |video| {
            let style = video.get_attribute("style").unwrap_or_default();
            match style.split('\'').nth(1).filter(|it| !it.is_empty()) {
                Some(still) => video.set_attribute("poster", still)?,
                None => video.remove_attribute("poster"),
            }
            Ok(())
        }),
        // The later form of this card has an `img` of its own.
        element!(".kg-header-card[data-kg-background-image]:not(.kg-v2)", |card| {
            let picture = card.get_attribute("data-kg-background-image").unwrap_or_default();
            if !picture.is_empty() {
                let picture = picture.replace('"', "&quot;");
                card.prepend(&format!(r#"<img src="{picture}" alt="">"#), ContentType::Html);
            }
            Ok(())
        }),
    ];
    let settings = handlers.into_iter().fold(
        RewriteStrSettings::new().with_strict(false),
        RewriteStrSettings::append_element_content_handler,
    );
    let html = rewrite_str(html, settings).unwrap_or_else(|_| html.to_owned());
    Standalone { html, had_sign_up_form: had_sign_up_form.get() }
}
