//! `micromach import`. What the diagrams mean is tested in its crate.

use crate::support::{Folder, micromach_with_input};

const MINE: &str = r#"<mxGraphModel><root>
    <mxSourceShapeCell id="7" value="Mine" activation="automatic"/>
    <mxPoolShapeCell id="8" value="Gold"/>
    <mxResourceConnectionCell id="9" source="7" target="8" formula="2.5"/>
</root></mxGraphModel>"#;

#[test]
fn writes_a_model_that_runs_and_tells_its_notes_by_line() {
    let folder = Folder::with(&[("mine.xml", MINE)]);
    folder.micromach("import mine.xml -o mine.mm").exits(0).prints("").says("mine.mm:6: a fraction");
    assert!(folder.read("mine.mm").lines().nth(5).unwrap().starts_with("// Note: a fraction"));
    folder.micromach("run mine.mm --steps 2 --final --format csv").prints("step,gold\n2,4\n");
    micromach_with_input("import -", MINE)
        .exits(0)
        .prints(&folder.read("mine.mm"))
        .says("line 6: a fraction");
}

#[test]
fn json_has_the_model_the_paths_and_the_notes() {
    let folder = Folder::with(&[("mine.xml", MINE)]);
    let report = folder.micromach("import mine.xml --json -o mine.mm").exits(0).json();
    assert_eq!(report["model"], folder.read("mine.mm"));
    assert_eq!(report["paths"], serde_json::json!({"7": "mine", "8": "gold"}));
    assert_eq!(report["notes"][0]["line"], 6);
}

#[test]
fn loses_no_file() {
    let folder = Folder::with(&[("mine.xml", MINE), ("mine.mm", "pool edited"), ("cut.xml", &MINE[..90])]);
    folder.micromach("import mine.xml -o mine.mm").exits(2).says("--force");
    folder
        .micromach("import cut.xml -o mine.mm --force")
        .exits(2)
        .says("cannot import `cut.xml`: it is damaged");
    folder.micromach("import mine.xml -o ./mine.xml --force").exits(2).says("it is the diagram");
    assert_eq!([folder.read("mine.mm"), folder.read("mine.xml")], ["pool edited", MINE]);

    folder.micromach("import mine.xml -o mine.mm --force").exits(0);
    folder.micromach("import mine.xml -o mine.mm").exits(0);
    assert!(folder.read("mine.mm").contains("auto source mine"));
}

#[test]
fn replaces_an_empty_file_and_an_import_until_that_is_edited() {
    let folder =
        Folder::with(&[("mine.xml", MINE), ("ore.xml", &MINE.replace("Gold", "Ore")), ("a.mm", "\n")]);
    folder.micromach("import mine.xml -o a.mm").exits(0);
    folder.micromach("import ore.xml -o a.mm").exits(0);
    let model = folder.read("a.mm");
    assert!(model.contains("pool ore"));

    let (edited, checked_out) = (model.replace("2.5", "3.5"), model.replace('\n', "\r\n"));
    let folder = Folder::with(&[("mine.xml", MINE), ("edited.mm", &edited), ("windows.mm", &checked_out)]);
    folder.micromach("import mine.xml -o edited.mm").exits(2).says("would be lost");
    folder.micromach("import mine.xml -o windows.mm").exits(0);
}
