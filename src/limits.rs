//! The stated limits. Input past one is refused by name.

pub const NESTING: usize = 512;
pub const RECORD_BYTES: usize = 1 << 30;
pub const FIELDS: usize = 16_000;
pub const TRANSACTIONS: usize = 2_000;

/// Enough stack for every walk to reach `NESTING`, in a debug build too.
pub const STACK_BYTES: usize = 32 << 20;
