//! What is on its way through delays.

use super::{Row, State};
use crate::compile::Compiled;
use crate::error::Error;
use crate::graph::NodeId;

impl State {
    /// Holds back an amount that has entered a delay in this step. The caller adds it to the delay's amount.
    pub(crate) fn enter_delay(
        &mut self,
        model: &Compiled,
        delay: NodeId,
        row: Row,
        amount: i64,
    ) -> Result<(), Error> {
        let (by, columns) = (model.graph.nodes[delay].by, model.layout.nodes[delay]);
        *self.cell_mut(row, columns.unripe()) += amount;
        *self.cell_mut(row, columns.entered(self.step, by)) += amount;
        Ok(())
    }

    /// Frees what has waited long enough to be taken in the next step.
    pub(crate) fn ripen_delays(&mut self, model: &Compiled) {
        for &delay in &model.wiring.slow_delays {
            let (node, columns) = (&model.graph.nodes[delay], model.layout.nodes[delay]);
            let ripening = columns.entered(self.step, node.by);
            for row in self.rows(node.table) {
                *self.cell_mut(row, columns.unripe()) -= std::mem::take(self.cell_mut(row, ripening));
            }
        }
    }
}
