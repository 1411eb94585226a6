//! Which view of a model is drawn.

use std::collections::{BTreeMap, HashSet};

use micromach::Program;

use crate::figure::{Figure, Shape};
use crate::geometry::Size;
use crate::{MOST_PARTS, closing, layout, model, places};

/// What a window shows of a diagram while its labels can be read.
const SCREEN: Size = Size { width: 1100.0, height: 620.0 };
/// More signs than this fit no screen, so it is not worth laying them out to see.
const MOST_ON_SCREEN: usize = 60;

/// What is folded, and what is looked at. By default only large families are folded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct View {
    /// Whether each is folded, by its key: `stock[…]` for a family, `Tower{…}` for all instances of a definition,
    /// and `towers.…` for one box. A key that the model lacks does nothing.
    pub folds: BTreeMap<String, bool>,
    /// The path of what has a sign of its own, whatever is folded around it.
    pub focus: Option<String>,
    /// Whether to draw only the focus and what an edge joins to it, if the model has it. It may be a folded sign.
    pub only_neighbours: bool,
}

/// A family, definition or box that a view can fold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fold {
    /// Which of those it is.
    pub kind: FoldKind,
    /// Its key in [`View::folds`].
    pub key: String,
    /// How many members or instances it has; 1 for a box.
    pub size: usize,
    /// Whether it is folded now.
    pub is_folded: bool,
}

/// What a [`Fold`] gathers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FoldKind {
    /// The members of a family.
    Family,
    /// The instances of a definition.
    Definition,
    /// What lies in one box.
    Box,
}

impl View {
    /// The view in which to meet a model first. One that has places, or that fits a screen, is left as it is.
    pub fn opening(program: &Program) -> Self {
        let mut view = Self::default();
        let mut figure = model::figure(program, &view).0;
        places::apply(program, &mut figure);
        if figure.has_places() {
            return view;
        }
        if figure.symbols.len() > MOST_ON_SCREEN {
            view.draw_definitions_once(program, &figure);
            figure = model::figure(program, &view).0;
        }
        if figure.parts() > MOST_PARTS || fits(&figure) {
            return view;
        }
        // A box stays open if it has a node that the player would click.
        let mut has_button = vec![false; figure.frames.len()];
        for symbol in &figure.symbols {
            let takes_arguments = symbol.shape == Shape::Action && symbol.caption.starts_with('(');
            has_button[symbol.frame] |= symbol.double && !takes_arguments;
        }
        for (index, frame) in figure.frames.iter().enumerate().rev() {
            has_button[frame.parent] |= has_button[index];
        }
        let mut closed = view.clone();
        for (frame, _) in figure.frames.iter_mut().zip(has_button).skip(1).filter(|(_, stays)| !stays) {
            frame.is_closed = true;
            closed.folds.insert(frame.key.clone(), true);
        }
        if fits(&closing::close(figure)) { closed } else { view }
    }

    /// Gathers the instances of each definition that has several side by side, and leaves their box open.
    fn draw_definitions_once(&mut self, program: &Program, figure: &Figure) {
        let mut seen = HashSet::new();
        let declared = figure.frames.iter().skip(1).filter(|frame| frame.pool.is_none());
        for frame in declared.filter(|frame| !seen.insert((frame.parent, &frame.definition))) {
            self.folds.insert(format!("{}{{…}}", frame.definition), true);
        }
        let closed = model::figure(program, self).0.frames.into_iter().filter(|frame| frame.is_closed);
        self.folds.extend(closed.map(|frame| (frame.key, false)));
    }
}

/// The notes at the foot of the picture are not counted.
fn fits(figure: &Figure) -> bool {
    figure.symbols.len() <= MOST_ON_SCREEN && {
        let whole = &layout::arrange(figure).frames[0];
        whole.content_width <= SCREEN.width && whole.notes_top <= SCREEN.height
    }
}
