import contextlib
import http.client
import re
import shutil
import signal
import subprocess
import sys
import urllib.parse

import pytest
from oracles import ROOT
from playwright.sync_api import expect, sync_playwright

FLAGS = "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync"
NASTY = "<img/src=x/onerror=alert(1)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as driver:
        flags = [*FLAGS.split(), "--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1"]
        yield driver.chromium.launch(executable_path=path, args=flags)


@contextlib.contextmanager
def served(*arguments):
    command = [sys.executable, "-m", "zermelo", "explore", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = process.stdout.readline()
            assert re.fullmatch(r"http://127\.0\.0\.1:\d+/\n", address), process.stderr.read()
            yield address.strip()
            process.send_signal(signal.SIGINT)
            assert process.wait(30) == 130 and "Traceback" not in process.stderr.read()
        finally:
            process.kill()


@pytest.fixture
def visit(browser):
    """At a phone's width. The page must raise nothing, fetch nothing from outside, and never be wider than that."""
    context, faults = browser.new_context(viewport={"width": 375, "height": 700}), []
    page = context.new_page()
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on(
        "request", lambda request: re.match(r"http://127\.0\.0\.1:|data:|blob:", request.url) or faults.append(request)
    )
    with contextlib.ExitStack() as stack:

        def opened(*arguments):
            page.goto(stack.enter_context(served(*arguments)))
            return page

        yield opened
        assert page.evaluate("document.documentElement.scrollWidth") <= 375 and not faults
        context.close()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_a_game_is_played_by_mouse_and_keyboard_and_the_address_holds_it(visit):
    page = visit("tic-tac-toe")
    expect(page.locator("#headline")).to_contain_text("An even game")
    press(page, "1")
    expect(page.locator("#turn")).to_have_text("Player 1 to move.")
    expect(page.locator(".mark")).to_have_count(1)
    page.get_by_role("button", name="2", exact=True).press("Enter")
    expect(page.locator(".history")).to_contain_text("Blunder: Player 1 gives away 1")
    expect(page.locator(".chart .blunder")).to_have_count(1)
    assert page.evaluate("document.activeElement.closest('.moves') !== null")

    page.reload()
    expect(page.locator("#headline")).to_contain_text("Player 0 wins 1")
    page.go_back()
    expect(page.locator(".history li")).to_have_count(1)
    page.get_by_label("Player 1", exact=True).select_option("best")
    expect(page.locator(".history li").last).to_have_text("Player 1: 5")
    press(page, "2")
    expect(page.locator(".history li").last).to_have_text("Player 1: 3")
    press(page, "7")
    expect(page.locator("#tree img")).to_be_visible()
    expect(page.locator(".history li")).to_have_count(6)
    press(page, "Step back")
    expect(page.locator(".history li")).to_have_count(4)


RULES = f"""
import zermelo
print("loading")
class Odd(zermelo.Game):
    prize: int = 1
    def start(self): return ()
    def turn(self, s): return zermelo.TOGETHER if s else zermelo.CHANCE
    def moves(self, s): return ["{NASTY}"]
    def play(self, s, move): return (move,)
    def choices(self, s, player): return ["a+b", "c&d=#"] if len(s) == 1 else []
    def resolve(self, s, picks): return (*s, *picks)
    def score(self, s): return 2 // self.prize * (s[1] == s[2])
"""


@pytest.mark.interpreted
def test_names_stay_text_through_a_roll_a_simultaneous_turn_and_a_fault(visit, write):
    page = visit(write("odd.py", RULES))
    press(page, "Roll")
    expect(page.locator("#position")).to_contain_text(NASTY)
    expect(page.locator(".picks td.used")).to_have_count(4)
    page.get_by_role("button", name="c&d=#", exact=True).first.click()
    page.get_by_role("button", name="c&d=#", exact=True).last.click()
    expect(page.locator("#turn")).to_have_text("The game is over.")
    page.reload()
    expect(page.locator("#headline")).to_have_text("Player 0 gets 2, Player 1 gets -2.")

    page.get_by_label("prize").fill("0")
    page.keyboard.press("Enter")
    expect(page.locator("#fault")).to_contain_text("in score: ZeroDivisionError")
    page.get_by_label("prize").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("#headline")).to_contain_text("Player 0 wins 0.5")
    expect(page.locator("#fault")).to_be_empty()


def test_a_seat_plays_a_deal_to_its_end(visit):
    page = visit("kuhn-poker")
    expect(page.locator("pre")).to_contain_text("You see: ")
    press(page, "bet")
    expect(page.locator("#turn")).to_contain_text("The game is over. You get")
    press(page, "New deal")
    expect(page.locator("#turn")).to_have_text("Your move.")


def test_a_sheet_is_edited_undone_and_downloaded(visit, write):
    sheet = write("heroes.csv", (ROOT / "examples/heroes.csv").read_text().replace("Bard", NASTY))
    page = visit(sheet)
    cleric, cell = page.locator(".standing tr", has_text="Cleric"), page.get_by_label("Cleric against Knight")
    expect(cleric).to_contain_text("dead")
    cell.fill("six")
    page.keyboard.press("ArrowRight")
    page.keyboard.type("9")
    page.keyboard.press("Enter")
    expect(page.locator("#faults")).to_contain_text('Cleric against Knight: "six" is not a number')
    expect(cleric).to_contain_text("was dead")

    page.reload()
    expect(cell).to_have_value("six")
    expect(page.get_by_label("Mage against Cleric")).to_have_value("1")
    cell.fill("6")
    page.get_by_label(f"Ban {NASTY}").check()
    page.get_by_label("Ban Rogue").check()
    press(page, "Undo")
    expect(page.get_by_label("Ban Rogue")).not_to_be_checked()
    with page.expect_download() as download:
        press(page, "Download")
    lines = download.value.path().read_text().splitlines()
    assert lines[0] == ",Knight,Mage,Rogue,Cleric" and lines[4].startswith("Cleric,6,9,") and NASTY in sheet.read_text()


def test_a_request_past_the_limit_is_refused_and_the_server_lives_on():
    with served("chicken") as address:
        for size, status in ((1 << 20) + 1, 413), (2, 200):
            with contextlib.closing(http.client.HTTPConnection(urllib.parse.urlsplit(address).netloc)) as connection:
                connection.request(
                    "POST", "/api/game", "{}", {"Content-Type": "application/json", "Content-Length": str(size)}
                )
                assert connection.getresponse().status == status
