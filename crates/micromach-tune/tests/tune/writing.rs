//! Values go into the text, and nothing else changes.

use micromach::{Program, Source};
use micromach_tune::Files;

/// Each `«OLD|NEW»` in a text is what stands there before and after.
fn version(text: &str, which: usize) -> String {
    let parts = text.split(['«', '»']).enumerate();
    parts
        .map(|(place, part)| if place % 2 == 0 { part } else { part.split('|').nth(which).unwrap() })
        .collect()
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(unit).collect()
}

const SAVED_AS: [fn(&str) -> Vec<u8>; 7] = [
    |text| text.into(),
    |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
    |text| text.replace('\n', "\r").into(),
    |text| text.replace('\n', "\u{2028}").into(),
    |text| utf16(&text.replace('\n', "\r\n"), u16::to_le_bytes),
    |text| utf16(text, u16::to_be_bytes),
    |text| text.chars().map(|it| u8::try_from(it).unwrap_or(b'?')).collect(),
];

const FILES: [(&str, &str); 3] = [
    (
        "m.mm",
        "// Café für 🐉: let wage = 1\nuse \"more.mm\"\ntable items = \"items.csv\"\n\tlet  wage=«5|-7»\t// à 5\n\
         let luck = «2|12.5» %  let fee = «2 * (wage + 1)|9»\npool gold«| at 3» max 99  real pool dust at «1|0.1»\n\
         let worth = sum(i in items : i.price + i.odds)\nmodify\nlet tax = «2|4»",
    ),
    ("more.mm", "let tax = 1 /* é */ let rent = «1|1000»\n"),
    (
        "items.csv",
        "Prix d'été;;;\nName;Note;Price;Odds\nAxe;\"déjà;\nvu\"; «1,5|2,1250» ;«10|7,5» %\n;;;\nSaw;ß;\"«1 000|12»\";0,5",
    ),
];
const VALUES: &str = "tax=4 wage=-7 luck=0.125 fee=9 gold=3 dust=0.1 rent=1000 items.saw.price=12 items[axe].price=2.125 items.axe.odds=0.075";

#[test]
fn only_the_numbers_change_in_any_encoding() {
    for save in SAVED_AS {
        let [old, new] =
            [0, 1].map(|which| FILES.map(|(name, text)| (name.to_owned(), save(&version(text, which)))));
        let model = Program::compile(&old.each_ref().map(|(name, bytes)| Source::new(name, bytes))).unwrap();
        let values: Vec<_> = VALUES.split(' ').map(|it| it.parse().unwrap()).collect();
        let written = Files { model: &model, contents: &old }.with(&values).unwrap();
        assert_eq!(written, new.into_iter().map(|(_, bytes)| bytes).enumerate().collect::<Vec<_>>());
    }
}

#[test]
fn what_has_no_text_of_its_own_is_refused() {
    let text =
        "for i in 1..2 { let cost[i] = i }  Inn a  Inn b  Inn { pool beds }  let fee = 1 + /* tip */ 2";
    let contents = [("m.mm".to_owned(), text.into())];
    let files = Files { model: &crate::support::compile(text), contents: &contents };
    for (name, words) in
        [("cost[1]", "m.mm:1:31 stands for others"), ("a.beds", "others"), ("fee", "comment")]
    {
        let error = files.check(&[format!("{name}=1..9").parse().unwrap()]).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
    }
}
