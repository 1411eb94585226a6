//! Allocation that the system may refuse.

use crate::error::Error;

/// Zeroed memory, which costs nothing until it is touched. A reserve for a large `max` relies on that.
pub(crate) fn zeroed<T: Copy + Default>(count: usize, each: usize) -> Result<Vec<T>, Error> {
    let length = count.checked_mul(each).ok_or(Error::OutOfMemory)?;
    // `vec!` gets untouched pages but aborts when refused, so ask first.
    let mut trial = Vec::<T>::new();
    make_room(&mut trial, length)?;
    drop(std::hint::black_box(trial));
    Ok(vec![T::default(); length])
}

/// Lets a list grow to `total` items without allocating.
pub(crate) fn make_room<T>(list: &mut Vec<T>, total: usize) -> Result<(), Error> {
    list.try_reserve_exact(total.saturating_sub(list.len())).map_err(|_| Error::OutOfMemory)
}
