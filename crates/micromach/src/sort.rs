//! A small sort, for all but the hottest places.
//!
//! Each use of the standard library's sort adds about 7 kB to what a game links, and each use of this
//! one a tenth of that. It is a heapsort: in place, never quadratic, and not stable.

use std::cmp::Ordering;

pub(crate) fn sort<T: Ord>(items: &mut [T]) {
    sort_by(items, T::cmp);
}

pub(crate) fn sort_by_key<T, Key: Ord>(items: &mut [T], key: impl Fn(&T) -> Key) {
    sort_by(items, |first, second| key(first).cmp(&key(second)));
}

pub(crate) fn sort_by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    if items.is_sorted_by(|first, second| compare(first, second).is_le()) {
        return;
    }
    for parent in (0..items.len() / 2).rev() {
        sift_down(items, parent, &compare);
    }
    for end in (1..items.len()).rev() {
        items.swap(0, end);
        sift_down(&mut items[..end], 0, &compare);
    }
}

#[inline(never)]
fn sift_down<T>(heap: &mut [T], mut parent: usize, compare: &impl Fn(&T, &T) -> Ordering) {
    while let Some(left) = heap.get(2 * parent + 1) {
        let right_is_greater = heap.get(2 * parent + 2).is_some_and(|right| compare(left, right).is_lt());
        let child = 2 * parent + 1 + usize::from(right_is_greater);
        if compare(&heap[parent], &heap[child]).is_ge() {
            return;
        }
        heap.swap(parent, child);
        parent = child;
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_agrees_with_the_standard_sort_on_every_short_list() {
        for length in 0..=6 {
            for digits in 0..6u32.pow(length) {
                let mut ours: Vec<_> = (0..length).map(|place| digits / 6u32.pow(place) % 6).collect();
                let mut expected = ours.clone();
                expected.sort();
                super::sort(&mut ours);
                assert_eq!(ours, expected);
            }
        }
    }
}
