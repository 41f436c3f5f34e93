//! Makes an image's files anew from its pixels, so that nothing else of the source is ever served: no place where a
//! photo was taken, and nothing that a browser could run.

use std::io::Cursor;

use image::{
    DynamicImage, ImageDecoder, ImageEncoder, ImageError, ImageFormat, ImageReader, ImageResult,
    Limits,
    codecs::{jpeg::JpegEncoder, png, png::PngEncoder},
    imageops::FilterType,
    metadata::Orientation,
};
use sha2::{Digest, Sha256};

use crate::text::image_name::{Encoding, ImageName};

pub const LARGEST_SOURCE: usize = 20 << 20;
/// It fits one statement of MySQL's, and in Base64 one line of an export.
pub const LARGEST_FILE: usize = 10 << 20;
const MOST_PIXELS: u64 = 64_000_000;
/// A larger image is scaled down to fit this.
const FRAME: (u32, u32) = (2400, 16_000);
const JPEG_QUALITY: u8 = 82;

pub struct File {
    pub name: String,
    pub bytes: Vec<u8>,
}

pub struct Prepared {
    pub name: ImageName,
    pub files: Vec<File>,
}

/// Why bytes are not taken, as the rest of a sentence about them.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Unfit {
    #[error("must be a JPEG, PNG, GIF or WebP file")]
    OtherFormat,
    #[error("is damaged or cut short")]
    Damaged,
    #[error("must have at most 64 million pixels")]
    TooManyPixels,
    #[error("must have at most 10 MB if it is a GIF")]
    LongAnimation,
}

/// Upright pixels, and the colour profile that they are meant in.
struct Picture {
    pixels: DynamicImage,
    profile: Option<Vec<u8>>,
}

/// This keeps a core busy for up to a few seconds.
pub fn prepare(source: &[u8]) -> Result<Prepared, Unfit> {
    let format = image::guess_format(source).ok().filter(ImageFormat::reading_enabled);
    let format = format.ok_or(Unfit::OtherFormat)?;
    let picture = Picture::decode(source, format)?;
    if format == ImageFormat::Gif {
        let bytes = frames_alone(source)?;
        return Ok(Prepared::of(&picture, Encoding::Gif, bytes));
    }

    let is_drawing = format == ImageFormat::Png;
    let (mut whole, encoding, bytes) = picture.fitted().encoded_within_limit(is_drawing)?;
    let mut prepared = Prepared::of(&whole, encoding, bytes);
    for (width, name) in Vec::from_iter(prepared.name.narrower()).into_iter().rev() {
        // Each from the last, which is quicker and looks the same.
        whole = whole.at_width(width);
        prepared.files.push(File { name, bytes: whole.encode(encoding)? });
    }
    prepared
        .files
        .iter()
        .all(|it| it.bytes.len() <= LARGEST_FILE)
        .then_some(prepared)
        .ok_or(Unfit::TooManyPixels)
}

impl Prepared {
    fn of(Picture { pixels, .. }: &Picture, encoding: Encoding, bytes: Vec<u8>) -> Self {
        let digest = Sha256::digest(&bytes);
        let hash = u128::from_be_bytes(std::array::from_fn(|at| digest[at]));
        let name = ImageName { hash, width: pixels.width(), height: pixels.height(), encoding };
        Self { name, files: vec![File { name: name.to_string(), bytes }] }
    }
}

impl Picture {
    fn decode(source: &[u8], format: ImageFormat) -> Result<Self, Unfit> {
        let mut decoder = ImageReader::with_format(Cursor::new(source), format).into_decoder()?;
        // So far only the header has been read.
        let (width, height) = decoder.dimensions();
        match u64::from(width) * u64::from(height) {
            0 => return Err(Unfit::Damaged),
            1..=MOST_PIXELS => Limits::default().reserve(decoder.total_bytes())?,
            _ => return Err(Unfit::TooManyPixels),
        }
        let orientation = decoder.orientation().unwrap_or(Orientation::NoTransforms);
        // A profile of another colour space would misdescribe the RGB that is written.
        let profile = decoder.icc_profile().ok().flatten();
        let profile = profile.filter(|it| it.get(16..20) == Some(b"RGB ") && it.len() < 1 << 16);

        let decoded = DynamicImage::from_decoder(decoder)?;
        let mut pixels = match decoded.has_alpha() {
            true => without_idle_alpha(decoded.into_rgba8()),
            false => decoded.into_rgb8().into(),
        };
        pixels.apply_orientation(orientation);
        Ok(Self { pixels, profile })
    }

    fn fitted(self) -> Self {
        let (width, height) = (u64::from(self.pixels.width()), u64::from(self.pixels.height()));
        let fitting = width.min(FRAME.0.into()).min(width * u64::from(FRAME.1) / height);
        if fitting == width { self } else { self.at_width(fitting.max(1) as u32) }
    }

