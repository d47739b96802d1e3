"""The replay in headless Chromium and Firefox, in a small window."""

import base64
import io
import os
import re
import shutil
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from PIL import Image
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.wait import WebDriverWait

from passerby.report import write_replay
from passerby.report.replay.excerpt import Excerpt
from passerby.report.replay.legend import COLOURS
from passerby.report.replay.scene import Scene
from passerby.sim import simulate

HOSTILE = "</script><img src=x onerror=alert(1)><!--"
AREA = "#b4e0d6"  # 27% of the green, over the floor
WINDOW = (1024, 560)
OFFICE = {"start": 36000, "end": 36900}
WATCH = "<script>faults = []; onerror = onunhandledrejection = (one) => faults.push(`${one.reason ?? one}`)</script>"
CHROMIUM = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"{names[0]} is not on PATH")


def chromium():
    options, is_root = webdriver.ChromeOptions(), hasattr(os, "geteuid") and os.geteuid() == 0
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    options.arguments.extend([*CHROMIUM.split(), "--disable-component-update", "--force-prefers-reduced-motion"])
    options.arguments.extend(["--no-sandbox"] * is_root)
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver")))


def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox", "firefox-esr")
    options.add_argument("-headless")
    options.set_preference("ui.prefersReducedMotion", 1)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    """With reduced motion, so that a replay opens paused."""
    with request.param() as driver:
        frame = driver.execute_script("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        driver.set_window_size(*np.add(WINDOW, frame).tolist())
        yield driver


class Page:
    """What a user does and sees. Each look waits for the next frame to be drawn."""

    def __init__(self, driver, file, link):
        self.driver = driver
        driver.get("about:blank")
        driver.get(f"{file.as_uri()}#{link}")
        self.until(lambda: self.text("#clock"))

    def run(self, script, *values):
        frame = "const frame = () => new Promise(requestAnimationFrame), $ = (css) => document.querySelector(css);"
        return self.driver.execute_script(f"{frame} return frame().then(async () => {{ {script} }})", *values)

    def until(self, holds):
        WebDriverWait(self.driver, 20, poll_frequency=0.05).until(lambda _: holds())

    def texts(self, css):
        shown = "[...document.querySelectorAll(arguments[0])].filter((node) => node.checkVisibility())"
        return [text.replace("\xa0", " ") for text in self.run(f"return {shown}.map((node) => node.textContent)", css)]

    def text(self, css):
        return " ".join(self.texts(css))

    def find(self, css):
        return self.driver.find_element("css selector", css)

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def go(self, link):
        self.run(
            "location.hash = arguments[0]; await new Promise((done) => addEventListener('hashchange', done))", link
        )

    def link(self):
        return dict(parse_qsl(urlsplit(self.driver.current_url).fragment))

    def played(self):
        return self.run("return +$('#scrub').value")

    def selected(self):
        return self.run("return $('#choice').selectedOptions[0].text")

    def picture(self, canvas):
        """The RGB of each pixel of a canvas over the floor's colour, and its corner in the window."""
        script = (
            "const own = $(arguments[0]), box = own.getBoundingClientRect(); return [own.toDataURL(), box.x, box.y]"
        )
        url, *corner = self.run(script, canvas)
        drawn = Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGBA")
        seen = Image.alpha_composite(Image.new("RGBA", drawn.size, COLOURS["floor"]), drawn)
        return np.asarray(seen, int)[..., :3], corner

    def pixels(self, colour, canvas="#map"):
        """The x, y in the window of each pixel that has this colour."""
        seen, corner = self.picture(canvas)
        away = np.abs(seen - list(bytes.fromhex(COLOURS.get(colour, colour)[1:])))
        return np.argwhere(away.max(axis=2) <= 2)[:, ::-1] + corner

    def point_at(self, pixel):
        actions = self.actions()
        actions.w3c_actions.pointer_action.move_to_location(*map(round, pixel))
        return actions


@pytest.fixture(scope="module")
def written():
    """The file of each test, so that the second browser finds it."""
    return {}


@pytest.fixture
def replay(browser, written, tmp_path, request):
    """Opens a replay. An error, or a request for another file, fails the test."""

    def open_replay(data, link="", **options):
        if (file := written.setdefault(request.node.originalname, tmp_path / "replay.html")).parent == tmp_path:
            write_replay(data, file, fit=False, **options)
            file.write_text(file.read_text("utf-8").replace("</head>", f"{WATCH}</head>"), "utf-8")
        return Page(browser, file, link)

    yield open_replay
    assert browser.execute_script("return [...faults, ...performance.getEntriesByType('resource')]") == []


@pytest.fixture(scope="module")
def longest(office, behaviours):
    """The track of `OFFICE` that has most predictions."""
    scene = Scene.of(Excerpt.of(office, *OFFICE.values()), behaviours, None, False)
    return max((one for one in scene.timelines if one.kind == "track"), key=lambda one: len(one.predictions))


def test_a_name_that_is_html_stays_text(replay, episode):
    marks = episode.world.landmarks.replace({"name": {"north": HOSTILE}})
    first = episode.tracks["track"].iloc[0]
    tables = {**episode.tables, "labels": episode.labels.assign(destination=HOSTILE)}
    page = replay(
        replace(episode, world=replace(episode.world, landmarks=marks), tables=tables), f"track={first}", title=HOSTILE
    )
    assert page.texts("#timeline span").count(HOSTILE) == 2  # a lane, and the destination
    assert page.driver.title == page.text("h1") == HOSTILE
    assert page.texts(".facts li") == ["policy <b>mine</b>", "intrusions 1.23"]
    page.go(f"track={HOSTILE}")
    assert f"no track {HOSTILE}" in page.text("#notice p")
    assert page.run("return document.images.length") == 0


def test_it_plays_pauses_scrubs_and_changes_speed(replay, episode):
    page = replay(episode)
    assert page.text("#clock") == "32400.0 s"
    page.find("#scrub").click()  # in the middle
    assert float(page.text("#clock")[:-2]) == pytest.approx(32430, abs=0.3)
    page.press(Keys.HOME, Keys.RIGHT, Keys.RIGHT, ",")
    assert page.text("#clock") == "32401.9 s"
    page.run("$('#speed').value = 32")
    page.press(Keys.END, Keys.LEFT * 8)
    page.find("#play").click()
    page.until(lambda: page.text("#clock, #play") == "Play 32460.0 s")
    page.run("$('#speed').value = 1")
    page.find("#play").click()
    assert page.text("#play") == "Pause"
    page.press(" ")
    assert page.text("#play") == "Play"
    assert 0 < page.played() < 50


def test_the_view_is_cut_by_range_field_and_walls(replay, episode):
    page = replay(episode)
    lit, robot = page.pixels("sight"), page.pixels("robot")
    centre = (robot.min(axis=0) + robot.max(axis=0)) / 2
    offset = (lit - centre) @ [1, -1j]
    at, angle = 7 * offset / np.abs(offset).max(), np.angle(offset)  # in metres, since the range is 7
    assert np.ptp(robot[:, 0]) / np.abs(offset).max() == pytest.approx(0.61 / 7, rel=0.15)
    assert np.quantile(angle, 0.999) == pytest.approx(1.0, abs=0.03)
    towards_the_screen = (angle > np.arctan(-0.4 / 2.4) + 0.02) & (angle < np.arctan(0.6 / 2.4) - 0.02)
    assert at[towards_the_screen].real.max() == pytest.approx(2.4, abs=0.08)
    assert at.imag.min() == pytest.approx(-1, abs=0.08)


def test_it_zooms_pans_and_selects_with_the_mouse(replay, episode):
    track, t = episode.tracks[["track", "t"]].iloc[10]
    page = replay(episode, f"t={t}")
    before = page.pixels("robot")
    page.point_at(page.pixels("seen").mean(axis=0)).click().perform()
    assert page.selected() == f"{track:.0f}"
    page.point_at(before.mean(axis=0)).click_and_hold().move_by_offset(60, -40).release().perform()
    np.testing.assert_allclose(page.pixels("robot").mean(axis=0) - before.mean(axis=0), [60, -40], atol=2)
    page.actions().scroll_from_origin(
        ScrollOrigin.from_viewport(*map(round, before.mean(axis=0) + np.array([60, -40]))), 0, -300
    ).perform()
    page.until(lambda: len(page.pixels("robot")) > 3 * len(before))
    np.testing.assert_allclose(page.pixels("robot").mean(axis=0) - before.mean(axis=0), [60, -40], atol=4)
    assert page.selected() == f"{track:.0f}"
    page.find("#fit").click()
    np.testing.assert_array_equal(page.pixels("robot"), before)


def test_zooming_keeps_the_selection_in_view_until_it_has_ended(replay, office, behaviours, longest):
    page = replay(office, f"track={longest.name}", behaviours=behaviours, **OFFICE)
    assert not len(page.pixels(AREA))
    assert not page.texts(".strip b[title]:not([title=''])")
    page.go(f"track={longest.name}&t={longest.end + 0.02}")
    assert longest.predictions[-1].label in page.text(".label")
    bands = page.texts(".strip:not(.labels) b[title]:not([title=''])")
    assert len(bands) == sum(len(row) for _, rows in longest.lanes for row in rows)
    assert len(page.pixels(AREA)) > 50
    assert "Behaviours are from the model that was given." in page.text(".sources")
    page.go(f"track={longest.name}&t={longest.start + 0.5}&hide=view,area")
    page.press("+" * 7)
    for key in Keys.NULL, Keys.RIGHT:
        page.press(key)
        assert len(page.pixels("#c6ddec")) > 3000  # the halo: 20% of the blue, over the floor
    page.press(Keys.RIGHT * int(longest.end - longest.start + 2))
    assert page.selected() == "Follow automatically"
    assert f"track {longest.name} " not in page.text("#timeline h2")


def test_the_address_follows_the_replay_and_a_reload_restores_it(replay, office, traffic, longest):
    page = replay(office, f"track={longest.name}", traffic=traffic, **OFFICE)
    entries, empty = page.run("return history.length"), len(page.pixels("floor"))
    page.find("[data-layer=traffic]").click()
    assert len(page.pixels("floor")) > 1.3 * empty
    page.press(Keys.RIGHT, "+")
    page.actions().key_down(Keys.SHIFT).send_keys(Keys.UP).key_up(Keys.SHIFT).perform()
    page.until(lambda: "pan" in page.link())
    link, before = page.link(), page.pixels("furniture")
    assert float(link["t"]) == pytest.approx(longest.start + 1, abs=0.011)
    assert (link["track"], link["zoom"], link["hide"]) == (longest.name, "1.5", "traffic")
    page.driver.refresh()
    page.until(lambda: page.text("#timeline h2") == f"track {longest.name} · 1.0 s")
    np.testing.assert_allclose(page.pixels("furniture").mean(axis=0), before.mean(axis=0), atol=3)
    assert (page.link(), page.run("return history.length"), page.text("#notice p")) == (link, entries, "")


def test_a_link_that_misses_says_so(replay, office, longest):
    clips, page = Excerpt.of(office, *OFFICE.values()).clips.round(2), replay(office, "t=5", **OFFICE)
    assert f"runs from {clips[0, 0]:.10g} s to {clips[-1, 1]:.10g} s, so it does not have 5 s" in page.text("#notice p")
    for link, words in {
        f"t={(clips[0, 1] + clips[1, 0]) / 2}": f"skips that time. It shows {clips[1, 0]:.10g} s instead",
        "track=12345": "has no track 12345",
        "encounter=12345": "has no encounter 12345",
        f"track={longest.name}&t={clips[-1, 1]}": "is not there at this time",
        "t=noon": "“t=noon” is not a valid value",
        "time=36005": "cannot have “time”",
    }.items():
        page.go(link)
        assert words in page.text("#notice p")
    assert page.link() == {"time": "36005"}
    page.press(Keys.ESCAPE)
    assert not page.text("#notice p")


def test_the_manuals_links_lead_to_what_they_name(replay):
    manual = (Path(__file__).parents[2] / "docs/viewing.md").read_text("utf-8")
    assert "passerby simulate corridor --seconds 120 --out passage\npasserby view passage --out passage.html" in manual
    page, links = replay(simulate("corridor", seconds=120)), re.findall(r"`passage\.html#(.*?)`", manual)
    assert len(links) >= 3
    for link in links:
        page.go(link)
        assert not page.text("#notice p")
        page.until(lambda link=link: "t" in page.link() and dict(parse_qsl(link)).items() <= page.link().items())


def test_the_keys_do_the_same_wherever_the_focus_is(replay, corridor, classifier):
    page = replay(corridor, start=32400, end=32500, encounters=classifier)
    page.press("n", Keys.RIGHT, Keys.RIGHT)
    assert "towards" in page.text(".key")
    assert page.text(".note").startswith("Now: The person ")
    chosen, played, robot = page.selected(), page.played(), page.pixels("robot").mean(axis=0)
    for control in "#choice", "#speed", "#next", "#scrub":
        page.run("$('#panel').scrollTop = 0; $(arguments[0]).focus()", control)
        page.press(Keys.RIGHT, "0")
        assert page.played() == pytest.approx(played + 1)
        page.press(Keys.LEFT, Keys.PAGE_DOWN)
        page.actions().key_down(Keys.SHIFT).send_keys(Keys.LEFT, Keys.DOWN).key_up(Keys.SHIFT).perform()
        np.testing.assert_allclose(page.pixels("robot").mean(axis=0) - robot, [60, -60], atol=1)
        assert page.run("return [$('#panel').scrollTop > 0, $('#speed').value]") == [True, "1"]
        assert (page.selected(), page.played()) == (chosen, pytest.approx(played))
    for control in "#choice", "#next":
        page.run("$(arguments[0]).focus()", control)
        for label in "Pause", "Play":
            page.press(" ")
            assert page.text("#play") == label


def test_next_encounter_jumps_to_each_and_its_states_and_classes_develop(replay, corridor, classifier):
    page = replay(corridor, start=32400, end=32500, encounters=classifier)
    scene = Scene.of(Excerpt.of(corridor, 32400, 32500), None, classifier, False)
    for timeline in [timeline for timeline in scene.timelines if timeline.kind == "encounter"][:2]:
        page.find("#next").click()
        assert page.texts("#timeline h2, .label, .states li") == [
            f"encounter {timeline.name} · 0.0 s",
            "Too early to classify",
        ]
    page.go(f"encounter={timeline.name}&t={timeline.end + 0.05}")
    assert page.texts(".states li") == [state for _, state in timeline.states][-12:]
    assert page.text(".label") == timeline.predictions[-1].label
    shown = [float(text[:-1]) / 100 for text in page.texts(".probability")]
    assert shown == pytest.approx([probability for _, probability in timeline.predictions[-1].probabilities], abs=0.01)


def test_a_jump_lands_on_the_start_of_a_recording_without_the_trails_of_the_last(replay, apart):
    page = replay(apart, "encounter=0")
    steps = """const seen = [];
        for (let n = 0; n < 39; n++) { $('#next').click(); await frame(); seen.push($('#timeline h2').textContent); }
        return seen;"""
    assert page.run(steps) == [f"encounter {number} · 0.0 s" for number in range(1, 40)]
    page.go("encounter=2&zoom=0.2")  # so far out that the recording before is on the map too
    blue = np.argwhere(page.picture("#map")[0] @ [-1, 0, 1] > 60)
    assert 0 < np.ptp(blue, axis=0).max() < 30  # only the ring of the track that has just begun
    assert page.text(".fault").startswith("tracker failure")
    assert "(tracker failure)" in page.selected()


def test_a_false_track_is_marked(replay, office):
    scene = Scene.of(Excerpt.of(office, *OFFICE.values()), None, None, False)
    false = set(office.labels.query("is_false")["track"].astype(str))
    timeline = next(one for one in scene.timelines if one.kind == "track" and one.name in false)
    page = replay(office, f"track={timeline.name}", **OFFICE)
    assert page.text(".fault").startswith("false track. Nobody is there.")
    assert page.text("[data-layer=false]").strip() == "false track"


def test_an_episode_shows_what_went_wrong_beside_another_policy(replay, crash):
    page = replay(crash.dataset, beside=crash.beside)
    assert page.texts("figcaption b, mark") == ["straight", "failed: collision", "still", "failed: timeout"]
    assert page.text(".story p").startswith("The robot drove into person ")
    assert page.texts("#clock, #runs li") == ["0.0 s", "straight", "still"]
    other, robot = "figure + figure canvas", page.pixels("robot")
    metre = (page.pixels("goal", other)[:, 0].mean() - page.pixels("robot", other)[:, 0].mean()) / 10
    assert np.ptp(robot[:, 1]) / metre == pytest.approx(1.8, abs=0.3)  # the body, and the chosen path
    assert not len(page.pixels("alarm"))

    collision = crash.dataset.table("episode_events").query("kind == 'collision'").iloc[0]
    page.driver.find_element("xpath", "//li/button[contains(., 'drove into')]").click()
    assert page.text("#day") == f"t = {collision['t']:.1f}"
    assert "drove into" in page.text(".events [aria-current=true]")
    assert len(page.pixels("alarm")) > 0 == len(page.pixels("alarm", other))
    page.find("[data-layer=view]").click()
    zone = page.pixels("#ecd9e9")  # 16% of its colour, over the floor
    assert np.ptp(zone[:, 1]) / metre == pytest.approx(2.4, abs=0.25)
    bar, start = page.find("#activity").rect, crash.dataset.manifest["outcome"]["start"]
    first_mark = page.pixels("alarm", "#activity")[:, 0].min() - bar["x"]
    assert first_mark == pytest.approx(bar["width"] * (collision["t"] - start) / 25 - 4, abs=3)

    page.find("[data-layer=beside]").click()
    assert page.texts("figcaption b") == ["straight"]
    assert len(page.texts(".story")) == 1
