//! The ways in which a reply can be compressed, and which of them a caller accepts.

use std::{cell::RefCell, io};

use axum::http::{HeaderMap, HeaderName, HeaderValue, header::ACCEPT_ENCODING};
use flate2::{Compress, Compression, FlushCompress, Status};
use zstd::bulk::Compressor;

/// Browsers send it wherever they offer Zstandard, and the `fetch` of Node and its libraries does not.
const FETCH_SITE: HeaderName = HeaderName::from_static("sec-fetch-site");

const ZSTD_LEVEL: i32 = 1;
/// The lowest at which zlib-rs fits its codes to the text.
const GZIP_LEVEL: u32 = 2;
const GZIP_WINDOW_BITS: u8 = 15;

thread_local! {
    // Kept for the tables that they allocate. Neither carries anything from one reply to the next.
    static ZSTD: RefCell<Option<Compressor<'static>>> = const { RefCell::new(None) };
    static GZIP: RefCell<Option<Compress>> = const { RefCell::new(None) };
}

/// Brotli is left out, since every browser that has it has gzip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Encoding {
    Zstd,
    Gzip,
}

impl Encoding {
    /// The caller's favourite. `None` is no compression.
    ///
    /// Of two that are liked as much, a browser gets the quicker and a program gets gzip. Some programs offer
    /// Zstandard and then crash on it, as GraphQL Code Generator does on Node 20.
    pub fn accepted(headers: &HeaderMap) -> Option<Self> {
        let (mut zstd, mut gzip, mut identity, mut others) = (None, None, None, None);
        let lines = headers.get_all(ACCEPT_ENCODING).into_iter().filter_map(|it| it.to_str().ok());
        for (name, quality) in lines.flat_map(|line| line.split(',')).filter_map(parse_offer) {
            let is = |known| name.eq_ignore_ascii_case(known);
            match name {
                "*" => others = Some(quality),
                _ if is("zstd") => zstd = Some(quality),
                _ if is("gzip") || is("x-gzip") => gzip = Some(quality),
                _ if is("identity") => identity = Some(quality),
                _ => {}
            }
        }
        // Many who say that they take anything have never heard of Zstandard.
        let (zstd, gzip) = (zstd.unwrap_or(0.0), gzip.or(others).unwrap_or(0.0));
        let takes_zstd = zstd > gzip || zstd == gzip && headers.contains_key(FETCH_SITE);
        let (best, quality) = if takes_zstd { (Self::Zstd, zstd) } else { (Self::Gzip, gzip) };
        (quality > 0.0 && quality >= identity.unwrap_or(0.0)).then_some(best)
    }

    pub fn header(self) -> HeaderValue {
        HeaderValue::from_static(match self {
            Self::Zstd => "zstd",
            Self::Gzip => "gzip",
        })
    }

    pub fn compress(self, json: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::Zstd => ZSTD.with_borrow_mut(|kept| match kept {
                Some(zstd) => zstd.compress(json),
                None => kept.insert(Compressor::new(ZSTD_LEVEL)?).compress(json),
            }),
            Self::Gzip => GZIP.with_borrow_mut(|kept| {
                let new = || Compress::new_gzip(Compression::new(GZIP_LEVEL), GZIP_WINDOW_BITS);
                gzip(kept.get_or_insert_with(new), json)
            }),
        }
    }
}

/// Reads `gzip` or `gzip;q=0.5`.
fn parse_offer(offer: &str) -> Option<(&str, f32)> {
    let Some((name, parameter)) = offer.split_once(';') else { return Some((offer.trim(), 1.0)) };
    let quality = parameter.trim().strip_prefix(['q', 'Q'])?.strip_prefix('=')?;
    Some((name.trim(), quality.parse().ok()?))
}

fn gzip(stream: &mut Compress, json: &[u8]) -> io::Result<Vec<u8>> {
    stream.reset();
    let mut compressed = Vec::new();
    loop {
        compressed.reserve(json.len() / 2 + 64);
        let rest = &json[stream.total_in() as usize..];
        if stream.compress_vec(rest, &mut compressed, FlushCompress::Finish)? == Status::StreamEnd {
            return Ok(compressed);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Read;

    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::{Encoding::*, *};

    #[test]
    fn of_equal_offers_only_a_browser_gets_zstandard() {
        for (offer, expected) in [("gzip, deflate, br, zstd", Zstd), ("gzip, deflate, br", Gzip)] {
            let mut headers = HeaderMap::from_iter([(ACCEPT_ENCODING, offer.parse().unwrap())]);
            headers.insert("sec-fetch-mode", "cors".parse().unwrap());
            assert_eq!(Encoding::accepted(&headers), Some(Gzip));
            headers.insert(FETCH_SITE, "cross-site".parse().unwrap());
            assert_eq!(Encoding::accepted(&headers), Some(expected));
        }
    }

    #[test]
    fn the_favourite_is_chosen() {
        for (lines, expected) in [
            (&["gzip;q=0.9, zstd"][..], Some(Zstd)),
            (&["gzip, deflate, br"], Some(Gzip)),
            (&["br", "ZSTD"], Some(Zstd)),
            (&["zstd;q=0.5, gzip"], Some(Gzip)),
            (&["zstd ; Q=0, x-gzip;q=0.1"], Some(Gzip)),
            (&["*"], Some(Gzip)),
            (&["*, gzip;q=0"], None),
            (&["gzip;q=0.5, identity"], None),
            (&["gzip;q=high", "br"], None),
            (&[""], None),
            (&[], None),
        ] {
            let headers = lines.iter().map(|line| (ACCEPT_ENCODING, line.parse().unwrap()));
            assert_eq!(Encoding::accepted(&headers.collect()), expected, "{lines:?}");
        }
    }

    #[test]
    fn each_body_decodes_by_itself_even_if_it_does_not_shrink() {
        let mut random = StdRng::seed_from_u64(1);
        let noise = Vec::from_iter((0..100_000).map(|_| random.random::<u8>()));
        for body in [&noise[..], &b"tide ".repeat(1000), &noise, b""] {
            let mut from_gzip = Vec::new();
            let gzipped = Gzip.compress(body).unwrap();
            flate2::read::GzDecoder::new(&gzipped[..]).read_to_end(&mut from_gzip).unwrap();
            assert_eq!(from_gzip, body);
            assert_eq!(zstd::decode_all(&Zstd.compress(body).unwrap()[..]).unwrap(), body);
        }
    }
}
