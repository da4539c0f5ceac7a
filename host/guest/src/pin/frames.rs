//! The file that holds a process's pinned pages, and the moves of a page onto it and off it.

use std::ffi::c_void;
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::{ptr, slice};

use super::{Area, advice, mapped};

/// The file is sparse, and areas lie this far apart in it, so that `mremap` can grow one.
const SPACING: u64 = 1 << 34;
const FILE_BYTES: u64 = 1 << 62;

pub struct Frames {
    file: File,
    identity: (u64, u64),
    /// Offsets that were never used.
    fresh: Range<u64>,
    spacing: u64,
}

impl Frames {
    pub fn create() -> io::Result<Self> {
        let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
        // SAFETY: it writes only `limit`, and the new descriptor has no other owner.
        let file = unsafe {
            libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit);
            match libc::memfd_create(c"scivia-pinned".as_ptr(), libc::MFD_CLOEXEC) {
                ..0 => return Err(io::Error::last_os_error()),
                fd => File::from_raw_fd(fd),
            }
        };
        let bytes = FILE_BYTES.min(limit.rlim_cur);
        file.set_len(bytes)?;
        let identity = file.metadata().map(|about| (about.dev(), about.ino()))?;
        advice::watch(identity);
        let spacing = if bytes == FILE_BYTES { SPACING } else { 0 };
        Ok(Self { file, identity, fresh: 0..bytes, spacing })
    }

    pub fn descriptor(&self) -> i32 {
        self.file.as_raw_fd()
    }

    pub fn holds(&self, area: &Area) -> bool {
        area.file == self.identity
    }

    /// Gives the area unused offsets.
    pub fn place(&mut self, area: &mut Area) -> io::Result<()> {
        area.offset = self.fresh.start;
        self.fresh.start += self.spacing.max(area.length() as u64);
        if self.fresh.is_empty() { Err(io::ErrorKind::OutOfMemory.into()) } else { Ok(()) }
    }

    /// Copies the area to its offsets, and maps those in its place.
    ///
    /// # Safety
    /// Nothing may write the area meanwhile.
    pub unsafe fn move_onto(&self, area: &Area) -> io::Result<()> {
        let (start, flags) = (area.start as *mut c_void, libc::MAP_SHARED | libc::MAP_FIXED);
        let (length, fd) = (area.length(), self.descriptor());
        // SAFETY: the same bytes come to lie at the same addresses, with the same rights.
        unsafe {
            if area.protection & libc::PROT_READ != 0 {
                self.file.write_all_at(slice::from_raw_parts(start.cast(), length), area.offset)?;
            }
            mapped(libc::mmap(start, length, area.protection, flags, fd, area.offset as i64))
                .map(drop)
        }
    }

    /// Puts a private copy in the area's place.
    ///
    /// # Safety
    /// The file must hold the area, and nothing may write it meanwhile.
    pub unsafe fn move_off(&self, area: &Area) -> io::Result<()> {
        let (length, rights) = (area.length(), libc::PROT_READ | libc::PROT_WRITE);
        let (private, over) =
            (libc::MAP_PRIVATE | libc::MAP_ANONYMOUS, libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED);
        // SAFETY: the same bytes come to lie at the same addresses, with the same rights.
        unsafe {
            let copy = mapped(libc::mmap(ptr::null_mut(), length, rights, private, -1, 0))?;
            self.file.read_exact_at(slice::from_raw_parts_mut(copy.cast(), length), area.offset)?;
            libc::mprotect(copy, length, area.protection);
            mapped(libc::mremap(copy, length, length, over, area.start as *mut c_void)).map(drop)
        }
    }

    pub fn read(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.file.read_exact_at(bytes, offset)
    }

    /// Gives the memory at these offsets back to the kernel.
    pub fn discard(&self, offsets: &Range<u64>) {
        let mode = libc::FALLOC_FL_PUNCH_HOLE | libc::FALLOC_FL_KEEP_SIZE;
        let (start, length) = (offsets.start as i64, (offsets.end - offsets.start) as i64);
        // SAFETY: it changes only the file.
        unsafe { libc::fallocate(self.descriptor(), mode, start, length) };
    }
}
