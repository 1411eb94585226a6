//! Calls that stand together, or not at all.

use godot::prelude::*;

use super::MicromachWorld;
use super::calls::Failure;

#[godot_api(secondary)]
impl MicromachWorld {
    /// Runs `calls`, a function that returns whether what it did shall stand, and returns whether it does. Signals
    /// come afterwards, and there are none for what is undone. An error in the script undoes it too. It may not
    /// `await`, start, load, reload, reset, restore or mute, and no other thread gets in meanwhile.
    #[func]
    fn transact(&self, calls: Callable) -> bool {
        let stands = self.with_news(|| {
            if !calls.is_valid() {
                return Err(self.report(Failure::Argument("`calls` cannot be called".into())));
            }
            self.consult(|game| Ok(game.begin()?))?;
            let answer = calls.callv(&VarArray::new()).try_to::<bool>().ok();
            self.consult(|game| {
                game.finish(answer == Some(true))?;
                answer.ok_or_else(|| {
                    Failure::Argument(
                        "the transaction is undone, as `calls` returned neither true nor false".into(),
                    )
                })
            })
        });
        stands.unwrap_or_default()
    }
}
