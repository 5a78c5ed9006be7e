"""A thousand random procedures of each kind: none may crash, and nearly all the sound ones should get a life."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

import fusionline as fl
from benchmarks.common import TEST, on_all_cores, print_table, timed
from benchmarks.random_welds import random_beads, random_procedure
from fusionline.domains.welding.creep_stage import CreepSimulator
from fusionline.domains.welding.soundness import LIMITS
from fusionline.domains.welding.weld_stage import WeldSimulator
from fusionline.physics.weld.simulation import simulate_weld

WELDS = 1000
CARD = fl.material_show("2.25Cr-1Mo")


def _refusal(reason):
    return "refused: " + re.sub(r" (at|near) y.*|\. .*", "", str(reason))


def _life(life_h):
    return "a life" if 0 < life_h < np.inf else "CRASH: no finite life"


def flat_outcome(seed):
    """Whether the weld fused, and what came of it. An unfused weld's outline is checked, but not tested."""
    is_fused = False
    try:
        weld = simulate_weld(random_procedure(seed), CARD.thermal)
        is_fused, outline = weld.fusion_margin_mm >= 0, weld.soft_zone()
        return is_fused, _life(fl.creep_life(outline, CARD, **TEST).life_h) if is_fused else "an outline"
    except fl.InputError as error:
        return is_fused, _refusal(error)


def bead_outcome(seed):
    """Whether the weld is sound, and what came of it, through both stages."""
    is_sound = False
    try:
        run = WeldSimulator(Path())(random_beads(seed) | {"material": CARD})
        is_sound = all(limit.allows(run.outputs[name]) for name, limit in LIMITS.items())
        if is_sound and "haz_hardness_HV" not in run.outputs:
            return is_sound, "CRASH: no hardness"
        if not run.artefacts:
            return is_sound, _refusal(run.not_assessed["soft_zone"])
        if not is_sound:
            return is_sound, "an outline"
        return is_sound, _life(CreepSimulator(Path())(run.artefacts | TEST | {"material": CARD}).outputs["life_h"])
    except fl.InputError as error:
        return is_sound, _refusal(error)


def _guarded(job):
    outcome, seed = job
    try:
        return timed(lambda: outcome(seed))
    except Exception as error:
        return (False, f"CRASH at seed {seed}: {error!r}"), 0


def main():
    for outcome, kinds in (
        (bead_outcome, ("unsound beads", "sound beads")),
        (flat_outcome, ("unfused layers", "fused layers")),
    ):
        outcomes, seconds = zip(*on_all_cores(_guarded, [(outcome, seed) for seed in range(WELDS)]), strict=True)
        rows = [(kinds[int(is_sound)], result, count) for (is_sound, result), count in Counter(outcomes).items()]
        print_table(("weld", "outcome", "count"), sorted(rows, key=lambda row: (row[0], -row[2])))
        print(
            f"Seconds a weld: median {np.median(seconds):.2f}, longest {max(seconds):.0f} (seed {np.argmax(seconds)})\n"
        )
