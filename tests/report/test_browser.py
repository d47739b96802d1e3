"""The replay in headless Chromium."""

import io
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from passerby.report import write_replay
from passerby.report.replay.excerpt import Excerpt
from passerby.report.replay.scene import Scene

HOSTILE = "</script><img src=x onerror=alert(1)><!--"
SIGHT, SEEN, ROBOT = (0xFD, 0xE9, 0xC4), (0x00, 0x72, 0xB2), (0xD5, 0x5E, 0x00)
AREA = (180, 224, 214)  # 27% of the green, over the floor


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def replay(browser, tmp_path):
    """Opens a replay offline and paused. Any error, dialog or request for another file fails the test."""
    context = browser.new_context(viewport={"width": 1200, "height": 700}, offline=True, reduced_motion="reduce")
    page, file, faults = context.new_page(), tmp_path / "replay.html", []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url.startswith(file.as_uri()) or faults.append(request.url))

    def open_replay(data, link="", **options):
        write_replay(data, file, fit=False, **options)
        page.goto(f"{file.as_uri()}#{link}")
        expect(page.locator("#clock")).not_to_be_empty()
        return page

    yield open_replay
    context.close()
    assert not faults


def pixels(page, colour):
    """The x, y of each pixel of the map that has this colour."""
    page.evaluate("new Promise(requestAnimationFrame)")
    shot = page.locator("#map").screenshot(style=".legend, .zoom { display: none }")
    away = np.abs(np.asarray(Image.open(io.BytesIO(shot)).convert("RGB")) - np.array(colour))
    return np.argwhere(away.max(axis=2) <= 2)[:, ::-1]


def test_a_name_that_is_html_stays_text(replay, episode):
    marks = episode.world.landmarks.replace({"name": {"north": HOSTILE}})
    first = episode.tracks["track"].iloc[0]
    tables = {**episode.tables, "labels": episode.labels.assign(destination=HOSTILE)}
    page = replay(
        replace(episode, world=replace(episode.world, landmarks=marks), tables=tables), f"track={first}", title=HOSTILE
    )
    expect(page.locator("#timeline").get_by_text(HOSTILE, exact=True)).to_have_count(2)  # a lane, and the destination
    assert page.title() == page.inner_text("h1") == HOSTILE
    assert page.locator(".facts li").all_inner_texts() == ["policy <b>mine</b>", "intrusions 1.23"]
    assert page.locator("img").count() == 0


def test_it_plays_pauses_scrubs_and_changes_speed(replay, episode):
    page = replay(episode)
    expect(page.locator("#clock")).to_have_text("32400.0 s")
    page.locator("#scrub").fill("20")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#clock")).to_have_text("32421.0 s")
    page.select_option("#speed", "32")
    page.click("#play")
    expect(page.locator("#clock")).to_have_text("32460.0 s", timeout=20_000)  # 39 s at normal speed
    expect(page.locator("#play")).to_have_text("Play")
    page.select_option("#speed", "1")
    page.click("#play")
    expect(page.locator("#play")).to_have_text("Pause")
    page.keyboard.press(" ")
    expect(page.locator("#play")).to_have_text("Play")
    assert 0 < float(page.input_value("#scrub")) < 50


def test_the_view_is_cut_by_range_field_and_walls(replay, episode):
    page = replay(episode)
    lit, robot = pixels(page, SIGHT), pixels(page, ROBOT)
    centre = (robot.min(axis=0) + robot.max(axis=0)) / 2
    offset = (lit - centre) @ [1, -1j]
    at, angle = 7 * offset / np.abs(offset).max(), np.angle(offset)  # in metres, since the range is 7
    assert np.ptp(robot[:, 0]) / np.abs(offset).max() == pytest.approx(0.61 / 7, rel=0.15)
    assert np.quantile(angle, 0.999) == pytest.approx(1.0, abs=0.03)
    towards_the_screen = (angle > np.arctan(-0.4 / 2.4) + 0.02) & (angle < np.arctan(0.6 / 2.4) - 0.02)
    assert at[towards_the_screen].real.max() == pytest.approx(2.4, abs=0.08)
    assert at.imag.min() == pytest.approx(-1, abs=0.08)


def test_it_zooms_pans_and_selects_by_a_click(replay, episode):
    track, t = episode.tracks[["track", "t"]].iloc[10]
    page = replay(episode, f"t={t}")
    before, box = pixels(page, ROBOT), page.locator("#map").bounding_box()
    corner = np.array([box["x"], box["y"]])
    page.mouse.click(*(corner + pixels(page, SEEN).mean(axis=0)))
    expect(page.locator("#choice option:checked")).to_have_text(f"{track:.0f}")
    page.mouse.move(*(corner + before.mean(axis=0)))
    page.mouse.down()
    page.mouse.move(*(corner + before.mean(axis=0) + [60, -40]), steps=2)
    page.mouse.up()
    np.testing.assert_allclose(pixels(page, ROBOT).mean(axis=0) - before.mean(axis=0), [60, -40], atol=2)
    expect(page.locator("#choice option:checked")).to_have_text(f"{track:.0f}")
    page.mouse.wheel(0, -300)
    page.wait_for_timeout(100)
    closer = pixels(page, ROBOT)
    assert len(closer) > 3 * len(before)
    np.testing.assert_allclose(closer.mean(axis=0) - before.mean(axis=0), [60, -40], atol=4)
    page.click("#fit")
    np.testing.assert_array_equal(pixels(page, ROBOT), before)


def test_next_encounter_jumps_to_each_and_its_states_and_classes_develop(replay, corridor, classifier):
    page = replay(corridor, start=32400, end=32500, encounters=classifier)
    scene = Scene.of(Excerpt.of(corridor, 32400, 32500), None, classifier, False)
    for timeline in [timeline for timeline in scene.timelines if timeline.kind == "encounter"][:2]:
        page.click("#next")
        expect(page.locator("#timeline h2")).to_have_text(f"encounter {timeline.name} · 0.0 s")
        expect(page.locator(".label")).to_have_text("Too early to classify")
        expect(page.locator(".states li")).to_have_count(0)
    page.locator("#scrub").fill(f"{timeline.end + 0.05 - 32400:g}")
    expect(page.locator(".states li")).to_have_text([state for _, state in timeline.states][-12:])
    expect(page.locator(".label")).to_have_text(timeline.predictions[-1].label)
    shown = [float(text[:-1]) / 100 for text in page.locator(".probability").all_inner_texts()]
    assert shown == pytest.approx([probability for _, probability in timeline.predictions[-1].probabilities], abs=0.01)


def test_a_selected_track_shows_its_episodes_behaviour_and_target_area(replay, office, behaviours):
    scene = Scene.of(Excerpt.of(office, 36000, 36900), behaviours, None, False)
    timeline = max((one for one in scene.timelines if one.kind == "track"), key=lambda one: len(one.predictions))
    page = replay(office, f"track={timeline.name}", start=36000, end=36900, behaviours=behaviours)
    assert not len(pixels(page, AREA))
    expect(page.locator(".strip b[title]:not([title=''])")).to_have_count(0)
    page.evaluate(f"location.hash = 'track={timeline.name}&t={timeline.end + 0.02}'")
    expect(page.locator(".label")).to_contain_text(timeline.predictions[-1].label)
    expect(page.locator(".strip:not(.labels) b[title]:not([title=''])")).to_have_count(
        sum(len(row) for _, rows in timeline.lanes for row in rows)
    )
    assert len(pixels(page, AREA)) > 50
    expect(page.locator(".sources")).to_contain_text("Behaviours are from the model that was given.")
