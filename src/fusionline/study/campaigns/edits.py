"""What an edit of the study does to the runs that were recorded before it. None is pooled with another, or hidden."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from typing import Any

from fusionline.search.space import Value, Variable
from fusionline.study.ledger import Ledger, Measurement
from fusionline.study.study import Study


def takes(variable: Variable, value: Any) -> bool:
    """Whether a value from before an edit can still be placed. It may lie outside the range."""
    if variable.choices:
        return value in variable.choices
    return not isinstance(value, str) and (value > 0 or not variable.log)


def fits(study: Study, inputs: Mapping[str, Any]) -> bool:
    return all(name in inputs and takes(each, inputs[name]) for name, each in study.file.variables.items())


class Edits:
    """The differences between a study and its ledger. A former name is one that only the ledger still has."""

    def __init__(self, study: Study, ledger: Ledger, entered_outputs: Collection[str]) -> None:
        self._study, self._entered = study, entered_outputs
        self._runs = [each for _, each in ledger.measurements if each.mark != "screened"]
        settings = dict.fromkeys(name for each in self._runs for name in each.inputs)
        results = dict.fromkeys(name for each in self._runs for name in each.outputs)
        self.former_settings = [name for name in settings if name not in study.file.variables]
        self.former_results = [name for name in results if name not in entered_outputs]
        self._fixed = {name: value for stage in study.stages for name, value in stage.settings.items()}
        self._tried: dict[str, set[Value]] = defaultdict(set)
        for each in self._runs:
            if each.has_outcome and each.mark != "dropped":
                for name, value in each.inputs.items():
                    self._tried[name].add(value)

    def column_for(self, former_name: str) -> str:
        """Its heading in a sheet. The name may have passed to something else, such as a computed output."""
        taken = {*self._study.file.variables, *(name for stage in self._study.stages for name in stage.outputs)}
        return f"{former_name} (recorded)" if former_name in taken else former_name

    def former_cells(self, run: Measurement) -> dict[str, Value]:
        settings = {name: run.inputs[name] for name in self.former_settings if name in run.inputs}
        results = {name: run.outputs[name] for name in self.former_results if name in run.outputs}
        return {self.column_for(name): value for name, value in (settings | results).items()}

    def why_outdated(self, run: Measurement) -> str | None:
        """Why the run cannot count in the study as it stands, and what would make it count."""
        former = [name for name in run.inputs if name not in self._study.file.variables]
        for name, variable in self._study.file.variables.items():
            if name not in run.inputs:
                source = f"If it is the former {former[0]}, move those values there" if former else "Fill it in"
                return f"no {name} was recorded. {source} in the table of status --out, and record that."
            if not takes(variable, run.inputs[name]):
                return (
                    f"{name} can no longer be {run.inputs[name]}. If that has a new name, correct it in the table of "
                    "status --out, and record that."
                )
        for name in former:
            if name in self._fixed:
                if run.inputs[name] != self._fixed[name]:
                    return f"{name} is now fixed at another value, {self._fixed[name]}."
            elif run.has_outcome and len(self._tried[name]) > 1:
                return (
                    f"{name} is no longer a variable, but the runs differ in it. Put it back, or mark as dropped the "
                    "runs at all its values but the one that you now use."
                )
        return None

    def notes(self) -> list[str]:
        """A sentence or two for each reason why recorded work does not count."""
        counted = [each for each in self._runs if each.mark != "dropped"]
        reasons = Counter(filter(None, map(self.why_outdated, counted)))
        notes = [f"{_runs(count)} listed but not used, since {reason}" for reason, count in reasons.items()]
        needed = [name for name in self._entered if name in self._study.needed]
        for former in self.former_results:
            holders = [each for each in counted if former in each.outputs and not each.mark]
            if lacking := [name for name in needed if any(name not in each.outputs for each in holders)]:
                notes.append(
                    f"{_runs(len(holders))} recorded with {former}, which the study no longer asks for. If it is now "
                    f"{' or '.join(lacking)}, move those values there in the table of status --out, and record that."
                )
        return notes


def _runs(count: int) -> str:
    return "1 run is" if count == 1 else f"{count:,} runs are"
