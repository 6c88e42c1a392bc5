"""Open-PSA files: what is read, what is refused, and the published answers."""

import gzip
import json
import math
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import tallynet as tn
from tallynet import reliability as rel


def floats(*values):
    return "".join(f'<float value="{value}"/>' for value in values)


def event(name, expression):
    body = expression if isinstance(expression, str) else floats(expression)
    return f'<define-basic-event name="{name}">{body}</define-basic-event>'


def gate(name, formula, more=""):
    return f'<define-gate name="{name}" {more}>{formula}</define-gate>'


def tree(*definitions, name="FT"):
    return f'<define-fault-tree name="{name}">{"".join(definitions)}</define-fault-tree>'


def ref(*names):
    return "".join(f'<event name="{name}"/>' for name in names)


def only(expression):
    return tree(gate("top", ref("e")), event("e", expression))


@pytest.fixture
def save(tmp_path):
    def save(*lines, name="model.xml"):
        (tmp_path / name).write_text("\n".join(["<opsa-mef>", *lines, "</opsa-mef>"]))
        return tmp_path / name

    return save


def both_ways(path):
    """The plant as read, and as read back from what it writes."""
    plant = rel.read(path)
    plant.write(path.with_name("written.xml"))
    return plant, rel.read(path.with_name("written.xml"))


def test_private_names_and_paths(save):
    inner = gate("g", f"<or>{ref('x', 'Other.x')}</or>") + event("x", 0.5)
    path = save(
        tree(
            gate("top", f"<and>{ref('C.g', 'x')}</and>"),
            f'<define-component name="C" role="private">{inner}</define-component>',
        ),
        tree(event("x", 0.2), name="Other"),
    )
    for plant in both_ways(path):
        assert sorted(plant.basic_events) == ["FT.C.x", "x"]
        assert plant.probability("FT.C.g") == pytest.approx(0.6)
        assert plant.probability() == pytest.approx(0.2)


def test_several_files_and_includes(save):
    data = save(f"<model-data>{event('e', 0.3)}</model-data>", name="data.xml")
    logic = tree(gate("top", f"<not>{ref('e')}</not>"))
    assert rel.read(save(logic), data).probability() == pytest.approx(0.7)
    assert rel.read(save(logic, '<include file="data.xml"/>'), data).probability() == pytest.approx(
        0.7
    )
    with pytest.warns(UserWarning, match="data.xml:2: 'e' replaces"):
        assert rel.read(save(only(0.9)), data).probability() == pytest.approx(0.3)
    with pytest.raises(tn.FormatError, match=r"tn\.reliability\.read"):
        tn.read(data)


TIME = "<system-mission-time/>"


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        (
            f"<sub>{floats(1)}<exp><neg><div>{TIME}{floats(876, 10)}</div></neg></exp></sub>",
            1 - 1 / math.e,
        ),
        (f"<mean><mod>{floats(7, 2)}</mod><pow>{floats(0.5, 2)}</pow></mean>", 0.625),
        (f"<ite><lt>{floats(3)}<pi/></lt>{floats(0.1, 0.2)}</ite>", 0.1),
        (f'<switch><case><bool value="false"/>{floats(0.1)}</case>{floats(0.2)}</switch>', 0.2),
        (f"<add><gt>{floats(2, 1)}</gt><neg><geq>{floats(2, 2)}</geq></neg></add>", 0),
        (
            f"<histogram>{floats(1)}<bin>{floats(2, 0.1)}</bin>"
            f"<bin>{floats(5, 0.5)}</bin></histogram>",
            0.4,
        ),
        (f"<lognormal-deviate>{floats(-5, 0.5)}</lognormal-deviate>", math.exp(-4.875)),
    ],
)
def test_expressions(save, expression, expected):
    for plant in both_ways(save(only(expression))):
        assert plant.probability() == pytest.approx(expected)
        assert plant.uncertainty(samples=5000).mean == pytest.approx(expected, rel=0.03)


