//! Linear invariants that each instance of a pool keeps by itself.

use micromach::tooling::graph::TableId;

use crate::economy::Economy;
use crate::invariant::{Invariant, has_pieces, weighed};
use crate::linear::{Effort, Form, Number, is_positive};
use crate::reader::{Agent, Move, Share};

/// One over the members of an instance by which a case never comes about: the opposite of one of its facts.
pub(crate) fn against(economy: &Economy<'_>, case: &Move, effort: &mut Effort) -> Option<Invariant> {
    let facts = case.instances.iter().flat_map(|instance| case.facts_of(&instance.before));
    facts.map(|fact| Invariant::denying(&fact)).find(|it| holds(economy, &it.0, effort))
}

/// As [`Invariant::holds`], but in each instance from its beginning.
fn holds(economy: &Economy<'_>, form: &Form, effort: &mut Effort) -> bool {
    let Some(table) = table_if_true_at_first(economy, form) else { return false };
    let mut raising_turn = None;
    economy.movers_of(form).into_iter().map(|it| &economy.movers[it]).all(|mover| {
        mover.moves.iter().all(|step| {
            let changes = |it: &&Share| it.changes.keys().any(|&stock| form.factor(stock).is_some());
            let changed: Vec<_> = step.instances.iter().filter(changes).collect();
            if effort.spend(1 + changed.len()).is_none() {
                return false;
            } else if changed.iter().all(|it| step.case.is_never_positive(&weighed(&it.changes, form))) {
                return true;
            }
            let is_alone = match mover.agent {
                Agent::Action(_) => true,
                agent @ Agent::Turn(actor) => {
                    let actor = &economy.survey.model.wiring.actors[actor];
                    actor.table == table && !actor.delivers && *raising_turn.get_or_insert(agent) == agent
                }
                _ => false,
            };
            matches!(changed[..], [only] if is_alone && !has_pieces(mover) && stays_within(economy, form, step, only))
        })
    })
}

/// The table of a form's stocks, if they are whole amounts in one that begin with the form not above 0.
fn table_if_true_at_first(economy: &Economy<'_>, form: &Form) -> Option<TableId> {
    let (survey, mut first) = (&economy.survey, form.constant.clone());
    let table = survey.table(form.symbols().next()?);
    for (stock, weight) in form.terms() {
        let node = &survey.graph.nodes[survey.holder(*stock)?];
        // An inner instance pool also falls when its instances end by themselves.
        (node.table == table && !node.is_real() && node.instances.is_none()).then_some(())?;
        first += weight * Number::from(survey.graph.exprs.whole(node.at)?);
    }
    (!is_positive(&first)).then_some(table)
}

/// Whether a move that finds a form not above 0 in an instance leaves it so.
fn stays_within(economy: &Economy<'_>, form: &Form, step: &Move, instance: &Share) -> bool {
    let (mut case, mut value) = (step.case.clone(), Form::number(form.constant.clone()));
    for (stock, weight) in form.terms() {
        let known = instance.before.get(stock).map(|&symbol| Form::symbol(symbol));
        value
            .add_scaled(&known.unwrap_or_else(|| case.unknown(economy.bounds[*stock].clone(), true)), weight);
    }
    case.assume(&value.negated()).is_none()
        || case.is_never_positive(&value.plus(&weighed(&instance.changes, form)))
}
