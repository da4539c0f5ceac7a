//! Numbers as people read and type them.

use scivia_gen::parse_count;

/// Such as `12,345`.
pub fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// Three significant digits or so, as in `0.0123`, `6.92` and `1,024`.
pub fn rounded(number: f64) -> String {
    match number {
        0.0 => "0".to_owned(),
        ..1e-4 => format!("{number:.2e}"),
        ..100.0 => format!("{number:.*}", (2.0 - number.log10().floor()) as usize),
        _ => grouped(number.round() as u64),
    }
}

/// Such as `0 → 7`.
pub fn flow_name([from, to]: [usize; 2]) -> String {
    format!("{from} → {to}")
}

/// The values as numbers, if all are counts such as `4KiB`, or numbers with one and the same unit.
pub fn quantities(values: &[&str]) -> Option<Vec<f64>> {
    let plain = |text: &str| {
        text.trim().parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0)
    };
    let count = |text: &&str| plain(text).or_else(|| Some(parse_count(text).ok()? as f64));
    values.iter().map(count).collect::<Option<_>>().or_else(|| {
        let first = values.first()?;
        let unit = &first[first.trim_end_matches(char::is_alphabetic).len()..];
        values.iter().map(|value| plain(value.strip_suffix(unit)?)).collect()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_quantities_only_if_they_can_be_compared() {
        assert_eq!(quantities(&["0.5", "1e-5", "4KiB"]), Some(vec![0.5, 1e-5, 4096.0]));
        assert_eq!(quantities(&["100ns", "250 ns"]), Some(vec![100.0, 250.0]));
        for values in [["100ns", "1us"], ["send", "inf"], ["[2, 2]", "[3, 3]"], ["1", "none"]] {
            assert_eq!(quantities(&values), None);
        }
    }

    #[test]
    fn numbers_keep_three_digits() {
        let shown = [0.0, 0.01234, 6.918, 34.26, 1_002_003.4].map(rounded);
        assert_eq!(shown, ["0", "0.0123", "6.92", "34.3", "1,002,003"]);
    }
}
