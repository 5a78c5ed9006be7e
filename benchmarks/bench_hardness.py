"""Hardness against measurements, and the constants that are fitted to them."""

from benchmarks import hardness_cases as cases
from benchmarks.common import PUBLIC_DATA, print_table


def main():
    if not PUBLIC_DATA.is_dir():
        print("This needs the public data sets.")
        return
    tempered = cases.tempered()
    sets = {
        "As cooled, weldable steels": cases.as_cooled(),
        "Tempered at 500 °C and above, each grade held out": tempered.query("temperature_C >= 500"),
        "Tempered from 200 °C, each grade held out": tempered,
        "Grade 22 weld metal after PWHT": cases.weld_metals("Wolst"),
        "Grade 91 weld metal after PWHT, each consumable held out": cases.nine_chrome_weld_metals(),
    }
    rows = [(name, len(each), cases.rmse(each), (each.ours - each.HV).mean()) for name, each in sets.items()]
    print_table(("data", "points", "RMSE, HV", "ours less measured, HV"), rows)
    print("TEMPERING_FIT:", cases.tempering_fit().round(4).tolist())
    print("NINE_CHROME_FIT:", cases.nine_chrome_fit(cases.weld_metals("PantK")).round(2).tolist())
    print("NINE_CHROME_OVER_YURIOKA_HV:", round(cases.nine_chrome_over_yurioka_HV()))
