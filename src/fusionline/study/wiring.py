"""Join a study file's stages by name, and find what does not join."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from fusionline.core.errors import InputError, did_you_mean
from fusionline.study.command import CommandSolver
from fusionline.study.file import StageTable, StudyFile
from fusionline.study.function import FunctionSolver
from fusionline.study.manual import ManualSolver
from fusionline.study.simulators import SIMULATORS, load_simulator
from fusionline.study.solver import Solver
from fusionline.study.stage import Stage


def wire(file: StudyFile, folder: Path) -> tuple[Stage, ...]:
    """The stages, each after those that feed it."""
    if len({table.name for table in file.stages}) < len(file.stages):
        raise InputError("stages: two have the same name. Rename one.")
    solvers = [_solver(table, file, folder) for table in file.stages]
    maker = dict.fromkeys(file.variables, "[variables]")
    # A simulator gives way to the user's own names, so that a release can add an output and break no study.
    own_names = {
        *file.variables,
        *(name for table in file.stages if not table.simulator for name in table.outputs or ()),
    }
    for table, solver in zip(file.stages, solvers, strict=True):
        outputs = [name for name in solver.outputs if not (table.simulator and name in own_names)]
        for name in (*outputs, *solver.artefacts):
            if name in maker:
                raise InputError(f"{_key(table, 'outputs')}: '{name}' also comes from {maker[name]}. Rename one.")
            maker[name] = table.name
    artefacts = {name: tuple(described) for solver in solvers for name, described in solver.artefacts.items()}
    stages = {
        table.name: _stage(table, solver, maker, artefacts) for table, solver in zip(file.stages, solvers, strict=True)
    }

    for name in file.variables:
        if not any(name in stage.inputs for stage in stages.values()):
            accepted = [key for solver in solvers for key in solver.accepts if key not in maker]
            raise InputError(f"variables.{name}: no stage reads this. {did_you_mean(name, accepted)}")
    outputs = [name for stage in stages.values() for name in stage.outputs]
    _require(file.limits, outputs, "limits", "no stage gives")
    ranges = [name for name, variable in file.variables.items() if not variable.choices]
    _require(file.goal.outputs if file.goal else [], [*outputs, *ranges], "goal", "no stage gives")

    feeders = {
        stage.name: [maker[name] for name in (*stage.inputs, *stage.features) if name not in file.variables]
        for stage in stages.values()
    }
    try:
        return tuple(stages[name] for name in TopologicalSorter(feeders).static_order())
    except CycleError as error:
        raise InputError(f"stages: {' feeds '.join(error.args[1])}. Break the circle.") from None


def _key(table: StageTable, key: str) -> str:
    return f"stage '{table.name}': {key}"


def _require(names: Iterable[str], known: Iterable[str], key: str, problem: str) -> None:
    known = dict.fromkeys(known)
    for name in names:
        if name not in known:
            raise InputError(f"{key}: {problem} '{name}'. {did_you_mean(name, known)}")


def _solver(table: StageTable, file: StudyFile, folder: Path) -> Solver:
    if table.manual:
        return ManualSolver(table.outputs or (), table.inputs or tuple(file.variables))
    if table.command:
        try:
            return CommandSolver.load(table, folder)
        except InputError as error:
            raise InputError(f"{_key(table, 'command')}: {error}") from None
    if table.function:
        offered = [*(table.inputs or file.variables), *table.settings]
        try:
            return FunctionSolver.load(table.function, folder, table.outputs or (), offered)
        except InputError as error:
            raise InputError(f"{_key(table, 'function')}: {error}") from error
    assert table.simulator is not None
    _require([table.simulator], SIMULATORS, _key(table, "simulator"), "there is no simulator")
    simulator = load_simulator(table.simulator, folder)
    _require(table.outputs or (), simulator.outputs, _key(table, "outputs"), "the simulator does not give")
    return simulator


def _stage(
    table: StageTable, solver: Solver, maker: Mapping[str, str], artefacts: Mapping[str, tuple[str, ...]]
) -> Stage:
    available = [name for name in maker if maker[name] != table.name]
    if table.command:
        _require(solver.requires, [*available, *table.settings], _key(table, "placeholder"), "nothing is named")
    _require(table.settings, solver.accepts, _key(table, "settings"), "unknown key")
    _require(table.inputs or (), available, _key(table, "inputs"), "no variable or other stage gives")
    _require(table.inputs or (), solver.accepts, _key(table, "inputs"), "the solver does not read")
    inputs = tuple(name for name in available if name in (solver.accepts if table.inputs is None else table.inputs))
    for name in inputs:
        if name in table.settings:
            raise InputError(f"{_key(table, 'settings')}: '{name}' also comes from {maker[name]}. Remove one.")
    for name in solver.requires:
        if name not in (*inputs, *table.settings):
            raise InputError(
                f"stage '{table.name}': it needs '{name}'. Give it as a setting or a variable, or add the stage "
                "that makes it."
            )
    numbers = [name for name in available if name not in artefacts]
    _require(table.features or (), numbers, _key(table, "features"), "no variable or other stage gives the number")
    features = table.features or [feature for name in inputs for feature in artefacts.get(name, (name,))]
    outputs = tuple(name for name in solver.outputs if maker[name] == table.name)
    return Stage(table.name, solver, inputs, tuple(dict.fromkeys(features)), table.settings, outputs)
