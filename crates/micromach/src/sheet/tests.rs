use super::{Content, Sheet, word};
use crate::diagnostic::Report;
use crate::source::{Source, Texts};

/// The sheet, or each diagnostic as `line:column code message`.
fn read(bytes: impl AsRef<[u8]>) -> (Texts, Result<Sheet, String>) {
    let mut texts = Texts::default();
    texts.push(Source::new("t.csv", &bytes), false);
    let mut report = Report::new(&texts);
    let sheet = Sheet::read(0, &mut report);
    let problems: Vec<_> = report.finish().iter().map(ToString::to_string).collect();
    assert_eq!(sheet.is_none(), problems.iter().any(|problem| problem.contains("error[")));
    (texts, sheet.ok_or(problems.join("\n")))
}

/// The sheet on one line, with `'` before a word and `!` before a flaw.
fn shown(bytes: impl AsRef<[u8]>) -> String {
    let sheet = read(bytes).1.unwrap();
    let cell = |row, column| match &sheet.cell(row, column).content {
        Content::Empty => "_".to_owned(),
        Content::Number(value) => value.as_real().to_string(),
        Content::Word(word) => format!("'{word}"),
        Content::Flawed(why) => format!("!{why}"),
    };
    let row = |row| (0..sheet.columns.len()).map(|column| cell(row, column)).collect::<Vec<_>>().join(" ");
    [sheet.columns.join(" ")].into_iter().chain((0..sheet.len()).map(row)).collect::<Vec<_>>().join(" / ")
}

fn cell(text: &str) -> String {
    shown(format!("k;v\na;{text}")).strip_prefix("k v / 'a ").unwrap().to_owned()
}

#[test]
fn every_export_gives_the_same_table() {
    let plain = "Item,Unit Price,Rare\nIron Ore,1200,FALSE\nGem,0.5,TRUE\n";
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let texts = [
        plain,
        plain.trim_end(),
        &format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        &plain.replace('\n', "\r"),
        &plain.replace('\n', ",,\n\n,,,,\n"),
        &format!("Prices\n\n{plain}"),
        &format!("\"Prices, in gold\",,\n{plain}"),
        "sep=;\nITEM;UNIT PRICE;RARE\nIRON ORE;1,2E+03;false\nGEM;0,5;True",
        "Prices, in gold;;\nItem;Unit Price;Rare\nIron Ore;1.200,00;0\nGem;50 %;1",
        "Title,,,,\n,,,,\n,Item,,Unit Price,Rare\n,Iron Ore,,1.2E+03,0\n,Gem,,50%,1\n",
        "\"Item\",\"Unit\nPrice\",\"Rare?\"\n\"Iron \"\"Ore\"\"\",\"1,200.00\",\"0\"\n\"Gem\",\"5e-1\",\"1\"",
        " Item , Unit Price,Rare\n \"Iron, Ore\" ,\u{a0}1 200 , 0\nGem, .5, 1, a note\n   \n",
    ];
    let wide = [utf16(&plain.replace(',', "\t"), u16::to_le_bytes), utf16(plain, u16::to_be_bytes)];
    for bytes in texts.iter().map(|text| text.as_bytes()).chain(wide.iter().map(Vec::as_slice)) {
        let text = String::from_utf8_lossy(bytes);
        assert_eq!(shown(bytes), "item unit_price rare / 'iron_ore 1200 0 / 'gem 0.5 1", "{text}");
    }
}

#[test]
fn the_header_and_the_keys_are_found() {
    assert_eq!(shown("Name\nA\nB"), "name / 'a / 'b");
    assert_eq!(shown(";Level\n;1\n;2"), "level / 1 / 2");
    assert_eq!(shown("a,b"), "a b");
    assert_eq!(shown(",a,b\nx,1\ny,,2\n,3,"), " a b / 'x 1 _ / 'y _ 2 / _ 3 _");
    assert_eq!(shown("a,b;c\n1,5;2"), "a_b c / 1.5 2");
    assert_eq!(shown("a,b\nx;y,2"), "a b / 'x_y 2");
    let sheet = read("Item,Unit Price").1.unwrap();
    assert_eq!(["item", "Unit_PRICE", "price"].map(|name| sheet.column(name)), [Some(0), Some(1), None]);
}

#[test]
fn numbers_are_read_as_meant() {
    let numbers = "-3=-3|+3=3|\u{2212}2,5=-2.5|1_000=1000|25%=0.25|-12,5%=-0.125|1e-3=0.001|1,000,000=1000000|\
        1 000=1000|1.000,5=1000.5|1'234.5=1234.5|12,34,567=1234567|1.000.000=1000000|0,125=0.125|1.000=1|\
        1234,567=1234.567|1,200E+03=1200|007=7";
    for (text, number) in numbers.split('|').filter_map(|case| case.split_once('=')) {
        assert_eq!(cell(text), number, "{text}");
    }
    for text in ["e5", "1e", "1.2.3", "1 2", "1,23,4", "inf", "NaN", "5 gold", "1-2", "--1", "%", "1__0", "-"]
    {
        assert_eq!(cell(text), format!("'{}", word(text)));
    }
    let sheet = read("k,v\n10%,0.1").1.unwrap();
    assert_eq!(sheet.cell(0, 0).content, sheet.cell(0, 1).content);
}

