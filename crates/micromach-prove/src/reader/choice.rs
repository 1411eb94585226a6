//! An action that picks from a family by a choice is read once for each of its rows, so that `stock[ware]` and
//! `ware.price` go together.

use micromach::tooling::graph::TableId;
use micromach::tooling::model::ActorId;

use super::Reader;
use super::scene::Scene;
use crate::linear::Form;
use crate::stock::Stock;

#[derive(Default)]
pub(super) struct Choices {
    pub(super) last_read: Option<Stock>,
    /// The first that has picked a member of a family.
    subscript: Option<Stock>,
    /// The row that each way through the action is to find in that one, when it first reads it.
    row: Option<i64>,
}

impl Reader<'_> {
    pub(super) fn action_by_rows(&mut self, scene: Scene, actor: ActorId) -> Vec<Scene> {
        let mut scenes = self.action(scene.clone(), actor);
        if let Some(choice) = self.choices.subscript {
            let [first, last] = self.bound(choice).to_f64().map(|end| end as i64);
            (scenes, self.pieces) = Default::default();
            for row in first..=last {
                if !self.spend(1) {
                    break;
                }
                self.choices.row = Some(row);
                scenes.extend(self.action(scene.clone(), actor));
            }
        }
        scenes
    }

    /// A subscript has just been read. Gives whether to stop, as the action will be read again row by row.
    pub(super) fn starts_again(&mut self, scene: &Scene) -> bool {
        let choices = &mut self.choices;
        if self.guess.is_none() && !scene.is_piece && choices.subscript.is_none() {
            choices.subscript = choices.last_read;
            return choices.subscript.is_some();
        }
        false
    }

    /// Assumes the row that is being read, if this is the first amount of the choice that a scene meets.
    pub(super) fn fix_choice(&self, scene: &mut Scene, stock: Stock, amount: &Form) {
        if let Some(row) =
            self.choices.row.filter(|_| self.choices.subscript == Some(stock) && !scene.is_piece)
            && !std::mem::replace(&mut scene.has_chosen, true)
        {
            scene.case.relate(amount, &Form::number(row));
            scene.case.relate(&Form::number(row), amount);
        }
    }

    /// Reads something in which one instance stands for all, so that its choice must stay open.
    pub(super) fn for_all_instances<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let Choices { subscript, row, .. } = self.choices;
        self.choices.row = row.filter(|_| subscript.is_some_and(|it| self.survey.table(it) == TableId::TOP));
        let result = read(self);
        self.choices.row = row;
        result
    }
}
