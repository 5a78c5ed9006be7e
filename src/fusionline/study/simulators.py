"""The built-in physics, by the names that a study file uses. Each is imported when a study asks for it."""

from pathlib import Path
from pkgutil import resolve_name

from fusionline.study.solver import Solver

SIMULATORS = {
    "weld": "fusionline.domains.welding.weld_stage:WeldSimulator",
    "creep": "fusionline.domains.welding.creep_stage:CreepSimulator",
    "oxide": "fusionline.study.print_simulators:OxideSimulator",
    "ageing": "fusionline.study.print_simulators:AgeingSimulator",
    "strength": "fusionline.study.print_simulators:StrengthSimulator",
}


def load_simulator(name: str, folder: Path) -> Solver:
    """Files that its settings name are relative to `folder`."""
    simulator: Solver = resolve_name(SIMULATORS[name])(folder)
    return simulator
