//! The history of chosen values, thinned to what a screen can show.

use serde_json::{Value, json};

use super::edition::Edition;
use super::history::History;
use super::rules;

/// A longer history is cut into so many stretches, of which each keeps its lowest and highest point.
const STRETCHES: usize = 400;

const TICKS: u64 = 8;

/// Beyond this, the page could not divide an axis.
const FURTHEST: f64 = 1e300;

/// A moment's number, and the value then.
type Point = (usize, f64);

pub fn chart(history: &History, edition: &Edition, paths: &[String]) -> Value {
    let count = history.numbers().count();
    // A power of two, so that the stretches stay put while the history grows.
    let stretch = count.div_ceil(STRETCHES).next_power_of_two();
    let renamings = edition.renamings();
    let series = paths.iter().map(|path| {
        let names = rules::former_paths(&renamings, path);
        json!({"path": path, "points": thinned(points(history, &names), stretch)})
    });
    json!({"series": series.collect::<Value>(), "ticks": ticks(history)})
}

/// The moments at which steps with round numbers were taken, and those numbers.
fn ticks(history: &History) -> Vec<(usize, u64)> {
    let [first, last] =
        <[_; 2]>::from(history.numbers().into_inner()).map(|it| history.get(it).map_or(0, |it| it.step));
    let gap = round_up(last.saturating_sub(first).div_ceil(TICKS).max(1));
    let steps = history.moments().map(|(number, moment)| (number, moment.step));
    let mut ticks: Vec<_> = steps.filter(|(_, step)| step.is_multiple_of(gap)).collect();
    ticks.dedup_by_key(|(_, step)| *step);
    ticks
}

/// The least of 1, 2, 5, 10, 20… that is no less.
fn round_up(number: u64) -> u64 {
    let power = 10u64.pow(number.ilog10());
    [1, 2, 5].into_iter().map(|digit| digit * power).find(|&round| round >= number).unwrap_or(10 * power)
}

/// Each moment has the value under the first of these paths that its edition knows.
fn points(history: &History, paths: &[String]) -> impl Iterator<Item = Point> {
    let (mut edition, mut index) = (None, None);
    history.moments().filter_map(move |(number, moment)| {
        if edition.replace(moment.edition.number) != edition {
            index = paths.iter().find_map(|path| moment.edition.index_of(path));
        }
        Some((number, moment.values[index?].clamp(-FURTHEST, FURTHEST)))
    })
}

fn thinned(points: impl Iterator<Item = Point>, stretch: usize) -> Vec<Point> {
    let (mut extremes, mut ends): (Vec<[Point; 2]>, Option<[Point; 2]>) = (Vec::new(), None);
    for point in points {
        ends.get_or_insert([point; 2])[1] = point;
        match extremes.last_mut() {
            Some([lowest, highest]) if lowest.0 / stretch == point.0 / stretch => {
                *lowest = if point.1 < lowest.1 { point } else { *lowest };
                *highest = if point.1 > highest.1 { point } else { *highest };
            }
            _ => extremes.push([point; 2]),
        }
    }
    let mut kept: Vec<_> = extremes.into_iter().chain(ends).flatten().collect();
    kept.sort_by_key(|point| point.0);
    kept.dedup_by_key(|point| point.0);
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thinning_keeps_spikes_and_ends() {
        let values = [3.0, 1.0, 9.0, 4.0, 5.0, -2.0, 7.0, 6.0];
        assert_eq!(thinned(values.into_iter().enumerate(), 1).len(), 8);
        assert_eq!(thinned(values.into_iter().enumerate(), 8), [(0, 3.0), (2, 9.0), (5, -2.0), (7, 6.0)]);
    }
}
