"""Transient heat conduction by finite volumes, in enthalpy so that latent heat is conserved.

Time steps are second-order Runge-Kutta-Legendre super-steps (Meyer, Balsara and Aslam, 2014):
s explicit sweeps cover as much time as s²/4 ordinary ones. There is no matrix to factorise and no
iteration to fail at a melting front.
"""

import math
from typing import NamedTuple

import numpy as np

from fusionline.core.arrays import FloatArray, IntArray
from fusionline.core.compiling import njit


class Cells(NamedTuple):
    """The metal in a rectangular grid, as arrays of (row, column), per mm of weld."""

    area_mm2: FloatArray
    x_conductance: FloatArray  # face length over distance, to the next column
    y_conductance: FloatArray  # and to the next row
    exposed_mm: FloatArray


class EnthalpyTable(NamedTuple):
    """Properties at equal steps of enthalpy, so that looking one up needs no search."""

    step_J_mm3: float
    temperature_C: FloatArray
    potential_W_mm: FloatArray  # Kirchhoff's integral of conductivity, whose gradient is the flux
    surface_loss_W_mm2: FloatArray

    def rows_at(self, temperature_C: float) -> float:
        return float(np.interp(temperature_C, self.temperature_C, np.arange(len(self.temperature_C))))


class Heating(NamedTuple):
    """A source that is a fixed pattern times a history."""

    share: FloatArray  # of the heat, by cell
    time_s: FloatArray
    delivered_J_mm: FloatArray  # up to each time


class History(NamedTuple):
    peak_C: FloatArray
    probes_C: FloatArray  # (time, probe); it ends where the solver stopped
    stored_J_mm: float
    lost_J_mm: float


class _Network(NamedTuple):
    """The cells in flat arrays. A cell's state is its row in the enthalpy table, a fraction."""

    columns: int
    rows_per_J: FloatArray
    x_conductance: FloatArray  # these two start with a row of zeros, so no cell is a special case
    y_conductance: FloatArray
    share: FloatArray
    surface: IntArray
    exposed_mm: FloatArray


