//! Files as they are saved, and those that cannot be read.

use micromach_import::import;

use crate::game::Game;
use crate::sketch::{self, Format};

fn mine(format: Format) -> String {
    sketch::xml(format, &sketch::elements("source mine auto ; pool Erzlager_ü ; mine -> Erzlager_ü : 2"))
}

#[test]
fn every_encoding_gives_the_same_model() {
    for format in [Format::Flash, Format::Io] {
        let text = format!(
            "\u{feff}\r\n<?xml version=\"1.0\" encoding=\"UTF-16\"?>\r\n{}",
            mine(format).replace('\n', "\r\n")
        );
        let utf16 = |bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect();
        for bytes in [text.as_bytes().to_vec(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(import("a.xml", &bytes), import("a.xml", mine(format).as_bytes()));
        }
        let latin: Vec<_> = mine(format).chars().map(|it| it as u8).collect();
        assert!(import("a.xml", &latin).unwrap().notes[0].text.contains("not UTF-8"));
    }
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let (io, flash) = (mine(Format::Io), mine(Format::Flash));
    let files = [
        (String::new(), "it is empty"),
        ("pool gold".into(), "not XML"),
        ("{\"content\": {}}".into(), "JSON"),
        ("<svg/>".into(), "its root is `<svg>`"),
        ("<graph/>".into(), "no version"),
        ("<mxGraphModel/>".into(), "damaged"),
        (
            "<mxGraphModel><root><mxCell vertex=\"1\"/></root></mxGraphModel>".into(),
            "no Machinations diagram",
        ),
        ("<mxfile><diagram>7VhNc5s=</diagram></mxfile>".into(), "compresses"),
        ("<!DOCTYPE graph [<!ENTITY a \"b\">]><graph/>".into(), "DOCTYPE"),
        ("<a x='/>'>".repeat(200_000), "nested"),
        (io[..io.len() / 2].into(), "damaged"),
        (io.replace("id=\"1\"", "id=\"0\""), "two cells have the id `0`"),
        (io.replace("<mxGraphModel", "<mxGraphModel version=\"2\""), "newer generation"),
        (io.replace(" formula=", " formulaValue="), "newer generation"),
        (flash.replace("v4.05", "v3.5"), "version `v3.5`"),
    ];
    for (file, cause) in files {
        let message = import("a.xml", file.as_bytes()).unwrap_err().to_string();
        assert!(message.starts_with("cannot import `a.xml`: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn the_first_generation_s_labels() {
    let game = |attributes: &str| {
        let cells = "<mxSourceShapeCell id='1' activation='automatic'/><mxPoolShapeCell id='2' label='a'/>";
        let flow = format!("<mxResourceConnectionCell id='3' source='1' target='2' {attributes}/>");
        let test = "<mxStateConnectionCell id='4' type='trigger' source='2' target='1' label='&lt;span&gt;&amp;amp;lt;9&lt;/span&gt;'/>";
        Game::of_xml(&format!("<mxGraphModel><root>{cells}{flow}{test}</root></mxGraphModel>"))
    };
    game("label='5'").goes("a", &[5, 10, 10]);
    game("value='2' label='5'").goes("a", &[2, 4]);
    game("value='&lt;div&gt;pay:&amp;nbsp;3|2&lt;br&gt;&lt;/div&gt;'").goes("a", &[0, 3]);
}

#[test]
fn flash_s_older_capacity_and_its_time_modes() {
    let xml = mine(Format::Flash).replace("capacity=\"-1\"", "maxResources=\"3\"").replace("v4.05", "v4.03");
    let xml = xml.replace("<graph", "<graph timeMode=\"turn-based\" distributionMode=\"fixed speed\"");
    Game::of_xml(&xml).goes("erzlager_ü", &[2, 3]).notes("turn-based").notes("travel");
}

#[test]
fn long_chains_need_no_deep_stack() {
    const LENGTH: usize = 2000;
    let chain = |link: &dyn Fn(usize) -> String| (1..=LENGTH).map(link).collect::<Vec<_>>().join("\n");
    let registers = chain(&|at| format!("register r{at} : a+1\nr{} .. r{at} : a", at + 1));
    Game::of(Format::Io, &registers).goes("r1", &[LENGTH as i64]);
    let modifiers = chain(&|at| format!("a .. m{} as=m{at} : +0", at - 1));
    Game::of(Format::Io, &format!("source s auto ; pool a ; s -> a as=m0 ; {modifiers}"))
        .goes("a", &[1])
        .notes("too many");
}

#[test]
fn the_second_generation_s_value_is_a_caption_also_without_a_formula() {
    let cells = "<mxSourceShapeCell id='1' activation='automatic'/><mxPoolShapeCell id='2' value='a'/>
        <mxResourceConnectionCell id='3' source='1' target='2' value='100' formula='10'/>
        <mxResourceConnectionCell id='4' source='1' target='2' value='1000'/>";
    Game::of_xml(&format!("<mxGraphModel><root>{cells}</root></mxGraphModel>")).goes("a", &[11]);
}
