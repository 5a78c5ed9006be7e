import json
import os
import shutil
import textwrap
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import fusionline as fl
from benchmarks.common import PUBLIC_DATA
from fusionline.cli.app import app


def program(*names):
    """The path of an outside program. Without it a test skips, except in CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    if os.environ.get("CI"):
        pytest.fail(f"{names[0]} is not installed")
    pytest.skip(f"needs {names[0]}")


@pytest.fixture(scope="session")
def calculix():
    return program("ccx")


@pytest.fixture(scope="session")
def public_data():
    if not PUBLIC_DATA.is_dir():
        pytest.skip("needs the public data sets")
    return PUBLIC_DATA


@pytest.fixture(scope="session")
def card():
    return fl.material_show("2.25Cr-1Mo")


@pytest.fixture(scope="session")
def bent_outline():
    y_mm = np.linspace(0, 8, 81)
    inner_mm = 5 + 0.25 * np.sin(0.9 * y_mm)
    return fl.HazOutline(y_mm, inner_mm, inner_mm + 0.7)


@pytest.fixture(scope="session")
def browser():
    path = program("chromium", "chromium-browser", "google-chrome")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=path, args=quiet)


@pytest.fixture
def open_report(browser):
    """Opens a report once every plot is drawn. It must load nothing and raise no error."""
    faults, pages = [], []

    def open_(path):
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        pages.append(page)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.goto(Path(path).resolve().as_uri())
        page.wait_for_selector("body[data-drawn]")
        assert page.locator(".plot.js-plotly-plot").count() == page.locator(".plot").count()
        assert page.evaluate("document.documentElement.scrollWidth") <= 1280
        return page

    yield open_
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def command():
    """Runs the command. `command.json` expects success and gives the one object that it printed."""

    def run(*words):
        return CliRunner().invoke(app, [str(word) for word in words], catch_exceptions=False)

    def as_json(*words):
        result = run(*words, "--json")
        assert result.exit_code == 0, result.stderr
        return json.loads(result.stdout)

    run.json = as_json
    return run


@pytest.fixture
def write(tmp_path):
    def write_(name, text):
        path = tmp_path / name
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return path

    return write_


@pytest.fixture
def weld_study(tmp_path):
    """The weld template, with pairs of old and new text replaced."""

    def edited(*pairs):
        path = tmp_path / "weld" / "study.toml"
        text = (path if path.exists() else fl.new("weld-creep", path.parent)).read_text(encoding="utf-8")
        for old, new in zip(pairs[::2], pairs[1::2], strict=True):
            assert old in text
            text = text.replace(old, new)
        path.write_text(text, encoding="utf-8")
        return path

    return edited


@pytest.fixture
def toy_study(write):
    """Two cheap stages. Within the limit, the best strength is 99 at (0.5, 0.7, 0.2)."""
    write(
        "model.py",
        """
        import os, time
        from pathlib import Path

        def form(a, b, c, pause_s=0):
            with Path(__file__).with_name("calls.txt").open("a") as log:
                log.write("x")
            time.sleep(pause_s)
            if a == 1 and b == 0:
                raise SystemExit("the mould burst")
            return {"size": (a - 0.4) ** 2 + (b - 0.7) ** 2, "tilt": (c - 0.2) ** 2, "cover": a}

        def strength(size, tilt):
            return 100 - 100 * size - 30 * tilt

        def crash(a, b, c):
            if a == 1:
                os._exit(1)
            return form(a, b, c)
        """,
    )
    return write(
        "toy.toml",
        """
        [variables]
        a = { low = 0, high = 1, levels = 11 }
        b = { low = 0, high = 1, levels = 11 }
        c = { low = 0, high = 1, levels = 11 }

        [[stages]]
        name = "test"
        function = "model.py:strength"
        outputs = ["strength_MPa"]

        [[stages]]
        name = "form"
        function = "model.py:form"
        outputs = ["size", "tilt", "cover"]

        [limits]
        cover = { min = 0.45 }

        [goal]
        maximize = "strength_MPa"
        """,
    )
