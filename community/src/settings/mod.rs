//! The site's name, logo, language and menu.

mod cached;
mod fields;
mod rules;
mod values;

pub use cached::SettingsCache;
pub use fields::define;
pub use values::SiteSettings;
