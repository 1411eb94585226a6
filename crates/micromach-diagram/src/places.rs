//! Gives a figure's symbols the places that the model's text keeps.

use std::collections::{HashMap, HashSet};

use micromach::tooling::syntax::Syntax;
use micromach::tooling::text;
use micromach::{Program, Source};

use crate::figure::Figure;
use crate::geometry::{Point, point};

/// A folded sign without a place would like to be amid its members'.
pub fn apply(places: &HashMap<String, Point>, figure: &mut Figure) {
    let mut given = HashSet::new();
    for symbol in figure.symbols.iter_mut().filter(|_| !places.is_empty()) {
        let own = places.get(&symbol.path).copied();
        let members: Vec<_> = symbol.members.iter().filter_map(|path| places.get(path)).collect();
        let mean = members.iter().fold(point(0.0, 0.0), |sum, &&place| sum + place);
        symbol.wish = own.or((!members.is_empty()).then(|| mean * (1.0 / members.len() as f64)));
        // A family that is declared in several statements has a sign for each, and those have one path.
        symbol.place = own.filter(|_| given.insert(symbol.path.clone()));
    }
}

pub fn read(program: &Program) -> HashMap<String, Point> {
    // Most models have none, and need not be parsed again.
    let Some(text) = text::first(program).filter(|text| text.contains("places")) else {
        return HashMap::new();
    };
    let syntax = Syntax::parse(&[Source::new("model", text)]);
    let places = syntax.files().take(1).flat_map(micromach_edit::places::read);
    places.map(|place| (place.path, point(place.x.into(), place.y.into()))).collect()
}
