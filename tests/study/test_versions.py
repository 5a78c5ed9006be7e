"""Stored runs are found by a simulator's version, so an edit that changes a result must raise that version.

When a test here fails, raise the version in the source, and then pin the new results under it.
"""

import pytest

import fusionline as fl
from fusionline.study.simulators import SIMULATORS

# The template, what is changed in it, and the results.
PINNED = {
    "weld 1": [("weld-creep", {}, {"fusion_margin_mm": 0.63603, "cap_width_mm": 8.4428, "t85_s": 44.487})],
    "creep 1": [("weld-creep", {}, {"life_h": 228.854})],
    "oxide 1": [("am-strength", {}, {"oxide_radius_nm": 123.598, "oxide_fraction": 8.30572e-4})],
    "eta 1": [("am-strength", {}, {"eta_radius_nm": 5.34462, "eta_strengthening_MPa": 1079.28})],
    "strength 1": [("am-strength", {}, {"yield_MPa": 1659.42, "grain_size_um": 30.0427})],
}


@pytest.mark.parametrize("name", SIMULATORS)
def test_a_simulator_gives_the_results_of_its_version(name, tmp_path):
    for template, changes, pinned in PINNED[SIMULATORS[name](tmp_path).version]:
        outputs = fl.simulate(fl.new(template, tmp_path / template), changes).outputs
        assert {name: outputs[name] for name in pinned} == pytest.approx(pinned, rel=1e-4)
