//! What the tidy style looks like.

use crate::tidy;

#[track_caller]
fn assert_becomes(untidy: &str, expected: &str) {
    assert_eq!(tidy(untidy).as_deref(), Some(expected));
    assert_eq!(tidy(expected).as_deref(), Some(expected));
}

/// The text comes back from having one space for each run of them, and no indentation.
#[track_caller]
fn assert_tidy(text: &str) {
    let lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    assert_becomes(&lines.collect::<Vec<_>>().join("\n"), text);
}

#[test]
fn signs_have_their_spaces() {
    for (untidy, expected) in [
        (
            "auto\u{a0} pool\ta at - 1 max(2*b)of Gold / Hour,Gem",
            "auto pool a at -1 max (2 * b) of Gold/Hour, Gem",
        ),
        (
            "let f( x,y )=- x^2-(! y)+5 %-[ 1,2 ] [ t[ x ].max ]",
            "let f(x, y) = -x ^ 2 - (!y) + 5% - [1, 2][t[x].max]",
        ),
        ("let a=sum (i in 1 .. 3 if(i):i)", "let a = sum(i in 1..3 if (i) : i)"),
        ("e :a - carry - 2+6 dice | 3 ->b", "e: a -carry -2 + 6 dice|3-> b"),
        ("a- ->b a . * .>b", "a --> b   a .*.> b"),
        ("a . >0 .>b c.>=1.>d", "a .> 0.> b   c .>= 1.> d"),
        ("a - > 1->b a . ! ==1.>b", "a - > 1-> b   a .! == 1.> b"),
        ("D (ref a){ }D d (1)", "D(ref a) {}   D d(1)"),
        ("action a{try{do b (1)}else{reset c,d}}", "action a { try { do b(1) } else { reset c, d } }"),
        ("let a=max(1/*b*/,/*c*/2)//d  ", "let a = max(1 /*b*/, /*c*/ 2) //d"),
    ] {
        assert_becomes(untidy, &format!("{expected}\n"));
    }
}

#[test]
fn blank_lines_part_paragraphs_only() {
    assert_becomes("\n\n  D {\n\npool a \n\n\n\npool b\n\n}\n\n\n", "D {\n  pool a\n\n  pool b\n}\n");
    assert_becomes(" \n\n", "");
}

#[test]
fn a_block_of_several_lines_has_its_braces_at_their_ends() {
    assert_becomes(
        "pool p action a\n{ if p {\ndo b }\nelse\n{ do c } } pool q",
        "pool p\naction a {\n  if p {\n    do b\n  } else { do c }\n}\npool q\n",
    );
    assert_tidy("action a {\n  if p { do b }\n  else { do c }\n  // The end.\n}\n");
}

#[test]
fn broken_lines_hang() {
    assert_tidy(
        "\
let won
  = a && b
  || c
let legal = a
         // Why not.
         && b +
            c
let row = if(y == 1, 12,
          if(y == 2, 34, max(5,
                             6)))
Room(ref a,
     ref b) {
  Shop shop(
    a,
    b
  )
  assert fine : a
    \"It is\"
}
let a_name_that_is_too_long_to_hang_from = min(1,
  2)
",
    );
}

#[test]
fn neighbours_line_up() {
    assert_tidy(
        "\
unit Gold    : \"gold\"
unit Factory : \"factories\"
end won   : a > 100 \"Won\"
assert 金 : a       \"Fine\"

pool a       // One.
pool b at 10 // Two.
pool a_name_that_would_push_the_others_far_away at 1 // Three.
D { // Four.
  pool c // Five.
}
",
    );
    assert_becomes(
        "pool a   // One,\n         // and more.\npool bc // Two.\n// Apart.",
        "pool a  // One,\n        // and more.\npool bc // Two.\n// Apart.\n",
    );
}

#[test]
fn comments_and_strings_keep_their_insides() {
    let text = "unit U : “a  b\n   c”\n\n/* places\n   a  1 2 \n\n\n*/\n";
    assert_becomes(text, text);
}

#[test]
fn a_part_of_a_model_is_formatted() {
    assert_tidy(
        "use \"none.mm\"\ntable t = \"none.csv\"\nGate north\nx -price(1) + round(1, 2) + 2 Gold-> y\n",
    );
}

#[test]
fn a_syntax_error_stops_it() {
    for text in
        ["pool  a at", "D {", "action a {", "/* a", "unit U : \"", "a -> b", "pool a;", "let a = b and c"]
    {
        assert_eq!(tidy(text), None, "{text}");
    }
}
