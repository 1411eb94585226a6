//! Which view of a model is drawn.

use std::collections::{BTreeMap, HashSet};

use micromach::Program;

use crate::figure::Figure;
use crate::geometry::Size;
use crate::{closing, layout, model, packing, places};

/// What a window shows of a diagram while its labels can be read.
const SCREEN: Size = Size { width: 1100.0, height: 620.0 };
/// A diagram that fills more screens than this is folded even where that hides the player's buttons.
const MOST_SCREENS: f64 = 4.0;
/// It is not worth laying out more parts than this, to learn that they do not fit.
const MOST_MEASURED: usize = 400;

/// What is folded, and what is looked at. By default only large families are folded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct View {
    /// Whether each is folded, by its key: `stock[…]` for a family, `Tower{…}` for all instances of a definition,
    /// and `towers.…` for one box. A key that the model lacks does nothing.
    pub folds: BTreeMap<String, bool>,
    /// The path of what has a sign of its own, whatever is folded around it.
    pub focus: Option<String>,
    /// Whether to draw only the focus and what an edge or a formula joins to it, if the model has it. It may be a folded sign.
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
        let (mut whole, places) = (model::figure(program, &Self::default()).0, places::read(program));
        places::apply(&places, &mut whole);
        if whole.has_places() {
            // A box that was given a place while it was closed, and its members none, is meant to be closed.
            let laid_out: HashSet<_> =
                whole.symbols.iter().filter_map(|it| it.wish.and(Some(it.frame))).collect();
            return Self::default().with_boxes(&whole, |index| {
                places.contains_key(&whole.frames[index].key) && !laid_out.contains(&index)
            });
        }
        let fits = |size: Size| size.width <= SCREEN.width && size.height <= SCREEN.height;
        let suits = |view: &Self| {
            let mut figure = closing::close(model::figure(program, view).0);
            packing::pack(&mut figure);
            size(&figure).is_some_and(fits)
        };
        let size = (whole.frames.len() > 1).then(|| size(&whole));
        let Some(size) = size.filter(|size| !size.is_some_and(fits)) else { return Self::default() };
        if size.is_some_and(|it| it.width * it.height <= MOST_SCREENS * SCREEN.width * SCREEN.height) {
            let has_button = have_buttons(&whole);
            let view = Self::default().with_boxes(&whole, |index| !has_button[index]);
            if suits(&view) {
                return view;
            } else if has_button[1..].contains(&true) {
                return Self::default();
            }
        }
        let mut gathered = Self::gathering(&whole);
        let once = model::figure(program, &gathered).0;
        gathered.folds.extend(once.frames.iter().filter(|it| it.is_closed).map(|it| (it.key.clone(), false)));
        let closed =
            [Self::default().with_boxes(&whole, |_| true), gathered.clone().with_boxes(&once, |_| true)];
        std::iter::once(gathered.clone()).chain(closed).find(suits).unwrap_or(gathered)
    }

    /// Folds each definition that has several instances side by side.
    fn gathering(figure: &Figure) -> Self {
        let mut seen = HashSet::new();
        let declared = figure.frames.iter().skip(1).filter(|frame| frame.pool.is_none());
        let repeated = declared.filter(|frame| !seen.insert((frame.parent, &frame.definition)));
        Self {
            folds: repeated.map(|it| (format!("{}{{…}}", it.definition), true)).collect(),
            ..Self::default()
        }
    }

    fn with_boxes(mut self, figure: &Figure, is_closed: impl Fn(usize) -> bool) -> Self {
        let closed = (1..figure.frames.len()).filter(|&index| is_closed(index));
        self.folds.extend(closed.map(|index| (figure.frames[index].key.clone(), true)));
        self
    }
}

/// Whether each frame holds a node that the player fires by a click.
fn have_buttons(figure: &Figure) -> Vec<bool> {
    let mut has_button = vec![false; figure.frames.len()];
    for symbol in &figure.symbols {
        has_button[symbol.frame] |= symbol.double && !symbol.takes_arguments;
    }
    for (index, frame) in figure.frames.iter().enumerate().rev() {
        has_button[frame.parent] |= has_button[index];
    }
    has_button
}

/// Its size without the notes at its foot, unless it is far too large for a screen.
fn size(figure: &Figure) -> Option<Size> {
    (figure.parts() <= MOST_MEASURED).then(|| {
        let whole = &layout::arrange(figure).frames[0];
        Size { width: whole.content_width, height: whole.notes_top }
    })
}
