"""A quick sample of what `python -m benchmarks robustness validation` does in full."""

import pytest

import fusionline as fl
from benchmarks.bench_robustness import bead_outcome, flat_outcome
from benchmarks.common import TEST
from benchmarks.random_welds import random_beads, random_procedure
from fusionline.physics.weld.simulation import simulate_weld


def test_random_welds_get_a_life_or_a_refusal():
    outcomes = [flat_outcome(seed) for seed in range(30)]
    assert [result for fused, result in outcomes if fused].count("a life") == sum(fused for fused, _ in outcomes) > 15


def test_random_beads_get_a_life_if_they_are_sound():
    thin = [seed for seed in range(100) if random_beads(seed)["thickness_mm"] < 12][:30]
    results = [result for is_sound, result in map(bead_outcome, thin) if is_sound]
    assert results.count("a life") == len(results) > 8


def test_a_bead_larger_than_a_tubes_bore_is_only_unsound():
    assert random_beads(230)["outside_diameter_mm"] < 10
    assert not bead_outcome(230)[0]


def test_the_default_life_is_within_5_percent_of_a_finer_one_on_20_outlines(card):
    procedures = (each for each in map(random_procedure, range(1000, 2000)) if 3 < each.joint.thickness_mm < 8)
    welds = (simulate_weld(each, card.thermal) for each in procedures)
    fused = (weld for weld in welds if weld.fusion_margin_mm >= 0)
    for _ in range(20):
        outline = next(fused).soft_zone()
        default, finer = (fl.creep_life(outline, **TEST, refinement=each).life_h for each in (1, 1.4))
        assert default == pytest.approx(finer, rel=0.05)
