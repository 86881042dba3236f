"""With 1.5 GiB of address space, small games are solved, and input past each stated limit is refused."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent
pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to a cap on address space")
CAPPED = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (3 << 29, 3 << 29))
from zermelo.cli.main import main
outcomes = []
for command in json.load(sys.stdin):
    sys.argv[1:] = command.split()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as complaint:
        outcomes.append((main(), complaint.getvalue()))
print(json.dumps(outcomes))
"""
WIDE = """import zermelo
class Wide(zermelo.Game):
    players = {}
    def start(self): return 0
    def turn(self, done): return 0
    def moves(self, done): return () if done else range({})
    def play(self, done, move): return 1
    def payoffs(self, done): return (0,) * self.players
"""
ODS = """<d xmlns:t="urn:oasis:names:tc:opendocument:xmlns:table:1.0" xmlns:o="urn:oasis:names:tc:opendocument:xmlns:office:1.0">
<t:table t:name="far"><t:table-row t:number-rows-repeated="20000000"/><t:table-row><t:table-cell o:value="1"/></t:table-row></t:table></d>"""
# By the row of the manual's table: commands, and words of their refusals.
REFUSALS = {
    "a file": {"solve huge.csv": "256 MiB"},
    "a workbook": {"solve packed.xlsx": "1 GiB", "solve far.ods": "16,777,216 rows"},
    "a number's exponent": {"solve exponent.csv": "1e10001"},
    "a table": {"solve wide.csv": "25,000,000 cells", "solve wide.nfg": "25,000,000 cells"},
    "unplayed pairs, after `--min-games`": {"solve sparse.csv": "1,000,000"},
    "moves in one position; players": {"solve moves.py": "1,048,576", "solve players.py": "100"},
    "an `.efg` tree": {"solve tree.efg": "2,000,000 nodes"},
    "a reduced table": {"convert leduc-poker out.nfg": "400"},
    "a logit equilibrium": {"solve long.csv --concept quantal": "1,000 actions"},
    "`explore`": {"explore long.csv --no-browser": "120 at most"},
    "`cost`": {"cost --branching 2 --depth 1001": "1,000", "cost --branching 1e9 --depth 999": "4,000"},
    "a sweep": {"sweep pig --vary goal=1..100001": "100,000"},
    "a playtest": {"playtest pig --games 10000000001": "10,000,000,000"},
    "a score that is playtested or estimated": {"playtest scores.py --player random": "100"},
    "stones": {"stones piles.txt": "10,000,000"},
    "pirates": {"pirates 20001 100": "20,000", "pirates 5 1e101": "limit"},
    "bargaining": {
        "bargain --discount 0.9 --rounds 10001": "10,000",
        "bargain --discount 0.9 --units 1e19": "limit",
        "bargain --discount 0.9999999 --units 1e9": "1,000,000",
        "bargain --discount 1 --units 100 --rounds 51": "50",
    },
}


def under_the_cap(commands, folder):
    done = subprocess.run(
        [sys.executable, "-c", CAPPED], input=json.dumps([*commands]), cwd=folder, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return dict(zip(commands, json.loads(done.stdout)))


@pytest.mark.thorough
def test_small_games_are_solved_and_drawn(tmp_path):
    commands = [f"solve {name}" for name in ("tian-ji", "kalah", "kuhn-poker", "mix-up", "dice-duel", "chicken --all")]
    commands += ["solve connect-four --set width=5 --set height=4", "playtest tic-tac-toe --player random --out p"]
    commands += [
        f"balance {ROOT}/examples/heroes.csv --out b",
        "sweep nim --vary heaps=1,2;3,4 --out s",
        "cost nim --out c",
    ]
    assert under_the_cap(commands, tmp_path) == {command: [0, ""] for command in commands}
    assert all(
        (tmp_path / name).exists() for name in ("p/playtest.html", "b/balance.html", "s/sweep.svg", "c/cost.svg")
    )


def test_every_stated_limit_has_a_case():
    table = (ROOT / "docs" / "limits.md").read_text().partition("is refused:")[2].strip().partition("\n\n")[0]
    assert re.findall(r"(?m)^\| (.*?) \|", table)[1:] == list(REFUSALS)


def test_input_past_each_limit_is_refused(tmp_path, write):
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate((256 << 20) + 1)
    with zipfile.ZipFile(tmp_path / "packed.xlsx", "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.infolist()[0].file_size = (1 << 30) + 1
    with zipfile.ZipFile(tmp_path / "far.ods", "w") as archive:
        archive.writestr("content.xml", ODS)
    write("exponent.csv", "1,2\n3,1e10001\n4,5\n")
    write("wide.csv", ("1,2,3," * 1667 + "\n") * 5001)
    write("long.csv", "1,2\n3,1\n" * 500)
    write("wide.nfg", 'NFG 1 R "" { "a" "b" } { 5001 5001 }')
    write("sparse.csv", "winner,loser\n" + "".join(f"deck {n},deck {n + 1}\n" for n in range(1500)))
    write("moves.py", WIDE.format(2, 2**20 + 1))
    write("scores.py", WIDE.format(2, 2).replace("(0,)", "(10**101,)"))
    write("players.py", WIDE.format(101, 1))
    write("tree.efg", 'EFG 2 R "" { "a" } ' + 'p "" 1 1 { "x" } 0\n' * 2_000_000 + 't "" 0')
    write("piles.txt", "10000001 2\n1 2 3\n")
    expected = {command: words for cases in REFUSALS.values() for command, words in cases.items()}
    for command, (status, complaint) in under_the_cap(expected, tmp_path).items():
        assert (status, complaint.count("\n")) == (2, 1) and expected[command] in complaint, (command, complaint)