def conduct(
    cells: Cells,
    table: EnthalpyTable,
    heating: Heating,
    start_C: float,
    probes: IntArray,
    stop_below_C: float = -math.inf,
) -> History:
    """March through `heating.time_s`, or until the source is off and all has cooled below `stop_below_C`.

    `probes` are flat indices of the cells whose temperature is recorded.
    """
    area, columns = cells.area_mm2.ravel(), cells.area_mm2.shape[1]
    # The kernel does not check its bounds, so a state that is no number would read outside the table.
    if not (all((each >= 0).all() for each in cells) and np.isfinite(heating.share).all()):
        raise ArithmeticError("the weld's grid is not valid")
    rows_per_J = np.divide(1 / table.step_J_mm3, area, out=np.zeros_like(area), where=area > 0)
    x, y = (np.concatenate([np.zeros(columns), each.ravel()]) for each in (cells.x_conductance, cells.y_conductance))
    exposed = cells.exposed_mm.ravel()
    surface = np.flatnonzero(exposed)
    network = _Network(columns, rows_per_J, x, y, heating.share.ravel(), surface, exposed[surface])

    # Gershgorin's bound on the fastest decay rate, for each enthalpy that the hottest cell may have.
    coupling = 2 * (rows_per_J * (x[columns:] + x[columns - 1 : -1] + y[columns:] + y[:-columns])).max()
    rate_per_s = coupling * np.diff(table.potential_W_mm) + (rows_per_J * exposed).max() * np.diff(
        table.surface_loss_W_mm2
    )
    start = table.rows_at(start_C)
    peak, probed, state = _march(
        network, table, heating, np.maximum.accumulate(rate_per_s), start, table.rows_at(stop_below_C), probes
    )
    return History(
        peak_C=_temperatures_C(table, peak).reshape(cells.area_mm2.shape),
        probes_C=_temperatures_C(table, probed.ravel()).reshape(probed.shape),
        stored_J_mm=float(table.step_J_mm3 * (state[:-1] - start) @ area),
        lost_J_mm=float(state[-1]),
    )


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _march(
    network: _Network,
    table: EnthalpyTable,
    heating: Heating,
    fastest_per_s: FloatArray,
    start: float,
    stop: float,
    probes: IntArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    count, time_s, delivered = len(network.share), heating.time_s, heating.delivered_J_mm
    older, old, state = np.full(count + 1, start), np.full(count + 1, start), np.full(count + 1, start)
    state[count] = 0  # one more unknown, the heat lost so far, closes the energy balance
    peak, probed = np.full(count, start), np.full((len(time_s), len(probes)), start)
    work, potential = np.empty((4, count + 1)), np.zeros(count + 2 * network.columns)
    hottest, step = start, 0
    for step in range(1, len(time_s)):
        older, old, state = old, state, older
        step_s = time_s[step] - time_s[step - 1]
        power = (delivered[step] - delivered[step - 1]) / step_s
        top = len(fastest_per_s) - 1
        rate_per_s = fastest_per_s[top if power > 0 else min(int(hottest), top)]
        stages = max(2, math.ceil(math.sqrt(2.1 * rate_per_s * step_s + 2.25) - 0.5))
        _super_step(network, table, power, step_s, stages, old, state, work, potential)

        last_step_s = time_s[step - 1] - time_s[step - 2] if step > 1 else step_s
        hottest = 0.0
        for cell in range(count):
            crest = _crest(older[cell], old[cell], state[cell], last_step_s, step_s)
            peak[cell] = max(peak[cell], crest)
            hottest = max(hottest, state[cell])
        for number, cell in enumerate(probes):
            probed[step, number] = state[cell]
        if delivered[step] == delivered[-1] and hottest < stop:
            break
    return peak, probed[: step + 1], state


@njit(fastmath=True, error_model="numpy")
def _super_step(
    network: _Network,
    table: EnthalpyTable,
    power_W_mm: float,
    step_s: float,
    stages: int,
    start: FloatArray,
    end: FloatArray,
    work: FloatArray,
    potential: FloatArray,
) -> None:
    """Meyer's equations 16 and 17, in his symbols."""
    first_rate, rate, last, before_last = work[0], work[1], work[2], work[3]
    w1_s = 4 * step_s / (stages**2 + stages - 2)
    _rates(network, table, power_W_mm, start, potential, first_rate)
    for at in range(len(start)):
        before_last[at], last[at] = start[at], start[at] + w1_s / 3 * first_rate[at]
    b_before_last = b_last = 1 / 3
    for j in range(2, stages + 1):
        b = (j * j + j - 2) / (2 * j * (j + 1))
        mu, nu = (2 * j - 1) / j * b / b_last, -(j - 1) / j * b / b_before_last
        _rates(network, table, power_W_mm, last, potential, rate)
        for at in range(len(start)):
            pushed = last[at] + w1_s * (rate[at] - (1 - b_last) * first_rate[at])
            before_last[at] = mu * pushed + nu * before_last[at] + (1 - mu - nu) * start[at]
        before_last, last, b_before_last, b_last = last, before_last, b_last, b
    for at in range(len(start)):
        end[at] = last[at]


@njit(fastmath=True, error_model="numpy")
def _rates(
    network: _Network,
    table: EnthalpyTable,
    power_W_mm: float,
    state: FloatArray,
    potential: FloatArray,
    rate: FloatArray,
) -> None:
    columns, count = network.columns, len(network.share)
    here, left, right = potential[columns:], potential[columns - 1 :], potential[columns + 1 :]
    below, above = potential, potential[2 * columns :]
    to_left, to_right = network.x_conductance[columns - 1 :], network.x_conductance[columns:]
    to_below, to_above = network.y_conductance, network.y_conductance[columns:]
    for at in range(count):
        here[at] = _look_up(table.potential_W_mm, state[at])
    for at in range(count):
        gain = power_W_mm * network.share[at]
        gain += to_left[at] * (left[at] - here[at]) + to_right[at] * (right[at] - here[at])
        gain += to_below[at] * (below[at] - here[at]) + to_above[at] * (above[at] - here[at])
        rate[at] = gain * network.rows_per_J[at]
    lost = 0.0
    for number, cell in enumerate(network.surface):
        loss = network.exposed_mm[number] * _look_up(table.surface_loss_W_mm2, state[cell])
        rate[cell] -= loss * network.rows_per_J[cell]
        lost += loss
    rate[count] = lost


@njit(fastmath=True, error_model="numpy")
def _crest(first: float, middle: float, last: float, first_step_s: float, last_step_s: float) -> float:
    """The top of the parabola through three steps, since a cell seldom peaks exactly on one."""
    if not first < middle > last:
        return last
    rising, falling = (middle - first) / first_step_s, (last - middle) / last_step_s
    bend = (falling - rising) / (first_step_s + last_step_s)
    return middle - (rising + bend * first_step_s) ** 2 / (4 * bend)


@njit(fastmath=True)
def _look_up(column: FloatArray, row: float) -> float:
    below = np.uint32(min(max(row, 0.0), len(column) - 2.0))  # unsigned: no test for a negative index
    return float(column[below] + (row - below) * (column[below + np.uint32(1)] - column[below]))


@njit(cache=True)
def _temperatures_C(table: EnthalpyTable, rows: FloatArray) -> FloatArray:
    return np.array([_look_up(table.temperature_C, row) for row in rows])
