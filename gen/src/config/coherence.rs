//! The keys of the coherent cache, and their rules.

use std::str::FromStr;

use schemars::JsonSchema;
use scivia_spec::axi::{self, OFFSET_BITS, WINDOW_GRAIN};
use scivia_spec::coherence::{Config, MAX_BYTES, MAX_CACHE_LINES};
use serde::{Deserialize, Deserializer, Serialize};

use super::window::size;
use crate::units::{Count, ValueError, from_text};
use crate::wording::quoted;
use crate::yaml::{Diagnostic, Document};

/// For `axi4`: a range of every node's memory that every node caches. It needs no export.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Coherence {
    /// Its first address on `m_axi`: a multiple of 4KiB.
    pub base: Count<0, { (1 << OFFSET_BITS) - WINDOW_GRAIN as usize }>,
    /// Its bytes on each node: a multiple of 4KiB.
    pub size: Count<{ WINDOW_GRAIN as usize }, { MAX_BYTES as usize }>,
    /// Lines of 64 bytes in each node's cache: a power of two, by default 64.
    #[serde(default = "usual_lines", deserialize_with = "lines")]
    #[schemars(with = "Count<2, MAX_CACHE_LINES>")]
    pub cache_lines: Count<2, MAX_CACHE_LINES>,
}

fn usual_lines() -> Count<2, MAX_CACHE_LINES> {
    Count(64)
}

/// `4KiB` could mean 4,096 lines or 64.
fn lines<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<Count<2, MAX_CACHE_LINES>, D::Error> {
    struct Lines(Count<2, MAX_CACHE_LINES>);

    impl FromStr for Lines {
        type Err = ValueError;

        fn from_str(text: &str) -> Result<Self, ValueError> {
            if ["kb", "kib"].iter().any(|unit| text.to_lowercase().ends_with(unit)) {
                let cause = format_args!("{} is a size, and this is a count", quoted(text));
                return Err(ValueError::new(cause, "give the number of 64-byte lines"));
            }
            text.parse().map(Self)
        }
    }

    from_text(deserializer).map(|Lines(count)| count)
}

impl Coherence {
    pub(super) fn config(&self) -> Config {
        Config {
            base: self.base.0 as u64,
            size: self.size.0 as u64,
            cache_lines: self.cache_lines.0,
        }
    }
}

pub(super) fn check(axi: &axi::Config, document: &Document) -> Result<(), Diagnostic> {
    let Some(range @ Config { base, size: bytes, cache_lines }) = axi.coherence else {
        return Ok(());
    };
    let near_base = format!("{:#x}", base / WINDOW_GRAIN * WINDOW_GRAIN);
    let near_size = size(bytes.next_multiple_of(WINDOW_GRAIN) as usize);
    for (key, value, near) in [("base", base, near_base), ("size", bytes, near_size)] {
        if !value.is_multiple_of(WINDOW_GRAIN) {
            let cause = format_args!("{value:#x} is not a multiple of 4KiB");
            let fix = format_args!("give one, such as `{key}: {near}`");
            return Err(document.error(&format!("coherence.{key}"), cause, fix));
        }
    }
    if base + bytes > 1 << OFFSET_BITS {
        let cause =
            format_args!("{base:#x}+{bytes:#x} runs past the end of {OFFSET_BITS}-bit addresses");
        return Err(document.conflict(
            ["coherence.size", "coherence.base"],
            cause,
            "move or shorten it",
        ));
    }
    if !cache_lines.is_power_of_two() {
        let cause = format_args!("{cache_lines} is not a power of two");
        let fix = format_args!("use `cache_lines: {}`", cache_lines.next_power_of_two());
        return Err(document.error("coherence.cache_lines", cause, fix));
    }
    let forbids = |export: &axi::Export| {
        !export.is_writable && range.overlaps(&(export.base..export.base + export.size))
    };
    match axi.exports.iter().position(forbids) {
        Some(index) => Err(document.conflict(
            ["coherence.base", &format!("host.export.{index}.access")],
            "the coherent range is always writable, but overlaps a read-only export",
            "move one of them",
        )),
        None => Ok(()),
    }
}
