//! One value, as a count, a frequency and a time.

use scivia_gen::{Design, parse_count};

use crate::yaml::{check_design, document, taken};

pub fn check(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let count = taken(parse_count(&text));
    assert_eq!(parse_count(&format!(" {}\t", text.to_ascii_uppercase())).ok(), count);
    if let (Some(count), Some(roughly)) = (count, as_float(&text)) {
        assert!((count as f64 - roughly).abs() <= roughly * 1e-12, "{count} is not {roughly}");
    }
    if let Ok(plain) = text.parse::<u64>() {
        assert!(count == Some(plain) || text.trim_start_matches('+').starts_with('0'));
    }
    let Some(quoted) = text.is_ascii().then(|| serde_json::json!(text).to_string()) else {
        return count.is_some();
    };
    if let Some(in_a_file) = document(quoted.as_bytes()).and_then(|file| file.read::<u64>().ok()) {
        assert_eq!(Some(in_a_file), count);
    }
    let designs = ["clock", "host.latency"].map(|key| {
        let design = Design::parse_with("topology: {ring: 2}", &[&format!("{key}={quoted}")]);
        taken(design).inspect(check_design)
    });
    count.is_some() || designs.iter().any(Option::is_some)
}

/// A decimal count, by the standard library's parser.
fn as_float(text: &str) -> Option<f64> {
    let text = text.trim().to_lowercase().replace('_', "");
    let number = text.trim_end_matches(['k', 'm', 'g', 'i', 'b']);
    let power = ["k", "m", "g"].iter().position(|unit| text[number.len()..].starts_with(unit));
    Some(number.trim().parse::<f64>().ok()? * 1024f64.powi(power.map_or(0, |at| at as i32 + 1)))
}

pub fn seeds() -> Vec<Vec<u8>> {
    let counts = ["4096", "0x8000_0000", "0b101", "0o17", "1.5 KiB", "125e6", "+25e-1M", "3GB"];
    let others = ["125MHz", "0.25 GHz", "250ns", "1.5us", "32 cycles"];
    counts.into_iter().chain(others).map(Vec::from).collect()
}
