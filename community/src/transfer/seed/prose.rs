//! Readable text about home brewing, put together from phrases. The authors are named after birds.

use rand::{Rng, RngExt, seq::IndexedRandom};

const BIRDS: &[&str] = &[
    "Heron", "Wren", "Plover", "Finch", "Curlew", "Dipper", "Egret", "Linnet", "Merlin", "Osprey",
    "Pipit", "Raven", "Siskin", "Teal", "Swift", "Kestrel", "Dunlin", "Grebe", "Avocet", "Bittern",
];
const MANNERS: &[&str] = &[
    "Amber", "Quiet", "Early", "Patient", "Curious", "Northern", "Hasty", "Copper", "Misty", "Bold",
];
/// The first are the most common.
const STYLES: &[&str] = &[
    "pale ale",
    "stout",
    "pilsner",
    "saison",
    "porter",
    "wheat beer",
    "brown ale",
    "sour beer",
    "bock",
    "cider",
    "mild",
    "barley wine",
    "kölsch",
    "märzen",
    "mead",
    "rye beer",
    "gose",
    "tripel",
    "altbier",
    "ginger beer",
];
const TOPICS: &[&str] = &[
    "hops",
    "yeast",
    "water",
    "malt",
    "fermentation",
    "bottling",
    "the mash",
    "storage",
    "carbonation",
    "cleaning",
    "equipment",
    "temperature",
    "glassware",
    "tasting",
    "the boil",
    "oak",
    "clarity",
    "foam",
    "kegs",
    "recipes",
];
const TITLES: &[&str] = &[
    "What {topic} can do for a {style}",
    "Notes on {topic}, after {number} batches of {style}",
    "A beginner's {style}, with some thoughts on {topic}",
    "Why my {style} improved when I stopped ignoring {topic}",
    "{number} things I wish I had known about {topic}",
    "The case for a simpler {style}",
    "One {style}, {number} small changes",
    "Does {topic} really matter in a {style}?",
    "Rescuing a {style} that went wrong",
    "A winter {style}, and a lesson in {topic}",
];
const SENTENCES: &[&str] = &[
    "I have brewed this {style} {number} times, and it has never come out the same way twice.",
    "Most advice about {topic} is written for breweries, and very little of it survives in a kitchen.",
    "The first glass was thin, but after {number} weeks in the cellar it had filled out.",
    "Change one thing at a time, and **write down** what you changed.",
    "A friend who dislikes {style} asked for a second bottle, which I count as evidence.",
    "It took me {number} tries to accept that the problem was {topic} and not the recipe.",
    "Patience is the cheapest ingredient, and the one I run out of first.",
    "Split the batch in two, and let somebody else pour, so that you taste it blind.",
    "The aroma fades quickly, so keep the bottles cold, dark and upright.",
    "Old books treat {topic} as a matter of luck; it is mostly a matter of *measuring*.",
    "If it tastes of green apple, it only needs more time.",
    "Nothing here needs equipment that you could not borrow for an afternoon.",
    "A good {style} hides nothing, which makes it a fine teacher.",
    "Next time I will spend less on {topic} and more on a decent thermometer.",
];
const HEADINGS: &[&str] = &["What I changed", "How it tasted", "Next time", "What went wrong"];
const COMMENTS: &[&str] = &[
    "I tried this with a {style} last spring, and had much the same result.",
    "How long did you wait before opening the first one?",
    "In my experience {topic} matters more than this suggests.",
    "Thank you. This explains my last {number} batches.",
    "Would the same approach work for a {style}?",
    "I used to think so too, until I started keeping notes on {topic}.",
];

pub struct Essay {
    pub title: String,
    pub body: String,
    pub tags: Vec<String>,
}

/// A handle and a name. The first user is `ada`, whom the examples sign in as.
pub fn person(random: &mut impl Rng, id: u32) -> (String, String) {
    let name = format!("{} {}", any(random, MANNERS), any(random, BIRDS));
    if id == 1 {
        ("ada".to_owned(), "Ada".to_owned())
    } else {
        (format!("{}_{id}", name.to_lowercase().replace(' ', "_")), name)
    }
}

pub fn bio(random: &mut impl Rng) -> String {
    Subject::new(random).fill(random, &["Brews {style} at home, and has opinions about {topic}."])
}

pub fn comment(random: &mut impl Rng) -> String {
    Subject::new(random).fill(random, COMMENTS)
}

pub fn essay(random: &mut impl Rng) -> Essay {
    let subject = Subject::new(random);
    let sentences: Vec<_> =
        SENTENCES.sample(random, 7).map(|sentence| subject.fill(random, &[sentence])).collect();
    let (opening, rest) = sentences.split_at(3);
    let body = format!(
        "{}\n\n## {}\n\n{}\n",
        opening.join(" "),
        any(random, HEADINGS),
        rest[..random.random_range(1..=rest.len())].join(" ")
    );
    let tags = [subject.style, subject.topic.trim_start_matches("the ")]
        .map(|name| name.replace(' ', "-"));
    Essay {
        title: subject.fill(random, TITLES),
        body,
        tags: tags[..random.random_range(1..=2)].to_vec(),
    }
}

struct Subject {
    style: &'static str,
    topic: &'static str,
}

impl Subject {
    fn new(random: &mut impl Rng) -> Self {
        let mut skewed = |words: &[&'static str]| {
            words[(random.random::<f64>().powi(2) * words.len() as f64) as usize]
        };
        Self { style: skewed(STYLES), topic: skewed(TOPICS) }
    }

    fn fill(&self, random: &mut impl Rng, templates: &[&str]) -> String {
        let text =
            any(random, templates).replace("{style}", self.style).replace("{topic}", self.topic);
        text.replace("{number}", &random.random_range(3..13).to_string())
            .replace(" a altbier", " an altbier")
    }
}

fn any<'a>(random: &mut impl Rng, choices: &[&'a str]) -> &'a str {
    choices[random.random_range(0..choices.len())]
}
