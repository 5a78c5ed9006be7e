"""Everything that a report shows of one weld."""

from fusionline.domains.welding.drift import drift_cautions, drifted_runs
from fusionline.domains.welding.report.hardness import hardness_section
from fusionline.domains.welding.report.passes import passes_section
from fusionline.domains.welding.report.procedure import procedure_section
from fusionline.domains.welding.report.section import macrograph
from fusionline.domains.welding.view import WeldView
from fusionline.report.caveats import CREEP_ASSUMPTIONS, NOT_A_DESIGN_LIFE, rests_on
from fusionline.report.illustration import Illustration
from fusionline.report.page import Block
from fusionline.study.runner import ChainRun, Runner

KEY_OUTPUTS = ("life_h", "fusion_margin_mm", "bead_count", "haz_hardness_HV", "preheat_needed_C", "t85_min_s")
HEAT_ASSUMPTIONS = (
    "Heat flows only in the cross-section, in the flat position, and each pass starts at a uniform preheat or "
    "interpass temperature.",
    "Conduction places a fusion line only to some tenths of a millimetre. Check it against a macrograph before you "
    "rely on it, and calibrate.",
)
FLAT_ASSUMPTION = "Each layer is one flat bead, and the arc is Goldak's double ellipsoid with assumed sizes."
BEAD_ASSUMPTION = (
    "Beads lie side by side in level layers. Their source is fitted to beads on plate by GMAW and FCAW, and is not "
    "checked against measurements for other processes or in a groove."
)
HARDNESS_ASSUMPTION = (
    "Hardness follows from formulas that are good to about 35 HV on furnace-treated steel. They are not checked on a "
    "real HAZ. The weld metal is taken as undiluted filler, and the parent is never softened."
)


def illustrate_weld(runner: Runner, chain: ChainRun, view: WeldView) -> Illustration:
    study, is_flat = runner.study, bool(view.job.procedure.flat_levels_mm)
    drifted = drifted_runs(runner, chain)
    biased = study.calibration.outputs if study.calibration else ()
    widths_mm = {face: chain.outputs[f"{face}_width_mm"] for face in ("cap", "root") if f"{face}_width_mm" in biased}
    lead: list[Block] = [NOT_A_DESIGN_LIFE] if view.creep else []
    sections = [hardness_section(view, view.hardness, chain.outputs)] if view.hardness else []
    assumptions = [*HEAT_ASSUMPTIONS, FLAT_ASSUMPTION if is_flat else BEAD_ASSUMPTION]
    assumptions += [HARDNESS_ASSUMPTION] if view.hardness else []
    assumptions += CREEP_ASSUMPTIONS if view.creep else []
    return Illustration(
        KEY_OUTPUTS,
        [*lead, macrograph(view, widths_mm)],
        [procedure_section(study, view, chain, drifted), *sections, passes_section(view)],
        [rests_on(assumptions, view.cards)],
        [*drift_cautions(drifted), *_mixed_cards(view)],
        follows_paper=is_flat and view.creep is not None,
    )


def _mixed_cards(view: WeldView) -> list[str]:
    """Only of cards that say what steel they are: a fitted one has no analysis."""
    names = dict.fromkeys(card.name for card in view.cards if card.steel)
    return [f"The weld and the creep test are of different steels: {' and '.join(names)}."] if len(names) > 1 else []
