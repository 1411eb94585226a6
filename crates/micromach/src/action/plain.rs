//! The engine's short cut for the commonest flow: all of a rate, between pools that have constant bounds.

use super::{Formulas, Needed, Outcome, Runner, Stop};
use crate::compile::PlainPool;
use crate::graph::{ExprId, Path, Place};

type Ends<'a> = [Option<(Place, &'a PlainPool)>; 2];

impl<'a, F: Formulas> Runner<'a, F> {
    /// The origin and the target, if a flow between them is plain.
    #[inline(always)]
    pub(super) fn plain_ends(&self, [origin, target]: [Option<&Path>; 2]) -> Option<Ends<'a>> {
        let pools = &self.model.agenda.plain_pools;
        let plain = |path: Option<&Path>| match path {
            None => Some(None),
            Some(&Path::Fixed(place)) => Some(Some((place, pools[place.node].as_ref()?))),
            Some(Path::Chosen { .. }) => None,
        };
        if F::IS_QUICK { Some([plain(origin)?, plain(target)?]) } else { None }
    }

    /// It leaves to the general rule all that has something to tell.
    #[inline(always)]
    pub(super) fn plain_flow(&mut self, [origin, target]: Ends<'a>, rate: ExprId) -> Outcome {
        let rate = self.cut(rate, self.progress.action.1)?;
        let located =
            |end: Option<(Place, &'a PlainPool)>| end.map(|(place, pool)| (self.place(place), pool));
        let (origin, target) = (located(origin), located(target));
        'plain: {
            let (Ok(amount @ 1..), false) = (i64::try_from(rate.0), self.progress.is_fired) else {
                break 'plain;
            };
            if let Some(((_, row), pool)) = origin {
                let Some(needed) = pool.min.checked_add(amount) else { break 'plain };
                if self.state.cell(row, pool.column) < needed {
                    self.formulas.lacks((row, pool.column), Needed::Whole(needed), self.state);
                    return Err(Stop);
                }
            }
            self.formulas.lose_track();
            if let Some(((_, row), pool)) = target
                && self.state.cell(row, pool.column).checked_add(amount).is_none_or(|total| total > pool.max)
            {
                break 'plain;
            }
            if let Some(((_, row), pool)) = origin {
                self.add(row, pool.column, -amount)?;
            }
            return target.map_or(Ok(()), |((_, row), pool)| self.add(row, pool.column, amount));
        }
        self.formulas.lose_track();
        self.whole_flow(origin.map(|end| end.0), target.map(|end| end.0), rate, false).map(drop)
    }
}