@pytest.mark.skipif(not shutil.which("scram"), reason="needs SCRAM")
@pytest.mark.parametrize("time", [50, 1003, 1200])
def test_scram_agrees_on_what_is_written(save, time):
    laws = {
        "five": f"<periodic-test>{floats(1e-3, 0.02, 300, 100)}{TIME}</periodic-test>",
        "wears": f"<Weibull>{floats(2000, 1.5, 10)}{TIME}</Weibull>",
    }
    for available in (0, 1):
        numbers = floats(1e-3, 2e-3, 0.02, 300, 100, 0.01, 8, available, 0.9, 0.05)
        laws[f"eleven{available}"] = f"<periodic-test>{numbers}{TIME}</periodic-test>"
    path = save(tree(*(gate(f"top-{n}", ref(n)) + event(n, law) for n, law in laws.items())))
    plant = rel.read(path)
    plant.add_common_cause("group", [*"abcd"], 0.1, mgl=[0.3, 0.2, 0.5])
    plant.add_gate("top-vote", "atleast", ["a", "b", "c", "d"], min=3)
    plant.write(path)
    line = ["scram", path, "--probability", "true", "--ccf", "true", "--mission-time", str(time)]
    report = ElementTree.fromstring(subprocess.run(line, check=True, capture_output=True).stdout)
    theirs = {x.get("name"): float(x.get("probability")) for x in report.iter("sum-of-products")}
    assert {top: plant.probability(top, time) for top in plant.tops} == pytest.approx(
        theirs, rel=1e-5
    )


def fork(name, **paths):
    inside = "".join(f'<path state="{state}">{path}</path>' for state, path in paths.items())
    return f'<fork functional-event="{name}">{inside}</fork>'


def event_tree(name, start, *definitions):
    inside = '<define-functional-event name="F"/>' + "".join(definitions)
    inside += f"<initial-state>{start}</initial-state>"
    return f'<define-event-tree name="{name}">{inside}</define-event-tree>'


def collect(formula):
    return f"<collect-formula>{formula}</collect-formula>"


def test_an_event_tree_with_settings_rules_and_a_link(save):
    switch_on = '<set-house-event name="h"><constant value="true"/></set-house-event>'
    half = f"<collect-expression>{floats(0.5)}</collect-expression>"
    halve = f'<if><test-initiating-event name="J"/>{half}</if>'
    other_gate = f'<set-gate name="g">{ref("c")}</set-gate>'
    path = save(
        '<define-initiating-event name="I" event-tree="First"/>',
        '<define-initiating-event name="J" event-tree="First"/>',
        f'<define-rule name="stress">{switch_on}{halve}</define-rule>',
        event_tree(
            "First",
            fork(
                "F",
                works=collect(f"<not>{ref('g')}</not>")
                + '<rule name="stress"/><branch name="on"/>',
                fails=collect(ref("g")) + '<sequence name="early"/>',
            ),
            '<define-sequence name="early"/>',
            '<define-sequence name="link"><event-tree name="Second"/></define-sequence>',
            '<define-branch name="on"><sequence name="link"/></define-branch>',
        ),
        event_tree(
            "Second",
            fork(
                "F",
                fails=collect(ref("g")) + '<sequence name="late"/>',
                other=other_gate + collect(ref("g")) + '<sequence name="late"/>',
            ),
            '<define-sequence name="late"/>',
        ),
        tree(
            gate("g", f"<or>{ref('a')}<and>{ref('h', 'b')}</and></or>"),
            '<define-house-event name="h"/>',
            *map(event, "abc", (0.1, 0.2, 0.3)),
        ),
    )
    for plant in both_ways(path):
        assert plant.sequences("I") == pytest.approx({"early": 0.1, "late": 0.9 * (1 - 0.8 * 0.7)})
        assert plant.sequences("J") == pytest.approx(
            {"early": 0.1, "late": 0.5 * 0.9 * (0.2 + 0.3)}
        )
        with pytest.raises(tn.ModelError, match="initiating_event="):
            plant.sequences()


