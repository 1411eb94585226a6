//! How a gate shares out what it holds, whatever its outputs are.

/// The outputs of the gate being served, by their position in its circle.
pub(crate) trait Outlets {
    fn count(&self) -> usize;
    /// 0 if it is closed. For a random gate, the bits of a binary64.
    fn weight(&self, position: usize) -> u64;
    /// Whether its weight is `all`.
    fn is_unlimited(&self, position: usize) -> bool;
    fn room(&mut self, position: usize) -> u64;
    /// How much of `wanted` fits, with any fault reported.
    fn admit(&mut self, position: usize, wanted: u64) -> u64;
    /// Moves an amount that fits.
    fn hand(&mut self, position: usize, amount: u64);
    /// Adds to what one round brings the output's target, and gives the total. `None` if it holds nothing.
    fn add_to_round(&mut self, position: usize, weight: u64) -> Option<u64>;
    fn clear_round(&mut self, position: usize);
    /// For an instance pool: what is left of the memory budget, and what a new instance takes.
    fn budget(&mut self, position: usize) -> Option<(u64, u64)>;
    /// A mark for each output.
    fn is_chosen(&self, position: usize) -> bool;
    fn choose(&mut self, position: usize, chosen: bool);
    /// The gate's draw of this number.
    fn successes(&mut self, draw: u64, trials: u64, probability: f64) -> u64;
}

/// The output that a gate is at, and how much it has given to it.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub(crate) position: usize,
    pub(crate) given: u64,
}

/// Gives what is left. There is at least one output.
#[inline]
pub(crate) fn serve_in_a_circle(outlets: &mut impl Outlets, mut held: u64, place: &mut Place) -> u64 {
    let (count, Place { mut position, mut given }) = (outlets.count(), *place);
    let (mut idle, mut visits) = (0, 0);
    while held > 0 && idle < count {
        let weight = outlets.weight(position);
        let amount = outlets.admit(position, held.min(weight.saturating_sub(given)));
        outlets.hand(position, amount);
        idle = if amount > 0 { 0 } else { idle + usize::from(given == 0) };
        (held, given) = (held - amount, given.saturating_add(amount).min(i64::MAX as u64));
        if held > 0 || given >= weight {
            (position, given) = (if position + 1 == count { 0 } else { position + 1 }, 0);
        }
        visits += 1;
        if visits == 3 * count && held > 0 {
            (held, visits) = (held - skip_rounds(outlets, held), 0);
        }
    }
    // An output without a limit would count for ever; all that matters is that it was partly served.
    *place = Place { position, given: if outlets.is_unlimited(position) { given.min(1) } else { given } };
    held
}

/// Hands on all but the last of the rounds that would go the same way, so that cost does not grow with the amount.
#[cold]
fn skip_rounds(outlets: &mut impl Outlets, held: u64) -> u64 {
    let (mut round, mut round_cost, mut rounds) = (0u64, 0u64, u64::MAX);
    for position in 0..outlets.count() {
        let weight = outlets.weight(position);
        let room = if weight > 0 { outlets.room(position) } else { 0 };
        outlets.choose(position, room > 0);
        if room == 0 {
            continue;
        }
        round = round.saturating_add(weight);
        if let Some(brought) = outlets.add_to_round(position, weight) {
            rounds = rounds.min(room / brought);
        }
        if let Some((left, cost)) = outlets.budget(position) {
            round_cost = round_cost.saturating_add(weight.saturating_mul(cost));
            rounds = rounds.min(left / round_cost);
        }
    }
    let rounds = rounds.min(held.checked_div(round).unwrap_or(0)).saturating_sub(1);
    for position in 0..outlets.count() {
        if outlets.is_chosen(position) {
            outlets.hand(position, rounds * outlets.weight(position));
            outlets.clear_round(position);
        }
    }
    rounds * round
}

/// Shares out all that it holds at once, and gives what is left. What finds no room is drawn again
/// among the others, so each pass fills a target or is the last.
pub(crate) fn serve_at_random(outlets: &mut impl Outlets, mut held: u64) -> u64 {
    let (count, mut pass) = (outlets.count(), 0);
    while held > 0 {
        // Weights are scaled by the greatest, as their sum might not be finite.
        let mut greatest = 0f64;
        for position in 0..count {
            let weight = f64::from_bits(outlets.weight(position));
            let has_room = weight > 0.0 && outlets.admit(position, 1) > 0;
            outlets.choose(position, has_room);
            greatest = greatest.max(if has_room { weight } else { 0.0 });
        }
        let Some(last) = (0..count).rfind(|&position| outlets.is_chosen(position)) else { break };
        let mut rest: f64 = (0..count).map(|position| share(outlets, position, greatest)).sum();
        let mut undecided = held;
        for position in 0..=last {
            let share = share(outlets, position, greatest);
            let drawn = if position == last || (share > 0.0 && share >= rest) {
                undecided
            } else if share > 0.0 && undecided > 0 {
                outlets.successes(pass * count as u64 + position as u64, undecided, share / rest)
            } else {
                0
            };
            let amount = outlets.admit(position, drawn);
            outlets.hand(position, amount);
            (held, undecided, rest) = (held - amount, undecided - drawn, rest - share);
        }
        pass += 1;
    }
    held
}

fn share(outlets: &impl Outlets, position: usize, greatest: f64) -> f64 {
    if outlets.is_chosen(position) { f64::from_bits(outlets.weight(position)) / greatest } else { 0.0 }
}
