import pickle
from pathlib import Path
from xml.etree import ElementTree

import pytest

import micromach
from micromach import Program, World


def test_errors_have_their_places_and_pickle():
    with pytest.raises(micromach.CompileError, match="gold") as caught:
        Program("pool gold\nauto source mine\nmine --> glod", name="mine.mm")
    error = pickle.loads(pickle.dumps(caught.value))
    [found] = [it for it in error.diagnostics if it.severity == "error"]
    assert str(found.position) == "mine.mm:3:10"
    assert "mine --> glod" in str(found)


def test_a_file_brings_its_tables_and_used_files_as_they_were_saved(tmp_path):
    folder = tmp_path / "mój sklep"
    folder.mkdir()
    (folder / "a.mm").write_text('use "b.mm"\r\npool gold at t.x.price', encoding="utf-16")
    (folder / "b.mm").write_text('table t = "t.csv"')
    (folder / "t.csv").write_text("name,price\nx,4\n", encoding="utf-8-sig")
    (folder / "more.mm").write_text("pool gems at 2")
    program = micromach.load(folder / "a.mm")
    assert [Path(name).name for name in program.source_names] == ["a.mm", "b.mm", "t.csv"]
    assert World(program)["gold"] == 4
    assert World(program.amend(tables={"t.csv": "name,price\nx,9\n"}))["gold"] == 9
    assert World(program.amend_from(folder / "more.mm"))["gems"] == 2


def test_a_text_reads_no_file():
    with pytest.raises(micromach.CompileError, match=r"gamblers_ruin\.mm"):
        Program('use "examples/gamblers_ruin.mm"')
    assert "gold" in Program('use "lib.mm"', {"lib.mm": b"pool gold"})


@pytest.mark.parametrize("path", ["nowhere.mm", "-", "examples", "examples/shop/wares.csv"])
def test_what_is_no_model_file_is_refused(path):
    with pytest.raises(micromach.FileError, match=path):
        micromach.load(path)


def test_overrides_have_the_fingerprint_of_the_edit():
    edited = Program("let a = 0.1  pool p at (100 * a)")
    assert (
        Program("let a = 1  pool p at (100 * a)").with_overrides({"a": 0.1}).fingerprint == edited.fingerprint
    )
    with pytest.raises(micromach.ArgumentError, match="nothing"):
        edited.with_overrides({"nothing": 1})


def test_a_program_tells_what_it_has(shop):
    assert shop.members("buy") == ["buy.sword", "buy.shield"]
    assert shop.node("buy.sword").parameters == (micromach.Parameter("n", 1, 99, None),)
    assert shop.node("train").parameters[0].pool == "heroes"
    holds = shop.node("heroes.holds")
    assert (holds.kind, holds.keys, holds.instance_pool) == ("choice", ("sword", "shield"), "heroes")
    assert {("mine", "source", "auto"), ("income", "let", "passive")} < {
        (it.path, it.kind, it.when) for it in shop.nodes()
    }
    assert [it.path for it in shop.assertions() + shop.ends()] == ["modest", "full"]
    with pytest.raises(micromach.NotFoundError, match="did you mean `gold`"):
        shop.with_totals("glod")


def test_a_diagram_keeps_text_as_text_and_to_itself():
    text = "</text><script>&"
    model = f'table t = "t.csv"  choice c of t  assert a : c.note == "{text}" "{text}"'
    drawn = Program(model, {"t.csv": f"name,note\nx,{text}\n"})._repr_svg_()
    root = ElementTree.fromstring(drawn)
    assert text in "".join(root.itertext())
    assert not [it for it in root.iter() if "id" in it.attrib or it.tag.endswith("script")]
    rules = root.find("{*}style").text.strip().splitlines()
    assert all(
        part.strip().startswith(".diagram") for rule in rules for part in rule.split("{")[0].split(",")
    )


def test_a_panic_is_an_ordinary_exception():
    with pytest.raises(micromach.PanicError, match="on purpose"):
        micromach._micromach.panic("on purpose")
    assert issubclass(micromach.Error, Exception)
    errors = [getattr(micromach, name) for name in micromach.__all__ if name.endswith("Error")]
    assert all(issubclass(error, micromach.Error) for error in errors)
