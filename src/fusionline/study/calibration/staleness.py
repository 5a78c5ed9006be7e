"""Whether a calibration still describes its study, after an edit or an upgrade."""

from typing import TYPE_CHECKING, Any

from fusionline.core.errors import InputError
from fusionline.study.calibration.saved import ENDING, Calibration, Results
from fusionline.study.execution.watch import current_stages
from fusionline.study.runner import Runner, open_runner

if TYPE_CHECKING:
    from fusionline.study.study import Study

# A result counts as the same if it has moved by so little of the measurements' scatter that they could not show it.
UNSEEN_SHARE_OF_SCATTER = 0.2
ROUNDING = 1e-9


class StaleCalibration(InputError):
    """No number may be given: neither the calibrated nor the plain one is what the user expects."""


def require_current(study: "Study", calibration: Calibration) -> None:
    """If a calibrated stage has changed, it is run again at the measured points. `study` is uncalibrated."""
    changed = calibration.changed_stage(current_stages(study))
    if changed and (difference := _changed_inputs(study, calibration) or _changed_result(study, calibration)):
        raise StaleCalibration(
            f"{study.beside(ENDING)} is stale: stage '{changed}' has changed (its settings, inputs, cards or solver), "
            f"and {difference}. Calibrate again to {calibration.table}, or delete the file to go on uncalibrated."
        )


def _changed_inputs(study: "Study", calibration: Calibration) -> str | None:
    settings = {name: value for stage in study.stages for name, value in stage.settings.items()}
    for name in calibration.constants:
        if name in study.file.variables or name not in study.settable:
            return f"{name} is no longer one of its constants"
    for name, variable in calibration.inputs.items():
        if name in settings and settings[name] != variable.nominal_value:
            return f"the bias was fitted about {name} = {variable.nominal_value}"
    return None


def _changed_result(study: "Study", calibration: Calibration) -> str | None:
    points = [{**study.nominal, **point, **calibration.constants} for point in calibration.points]
    with open_runner(study) as runner:
        earlier = [calibration.simulated]
        if not calibration.simulated:
            earlier = _stored_results(runner, points, calibration.outputs)
        # Before anything runs, or the next check would compare the new results with themselves.
        for name, values in earlier[0].items():
            if all(value is None for value in values):
                return f"the {name} that it gave then is no longer stored"
        chains = runner.run(points, study.stages_for(calibration.outputs), remember=False)
    for results in earlier:
        for name, saved in calibration.biases.items():
            for before, chain in zip(results[name], chains, strict=True):
                now = chain.outputs.get(name)
                if before is None:
                    continue
                if now is None:
                    return f"it no longer gives {name} at every measured point"
                if abs(now - before) > UNSEEN_SHARE_OF_SCATTER * saved.scatter_sd + ROUNDING * abs(before):
                    return f"its {name} at a measured point went from {before:.5g} to {now:.5g}"
    return None


def _stored_results(runner: Runner, points: list[dict[str, Any]], outputs: tuple[str, ...]) -> list[Results]:
    """A file of version 1 lacks its results, but the run store has them. Its first and its last must both agree."""
    return [
        {name: [chain.outputs.get(name) for chain in chains] for name in outputs}
        for chains in (runner.as_stored(points, oldest=True), runner.as_stored(points))
    ]
