//! Has the allocator return freed memory to the system. Only glibc's needs telling.

/// After one large message, glibc would raise this limit by itself, and then keep the memory of all later ones.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator has no other interface")]
pub fn always_give_back_large_allocations() {
    const LARGE_BYTES: libc::c_int = 128 << 10;
    // SAFETY: it takes two numbers, and is called before any other thread exists.
    unsafe { libc::mallopt(libc::M_MMAP_THRESHOLD, LARGE_BYTES) };
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "the allocator has no other interface")]
pub(super) fn give_back_what_is_free() {
    // SAFETY: it takes a number, and the allocator's own locks.
    unsafe { libc::malloc_trim(0) };
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn always_give_back_large_allocations() {}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn give_back_what_is_free() {}