END = '<sequence name="S"/>', '<define-sequence name="S"/>'
YEARLY = f'<define-parameter name="p" unit="years-1">{floats(1)}</define-parameter>'
IN_FIT, UNITLESS = YEARLY.replace("years-1", "fit"), YEARLY.replace(' unit="years-1"', "")
P = '<parameter name="p"/>'
ALIAS = (
    '<parameter name="q"/>',
    '<define-parameter name="q"><parameter name="p"/></define-parameter>',
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (tree(gate("top", ref("pump"))), "'pump' is not defined"),
        (tree(gate("a", ref("b")), gate("b", f"<not>{ref('a')}</not>")), "a -> b -> a"),
        (tree('<define-parameter name="p"><parameter name="p"/></define-parameter>'), "p -> p"),
        (tree(gate("top", '<gate name="e"/>'), event("e", 0.1)), "used as a gate"),
        (tree(gate("top", "<inhibit/>")), "<inhibit> is not supported"),
        (tree(gate("top", "<and/>")), "cannot have 0 arguments"),
        (tree(gate("top", f'<atleast min="-1">{ref("top")}</atleast>')), "whole number"),
        (tree(gate("top", "<not>" * 400 + "</not>" * 400)), "nested over"),
        (only('<extern-function name="f"/>'), "<extern-function> is not supported"),
        (only(floats("1,5")), "'1,5' is not a number"),
        (only(""), "no probability"),
        (only(floats(2)), "from 0 to 1"),
        (only(f'<exponential><parameter name="p"/>{TIME}</exponential>') + YEARLY, "in hours"),
        (only(f"<exponential>{ALIAS[0]}{TIME}</exponential>") + ALIAS[1] + YEARLY, "in hours"),
        (only(f"<exponential><mul>{P}{floats(2)}</mul>{TIME}</exponential>") + YEARLY, "in hours"),
        (only(f"<exponential><add>{P}{P}</add>{TIME}</exponential>") + YEARLY, "in hours"),
        (only(f"<exponential>{P}{floats(9)}</exponential>") + IN_FIT, "in hours"),
        (only('<parameter name="p" unit="years"/>') + UNITLESS, "convert this number from years"),
        (only('<float value="0.1" unit="fit"/>'), "convert this number from fit"),
        (tree('<define-house-event name="h" value="true"/>'), "as <constant"),
        (tree('<define-house-event name="h">true</define-house-event>'), "as <constant"),
        (only(0.1) + tree(gate("g", f'<atleast min="2">{ref("e")}</atleast>')), "only 1 inputs"),
        (only(0.1) + tree(gate("g", f'<atleast min="1" max="1">{ref("e")}</atleast>')), "no max"),
        ("<define-substitution/>", "<define-substitution> is not supported"),
        ('<define-alignment name="a"/>', "<define-alignment> is not supported"),
        ('<include file="../other.xml"/>', "in or below"),
        (event_tree("T", '<set-parameter name="p"/>' + END[0], END[1]), "<set-parameter> is not"),
        (event_tree("T", fork("G", on=END[0]), END[1]), "'G' is not defined in this tree"),
        (
            event_tree(
                "T", END[0], '<define-sequence name="S"><event-tree name="T"/></define-sequence>'
            ),
            "cycle",
        ),
    ],
)
def test_a_fault_has_its_file_and_line(save, text, cause):
    with pytest.raises(tn.FormatError, match=rf"model\.xml:3: .*{cause}"):
        rel.read(save("", text)).probability()


@pytest.mark.parametrize(
    "rate",
    [f"<div>{P}{floats(8760)}</div>", f"<div><div>{P}{floats(24)}</div>{floats(365)}</div>"],
)
def test_a_yearly_rate_may_be_converted_in_the_file(save, rate):
    plant = rel.read(save(only(f"<exponential>{rate}{TIME}</exponential>") + YEARLY))
    assert plant.probability() == pytest.approx(0.632120558829)


@pytest.mark.parametrize("folder", ["examples", "aralia", "pwr"])
def test_published_answers(data, folder, tmp_path):
    answers = json.loads(
        gzip.decompress((data / "fault-trees" / folder / "answers.json.gz").read_bytes())
    )
    digits = {"rel": 6e-6, "abs": 0}
    for name, answer in answers.items():
        plant = rel.read(*(data / "fault-trees" / folder).glob(f"{name}.xml*"))
        if folder != "aralia":
            plant.write(tmp_path / "copy.xml")
            plant = rel.read(tmp_path / "copy.xml")
        if "tops" not in answer:
            assert plant.sequences() == pytest.approx(answer.get("sequences", answer), **digits)
        for top, known in answer.get("tops", {}).items():
            assert plant.probability(top) == pytest.approx(known["probability"], **digits)
            sets = plant.cut_sets(top)
            assert sets.count == known["cut_sets"]
            if "birnbaum" in known:
                assert sets.by_order == {
                    k: n for k, n in enumerate(known["cut_sets_by_order"], 1) if n
                }
                found = plant.importance(top).birnbaum[[*known["birnbaum"]]]
                assert found.to_dict() == pytest.approx(known["birnbaum"], **digits)


def test_plain_queries_on_a_tree_that_needs_a_diagram(data):
    plant = rel.read(data / "fault-trees/aralia/edf9203.xml.gz")
    net, importance = plant.network(), plant.importance()
    posterior = net.infer({"r1": 1}, plant.basic_events)
    assert math.exp(posterior.log_evidence) == pytest.approx(0.599589)
    assert [posterior[name][1] for name in importance.index] == pytest.approx(
        [*importance.fussell_vesely]
    )
    assert net.gradient(of=("r1", 1)).value == pytest.approx(0.599589)
