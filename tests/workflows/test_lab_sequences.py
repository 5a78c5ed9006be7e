"""Random sequences of suggest, edit, re-save and record, against a list of synthetic test pieces."""

import random
from dataclasses import dataclass

import pandas as pd
import pytest

import fusionline as fl

pytestmark = pytest.mark.filterwarnings("ignore::fusionline.InputWarning")
STUDY = """
variables = { gap = { low = 1, high = 2, levels = 301 }, side = { choices = ["+X", "-X", "01"] } }
stages = [{ name = "test", manual = true, outputs = ["load", "hardness"] }]
limits.hardness.max = 900
goal.maximize = "load"
search.initial_runs = 60
"""
RESULTS = ["load", "hardness"]
CELLS = ["gap", "side", *RESULTS, "status"]
AS_EXCEL_SAVES = {"007": "7", "2.10": "2.1", "5-6": "06-May", "3E2": "3.00E+02"}


@dataclass
class Laboratory:
    """The model: `pieces` is what the ledger must hold. A sheet is a copy of some of them, at some time."""

    study: object
    rng: random.Random

    def __post_init__(self):
        self.pieces, self.old_sheets = [], []
        self.own_names = [*AS_EXCEL_SAVES, "T1", "9"]
        self.values = iter(self.rng.sample(range(100, 1000), 900))  # none comes twice

    def suggest(self):
        for row in fl.suggest(self.study, 2).to_dict("records"):
            self.pieces.append({name: row[name] for name in ("run_id", "gap", "side")})
        self.record(self.pieces[-2:])

    def add_own_run(self):
        if self.own_names:
            name = self.own_names.pop(self.rng.randrange(len(self.own_names)))
            self.pieces.append({"run_id": name, "gap": self.gap(), "side": "-X", "load": next(self.values)})
            self.old_sheets.append([dict(self.pieces[-1])])
            fl.record(self.study, pd.DataFrame(self.pieces[-1:]))

    def measure_or_correct(self):
        piece = self.rng.choice(self.pieces)
        piece[self.rng.choice(RESULTS)] = next(self.values)
        self.record_with(piece)

    def correct_setting(self):
        piece = self.rng.choice(self.pieces)
        piece["gap"] = self.gap()
        if piece.keys() & RESULTS or piece.get("status") != "failed":
            self.record_with(piece)
        else:  # nothing else in its row would tell it from another piece
            piece["load"] = next(self.values)
            self.record_with(piece, status="ok", note=f"reason {next(self.values)}")
            piece["status"] = ""

    def replicate(self):
        first = self.rng.choice(self.pieces)
        if first.keys() & RESULTS:
            self.pieces.append({name: first[name] for name in ("run_id", "gap", "side")})
            self.pieces[-1] |= {name: next(self.values) for name in RESULTS}
            self.record_with(first)

    def change_status(self):
        piece = self.rng.choice(self.pieces)
        piece["status"] = "" if piece.get("status") else self.rng.choice(["failed", "dropped"])
        self.record_with(piece, status=piece["status"] or "ok", note=f"reason {next(self.values)}")

    def record_old_sheet(self):
        sheet = self.rng.choice(self.old_sheets)
        assert fl.record(self.study, self.saved(sheet)).unchanged == len(sheet)

    def record_export(self):
        path = self.study.with_name(f"all.{self.rng.choice(['csv', 'xlsx'])}")
        assert fl.record(self.study, fl.status(self.study, out=path).table).unchanged == len(self.pieces)

    def reuse_name(self):
        if done := [piece for piece in self.pieces if "load" in piece and piece["run_id"] in ("T1", "9")]:
            other = {"run_id": done[0]["run_id"], "gap": self.gap(), "side": "+X", "load": next(self.values)}
            with pytest.raises(fl.InputError, match="run_id"):
                fl.record(self.study, self.saved([other]))

    def gap(self):
        return next(self.values) / 20 + 3  # far enough from any other not to be a rounding of it

    def record_with(self, piece, **cells):
        """In a sheet with its replicates, and with some other runs."""
        names = {piece["run_id"], self.rng.choice(self.pieces)["run_id"]}
        self.record([each | (cells if each is piece else {}) for each in self.pieces if each["run_id"] in names])

    def record(self, rows):
        self.old_sheets.append([dict(row) for row in rows])
        fl.record(self.study, self.saved(rows))

    def saved(self, rows):
        frame = pd.DataFrame(self.rng.sample(rows, len(rows)), columns=["run_id", *CELLS, "note"])
        if self.rng.random() < 0.5:
            frame["gap"] = frame["gap"].round(self.rng.choice([4, 9]))
            frame["side"] = frame["side"].replace({"01": "1", "-X": "'-X"})
            frame["run_id"] = frame["run_id"].replace(AS_EXCEL_SAVES)
        form = self.rng.choice(["frame", "csv", "semicolons", "xlsx"])
        if form == "frame":
            return frame
        path = self.study.with_name("sheet.xlsx" if form == "xlsx" else "sheet.csv")
        if form == "xlsx":
            frame.to_excel(path, index=False)
        else:
            frame.to_csv(path, index=False, **({"sep": ";", "decimal": ","} if form == "semicolons" else {}))
        return path

    def check(self):
        def cells(row, status):
            return round(row["gap"], 6), row["side"], *(row.get(name, 0) for name in RESULTS), status

        def status_of(piece):
            return piece.get("status") or ("done" if piece.keys() >= {*RESULTS} else "pending")

        found = fl.status(self.study)
        held = [cells(row, row["status"]) for row in found.runs.fillna(0).to_dict("records")]
        assert sorted(held) == sorted(cells(piece, status_of(piece)) for piece in self.pieces)
        assert found.runs["run_id"].nunique() == len({piece["run_id"] for piece in self.pieces})
        if found.best:
            there = [row for row in held if row[:2] == cells(found.best, "")[:2] and row[-1] != "dropped"]
            assert all(hardness <= 900 and status != "failed" for *_, hardness, status in there)


@pytest.mark.parametrize("seed", range(4))
def test_no_sequence_loses_or_invents_a_record(write, seed):
    lab = Laboratory(write("study.toml", STUDY), random.Random(seed))
    edits = [lab.add_own_run, lab.correct_setting, lab.replicate, lab.change_status, *[lab.measure_or_correct] * 3]
    steps = [lab.suggest, lab.record_export, lab.reuse_name, *edits, *[lab.record_old_sheet] * 3]
    lab.suggest()
    for number, step in enumerate(lab.rng.choices(steps, k=45), 1):
        step()
        if number % 15 == 0:
            lab.check()
