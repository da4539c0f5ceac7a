//! `madvise`, in the C library's place.
//!
//! Allocators such as jemalloc count on zeros after `MADV_DONTNEED`. A pinned page is shared memory
//! here, which would keep its bytes. So it gets a new page, and the device keeps the old frame, as
//! with the kernel's own pins.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicU64, Ordering};

use scivia_spec::pci::PAGE_BYTES;

use super::areas;

/// The device and inode of the frames' file. An allocator may call while the pins are locked.
static FRAMES: [AtomicU64; 2] = [AtomicU64::new(0), AtomicU64::new(0)];

pub fn watch((device, inode): (u64, u64)) {
    FRAMES[0].store(device, Ordering::SeqCst);
    FRAMES[1].store(inode, Ordering::SeqCst);
}

/// # Safety
/// As for the system call.
#[unsafe(no_mangle)]
unsafe extern "C" fn madvise(start: *mut c_void, length: usize, advice: c_int) -> c_int {
    // SAFETY: the caller's promise.
    let status = unsafe { libc::syscall(libc::SYS_madvise, start, length, advice) } as c_int;
    let [device, inode] = FRAMES.each_ref().map(|part| part.load(Ordering::SeqCst));
    if status != 0 || advice != libc::MADV_DONTNEED || inode == 0 {
        return status;
    }
    let pages = start as u64..(start as u64 + length as u64).next_multiple_of(PAGE_BYTES);
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_FIXED;
    let renewed = areas::for_each(|area| {
        let pinned = area.clip(pages.clone()).filter(|part| part.file == (device, inode));
        let Some(part) = pinned else { return Ok(()) };
        // SAFETY: the caller has given these bytes up.
        let new =
            unsafe { libc::mmap(part.start as _, part.length(), part.protection, flags, -1, 0) };
        areas::mapped(new).map(drop)
    });
    if renewed.is_ok() { 0 } else { -1 }
}
