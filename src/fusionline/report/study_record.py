"""A study's inputs, for the foot of a report."""

from fusionline.report.page import Grid
from fusionline.study.study import Study


def settings_grid(study: Study) -> Grid:
    rows = [("variable", name, str(variable)) for name, variable in study.file.variables.items()]
    rows += [
        (f"stage '{stage.name}'", name, str(value)) for stage in study.stages for name, value in stage.settings.items()
    ]
    rows += [("constraint", "", text) for text in study.file.constraints]
    rows += [
        ("limit" if name in study.file.limits else "the solver's limit", name, str(limit))
        for name, limit in study.limits.items()
    ]
    caption = "Variables, settings and limits"
    if calibration := study.calibration:
        caption += f". The study is calibrated to {calibration.rows} rows of {calibration.table}"
        rows += [("calibrated constant", name, str(value)) for name, value in calibration.constants.items()]
        rows += [("calibrated output", name, "includes the fitted bias") for name in calibration.outputs]
    return Grid(caption, ("", "name", "value"), rows)
