"""The demo, made small. tests/conftest.py also reads its report for terms that are not defined."""

from concurrent.futures import ThreadPoolExecutor

from PIL import Image

from passerby.report import demo


def test_the_demo_opens_with_its_animation_and_says_what_it_is(monkeypatch, tmp_path):
    small = {"OFFICE_DAYS": 2, "DEPARTMENT_DAYS": 2, "EXPERIENCE_DAYS": 0, "ENCOUNTERS": 30, "MEETINGS": 40}
    for name, value in (small | {"EPISODES": 2, "SHOWN": 2.0}).items():
        monkeypatch.setattr(demo, f"_{name}", value)
    monkeypatch.setattr(demo, "ProcessPoolExecutor", ThreadPoolExecutor)
    findings = demo.write_demo(out := tmp_path / "demo")
    assert [line.split(":")[0] for line in findings] == ["Behaviours", "Forecasts", "Traffic", "Encounters", "Policies"]
    opening, rest = (out / "report.html").read_text("utf-8").split('<ul class="findings">')
    assert all(part in opening for part in ("are simulated", "data:image/gif", 'href="replay.html"'))
    assert all(title in rest for title in ("Qualitative Motion Behaviours", "Human-Robot Spatial Interaction"))
    with Image.open(out / "demo.gif") as animation:
        assert animation.n_frames > 1
