//! Imports diagrams that the tests draw, and plays their models.

mod clicks;
mod colours;
mod converters;
mod delays;
mod files;
mod flows;
mod game;
mod gates;
mod registers;
mod sketch;
mod states;
mod text;
mod wild;
