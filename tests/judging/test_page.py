"""The page of a review, in Chromium."""

import shutil

import pytest

import valuebench
from support.episodes import TIMEOUT, frames, load, review, save

sync_api = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs `chromium` on the PATH")

NAMES = ["</script><img src=x onerror=alert(1)>", "<!--<script>{{7*7}}&amp;" + "W" * 50]
LAPTOP, PHONE = {"width": 1366, "height": 768}, {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"),
            args=["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND"],
        )


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    episode = save(load(TIMEOUT) | {"info": {"TeamNames": NAMES}}, folder / "<b>.json")
    return review(episode, replays=100, top=2, out=folder / "run")


@pytest.fixture
def page(browser):
    """A page that fails its test on any error, alert or request for another file."""
    page, faults = browser.new_page(viewport=LAPTOP), []
    for event in ("pageerror", "console", "dialog"):
        page.on(event, lambda fault: faults.append(fault))
    page.on("request", lambda request: "report.html" in request.url or faults.append(request.url))
    yield page
    page.close()
    assert not faults


def step_of(page):
    return int(page.get_attribute("#chart", "aria-valuenow"))


def test_keys_the_chart_and_the_address_move_through_the_game(page, result):
    first, second = (game.moments for game in result.games)
    errors = [each for each in first + second if each.grade]
    page.goto(result.report.as_uri())
    for key, step in [
        ("ArrowLeft", 1),
        ("ArrowRight", 2),
        ("Shift+ArrowRight", next(each.step for each in first if each.turn == 1)),
        ("End", first[-1].step + 1),
        ("g", second[0].step),
        ("g", 1),
        ("m", errors[0].step),
        ("m", errors[1].step),
        ("Shift+M", errors[0].step),
    ]:
        page.keyboard.press(key)
        assert step_of(page) == step
    assert f"{errors[0].grade.title()}. It cost {100 * errors[0].cost.value:.0f} points" in page.inner_text(
        "#move"
    )
    page.wait_for_url(f"**#game=1&step={errors[0].step}")
    page.click("#chart", position={"x": page.locator("#chart").bounding_box()["width"] - 2, "y": 40})
    assert step_of(page) == first[-1].step + 1
    for address, step in [(f"step={second[3].step}", second[3].step), ("game=9&step=<b>&view=7", 1)]:
        page.goto(f"{result.report.as_uri()}#{address}")
        sync_api.expect(page.locator("#chart")).to_have_attribute("aria-valuenow", str(step))


def test_the_board_shows_the_official_position_and_a_seats_view_hides_the_rest(page, result):
    moment = next(each for each in result.games[0].moments if each.turn == 3 and each.alternatives)
    players = frames(load(TIMEOUT))[moment.step - 1]["current"]["players"]
    page.goto(f"{result.report.as_uri()}#step={moment.step}")
    for seat, player in enumerate(players):
        side, (active,) = page.locator(f".side.seat-{seat}"), player["active"]
        assert side.locator(".front .title").inner_text() == active["name"]
        assert side.locator(".front .hp").text_content() == f"{active['hp']}/{active['maxHp']}"
        assert side.locator(".front .energy").count() == len(active["energies"])
        assert side.locator(".bench .title").all_inner_texts() == [each["name"] for each in player["bench"]]
        sizes = [len(player[zone]) for zone in ("prize", "deck", "discard")]
        assert side.locator(".pile > b").all_inner_texts() == list(map(str, sizes))
    assert (page.locator("#table .back").count(), page.locator(".alternatives").count()) == (0, 1)
    page.click(f"#views .seat-{1 - moment.seat}")
    assert page.locator(f".far.seat-{moment.seat} .hand .back").count() > 0
    assert page.locator(".far .face.back").count() == len(players[moment.seat]["prize"])
    assert page.locator(".near .hand .back, .alternatives").count() == 0
    page.click(".far .pile.discard")
    assert all(
        card["name"] in page.inner_text("#sheet")
        for card in players[moment.seat]["discard"]
        if "{" not in card["name"]
    )


def test_names_stay_text_and_fit_a_phone(page, result):
    page.set_viewport_size(PHONE)
    page.goto(f"{result.report.as_uri()}#step=40")
    assert page.locator("#players .name").all_text_contents() == NAMES
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    sync_api.expect(page.locator("#next")).to_be_in_viewport()
    page.click("#next")
    assert step_of(page) == 41


def test_a_mahjong_hand_has_a_table_of_its_own(page):
    run = valuebench.match("mahjong", "rules", "random", games=4, workers=1, progress=False).out
    result = review(run, game=1)
    page.goto(result.report.resolve().as_uri())
    assert page.locator(".place.near.seat-1").count() == 1
    assert (page.locator(".hand .tile").count(), page.locator(".hand .back").count()) == (65, 0)
    page.keyboard.press("v")
    assert page.locator(".hand .back").count() == 65 - page.locator(".near .hand .tile").count()
    page.keyboard.press("End")
    discards = sum(each.played.startswith("discard") for each in result.games[0].moments)
    assert page.locator(".river .tile").count() == discards
