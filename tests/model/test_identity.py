"""Whatever rules can read, changing it changes their answer: no compiled code or fingerprint outlives it."""

import os
import random
import runpy
import sys
import types

import pytest
from oracles import CASES

import zermelo
from zermelo.model.identity import digest, reach_of

pytestmark = pytest.mark.usefixtures("unoptimised")

RULES = """
import array, collections, dataclasses, enum, functools, operator, os, types, typing
import numpy
import zermelo
{setting}

class Pick(zermelo.Game):
    players = 1
    {members}
    def start(self): return 0
    def turn(self, state): return 0
    def moves(self, state): return [] if state else [1, 2]
    def play(self, state, move): return move
    def score(self, state): return state * int({read})

def change(game, new):
    {change}
"""
BONUS = "BONUS = 1\n"
REBIND = "globals()['BONUS'] = new"
# How a number is kept, how the rules read it, how it is changed, and any members of the class.
ROUTES = {
    "a global": (BONUS, "BONUS", REBIND),
    "a named tuple's method": (BONUS + "class U(typing.NamedTuple):\n a: int\n def hit(self): return BONUS\nUS = (U(0),)", "US[0].hit()", REBIND),
    "a list subclass's attribute": ("class L(list): pass\nX = L(); X.n = 1", "X.n", "X.n = new"),
    "a list subclass's item": ("class L(list): pass\nX = L([1])", "X[0]", "X[0] = new"),
    "a dict subclass's method": (BONUS + "class D(dict):\n def __missing__(self, key): return BONUS\nX = D()", "X[0]", REBIND),
    "a string subclass": ("class S(str): pass\nX = [S('1')]", "X[0]", "X[0] = S(new)"),
    "an integer subclass": ("class I(int): pass\nX = [I(1)]", "X[0]", "X[0] = I(new)"),
    "an enum member's attribute": ("class E(enum.Enum):\n A = 1\nE.A.power = 1", "E.A.power", "E.A.power = new"),
    "an enum's method": (BONUS + "class E(enum.Enum):\n A = 1\n def power(self): return BONUS\nX = E.A", "X.power()", REBIND),
    "a module in an attribute": ("M = types.ModuleType('settings'); M.N = 1", "self.m.N", "M.N = new", "m = M"),
    "a module passed to a helper": ("M = types.ModuleType('settings'); M.N = 1\ndef f(m): return m.N", "f(M)", "M.N = new"),
    "a module read by getattr": ("M = types.ModuleType('settings'); M.N = 1", "getattr(M, 'N')", "M.N = new"),
    "a module imported in a helper": ("import sys\nM = sys.modules['my_settings'] = types.ModuleType('my_settings'); M.N = 1\ndef f():\n import my_settings\n return my_settings.N", "f()", "M.N = new"),
    "a module with a library's name": ("import sys\nM = sys.modules['this'] = types.ModuleType('this'); M.__file__ = 'this.py'; M.N = 1", "M.N", "M.N = new"),
    "globals()": (BONUS + "def f(): return globals()['BON' + 'US']", "f()", REBIND),
    "a function's attribute": ("def f(): return f.n\nf.n = 1", "f()", "f.n = new"),
    "a default argument": ("def f(box=[1]): return box[0]", "f()", "f.__defaults__[0][0] = new"),
    "a closure": ("def make():\n n = 1\n return lambda: n\nf = make()", "f()", "f.__closure__[0].cell_contents = new"),
    "a function from exec": (BONUS + "exec('def f(): return BONUS')", "f()", REBIND),
    "a dispatcher": (BONUS + "@functools.singledispatch\ndef g(x): return 0\n@g.register\ndef _(x: int): return BONUS\ndef f(): return g(1)", "f()", REBIND),
    "a partial": ("X = [1]\ng = functools.partial(operator.getitem, X)\ndef f(): return g(0)", "f()", "X[0] = new"),
    "a built-in's bound method": ("X = {0: 1}\nget = X.get", "get(0)", "X[0] = new"),
    "a defaultdict's factory": (BONUS + "X = collections.defaultdict(lambda: BONUS)\ndef f(): return X.default_factory()", "f()", REBIND),
    "a dataclass's factory": (BONUS + "@dataclasses.dataclass(frozen=True)\nclass C:\n n: int = dataclasses.field(default_factory=lambda: BONUS)", "C().n", REBIND),
    "an object in a deque": ("class C: pass\nX = collections.deque([C()]); X[0].n = 1\ndef f(): return X[0].n", "f()", "X[0].n = new"),
    "an inherited slot": ("class A: __slots__ = ('n',)\nclass B(A): __slots__ = ()\nX = B(); X.n = 1", "X.n", "X.n = new"),
    "a metaclass": ("class Meta(type): n = 1\nclass C(metaclass=Meta): pass", "C.n", "Meta.n = new"),
    "a namespace": ("X = types.SimpleNamespace(n=1)", "X.n", "X.n = new"),
    "an array": ("X = array.array('i', [1])\ndef f(): return X[0]", "f()", "X[0] = new"),
    "a NumPy array": ("X = numpy.ones(5000, int)\ndef f(): return int(X[2500])", "f()", "X[2500] = new"),
    "an attribute of the game": ("", "self.n", "game.n = new", "n = 1"),
    "a cached property": ("", "self.n", "game.n = new", "n = functools.cached_property(lambda self: 1)"),
    "the environment": ("def f(): return int(os.environ.get('PICK_PRIZE', 1))", "f()", "os.environ['PICK_PRIZE'] = str(new)"),
}  # fmt: skip
NOT_IN_A_FINGERPRINT = {"a cached property", "the environment"}  # a sweep makes its own games; and see `sealed`


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.thinned(3)
def test_a_changed_number_changes_the_answer_however_it_is_reached(write, monkeypatch, route):
    for name in ("my_settings", "this"):
        monkeypatch.setitem(sys.modules, name, types.ModuleType(name))
    monkeypatch.setattr(os, "environ", dict(os.environ))
    setting, read, change, *members = ROUTES[route]
    source = RULES.format(setting=setting, read=read, change=change, members="".join(members))
    game = zermelo.load(write("pick.py", source))
    module, chooser, fingerprints = sys.modules[type(game).__module__], random.Random(route), set()
    for number in (1, *chooser.sample(range(2, 100), 2)):
        module.change(game, number)
        assert zermelo.solve(game, value_only=True).value == (2 * number,) == (game.score(2),)
        fingerprints.add(digest(reach_of(game)))
    assert len(fingerprints) == 3 or route in NOT_IN_A_FINGERPRINT
    assert reach_of(game).sealed == (route != "the environment") or route == "globals()"


def test_every_line_of_the_stale_case_agrees(capsys):
    runpy.run_path(str(CASES / "faults" / "stale.py"), run_name="stale")
    lines = [line.split("expected ")[1].split() for line in capsys.readouterr().out.splitlines()]
    assert [(line[0], line[2], line[3]) for line in lines] == [(n, n, "exact") for n in ("105", "100", "100", "2")]


def test_data_that_nests_deeply_is_walked_to_its_end():
    class Chain(zermelo.Game):
        links: tuple = ()

    def chain(end):
        for _ in range(5000):
            end = (end,)
        return digest(reach_of(Chain(links=end)))

    assert chain(1) == chain(1) != chain(2)


def test_a_helper_module_is_read_again_when_it_is_edited_or_belongs_to_another_game(tmp_path):
    values = []
    for folder, prize in (("one", 3), ("one", 4), ("two", 5)):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "prizes.py").write_text(f"PRIZE = {prize}\n")
        rules = tmp_path / folder / "pick.py"
        rules.write_text(RULES.format(setting="import prizes", read="prizes.PRIZE", change="pass", members=""))
        values.append(zermelo.solve(zermelo.load(rules)).value[0])
    assert values == [6, 8, 10]
