import meshio
import numpy as np
import pandas as pd
import pytest

import fusionline as fl
from benchmarks import calculix as peer
from benchmarks.common import TEST
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.simulation import simulate_weld


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def life_h(bent_outline):
    return fl.creep_life(bent_outline, **TEST).life_h


def points(outline, every=(1, 1)):
    edges = zip(("inner", "outer"), (outline.inner_mm, outline.outer_mm), every, strict=True)
    return pd.concat(pd.DataFrame({"x_mm": x, "y_mm": outline.y_mm, "edge": name})[::step] for name, x, step in edges)


def test_several_tests_with_a_report_a_deck_and_fields(bent_outline, life_h, command, open_report):
    pd.DataFrame(vars(bent_outline)).to_csv("o.csv", index=False)
    options = ("--stress", 100, "--stress", 80, "--temperature", 873, "--temperature", 850)
    result = command.json("creep", "o.csv", "--traced", "soft-zone", *options, "--deck", "o.inp", "--vtu", "o.vtu")
    lives_h = [test["life_h"] for test in result["tests"]]
    assert result["life_h"] == lives_h[0] == pytest.approx(life_h)
    assert lives_h[0] < lives_h[1] < lives_h[3]
    equal_life_MPa = 100 / result["strength_reduction_factor"]
    assert fl.material_show(*result["cards"]).creep.base.rupture.life_h(873, equal_life_MPa) == pytest.approx(life_h)
    assert "joint, 850 K" in open_report(result["report"]).text_content(".plot .legend")
    assert meshio.read("o.vtu").point_data["damage"].max() == pytest.approx(1)
    assert len(meshio.read("o.inp", "abaqus").cells_dict["hexahedron20"]) > 300


def test_any_order_spacing_and_side_of_the_weld(bent_outline, life_h):
    table = points(bent_outline, every=(2, 1)).sample(frac=1, random_state=0)
    table = table.assign(x_mm=-table.x_mm, y_mm=table.y_mm + 30)
    assert fl.creep(table, traced="soft-zone").life_h == pytest.approx(life_h, rel=0.01)


def test_a_deeper_specimen_constrains_the_soft_zone(bent_outline, life_h):
    assert fl.creep_life(bent_outline, **TEST, depth_mm=1).life_h < 0.7 * life_h


def test_a_macrograph_gives_nearly_the_true_soft_zones_life(card):
    weld = simulate_weld(Procedure.from_values({"heat_input_J_mm": 1700}), card.thermal)
    true = weld.soft_zone()
    table = pd.DataFrame({"y": true.y_mm, "Fusion line (mm)": weld.fusion_line_mm(), "HAZ edge (mm)": true.outer_mm})
    assert fl.creep(table, traced="macrograph").life_h == pytest.approx(fl.creep_life(true, **TEST).life_h, rel=0.15)
    with pytest.raises(fl.InputError, match="Use --traced macrograph"):
        fl.creep(table, traced="soft-zone")


def test_the_user_must_say_what_was_traced(command):
    result = command("creep", "o.csv")
    assert result.exit_code == 2
    assert "say what was traced" in result.stderr


@pytest.mark.parametrize("count", [25, 80, 400, 3000])
def test_an_edge_that_folds_back_is_refused_however_it_was_sampled(count):
    along = np.linspace(0, 1, count) ** 1.1
    y_mm = 8 * along - 1.6 * np.tanh(12 * (along - 0.5))
    inner_mm = 4 + 1.5 * np.tanh(12 * (along - 0.5))
    with pytest.raises(fl.InputError, match="folds back"):
        fl.creep(pd.DataFrame({"y_mm": y_mm, "inner_mm": inner_mm, "outer_mm": inner_mm + 5}), traced="soft-zone")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.query("edge == 'outer' or y_mm < 6"), "inner edge runs only from y = 0 to 5.9"),
        (lambda table: table.drop(columns="edge"), "add a column 'edge'"),
        (lambda table: table.rename(columns={"x_mm": "x (px)"}), "is in px"),
        (lambda table: table.assign(x_mm=table.x_mm - 5), "one side of the weld only"),
    ],
)
def test_a_tracing_that_cannot_be_used_names_the_cause(bent_outline, change, message):
    with pytest.raises(fl.InputError, match=message):
        fl.creep(change(points(bent_outline)), traced="soft-zone")


def test_the_exported_deck_gives_our_life_in_calculix(calculix, bent_outline):
    result = fl.creep_life(bent_outline, **TEST)
    assert peer.life_of_exported_deck_h(result) == pytest.approx(result.life_h, rel=0.05)


def test_a_fold_traced_with_few_points_is_refused():
    inner_mm, y_mm = np.transpose([(4, 0), (4, 3), (4.5, 5), (6, 4), (7, 3.2), (7.5, 5.5), (7.5, 8)])
    with pytest.raises(fl.InputError, match="folds back"):
        fl.creep(pd.DataFrame({"y_mm": y_mm, "inner_mm": inner_mm, "outer_mm": inner_mm + 0.6}), traced="soft-zone")
