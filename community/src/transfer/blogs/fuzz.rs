//! Damages real-looking sources at random. Each must be refused, or give records that keep the rules.
//!
//! `FRESHET_FUZZ_SECONDS=300 cargo test --release -p freshet-community fuzz` goes on for that long.

use std::time::{Duration, Instant};

use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng, seq::IndexedRandom};

use super::{
    Blog, Settings, blog::Reader, existing::Existing, ghost, ids::Ids, markdown, wordpress,
};

const QUICK_ROUNDS: u64 = 150;
const NOISE: [&str; 24] = [
    "<", ">", "]]>", "&", "&#0;", "\0", "\n", "\n\n", "\"", "\\", "{{", "%}", "[", "]", "/", "%2F",
    "..", "---\n", "null", "-1", "9999", "İ", "\u{301}", "ﷺ",
];

macro_rules! fixture {
    ($name:literal) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/blogs/fixtures/", $name))
    };
}

#[test]
fn wordpress_survives() {
    survives(wordpress::read, "export.xml", &[fixture!("wordpress.xml")]);
}

#[test]
fn ghost_survives() {
    survives(ghost::read, "export.json", &[fixture!("ghost.json")]);
}

#[test]
fn markdown_survives() {
    let posts =
        [fixture!("jekyll/_posts/2019-05-03-tides.md"), fixture!("hugo/posts/moon/index.md")];
    survives(markdown::read, "2019-05-03-post.md", &posts);
}

fn survives(reader: Reader, name: &str, sources: &[&str]) {
    let seconds = std::env::var("FRESHET_FUZZ_SECONDS").map_or(0, |it| it.parse().unwrap());
    let (end, folder) =
        (Instant::now() + Duration::from_secs(seconds), tempfile::tempdir().unwrap());
    let (file, mut rounds, mut accepted) = (folder.path().join(name), 0, 0);
    while rounds < QUICK_ROUNDS || Instant::now() < end {
        let random = &mut ChaCha8Rng::seed_from_u64(rounds);
        std::fs::write(&file, damaged(sources.choose(random).unwrap(), random)).unwrap();
        if let Ok(blog) = Blog::read(reader, &file, Settings::default()) {
            let ids = Ids::imaginary(blog.count_new(&Existing::default()));
            let (spools, _) = blog.adopt(Existing::default(), ids).unwrap();
            for record in spools.0.iter().flat_map(|spool| spool.read().unwrap()) {
                let outcome = record.unwrap().record.into_row(0, |_| true);
                assert!(outcome.is_ok(), "round {rounds}: {}", outcome.unwrap_err());
            }
            accepted += 1;
        }
        rounds += 1;
    }
    println!("{name}: {rounds} rounds, of which {accepted} were accepted");
    assert!(accepted > rounds / 10, "too few sources get past the parser to test the rest");
}

fn damaged(source: &str, random: &mut ChaCha8Rng) -> Vec<u8> {
    let mut bytes = source.as_bytes().to_vec();
    for _ in 0..*[1, 1, 1, 3].choose(random).unwrap() {
        let mut span = || {
            let start = random.random_range(0..bytes.len());
            start..bytes.len().min(start + *[0, 0, 0, 1, 4, 30].choose(random).unwrap())
        };
        let (replaced, copied) = (span(), span());
        let piece = match random.random_bool(0.5) {
            true => NOISE.choose(random).unwrap().as_bytes(),
            false => &bytes[copied],
        };
        let piece = piece.repeat(*[1, 1, 1, 2, 400].choose(random).unwrap());
        bytes.splice(replaced, piece);
    }
    bytes
}
