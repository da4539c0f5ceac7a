//! An AXI4 node's address map, and its atomic operations.

use scivia_spec::axi::{Config, OFFSET_BITS, REGISTER_BYTES, REGISTERS};
use scivia_spec::coherence::{self, CacheState, HomeState};
use scivia_spec::registers::{Bus, INTERFACE_VERSION, MAGIC};
use scivia_spec::{export::status as target, transport::status as transport};

use super::{Topic, codes, constants, export};

pub(super) fn topics(config: &Config) -> Vec<Topic> {
    let mut topics = vec![port(config), address_map(config), atomics()];
    topics.extend(config.coherence.map(coherent_range));
    topics
}

fn port(config: &Config) -> Topic {
    let rows = [
        ("ADDRESS_BITS", config.address_bits as u64, "The width of an address on `s_axi`."),
        ("OFFSET_BITS", OFFSET_BITS as u64, "The width of an offset, and of one on `m_axi`."),
        ("ID_BITS", config.id_bits as u64, "The width of both ports' ids."),
        ("REGISTER_NODE", REGISTERS.into(), "The id whose offsets are this node's registers."),
        ("REGISTER_BYTES", REGISTER_BYTES, "How many offsets they take."),
        ("MAGIC", MAGIC, "What `IDENTITY` reads."),
        ("INTERFACE", INTERFACE_VERSION, "What `VERSION` reads."),
        ("KIND", Bus::Axi4 as u64, "What `BUS.KIND` reads."),
    ];
    Topic { title: "The AXI4 ports", constants: constants("AXI", &rows), words: &[] }
}

fn address_map(config: &Config) -> Topic {
    let counts = [
        ("EXPORTS", config.exports.len() as u64, "Ranges of `m_axi` that other nodes may reach."),
        ("WINDOWS", config.windows.len() as u64, "If not 0, they are the whole map of `s_axi`."),
    ];
    let mut all = constants("AXI", &counts);
    for (index, export) in config.exports.iter().enumerate() {
        let rows = [
            ("BASE", export.base, "An export's first offset."),
            ("BYTES", export.size, "Its size."),
            ("WRITABLE", export.is_writable.into(), "1 if it takes writes and atomic operations."),
        ];
        all.extend(constants(&format!("AXI_EXPORT{index}"), &rows));
    }
    for (index, window) in config.windows.iter().enumerate() {
        let rows = [
            ("BASE", window.base, "A window's first address."),
            ("BYTES", window.size, "Its size."),
            ("NODE", window.node.into(), "The node that it leads to."),
            ("OFFSET", window.offset, "The offset there of its first byte."),
        ];
        all.extend(constants(&format!("AXI_WINDOW{index}"), &rows));
    }
    Topic { title: "Exports and windows", constants: all, words: &[] }
}

fn coherent_range(config: coherence::Config) -> Topic {
    let rows = [
        ("COHERENT_BASE", config.base, "The first offset of every node that every node caches."),
        ("COHERENT_BYTES", config.size, "The size of that range."),
        ("LINE_BYTES", coherence::LINE_BYTES, "The size of a line."),
        ("CACHE_LINES", config.cache_lines as u64, "Lines in each node's cache."),
    ];
    let states = [codes("CACHE_IS", CacheState::DOCS), codes("HOME_IS", HomeState::DOCS)].concat();
    Topic { title: "Coherence", constants: [constants("AXI", &rows), states].concat(), words: &[] }
}

fn atomics() -> Topic {
    let rows = [
        ("DONE", target::DONE, "A status: the operation took effect."),
        ("FORBIDDEN", target::FORBIDDEN, "The export is read-only."),
        ("LOST", coherence::LOST, "The coherent line's list is broken."),
        ("DATA_ERROR", target::DATA_ERROR, "The far `m_axi` got an error."),
        ("UNSUPPORTED", target::UNSUPPORTED, "The operation is unknown or misaligned."),
        ("NO_SUCH_ADDRESS", target::NO_SUCH_ADDRESS, "No export covers the bytes."),
        ("TIMEOUT", transport::TIMEOUT, "No answer came. It took effect once or never."),
        ("NO_SUCH_NODE", transport::NO_SUCH_NODE, "The id is no node's, or a switch's."),
        ("PEER_RESET", transport::PEER_RESET, "It took effect once, before the reset, or never."),
    ];
    let constants = [export::lock_codes(), constants("ATOMIC_IS", &rows)].concat();
    Topic { title: "Atomic operations", constants, words: &[] }
}
