//! This process's mappings, as the kernel lists them. Reading them takes no lock and no heap.

use std::ffi::c_void;
use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;

/// Pages that are mapped alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub start: u64,
    pub end: u64,
    pub protection: i32,
    pub is_shared: bool,
    /// The device and inode of the mapped file.
    pub file: (u64, u64),
    /// Where `start` lies in that file.
    pub offset: u64,
}

impl Area {
    pub fn length(&self) -> usize {
        (self.end - self.start) as usize
    }

    /// Its part within these addresses.
    pub fn clip(self, addresses: Range<u64>) -> Option<Self> {
        let (start, end) = (self.start.max(addresses.start), self.end.min(addresses.end));
        (start < end).then(|| Self {
            start,
            end,
            offset: self.offset + (start - self.start),
            ..self
        })
    }

    /// Its part within these offsets of its file.
    pub fn clip_offsets(self, offsets: &Range<u64>) -> Option<Self> {
        let address = |offset: u64| self.start.saturating_add(offset.saturating_sub(self.offset));
        self.clip(address(offsets.start)..address(offsets.end))
    }

    fn parse(line: &[u8]) -> Option<Self> {
        let mut fields = line.split(|byte| b" :".contains(byte)).map(str::from_utf8);
        let mut next = || fields.next()?.ok();
        let hex = |text| u64::from_str_radix(text, 16).ok();
        let ((start, end), flags) = (next()?.split_once('-')?, next()?);
        let (offset, major, minor) = (hex(next()?)?, hex(next()?)?, hex(next()?)?);
        let rights = [('r', libc::PROT_READ), ('w', libc::PROT_WRITE), ('x', libc::PROT_EXEC)];
        Some(Self {
            start: hex(start)?,
            end: hex(end)?,
            protection: rights
                .iter()
                .filter(|right| flags.contains(right.0))
                .map(|right| right.1)
                .sum(),
            is_shared: flags.ends_with('s'),
            file: (libc::makedev(major as u32, minor as u32), next()?.parse().ok()?),
            offset,
        })
    }
}

/// Visits them in order of address.
pub fn for_each(mut visit: impl FnMut(Area) -> io::Result<()>) -> io::Result<()> {
    // The main thread may have ended, and `self` is then empty.
    let mut list = File::open("/proc/thread-self/maps")?;
    // Only a line's path can be longer, and it is not needed.
    let (mut line, mut filled, mut chunk) = ([0; 128], 0, [0; 2048]);
    loop {
        let count = list.read(&mut chunk)?;
        if count == 0 {
            return Ok(());
        }
        for &byte in &chunk[..count] {
            if byte == b'\n' {
                visit(Area::parse(&line[..filled]).ok_or(io::ErrorKind::InvalidData)?)?;
                filled = 0;
            } else if filled < line.len() {
                line[filled] = byte;
                filled += 1;
            }
        }
    }
}

pub fn collect(mut choose: impl FnMut(Area) -> Option<Area>) -> io::Result<Vec<Area>> {
    let mut chosen = Vec::new();
    for_each(|area| {
        chosen.extend(choose(area));
        Ok(())
    })?;
    Ok(chosen)
}

/// The result of `mmap` or `mremap`.
pub fn mapped(address: *mut c_void) -> io::Result<*mut c_void> {
    if address == libc::MAP_FAILED { Err(io::Error::last_os_error()) } else { Ok(address) }
}
