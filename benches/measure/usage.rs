//! What processes have used, as Linux tells it.

use std::fs;

/// The unit of times in `/proc`.
const TICK_MICROSECONDS: f64 = 10_000.0;

fn read(process: u32, file: &str) -> String {
    // A child may end between being listed and being read.
    fs::read_to_string(format!("/proc/{process}/{file}")).unwrap_or_default()
}

/// The most that has been resident at once.
pub fn peak_megabytes(process: u32) -> f64 {
    let status = read(process, "status");
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).expect("Linux");
    peak.trim_end_matches("kB").trim().parse::<f64>().unwrap() / 1024.0
}

/// That of a process and its children, whether they have ended or not.
pub fn cpu_microseconds(process: u32) -> f64 {
    let stat = read(process, "stat");
    let fields = stat.rsplit(") ").next().unwrap_or_default().split(' ');
    let ticks: f64 = fields.skip(11).take(4).map(|ticks| ticks.parse::<f64>().unwrap()).sum();
    let children = read(process, &format!("task/{process}/children"));
    let children =
        children.split_whitespace().map(|child| cpu_microseconds(child.parse().unwrap()));
    ticks * TICK_MICROSECONDS + children.sum::<f64>()
}
