"""Fits to synthetic tests from a known curve, and to public ones."""

import numpy as np
import pandas as pd
import pytest

import fusionline as fl

pytestmark = pytest.mark.filterwarnings("ignore::fusionline.InputWarning")


def true_life_h(kelvin, stress_MPa):
    log_stress = np.log10(stress_MPa)
    return 10 ** ((22_000 + 3000 * log_stress - 1900 * log_stress**2) / kelvin - 20)


def synthetic(count=300, seed=0):
    rng = np.random.default_rng(seed)
    kelvin, stress_MPa = rng.choice([823.0, 873, 923], count), np.geomspace(50, 250, count)
    life_h = true_life_h(kelvin, stress_MPa) * 10 ** rng.normal(0, 0.15, count)
    return pd.DataFrame({"temperature_K": kelvin, "stress_MPa": stress_MPa, "rupture_time_h": life_h})


@pytest.fixture
def fit(tmp_path):
    return lambda table, **options: fl.material_fit(table, out=tmp_path / "steel.toml", overwrite=True, **options)


def test_a_bent_curve_its_scatter_and_its_lower_bound_are_recovered(fit):
    result, fresh = fit(synthetic()), synthetic(4000, seed=1)
    curve = fl.material_show(result.path).creep.base.rupture
    assert (len(curve.coefficients), curve.constant) == (3, pytest.approx(20, abs=1))
    assert curve.scatter_decades == pytest.approx(0.15, rel=0.1)
    bound_h = curve.lower_bound_factor * curve.life_h(fresh.temperature_K, fresh.stress_MPa)
    assert (fresh.rupture_time_h > bound_h).mean() == pytest.approx(0.95, abs=0.02)
    assert result.zones["base"].extrapolation.median_ratio == pytest.approx(1, abs=0.3)
    assert result.card.creep.haz.rupture.basis == result.card.thermal.ac1_C.basis == "assumed"


def test_unbroken_tests_count_as_lower_bounds(fit, tmp_path):
    tests = synthetic()
    stopped = tests.rupture_time_h > 20_000
    cut = tests.assign(rupture_time_h=tests.rupture_time_h.clip(upper=20_000))
    cut.assign(rupture_time_h=cut.rupture_time_h.where(~stopped, ">20000")).to_csv(tmp_path / "marked.csv", index=False)

    def error(table):
        return fit(table).card.creep.base.rupture.life_h(823, 90) / true_life_h(823, 90)

    assert stopped.mean() > 0.1
    assert error(cut.assign(broken="yes")) < 0.6
    with pytest.raises(fl.InputError, match="may have been stopped"):
        error(cut)
    assert error(cut.assign(Broken=np.where(stopped, "No", "Yes"))) == pytest.approx(1, abs=0.15)
    assert error(cut.assign(Result=np.where(stopped, "Stopped", "Ruptured"))) == pytest.approx(1, abs=0.15)
    assert error(tmp_path / "marked.csv") == pytest.approx(error(cut.assign(unbroken=stopped)))


def test_both_zones_with_creep_rates_in_other_units(fit, bent_outline):
    base, haz = synthetic(), synthetic(seed=2)
    tests = pd.concat(
        [base.assign(Location="Base metal"), haz.assign(Location="HAZ", rupture_time_h=haz.rupture_time_h / 5)]
    )
    rate_per_h = np.where(tests.Location == "HAZ", 5, 1) * 1e-5 * (tests.stress_MPa / 100) ** 6
    tests["Minimum creep rate (%/h)"] = 100 * rate_per_h * np.exp(50_000 * (1 / 873 - 1 / tests.temperature_K))
    tests["Temp. [°C]"] = tests.pop("temperature_K") - 273.15
    result = fit(tests)
    law = result.card.creep.haz.law(873, 0.3)
    assert (law.exponent, law.coefficient * 100**6) == pytest.approx((6, 5e-5))
    assert result.cautions == []
    joint = fl.creep_life(bent_outline, result.path, temperature_K=873, stress_MPa=100)
    assert joint.base_life_h / joint.haz_life_h == pytest.approx(5, rel=0.15)
    assert joint.lower_bound_life_h < joint.life_h < joint.base_life_h


def test_a_few_tests_at_one_temperature_give_a_straight_line_for_that_temperature_only(fit, bent_outline):
    card = fit(pd.DataFrame({"T (°C)": 600, "stress": [80, 100, 120, 140], "life": [9000, 2100, 580, 230]})).card
    assert card.creep.base.rupture.life_h(873.15, 100) == pytest.approx(2050, rel=0.05)
    card.require_in_range(873, 100)
    with pytest.raises(fl.InputError, match="temperature_K is 850"):
        card.require_in_range(850, 100)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tests: tests.head(3), "needs 4 broken tests"),
        (lambda tests: tests.assign(stress_MPa=300 - tests.stress_MPa), "does not fall"),
        (lambda tests: tests.assign(rupture_time_h=-1), "row 1: 'rupture_time_h' must be above zero"),
        (lambda tests: tests.drop(columns="stress_MPa"), "no column 'stress_MPa'"),
        (lambda tests: tests.rename(columns={"stress_MPa": "stress (psi)"}), "is in psi"),
        (lambda tests: tests.drop(columns="temperature_K").assign(temperature=700), "may be in K or in °C"),
        (lambda tests: tests.assign(zone="weld"), "holds 'weld'"),
        (lambda tests: tests.assign(rate=1e-5), "'rate' has no unit"),
    ],
)
def test_tables_that_give_no_curve_name_the_cause(fit, change, message):
    with pytest.raises(fl.InputError, match=message):
        fit(change(synthetic()))


def test_the_command_writes_a_report_and_spares_an_edited_card(command, open_report, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    synthetic().to_csv("tests.csv", index=False)
    result = command.json("material", "fit", "tests.csv")
    assert "lower bound" in open_report(result["report"]).inner_text("body")
    with (tmp_path / result["card"]).open("a") as file:
        file.write("# checked")
    assert "may hold your edits" in command("material", "fit", "tests.csv").stderr


@pytest.mark.parametrize(
    ("rows", "stress_MPa"),
    [
        ("1.9 <= Cr <= 2.6 and 0.85 <= Mo <= 1.15 and V < 0.05 and W < 0.1", 41),
        ("8 <= Cr <= 9.5 and 0.85 <= Mo <= 1.1 and 0.17 <= V <= 0.26 and 0.05 <= Nb <= 0.11 and W < 0.1", 140),
    ],
)
def test_public_tests_are_met_at_service_stress(fit, public_data, rows, stress_MPa):
    tests = fl.read_table(public_data / "creep" / "map_creep_rupture.csv").query(rows)
    card = fit(tests).card
    measured_h = tests.query(f"Temperature == 873 and Stress == {stress_MPa}").life.median()
    assert 0.5 < card.creep.base.rupture.life_h(873, stress_MPa) / measured_h < 2
    with pytest.raises(fl.InputError, match="would outlast"):
        card.require_in_range(773, 60)
