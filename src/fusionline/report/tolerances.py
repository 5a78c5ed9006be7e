"""What runs at the ends of the tolerances gave."""

from fusionline.core.words import label
from fusionline.report.page import Grid
from fusionline.study.study import Study
from fusionline.study.tolerance_check import ToleranceCheck


def tolerance_grid(study: Study, check: ToleranceCheck) -> Grid:
    outputs = check.runs[0].outputs
    rows = [
        (label(name), str(limit), *(round(value, 3) for value in (outputs[name], *check.span(name))))
        for name, limit in study.limits_to_recommend.items()
        if name in outputs
    ]
    caption = f"Checked by {len(check.runs)} runs: at this point, and at the ends and worst corners of its tolerances"
    return Grid(caption, ("output", "limit", "as aimed", "lowest", "highest"), rows)
