//! Serves the built example site, so that one process is a whole site. Each address gets its true status, and
//! `index.html` with that page's title and readable content in it. The site's script then takes over.
//!
//! | module | job |
//! | --- | --- |
//! | `routes` | sends a request to a file or to a remembered answer |
//! | `answering` | decides what is at an address |
//! | `former` | where the addresses of an old blog lead |
//! | `pages`, `feeds`, `sitemap` | write the HTML and the XML, from the crate's `templates` |
//! | `reading` | what those are made from |
//! | `responses` | their statuses and headers |
//! | `build` | the folder that `--site` names |
//! | `addresses`, `fields` | the address of each thing, and `Article.path` |

mod addresses;
mod answering;
mod build;
mod feeds;
mod fields;
mod former;
mod pages;
mod reading;
mod responses;
mod routes;
mod sitemap;

pub use build::Build;
pub use fields::define;
pub use sitemap::SitemapCache;
