//! Columns of tables, and lists, as arrays.

use std::collections::HashMap;

use micromach::tooling::ir::{Fraction, POISON};
use micromach::tooling::number::{Ratio, Value};

use super::body::Body;
use super::file::File;
use super::number::{Number, REAL, WHOLE, Whole, plain_bits};

/// A greater common denominator would leave too few bits for the numerators.
const MAX_DENOMINATOR: i128 = 1 << 20;

/// The arrays of each lookup, by the address of its keys. A large table may be read in thousands of places.
#[derive(Default)]
pub struct Lookups {
    /// There is no array for keys that count up by 1.
    keys: HashMap<*const i64, Option<String>>,
    columns: HashMap<(*const i64, bool), Column>,
    numerators: HashMap<*const i64, String>,
}

#[derive(Clone)]
struct Column {
    /// Numerators or bits, with poison for a value that has no such form.
    words: String,
    has_poison: bool,
    denominators: Denominators,
}

#[derive(Clone)]
enum Denominators {
    Common(i64),
    Array(String),
}

impl File {
    /// The place of a key's value. It gives up below the first key.
    fn place(&mut self, body: &mut Body, keys: &[i64], key: &Whole) -> Option<Whole> {
        let (first, last) = (Whole::Known(*keys.first()?), Whole::Known(*keys.last()?));
        if !self.lookups.keys.contains_key(&keys.as_ptr()) {
            let counts_up = keys.windows(2).all(|pair| pair[0] + 1 == pair[1]);
            let array = (!counts_up).then(|| self.array(WHOLE, keys.iter().map(|&key| Whole::Known(key))));
            self.lookups.keys.insert(keys.as_ptr(), array);
        }
        body.give_up_if(format!("{key} < {first}"));
        Some(body.whole(match &self.lookups.keys[&keys.as_ptr()] {
            Some(array) => format!("place_of({array}, {}, {key})", keys.len()),
            None => format!("least({key}, {last}) - {first}"),
        }))
    }

    /// One of a lookup's numerators as the IR has them.
    pub fn numerator(
        &mut self,
        body: &mut Body,
        keys: &[i64],
        numerators: &[i64],
        key: &Whole,
    ) -> Option<Whole> {
        if !self.lookups.numerators.contains_key(&numerators.as_ptr()) {
            let array = self.array(WHOLE, numerators.iter().map(|&it| Whole::Known(it)));
            self.lookups.numerators.insert(numerators.as_ptr(), array);
        }
        let place = self.place(body, keys, key)?;
        Some(body.whole(format!("{}[{place}]", self.lookups.numerators[&numerators.as_ptr()])))
    }

    /// The value for a key, as an exact number or as the nearest inexact one.
    pub fn look_up(
        &mut self,
        body: &mut Body,
        keys: &[i64],
        values: impl Iterator<Item = Value>,
        key: &Whole,
        is_real: bool,
    ) -> Option<Number> {
        let place = self.place(body, keys, key)?;
        let column = match self.lookups.columns.get(&(keys.as_ptr(), is_real)) {
            Some(column) => column.clone(),
            None => self.column(values, is_real),
        };
        self.lookups.columns.insert((keys.as_ptr(), is_real), column.clone());
        let word = body.whole(format!("{}[{place}]", column.words));
        if column.has_poison {
            body.give_up_if(format!("{word} == POISON"));
        }
        Some(match column.denominators {
            _ if is_real => Number::Real(body.keep(REAL, format!("real_of({word})"))),
            Denominators::Common(common) => Number::Exact(word, Whole::Known(common)),
            Denominators::Array(array) => Number::Exact(word, body.whole(format!("{array}[{place}]"))),
        })
    }

    fn column(&mut self, values: impl Iterator<Item = Value>, is_real: bool) -> Column {
        let as_fraction = |value: Value| match is_real {
            true => plain_bits(value.to_inexact())
                .filter(|_| value.faults.is_empty())
                .map(|bits| Fraction(bits, 1)),
            false => Fraction::of(value),
        };
        let fractions: Vec<_> =
            values.map(|value| as_fraction(value).unwrap_or(Fraction(POISON, 1))).collect();
        let common = fractions.iter().try_fold(1, |common, &Fraction(_, below)| {
            Some(common * Ratio::new(common, below.into()).denominator()).filter(|&it| it <= MAX_DENOMINATOR)
        });
        let scaled = |&Fraction(above, below): &Fraction| {
            above.checked_mul(common.map_or(1, |common| common as i64 / below)).unwrap_or(POISON)
        };
        Column {
            words: self.array(WHOLE, fractions.iter().map(scaled).map(Whole::Known)),
            has_poison: fractions.iter().map(scaled).any(|word| word == POISON),
            denominators: match common {
                Some(common) => Denominators::Common(common as i64),
                None => Denominators::Array(self.array(WHOLE, fractions.iter().map(|it| it.1))),
            },
        }
    }
}
