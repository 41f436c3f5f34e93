//! Uploaded and imported images. An *image* has a *file* for each of a few widths, whose names are in `text::image_name`.
//!
//! | module | job |
//! | --- | --- |
//! | `routes` | `POST /media` and `GET /media/NAME` |
//! | `sweeping` | removes the images that nothing has used for a month |
//! | `store` | keeps the files in the database, a folder or a bucket |
//! | `preparing` | decodes what it is given, and makes the files |
//! | `cached` | which files exist, and where imported images once were |

mod cached;
mod preparing;
mod routes;
mod store;
mod sweeping;

pub use cached::ImageCache;
pub use preparing::{File, LARGEST_FILE, LARGEST_SOURCE, Prepared, prepare};
pub use routes::routes;
pub use store::ImageStore;
pub use sweeping::sweep;
