"""What makes a weld unsound, whether or not a study limits it."""

from collections.abc import Collection, Iterator, Mapping

from fusionline.domains.welding.job import Job
from fusionline.physics.steel.weldability import OutOfRange
from fusionline.physics.weld.joint import WIDEST_OPEN_GAP_MM, Joint
from fusionline.physics.weld.procedure import Procedure
from fusionline.physics.weld.schedule import is_pass_key, split_key
from fusionline.search.goals import Limit
from fusionline.study.solver import Review

LIMITS = {
    "fusion_margin_mm": Limit(min=0),
    "burn_through_margin_mm": Limit(min=0),
    "process_load": Limit(max=1),
}
# Assumed: about what a tenth less or more heat takes away.
ROOM = {"fusion_margin_mm": Limit(min=0.5), "burn_through_margin_mm": Limit(min=1)}
# The tolerances then do that, and this is left for what conduction cannot know of a fusion line.
ROOM_BEYOND_TOLERANCES = {"fusion_margin_mm": Limit(min=0.2)}
HEAT_SETTINGS = ("heat_input_J_mm", "heat_input_factor", "current_A", "voltage_V", "speed_mm_s")
# Assumed. Surface tension holds up a pool about π capillary lengths wide, which is 15 mm for steel at 1.6 N/m.
WIDEST_HANGING_POOL_MM = 15.0
BACKING_STRIP_MM = 25.0
USUALLY_BACKED = ("GMAW", "FCAW", "SAW")
SLOW_GTAW = " The model errs wide for slow GTAW: if a macrograph shows less, calibrate, or limit root_width_mm."
AIR_HARDENING_CR, MISMATCHED_CR = 1.5, 1.5  # wt%
WIDEST_WEAVE = 1.5  # assumed: a layer's width over that of the arc's own bead
WARM_INTERPASS_K = 25  # above the preheat


def default_limits(own: Mapping[str, Limit], straying: Collection[str] | None) -> dict[str, Limit]:
    """A user who caps the root's width has said what burn-through is."""
    limits = LIMITS
    if straying is not None:
        limits = LIMITS | (ROOM_BEYOND_TOLERANCES if any(map(_moves_heat, straying)) else ROOM)
    has_own_root = "root_width_mm" in own and own["root_width_mm"].max is not None
    return {name: limit for name, limit in limits.items() if not (has_own_root and name == "burn_through_margin_mm")}


def _moves_heat(variable: str) -> bool:
    return is_pass_key(variable) and split_key(variable)[1] in HEAT_SETTINGS


def widest_open_root_mm(joint: Joint) -> float:
    """Thin sheet sags sooner."""
    return min(WIDEST_HANGING_POOL_MM, 4 + 3 * joint.thickness_mm)


def widest_root_mm(procedure: Procedure) -> float:
    """Of the pool on the underside. Where the study is silent on backing, the root's process and gap decide."""
    joint, open_mm = procedure.joint, widest_open_root_mm(procedure.joint)
    is_usually_backed = procedure.planned[0].arc.process.name in USUALLY_BACKED or joint.gap_mm > WIDEST_OPEN_GAP_MM
    may_be_backed = is_usually_backed and joint.groove != "none" if joint.backing is None else joint.backing
    if not may_be_backed:
        return open_mm
    return max(open_mm, joint.gap_mm + min(BACKING_STRIP_MM - 2, 2 * joint.thickness_mm + 2))


def needs_backing(joint: Joint, root_width_mm: float) -> bool:
    return bool(joint.backing) or joint.gap_mm > WIDEST_OPEN_GAP_MM or root_width_mm > widest_open_root_mm(joint)


def review(job: Job, outputs: Mapping[str, float]) -> Review:
    return Review(list(_faults(job, outputs)), list(_cautions(job, outputs)))


def _faults(job: Job, outputs: Mapping[str, float]) -> Iterator[str]:
    is_unfused = outputs.get("fusion_margin_mm", 0) < 0
    if is_unfused and job.procedure.flat_levels_mm:
        widest = max(job.procedure.beads, key=lambda bead: bead.span_mm / bead.planned.arc.width_mm)
        if widest.span_mm > widest.planned.arc.width_mm:
            yield _too_wide(widest.span_mm, widest.planned.arc.width_mm)
    if is_unfused:
        yield "This weld does not melt the whole groove, so it is not sound."
    if outputs.get("burn_through_margin_mm", 0) < 0:
        widest_mm = widest_root_mm(job.procedure)
        yield (
            f"This weld burns through: its pool is {widest_mm - outputs['burn_through_margin_mm']:.0f} mm wide on the "
            f"underside, where {widest_mm:.0f} mm can be held. Give the first passes less heat."
        ) + (SLOW_GTAW if job.procedure.planned[0].arc.process.name == "GTAW" else "")
    if job.process_load > 1:
        yield f"This weld cannot be made: {job.overload}."


def _too_wide(layer_mm: float, bead_mm: float) -> str:
    return (
        f"One bead cannot fill a {layer_mm:.0f} mm layer: this arc's bead is about {bead_mm:.0f} mm wide. "
        'Set beads = "auto", for several beads in a layer.'
    )


def _cracking_cautions(job: Job, outputs: Mapping[str, float]) -> Iterator[str]:
    if not (job.parent and job.filler):
        return
    if outputs.get("preheat_margin_C", 0) < 0:
        yield (
            f"It is {-outputs['preheat_margin_C']:.0f} K too cold for EN 1011-2, which asks for a preheat of "
            f"{outputs['preheat_needed_C']:.0f} °C against hydrogen cracking."
        )
    if job.parent.Cr <= AIR_HARDENING_CR:
        try:
            job.preheats_needed_C()
        except OutOfRange as error:
            yield f"Hydrogen cracking is not assessed: {error}."
    elif not job.pwht and "haz_hardness_HV" in outputs:
        yield f"No PWHT is given, so the HAZ stays at {outputs['haz_hardness_HV']:.0f} HV. This steel needs one."
    if abs(job.parent.Cr - job.filler.Cr) > MISMATCHED_CR:
        yield (
            f"The parent has {job.parent.Cr:g} % Cr and the filler {job.filler.Cr:g} %. Check the card, or give "
            "filler_Cr_wt_pct and the rest."
        )


def _cautions(job: Job, outputs: Mapping[str, float]) -> Iterator[str]:
    procedure, joint = job.procedure, job.procedure.joint
    yield from _cracking_cautions(job, outputs)
    is_held = outputs.get("burn_through_margin_mm", -1) >= 0
    if is_held and not joint.backing and needs_backing(joint, outputs.get("root_width_mm", 0)):
        yield (
            f"The root needs backing: its pool is {outputs['root_width_mm']:.0f} mm wide. If it must be welded open, "
            "set backing = false."
        )
    if outputs.get("fusion_margin_mm", -1) >= 0 and procedure.flat_levels_mm:
        widest = max(procedure.beads, key=lambda bead: bead.span_mm / bead.planned.arc.width_mm)
        if widest.span_mm > WIDEST_WEAVE * widest.planned.arc.width_mm:
            yield _too_wide(widest.span_mm, widest.planned.arc.width_mm)
    preheat_C, interpass_C = procedure.start_C(1), procedure.start_C(2)
    if len(procedure.planned) > 1 and interpass_C > preheat_C + WARM_INTERPASS_K:
        yield (
            f"Every later pass is taken to start at {interpass_C:.0f} °C. If that is only a maximum, a pass at the "
            f"preheat of {preheat_C:.0f} °C cools faster and is harder: try it without interpass_C."
        )
