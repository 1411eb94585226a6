//! "Did you mean …?"

use super::Advice;

/// Longer names get no suggestion.
const MAX_LENGTH: usize = 64;
/// How many pairs of characters one compilation may compare.
const MAX_WORK: usize = 20_000_000;

/// Finds near names, at a bounded cost in all.
#[derive(Default)]
pub(crate) struct Speller {
    work: usize,
}

impl Speller {
    /// The first of the nearest candidates, if it is near enough to be a slip. Case counts for nothing.
    pub(crate) fn nearest<'a>(
        &mut self,
        word: &str,
        candidates: &mut dyn Iterator<Item = &'a str>,
    ) -> Option<&'a str> {
        let (mut wanted, mut offered) = (Vec::new(), Vec::new());
        fold_case(word, &mut wanted);
        let (mut nearest, mut to_beat) = (None, (wanted.len().div_ceil(3) + 1).min(wanted.len()));
        for candidate in candidates {
            if self.work > MAX_WORK || wanted.len() > MAX_LENGTH {
                break;
            }
            fold_case(candidate, &mut offered);
            self.work += offered.len();
            if offered.len() <= MAX_LENGTH && offered.len().abs_diff(wanted.len()) < to_beat {
                self.work += offered.len() * wanted.len();
                let distance = edit_distance(&wanted, &offered);
                if distance < to_beat {
                    (nearest, to_beat) = (Some(candidate), distance);
                }
            }
        }
        nearest
    }

    /// [`Self::nearest`] as a line of help.
    pub(crate) fn suggest<'a>(
        &mut self,
        word: &str,
        mut candidates: impl Iterator<Item = &'a str>,
    ) -> Option<Advice> {
        self.nearest(word, &mut candidates).map(|nearest| Advice::did_you_mean(nearest, word, nearest))
    }
}

fn fold_case(word: &str, folded: &mut Vec<char>) {
    folded.clear();
    folded.extend(word.chars().flat_map(char::to_lowercase).take(MAX_LENGTH + 1));
}

/// How many insertions, deletions, changes and swaps of neighbours turn one into the other.
fn edit_distance(first: &[char], second: &[char]) -> usize {
    let mut rows = [std::array::from_fn::<u8, { MAX_LENGTH + 1 }, _>(|column| column as u8); 3];
    for (i, &a) in first.iter().enumerate() {
        let (row, above, two_above) = ((i + 1) % 3, i % 3, (i + 2) % 3);
        rows[row][0] = i as u8 + 1;
        for (j, &b) in second.iter().enumerate() {
            let mut cost = (rows[above][j] + u8::from(a != b)).min(rows[above][j + 1].min(rows[row][j]) + 1);
            if i > 0 && j > 0 && a == second[j - 1] && b == first[i - 1] {
                cost = cost.min(rows[two_above][j - 1] + 1);
            }
            rows[row][j + 1] = cost;
        }
    }
    rows[first.len() % 3][second.len()].into()
}
