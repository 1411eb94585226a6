//! Flows and `set`, where they change plain pools.

use micromach::tooling::graph::{Command, ExprId, LocalId, Path};

use super::Writer;
use super::library::Wanted;
use super::pools::Pool;
use crate::c::body::put;
use crate::c::number::{Number, REAL, Whole, fits};

impl Writer<'_> {
    pub(super) fn flow(
        &mut self,
        command: &Command,
        ends: [Option<&Path>; 2],
        rate: ExprId,
        is_any: bool,
        label: Option<LocalId>,
    ) -> Option<()> {
        let mut end =
            |path: Option<&Path>| path.map_or(Some(None), |path| self.pool(command, path).map(Some));
        let (origin, target) = (end(ends[0])?, end(ends[1])?);
        let is_real = |end: &Option<Pool>| end.as_ref().map(|it| self.model.graph.nodes[it.node].is_real());
        let amount = match (is_real(&origin), is_real(&target)) {
            (Some(false) | None, Some(false) | None) => {
                self.whole_flow(command, origin, target, rate, is_any)?.into()
            }
            (Some(true) | None, Some(true) | None) if !is_any => {
                Number::Real(self.real_flow(command, origin, target, rate)?)
            }
            _ => return None,
        };
        self.locals.extend(label.map(|label| (label, amount)));
        Some(())
    }

    fn whole_flow(
        &mut self,
        command: &Command,
        origin: Option<Pool>,
        target: Option<Pool>,
        rate: ExprId,
        is_any: bool,
    ) -> Option<Whole> {
        if is_any
            && origin.as_ref().zip(target.as_ref()).is_some_and(|(origin, target)| origin.may_be(target))
        {
            return None;
        }
        let (whole, sign) = self.cut(command, rate);
        let mut amount = match whole {
            Whole::Known(1..) => whole,
            _ if origin.is_some() && !is_any && whole != sign => {
                self.body.whole(format!("greatest({whole}, {sign} > 0)"))
            }
            _ => self.body.whole(format!("greatest({whole}, 0)")),
        };
        let max = target.as_ref().map_or(Some(None), |target| self.max(target))?;
        let held = origin.as_ref().map(|origin| {
            match (!is_any).then(|| self.amount_to_pay(origin, amount.clone().into())) {
                Some(Some(Number::Exact(held, _))) => held,
                _ => self.word(origin, 0),
            }
        });
        if let Some((origin, held)) = origin.as_ref().zip(held.as_ref()) {
            match is_any {
                true => amount = self.body.whole(format!("cut_to({amount}, {held}, {})", origin.min)),
                false => self.refuse_if(format!("!({})", fits(&amount, held, &origin.min))),
            }
        }
        if let (Some(target), Some(max), true) = (&target, &max, is_any) {
            let held = self.word(target, 0);
            amount = self.body.whole(format!("cut_to({amount}, {max}, {held})"));
        }
        put!(self.body, "if ({amount} > 0) {{");
        origin.zip(held).inspect(|(origin, held)| self.change(origin, &format!("{held} - {amount}"), "1"));
        if let Some(target) = target {
            // It is read once the amount has left, as both ends may be one pool.
            let held = self.word(&target, 0);
            match &max {
                Some(_) if is_any => {}
                Some(max) => self.refuse_if(format!("!({})", fits(&amount, max, &held))),
                None => self.body.give_up_if(format!("!({})", fits(&amount, &Whole::Known(i64::MAX), &held))),
            }
            self.change(&target, &format!("{held} + {amount}"), "0");
        }
        self.body.line("}");
        Some(amount)
    }

    fn real_flow(
        &mut self,
        command: &Command,
        origin: Option<Pool>,
        target: Option<Pool>,
        rate: ExprId,
    ) -> Option<String> {
        if target.as_ref().is_some_and(|it| self.model.graph.nodes[it.node].max.is_some()) {
            return None;
        }
        let rate = self.real(command, rate);
        let amount = self.body.keep(REAL, format!("real_of(greatest(bits_of({rate}), 0))"));
        put!(self.body, "if (bits_of({amount}) != 0) {{");
        if let Some(origin) = origin {
            let held = match self.amount_to_pay(&origin, Number::Real(amount.clone())) {
                Some(Number::Real(held)) => held,
                _ => self.held(&origin),
            };
            self.refuse_if(format!("falls_short({held}, {amount})"));
            // An amount that equals the rate is enough for it, and nothing is left of it.
            let rest = self.body.real(format!("{held} - {amount}"));
            self.change(&origin, &format!("compare({held}, {amount}) == 0 ? 0 : bits_of({rest})"), "1");
        }
        if let Some(target) = target {
            let held = self.held(&target);
            let total = self.body.real(format!("{held} + {amount}"));
            self.change(&target, &format!("bits_of({total})"), "0");
        }
        self.body.line("}");
        Some(amount)
    }

    pub(super) fn set(&mut self, command: &Command, path: &Path, value: ExprId) -> Option<()> {
        let pool = self.pool(command, path)?;
        let node = &self.model.graph.nodes[pool.node];
        let word = if node.is_real() {
            node.max.is_none().then_some(())?;
            let value = self.real(command, value);
            self.held(&pool);
            self.body.whole(format!("bits_of({value})"))
        } else {
            self.cut(command, value).0
        };
        let max = self.max(&pool)?.unwrap_or(Whole::Known(i64::MAX));
        // The bits of inexact numbers that are not below 0 have their order.
        self.refuse_if(format!("at_most({}, {word}) == 0 || at_most({word}, {max}) == 0", pool.min));
        let old = self.word(&pool, 0);
        self.change(&pool, &word.to_string(), &format!("{word} < {old}"));
        Some(())
    }

    fn real(&mut self, command: &Command, expr: ExprId) -> String {
        let number = self.formula(command, expr, Wanted::Real);
        self.body.inexact(number)
    }

    /// A real pool's amount. It gives up if that has a scale.
    fn held(&mut self, pool: &Pool) -> String {
        let [bits, scale] = [0, 1].map(|word| self.word(pool, word));
        self.body.real_of_words(bits, scale)
    }
}
