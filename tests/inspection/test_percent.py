"""Per cent is never compared with fractions."""

import pandas as pd
import pytest

import fusionline as fl

LOSSES = [22, 25, 71, 19, 28, 24]


@pytest.fixture
def pits(write):
    def pits_(spelling="{}%".format, name="pits.csv"):
        rows = "".join(f"P{at},{spelling(loss)},{2 + at / 10},10\n" for at, loss in enumerate(LOSSES))
        return write(name, "pit,loss,depth_mm,wall_mm\n" + rows)

    return pits_


def rejected(table, limits):
    return fl.inspect(table, limits=limits).records.query("verdict == 'reject'").pit.tolist()


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ('column = "loss"\nmax = 50', ["P2"]),
        ('column = "loss"\nmax = "50%"', ["P2"]),
        ('column = "loss"\nmin = "0.2%"', []),
        ('column = "depth_mm"\nmax = "loss / 100 * wall_mm"', ["P3", "P5"]),
        ('column = "depth_mm"\nmax = 1\nwhen = "loss > 50 and depth_mm > 0.5"', ["P2"]),
    ],
)
def test_limits_in_per_cent(pits, write, rule, expected):
    assert rejected(pits(), write("limits.toml", f"[[limits]]\n{rule}")) == expected


@pytest.mark.parametrize(
    "rule",
    [
        'column = "loss"\nmin = 0.2',
        'column = "loss"\nmax = 0.5',
        'column = "depth_mm"\nmax = "loss * wall_mm"',
        'column = "depth_mm"\nmax = 1\nwhen = "`loss` < 0.5 and wall_mm > 5"',
    ],
)
def test_limits_in_fractions_are_refused(pits, write, rule):
    with pytest.raises(fl.InputError, match=r"'loss' is in per cent.*fraction"):
        rejected(pits(), write("limits.toml", f"[[limits]]\n{rule}"))


@pytest.mark.parametrize("other_rule", ["", "depth_mm,9\n"])
def test_a_table_of_limits_in_per_cent(pits, write, other_rule):
    limits = write("limits.csv", "column,max\nloss,50%\n" + other_rule)
    assert rejected(pits(), limits) == ["P2"]
    with pytest.raises(fl.InputError, match="seems to hold fractions"):
        rejected(pits(lambda loss: loss / 100), limits)


def test_a_reference_in_fractions_is_refused(pits):
    with pytest.raises(fl.InputError, match="Show both in per cent"):
        fl.inspect(pits(), reference=pits(lambda loss: loss / 100, "sound.csv"))


def test_a_model_of_fractions_is_refused(pits, tmp_path):
    fractions = pd.DataFrame({"loss": [loss / 100 for loss in LOSSES], "life": [100 - loss for loss in LOSSES]})
    fractions.to_csv(tmp_path / "old.csv", index=False)
    fl.emulate(tmp_path / "old.csv", target="life", out=tmp_path / "old.model.json")
    with pytest.raises(fl.InputError, match="the model seems to expect fractions"):
        fl.predict(tmp_path / "old.model.json", pits())


def test_a_study_of_fractions_is_refused(toy_study, write):
    with pytest.raises(fl.InputError, match="the study seems to expect fractions"):
        fl.simulate_table(toy_study, write("runs.csv", "a,b\n50%,0.2\n70%,0.3\n"))


def test_a_fraction_of_an_inch_is_a_number_and_a_name(write):
    table = write("t.csv", "pit,rod,cut_in\nP1,1/8,1/64\nP2,3/32,1/16\nP3,1/8,1/16\n")
    limits = write("limits.toml", """[[limits]]\ncolumn = "cut_in"\nmax = "1/32"\nwhen = "rod == '1/8'"\n""")
    assert rejected(table, limits) == ["P3"]
