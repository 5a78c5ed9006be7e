import numpy as np
import pytest

import fusionline as fl
from fusionline.materials.provenance import citations


def test_the_shipped_card_gives_its_sources_constants(card):
    stress_MPa = np.array([70, 100, 140])
    assert np.log(card.creep.base.rupture.life_h(823, stress_MPa)) == pytest.approx(
        46.252 - 7.626 * np.log(stress_MPa), abs=1e-4
    )
    assert np.log(card.creep.haz.rupture.life_h(823, stress_MPa)) == pytest.approx(
        33.185 - 5.494 * np.log(stress_MPa), abs=1e-4
    )


@pytest.mark.parametrize("zone", ["base", "haz"])
def test_creep_rate_times_life_is_the_same_at_every_temperature(card, zone):
    zone = getattr(card.creep, zone)
    laws = {kelvin: zone.law(kelvin, 0.3) for kelvin in (823, 840, 873)}
    products = [law.coefficient * 90**law.exponent * zone.rupture.life_h(kelvin, 90) for kelvin, law in laws.items()]
    assert products == pytest.approx([products[0]] * 3, rel=1e-3)


def test_list_and_show(card, command, tmp_path):
    assert [each["name"] for each in command.json("material", "list")["cards"]] == [
        "2.25Cr-1Mo",
        "Grade91",
        "S355",
        "18Ni300",
        "PH48S-like",
    ]
    shown = command("material", "show", "2.25cr-1mo").stdout
    assert all(each.source in shown for each in citations(card))
    copy = tmp_path / "copy.toml"
    copy.write_text(command("material", "show", "2.25Cr-1Mo", "--toml").stdout, encoding="utf-8")
    assert fl.material_show(copy) == card


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('basis = "derived"\n', "", "basis: this key is missing"),
        ("value = 775", "value = 900", "must rise in that order"),
        ("high = 873", "high = 923", "base.norton covers only 823 to 873 K"),
        ("-6276.198", "6276.198", "life must fall"),
    ],
)
def test_a_bad_card_names_its_file_and_key(card, write, old, new, message):
    with pytest.raises(fl.InputError, match=f"bad.toml: .*{message}"):
        fl.material_show(write("bad.toml", card.to_toml().replace(old, new)))