    fn at_width(self, width: u32) -> Self {
        let height =
            u64::from(self.pixels.height()) * u64::from(width) / u64::from(self.pixels.width());
        let height = height.clamp(1, FRAME.1.into()) as u32;
        // Averaging is as good for a large reduction, and needs no copy in floating point.
        let scaled = |pixels: &DynamicImage| match pixels.width() / width {
            ..2 if pixels.height() <= FRAME.1 => {
                pixels.resize_exact(width, height, FilterType::CatmullRom)
            }
            _ => pixels.thumbnail_exact(width, height),
        };
        let pixels = match self.pixels {
            // Or the colour of what is transparent, which is often black, would seep into the edges.
            DynamicImage::ImageRgba8(pixels) => {
                let weighted = with_colours(pixels, |colour, alpha| colour * alpha / 255);
                with_colours(scaled(&weighted).into_rgba8(), |colour, alpha| {
                    colour * 255 / alpha.max(1)
                })
            }
            opaque => scaled(&opaque),
        };
        Self { pixels, ..self }
    }

    /// A drawing stays sharp and transparency is kept, unless the file would be too large.
    fn encoded_within_limit(mut self, is_drawing: bool) -> ImageResult<(Self, Encoding, Vec<u8>)> {
        let mut encoding =
            if is_drawing || self.pixels.has_alpha() { Encoding::Png } else { Encoding::Jpeg };
        loop {
            let bytes = self.encode(encoding)?;
            if bytes.len() <= LARGEST_FILE {
                return Ok((self, encoding, bytes));
            } else if encoding == Encoding::Png && !self.pixels.has_alpha() {
                encoding = Encoding::Jpeg;
            } else {
                let width = self.pixels.width().div_ceil(2);
                self = self.at_width(width);
            }
        }
    }

    fn encode(&self, encoding: Encoding) -> ImageResult<Vec<u8>> {
        let mut bytes = Vec::new();
        match encoding {
            Encoding::Jpeg => self.write(JpegEncoder::new_with_quality(&mut bytes, JPEG_QUALITY)),
            Encoding::Png | Encoding::Gif => {
                let (compression, filter) =
                    (png::CompressionType::Default, png::FilterType::Adaptive);
                self.write(PngEncoder::new_with_quality(&mut bytes, compression, filter))
            }
        }?;
        Ok(bytes)
    }

    fn write(&self, mut encoder: impl ImageEncoder) -> ImageResult<()> {
        if let Some(profile) = &self.profile {
            encoder.set_icc_profile(profile.clone()).map_err(ImageError::Unsupported)?;
        }
        self.pixels.write_with_encoder(encoder)
    }
}

/// `new` is given each colour of each pixel, with its alpha.
fn with_colours(mut pixels: image::RgbaImage, new: impl Fn(u32, u32) -> u32) -> DynamicImage {
    for image::Rgba([colours @ .., alpha]) in pixels.pixels_mut() {
        *colours = colours.map(|it| new(it.into(), (*alpha).into()).min(255) as u8);
    }
    pixels.into()
}

fn without_idle_alpha(pixels: image::RgbaImage) -> DynamicImage {
    let is_opaque = pixels.pixels().all(|pixel| pixel.0[3] == u8::MAX);
    let pixels = DynamicImage::from(pixels);
    if is_opaque { pixels.into_rgb8().into() } else { pixels }
}

/// Copies a GIF's frames as they are compressed, so that it still moves, and costs no more for having many.
fn frames_alone(source: &[u8]) -> Result<Vec<u8>, Unfit> {
    let copy = || -> Result<_, Box<dyn std::error::Error>> {
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        let mut decoder = options.read_info(source)?;
        let palette = decoder.global_palette().unwrap_or_default();
        let mut encoder =
            gif::Encoder::new(Vec::new(), decoder.width(), decoder.height(), palette)?;
        if decoder.repeat() != gif::Repeat::Finite(0) {
            encoder.set_repeat(decoder.repeat())?;
        }
        while let Some(frame) = decoder.read_next_frame()? {
            encoder.write_lzw_pre_encoded_frame(frame)?;
        }
        Ok(encoder.into_inner()?)
    };
    Some(copy().map_err(|_| Unfit::Damaged)?)
        .filter(|it| it.len() <= LARGEST_FILE)
        .ok_or(Unfit::LongAnimation)
}

impl From<ImageError> for Unfit {
    fn from(error: ImageError) -> Self {
        if matches!(error, ImageError::Limits(_)) { Self::TooManyPixels } else { Self::Damaged }
    }
}
