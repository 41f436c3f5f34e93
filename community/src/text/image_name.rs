//! The names of images on this server, such as `5d41…c592-2400x1600.jpg`.
//!
//! A name holds its image's size, so a page can give `srcset`, `width` and `height` without looking anything up.
//! Bodies store such names, so their form and [`WIDTHS`] must never change.

use std::{fmt, sync::LazyLock};

use regex::Regex;

pub const FOLDER: &str = "/media/";
/// Beside the whole image, there is a file for each of these that is narrower.
const WIDTHS: [u32; 4] = [160, 480, 960, 1600];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Jpeg,
    Png,
    /// It may move, and has only its own width.
    Gif,
}

/// Its `Display` is the name of its whole file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageName {
    /// Of the whole file's bytes.
    pub hash: u128,
    pub width: u32,
    pub height: u32,
    pub encoding: Encoding,
}

impl Encoding {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Jpeg => "image/jpeg",
            Self::Png => "image/png",
            Self::Gif => "image/gif",
        }
    }

    fn extension(self) -> &'static str {
        match self {
            Self::Jpeg => "jpg",
            Self::Png => "png",
            Self::Gif => "gif",
        }
    }
}

impl ImageName {
    /// The image that a file of any width belongs to.
    pub fn of_file(file: &str) -> Option<Self> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            let size = "([1-9][0-9]{0,4})x([1-9][0-9]{0,4})";
            Regex::new(&format!(r"^([0-9a-f]{{32}})-{size}(?:-[0-9]{{3,4}}w)?\.(jpg|png|gif)$"))
                .expect("a pattern")
        });
        let (_, [hash, width, height, extension]) = NAME.captures(file)?.extract();
        let encodings = [Encoding::Jpeg, Encoding::Png, Encoding::Gif];
        Some(Self {
            hash: u128::from_str_radix(hash, 16).ok()?,
            width: width.parse().ok()?,
            height: height.parse().ok()?,
            encoding: encodings.into_iter().find(|it| it.extension() == extension)?,
        })
    }

    /// The image at an address such as `/media/NAME`.
    pub fn at(address: &str) -> Option<Self> {
        Self::of_file(address.strip_prefix(FOLDER)?)
    }

    /// The hash of each image that a text may refer to, with any host before it and in any markup.
    pub fn hashes_in(text: &str) -> impl Iterator<Item = u128> {
        let hash = |rest: &str| u128::from_str_radix(rest.get(..32)?, 16).ok();
        text.split(FOLDER).skip(1).filter_map(hash)
    }

    pub fn address(&self) -> String {
        format!("{FOLDER}{self}")
    }

    /// The width and the name of each file but the whole one.
    pub fn narrower(&self) -> impl Iterator<Item = (u32, String)> {
        let widths =
            WIDTHS.into_iter().filter(|it| *it < self.width && self.encoding != Encoding::Gif);
        widths.map(|width| (width, self.file(&format!("-{width}w"))))
    }

    pub fn srcset(&self) -> String {
        let files = self.narrower().chain([(self.width, self.to_string())]);
        Vec::from_iter(files.map(|(width, file)| format!("{FOLDER}{file} {width}w"))).join(", ")
    }

    fn file(&self, suffix: &str) -> String {
        let Self { hash, width, height, encoding } = self;
        format!("{hash:032x}-{width}x{height}{suffix}.{}", encoding.extension())
    }
}

impl fmt::Display for ImageName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.file(""))
    }
}
