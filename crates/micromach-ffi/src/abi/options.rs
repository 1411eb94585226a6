//! Options

use micromach::{Options, Policy};

use super::*;
use crate::boundary::{Count, Failure, Record, bytes, status_of};

/// Competition for resources and room is settled by lot.
pub const MM_POLICY_FAIR: u32 = 0;
/// Competition is settled by the order of the text, and older instances go first.
pub const MM_POLICY_ORDERED: u32 = 1;

/// How to start a world. Fill it with `mm_options_init`, then change what you need.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct mm_options {
    /// Your `sizeof(mm_options)`, as `mm_options_init` sets it.
    pub size: u32,
    /// One of `MM_POLICY_*`. The default is `MM_POLICY_FAIR`.
    pub policy: u32,
    /// What all randomness depends on. The default is 0.
    pub seed: u64,
    /// The most that the state may take, in bytes counted alike on every platform. The default is 1 GiB.
    pub memory_budget: u64,
    /// How many events are queued one by one. Beyond that they are summed up. The default is 1,024.
    pub event_capacity: u32,
    /// Must be 0.
    pub reserved: u32,
}

/// More than this is no size of any release, but an `mm_options` that was never filled.
const LARGEST_SIZE: u32 = 1024;

impl mm_options {
    fn describe(options: Options, size: u32) -> Self {
        let Options { seed, memory_budget, .. } = options;
        let policy = match options.policy {
            Policy::Fair => MM_POLICY_FAIR,
            Policy::Ordered => MM_POLICY_ORDERED,
        };
        Self { size, policy, seed, memory_budget, event_capacity: options.event_capacity as u32, reserved: 0 }
    }

    fn is_size(size: u32) -> bool {
        (8..=LARGEST_SIZE).contains(&size) && size.is_multiple_of(8)
    }

    pub(super) unsafe fn write(options: Options, out: *mut Self, size: u32) -> Result<(), Failure<'static>> {
        if !Self::is_size(size.unless_negative("size")?) {
            return Err(Failure::Invalid("size", "is not the size of an `mm_options`"));
        }
        Record::new(out, size, "options")?.put(Self::describe(options, size))
    }

    /// The fields that an older struct lacks have their defaults.
    pub(super) unsafe fn read(given: *const Self) -> Result<Options, Failure<'static>> {
        let invalid = |fault| Err(Failure::Invalid("options", fault));
        if given.is_null() {
            return Ok(Options::default());
        }
        let size = given.cast::<u32>().read_unaligned();
        if !Self::is_size(size) {
            return invalid("has a wrong `size`: fill it with `mm_options_init` first");
        }
        let given = bytes(given.cast(), size.into(), ["options", "options.size"])?;
        let (known, unknown) = given.split_at(given.len().min(size_of::<Self>()));
        let mut whole = Self::describe(Options::default(), size);
        (&raw mut whole).cast::<u8>().copy_from_nonoverlapping(known.as_ptr(), known.len());
        if whole.reserved != 0 || unknown.iter().any(|&byte| byte != 0) {
            return invalid("sets an option that this release of the library does not have");
        }
        let policy = match whole.policy {
            MM_POLICY_FAIR => Policy::Fair,
            MM_POLICY_ORDERED => Policy::Ordered,
            _ => return invalid("has a `policy` that is none of `MM_POLICY_*`"),
        };
        Ok(Options::default()
            .policy(policy)
            .seed(whole.seed)
            .memory_budget(whole.memory_budget.unless_negative("options.memory_budget")?)
            .event_capacity(whole.event_capacity.unless_negative("options.event_capacity")? as usize))
    }
}

/// Fills in the defaults: `mm_options_init(&options, sizeof options)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn mm_options_init(options: *mut mm_options, size: u32) -> mm_status {
    status_of(|| mm_options::write(Options::default(), options, size))
}
