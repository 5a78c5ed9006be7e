"""Stored runs are found by a simulator's version, so an edit that changes a result must raise that version.

When a test here fails, raise the version in the source, and then pin the new results under it.
"""

import pytest

import fusionline as fl
from fusionline.study.simulators import SIMULATORS, load_simulator

# The template, what is changed in it, and the results.
PINNED = {
    "weld 2": [
        ("weld-creep", {}, {"fusion_margin_mm": 0.636526, "cap_width_mm": 8.44279, "t85_s": 44.487}),
        (
            "pipe-weld",
            {},
            {
                "fusion_margin_mm": 1.22041,
                "root_width_mm": 8.612,
                "haz_hardness_HV": 218.06,
                "soft_zone_length_mm": 28.7355,
            },
        ),
        (
            "plate-weld",
            {},
            {
                "fusion_margin_mm": 1.10709,
                "visible_haz_width_mm": 2.84043,
                "haz_hardness_HV": 348.347,
                "preheat_needed_C": 85.6949,
            },
        ),
    ],
    "creep 2": [("weld-creep", {}, {"life_h": 228.569}), ("pipe-weld", {}, {"life_h": 108.409})],
    "oxide 1": [("am-strength", {}, {"oxide_radius_nm": 123.598, "oxide_fraction": 8.30572e-4})],
    "eta 1": [("am-strength", {}, {"eta_radius_nm": 5.34462, "eta_strengthening_MPa": 1079.28})],
    "strength 1": [("am-strength", {}, {"yield_MPa": 1659.42, "grain_size_um": 30.0427})],
}


@pytest.mark.parametrize("name", SIMULATORS)
def test_a_simulator_gives_the_results_of_its_version(name, tmp_path):
    for template, changes, pinned in PINNED[load_simulator(name, tmp_path).version]:
        outputs = fl.simulate(fl.new(template, tmp_path / template), changes).outputs
        assert {name: outputs[name] for name in pinned} == pytest.approx(pinned, rel=1e-4)