#[test]
fn a_cell_in_doubt_is_flawed() {
    assert!(cell("1,200").starts_with("!`1,200` could be 1200 or 1.2:"));
    assert!(shown("k,v\na,\"1,200\"").contains("could be 1200 or 1.2:"));
    assert!(shown("k;v\na;1.000\nb;0,5").contains("!`1.000` could be 1000 or 1:"));
    assert!(shown("k,v\na,\"0,5\"").contains("has a decimal comma"));
    assert!(shown("k,v,w\na,1,200,7").contains("'a !this row is longer than the header, so `1,200`"));
    assert!(
        shown(b"Gr\xf6\xdfe\nk,v\na,\xe9").starts_with("k v / 'a !this cell has bytes that are not UTF-8")
    );
}

#[test]
fn a_stray_comma_never_moves_a_number_to_another_column() {
    for row in ["0,5,7", "12,25,7", "-1,200,x", "1,200.50,x", "big, sharp,7"] {
        let found = shown(format!("k,v,w\na,{row}"));
        assert_eq!(found.matches("!this row is longer than the header").count(), 2, "{found}");
    }
    assert_eq!(shown("k,v,w\na,5,7,since patch 2"), "k v w / 'a 5 7");
}

#[test]
fn the_error_of_a_formula_is_no_word() {
    for text in ["#N/A", "#DIV/0!", "#NAME?", "#BEZUG!", "Err:502"] {
        assert!(cell(text).contains("the error of a formula"), "{text}");
    }
    assert_eq!(["#FF0000", "#1 fan!"].map(cell), ["'ff0000", "'1_fan"]);
}

#[test]
fn words_are_names() {
    let words =
        ["Iron Ore", " (Max.) HP ", "Größe", "a - b", "a_b", "US$", "Life \u{2764}\u{fe0f}"].map(word);
    assert_eq!(words, ["iron_ore", "max_hp", "größe", "a_b", "a_b", "us$", "life"]);
}

#[test]
fn a_broken_file_is_refused_at_the_cause() {
    let cases: [(&[u8], &str, &str); 8] = [
        (b"PK\x03\x04\x14\0", "t.csv:1:1", "is a workbook"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", "t.csv:1:1", "is a workbook"),
        (b"a\0,\0b\0", "t.csv:1:1", "UTF-16 without a mark"),
        (b"\n,,\n", "t.csv:1:1", "no header"),
        (b"\nk,Price,PRICE", "t.csv:2:9", "two columns are named `price`"),
        (b"k,v\na,\"b\nc,d\n", "t.csv:2:3", "never closed"),
        (b"k,v\n\"a,1\n\"b\",2\n", "t.csv:2:1", "never closed"),
        (b"k,Gr\xf6\xdfe", "t.csv:1:3", "not UTF-8"),
    ];
    for (bytes, place, message) in cases {
        let problem = read(bytes).1.unwrap_err();
        assert!(problem.contains(place) && problem.contains(message), "{problem}");
    }
}

#[test]
fn a_cell_knows_its_place() {
    let (texts, sheet) = read("Title\n\nk,v,w\n\"a\nb\",  12 ,\n\nc");
    let sheet = sheet.unwrap();
    assert_eq!(texts.slice(sheet.cell(0, 1).span), "12");
    assert_eq!(texts.position(sheet.cell(0, 1).span), (5, 6));
    assert_eq!(texts.position(sheet.cell(1, 2).span), (7, 1));
}

#[test]
fn short_rows_under_a_wide_header_keep_only_their_cells() {
    let header: String = (0..2000).map(|column| format!("c{column},")).collect();
    let sheet = read(header + &"\na".repeat(2000)).1.unwrap();
    assert_eq!(sheet.rows.iter().map(|row| row.filled.len()).sum::<usize>(), 2000);
    assert_eq!(sheet.cell(1999, 1999).content, Content::Empty);
}

#[test]
fn every_cell_of_any_text_lies_in_the_text() {
    let pieces = [",", ";", "\t", "\"", "\n", " ", "1", "000", ".", "e", "é", "%", "-", "\u{feff}", "\u{a0}"];
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..16)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        let (texts, Ok(sheet)) = read(&text) else { continue };
        for (row, column) in
            (0..sheet.len()).flat_map(|row| (0..sheet.columns.len()).map(move |it| (row, it)))
        {
            assert!(!texts.slice(sheet.cell(row, column).span).is_empty(), "{text:?}");
        }
    }
}
