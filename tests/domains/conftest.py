import pytest
import tomli_w

PLATE = {"material": "S355", "thickness_mm": 12, "groove": "V", "groove_angle_deg": 60, "root_gap_mm": 2}


@pytest.fixture
def joint(tmp_path):
    """A study of one weld stage: a 12 mm V joint in S355 with these settings, and further tables as text."""

    def study(more="", **settings):
        given = {name: value for name, value in (PLATE | settings).items() if value is not None}
        stages = tomli_w.dumps({"stages": [{"name": "weld", "simulator": "weld", "settings": given}]})
        path = tmp_path / "joint.toml"
        path.write_text(f"{stages}\n{more}", encoding="utf-8")
        return path

    return study
