//! Medians, and Markdown tables of them.

use std::time::{Duration, Instant};

pub async fn time<T>(work: impl Future<Output = T>) -> Duration {
    let started = Instant::now();
    work.await;
    started.elapsed()
}

/// Samples two things in turns, so that other load on the machine weighs on both, and prints a row of
/// their medians and the ratio.
pub async fn compare(
    name: &str,
    rounds: usize,
    mut sample: impl AsyncFnMut(usize, usize) -> Duration,
) {
    let mut samples = [Vec::new(), Vec::new()];
    for round in 0..rounds {
        for (side, samples) in samples.iter_mut().enumerate() {
            samples.push(sample(side, round).await.as_secs_f64() * 1e6);
        }
    }
    let [first, second] = samples.map(median);
    println!("| {name} | {first:.0} | {second:.0} | {:.2} |", second / first);
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

pub fn header(columns: &[&str]) {
    println!("| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}
