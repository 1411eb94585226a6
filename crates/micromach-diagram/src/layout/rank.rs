//! Breaks cycles, and puts items in layers.

use super::Side;

/// With more items than this, a weak arc is not worth a search of its own.
const MOST_SEARCHED: usize = 2_000;

/// A connection that would like to run from left to right. Flows are strong, and get their way first.
#[derive(Clone, Copy, Debug)]
pub struct Arc {
    pub from: usize,
    pub to: usize,
    pub strong: bool,
}

/// A position for each item, such that few arcs run backward.
pub fn sequence(count: usize, arcs: &[Arc]) -> Vec<usize> {
    let mut next = vec![Vec::new(); count];
    arcs.iter().filter(|arc| arc.strong).for_each(|arc| next[arc.from].push(arc.to));
    let by_flows = depth_first(&next);
    if count > MOST_SEARCHED {
        return by_flows;
    }
    next.iter_mut().for_each(Vec::clear);
    for arc in arcs.iter().filter(|arc| arc.strong) {
        let (left, right) =
            if by_flows[arc.from] < by_flows[arc.to] { (arc.from, arc.to) } else { (arc.to, arc.from) };
        next[left].push(right);
    }
    for arc in arcs.iter().filter(|arc| !arc.strong) {
        if !reaches(&next, arc.to, arc.from) {
            next[arc.from].push(arc.to);
        }
    }
    depth_first(&next)
}

/// Positions in reverse postorder. The search starts where nothing comes in, then at the first declared.
fn depth_first(next: &[Vec<usize>]) -> Vec<usize> {
    let mut is_entered = vec![false; next.len()];
    next.iter().flatten().for_each(|&item| is_entered[item] = true);
    let roots = (0..next.len()).filter(|&item| !is_entered[item]).chain(0..next.len());
    let (mut seen, mut positions, mut left) = (vec![false; next.len()], vec![0; next.len()], next.len());
    for root in roots {
        if std::mem::replace(&mut seen[root], true) {
            continue;
        }
        let mut stack = vec![(root, next[root].iter())];
        while let Some((item, rest)) = stack.last_mut() {
            if let Some(&child) = rest.find(|&&child| !seen[child]) {
                seen[child] = true;
                stack.push((child, next[child].iter()));
            } else {
                left -= 1;
                positions[*item] = left;
                stack.pop();
            }
        }
    }
    positions
}

fn reaches(next: &[Vec<usize>], from: usize, goal: usize) -> bool {
    let (mut seen, mut stack) = (vec![false; next.len()], vec![from]);
    while let Some(item) = stack.pop() {
        if item == goal {
            return true;
        }
        stack.extend(next[item].iter().filter(|&&child| !std::mem::replace(&mut seen[child], true)));
    }
    false
}

/// A rank for each item, such that the arcs, which have no cycle, are short and lead to a higher
/// one. The ports have the first and the last rank to themselves.
pub fn ranks(sides: &[Option<Side>], arcs: &[Arc]) -> Vec<usize> {
    let count = sides.len();
    let (mut next, mut previous) = (vec![Vec::new(); count], vec![Vec::new(); count]);
    for arc in arcs {
        next[arc.from].push(arc.to);
        previous[arc.to].push(arc.from);
    }
    let positions = depth_first(&next);
    let mut sorted: Vec<usize> = (0..count).collect();
    sorted.sort_by_key(|&item| positions[item]);

    let first_free = usize::from(sides.contains(&Some(Side::Left)));
    let mut ranks = vec![0; count];
    let is_free = |item: &usize| sides[*item].is_none();
    for item in sorted.iter().copied().filter(is_free) {
        ranks[item] = previous[item].iter().map(|&before| ranks[before] + 1).fold(first_free, usize::max);
    }
    let last = ranks.iter().max().map_or(0, |highest| highest + 1);
    (0..count).filter(|&item| sides[item] == Some(Side::Right)).for_each(|item| ranks[item] = last);

    // An item with no more arcs in than out moves up to those that it feeds.
    for item in sorted.iter().rev().copied().filter(is_free) {
        let feeds_item = next[item].iter().any(is_free);
        if next[item].len() > previous[item].len() || (next[item].len() == previous[item].len() && feeds_item)
        {
            ranks[item] = next[item].iter().map(|&after| ranks[after] - 1).min().unwrap_or(ranks[item]);
        }
    }
    ranks
}
