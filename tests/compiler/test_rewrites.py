"""One case a rewrite. On small numbers, compiled code gives Python's answer, and faults just where Python raises."""

import itertools
import re
import textwrap

import pytest
from translating import compiled, defined, interpreted

from zermelo.compiler.shapes import Unsupported

CASES = {
    "floor division": "return a // b * 100 + a % b",
    "divmod": "q, r = divmod(a, 3)\nreturn q * 10 + r",
    "power": "return a ** abs(b) + pow(2, abs(a))",
    "shifts": "return (a << b) + (a >> b)",
    "masked shift": "return (a << 62 << 3 | b & 7) & 0xFF",
    "invert a bool": "return ~(a > b) + -(a < b) + ((a > 0) & (b > 0))",
    "bit_count": "return a.bit_count() * 10 + b.bit_length()",
    "gcd": "return math.gcd(a, b)",
    "chained comparison": "return -1 <= a < b != 2",
    "and, or": "return (a and b) + (a or b or 9)",
    "index": "return ROW[a * 2] + (a, b, 1)[b]",
    "slices": "t = ROW[a:b]\nreturn sum(t) * 10 + len(t)",
    "stepped slices": "return sum(i * x for i, x in enumerate(ROW[a:b:-1] + ROW[b::2] + ROW[::-2]))",
    "splice": "t = ROW[:a] + (b,) + ROW[a + 1:]\nreturn sum(i * x for i, x in enumerate(t))",
    "starred display": "t = (*ROW[:a], b, *range(a))\nreturn len(t) + t[-1]",
    "starred target": "x, *rest, y = ROW[a:]\nreturn x + 10 * y + 100 * sum(rest)",
    "starred call": "return twice(*(a, b))",
    "repeat": "return len((1, a) * b) + sum([b] * a)",
    "ragged constant": "return sum(RAGGED[a]) + len(RAGGED[b])",
    "count and index": "return ROW.count(a) + ROW.index(b)",
    "in": "return (a in ROW) + 2 * (a not in [1, b]) + 4 * (a in range(b)) + 8 * (a in {1, 3}) + 16 * (a in range(-3, b, 2))",
    "tuple order": "return (ROW[:a] < ROW[b:]) + 2 * ((a, b) >= (b, a)) + 4 * (ROW[a:b] == (3,))",
    "list aliases": "x = [a, b]\ny = x\ny.append(3)\ny[0] += 1\nreturn sum(x)",
    "nested lists": "g = [[a] * 2] * 2 + [[b, b]]\ng[0][1] = 9\nreturn sum(map(sum, g))",
    "list copies": "x = list(ROW)\ny, t = x.copy(), tuple(x)\nx[a] = 50\nreturn sum(y) + sum(t) + sum(x[:])",
    "list edits": "x = list(ROW)\nx.remove(a)\nx.extend([b, 1])\nx += (2,)\ndel x[0]\nx.reverse()\nreturn x.pop(b) * 10 + x.pop() + len(x)",
    "list growth": "x = []\nfor i in range(200 * a):\n    x.append(i)\nreturn sum(x)",
    "list changed in its loop": "x = [a]\nfor v in x:\n    if v < 3:\n        x.append(v + 1)\nreturn len(x)",
    "sorting": "x = sorted(enumerate(ROW), key=lambda p: p[1] % (abs(a) + 1), reverse=True)\ny = [b, a, 0]\ny.sort()\nreturn x[b][0] * 10 + y[0]",
    "sets": "s = set(ROW[a:])\nreturn len(s) + sum(sorted({x % 2 for x in ROW[b:]})) + (b in s)",
    "any and all": "return any(x // a for x in ROW[b:]) + 2 * all(x > a for x in ROW[:b])",
    "min and max": "return max(ROW[a:b]) + min(a, b, 1) + max(range(a), default=-7) + min(ROW, key=lambda x: abs(x - a))",
    "next": "return next((x for x in ROW if x < a), 77) + next(x for x in ROW if x == b)",
    "zip, reversed, filter": "return sum(x * y for x, y in zip(reversed(ROW[a:]), filter(None, ROW[b:])))",
    "product": "return sum(x * y + 1 for x, y in itertools.product(range(a), ROW[:b]))",
    "nested comprehension": "return sum([x * y for x in range(a) if x != b for y in range(x, 5)])",
    "generators": "def more():\n    yield from evens(a)\n    yield b\nreturn sum(more())",
    "loop control": "n = 0\nfor i in range(a, 9, 2):\n    if i == b:\n        break\n    if i < 0:\n        continue\n    n += i\nelse:\n    n = -n\nreturn n",
    "while": "n = 0\nwhile a < b:\n    a, n = a + 1, n + a\nreturn n",
    "unassigned local": "if a > 0:\n    n = b\nreturn n",
    "None or a number": "best = None\nfor x in ROW[a:b]:\n    if best is None or x > best:\n        best = x\nreturn -9 if best is None else best",
    "None or a tuple": "p = (a, b) if a > 0 else None\nreturn p[1] if b else p is None",
    "a growing tuple": "t = ()\nfor i in range(a):\n    t += (i, b)\nreturn sum(t)",
    "strings": "w = WORDS[a]\nreturn len(w) + (w == 'c') + (w < 'b') * 10 + w.startswith('d') * 100 + ('e' in w)",
    "dicts": "return COSTS[WORDS[a]] + {1: 4, 2: 6}.get(b, -1) + {(0, 0): 3, (1, 1): 4}.get((a, b), 0)",
    "a missing key": "return {1: 4, 2: 6}[a]",
    "dict items": "return sum(cost for word, cost in COSTS.items() if len(word) > a)",
    "enums": "side = Side(a)\nreturn side.value + (side is Side.LEFT) * 10 + len(side.name)",
    "integer enums": "rank = Rank.HIGH if a > 0 else Rank.LOW\nreturn rank + (rank == b) * 10 + ROW[rank] + (rank > Rank.LOW)",
    "named tuples": "p = Pair(a)._replace(x=b)\nreturn p.total() + p[0] + (p == (1, 7))",
    "dataclasses": "box = dataclasses.replace(Box(a), tag='odd') if b else Box(size=a)\nreturn box.double + (box == Box(1))",
    "isinstance": "move = 'pass' if a > 0 else (a, b)\nreturn 1 if isinstance(move, str) else move[1]",
    "match": "match (a, b) if a else 'none':\n    case (1 | 2, y) if y > 0:\n        return y\n    case 'none':\n        return -5\n    case (x, _):\n        return x",
    "walrus": "return n + 1 if a > 0 and (n := a * b) > 2 else 0",
    "closures": "k = a\nadd = lambda x, by=1: x + k * by\nk = b\nreturn add(1) + add(2, by=3)",
    "cached helper": "return twice(a) + twice(3, by=b) + twice(4)",
    "a record's operators": "v = -(Vec(a, 1) + b * Vec(2, a))\nv += Vec(1, 1)\nreturn v.x * 100 + v.y + (a in Vec(b, 4))",
    "an operator that declines": "return (Vec(a, b) + (Vec(1, 1) if a else 5)).x",
    "extend looks at its own list": "x = [0]\nx.extend(v for v in (a, b, a) if v not in x)\nreturn len(x)",
    "zip over a growing list": "x, n = [a], 0\nfor v, _ in zip(x, range(5)):\n    n += 1\n    if v < b:\n        x.append(v + 1)\nreturn n",
    "zip over a live generator": "x, n = [1, 2, 3], 0\nfor i, v in zip(range(a), (w + n for w in x)):\n    n += v\n    x[-1] += b\nreturn n + len(x)",
    "reversed over a shrinking list": "x, n = list(ROW), 0\nfor v in reversed(x):\n    n += v\n    for _ in range(min(a, len(x))):\n        x.pop()\nreturn n",
    "product copies its lists": "x, n = [a, b], 0\nfor v, w in itertools.product(x, x):\n    x[1] += 1\n    n += v * w\nreturn n",
    "a list is empty while it is sorted": "x = [a, a, b]\nx.sort(key=lambda v: (x.count(v), v))\nreturn x[0]",
    "a key is asked once an item": "x = []\nsorted(ROW[a:b], key=lambda v: x.append(v) or 1 // v)\nreturn len(x)",
    "a failed case binds nothing": "match (a + 1, b):\n    case (a, 1):\n        return 0\nreturn a",
    "an unhashable member": "return len({[a]}) if b else 0",
    "a Counter's missing key": "return TALLY[a] + TALLY[9]",
    "a loop that never runs": "return sum(hops(n) for n in (0, 1, 2) if n == a and n)",
    "reduce": "return functools.reduce(operator.xor, ROW[a:]) + functools.reduce(lambda p, q: p * 2 - q, ROW[:b], 1)",
    "counting": "return math.comb(a, b) + 100 * math.perm(a, b) + math.factorial(a) + math.prod(ROW[b:], start=2)",
    "isqrt and lcm": "return math.isqrt(a * 13 + b) + 100 * math.lcm(a, b, 4)",
    "chain": "return sum(i * x for i, x in enumerate(itertools.chain(ROW[a:], [b], itertools.chain.from_iterable(RAGGED[b:]))))",
    "accumulate and pairwise": "return sum(x * y for x, y in itertools.pairwise(itertools.accumulate(ROW[a:]))) + sum(itertools.accumulate(ROW[b:], min))",
    "takewhile and dropwhile": "return sum(itertools.takewhile(lambda x: x < b, itertools.count(a))) + sum(itertools.dropwhile(lambda x: x > a, ROW))",
    "islice and repeat": "return sum(itertools.islice((6 // x for x in ROW), a, b)) + sum(itertools.repeat(a, b))",
    "combinations": "return sum(i * sum(c) + len(c) + sum(c[:1]) for i, c in enumerate(itertools.combinations(ROW[a:], b)))",
    "combinations with replacement": "return sum(i * sum(c) + sum(c[:1]) + 1 for i, c in enumerate(itertools.combinations_with_replacement(ROW[a:], b)))",
    "permutations": "return sum(i * sum(j * x for j, x in enumerate(c, 1)) + 1 for i, c in enumerate(itertools.permutations(ROW[a:5], b)))",
    "getters and partials": "return SECOND((a, b)) + HALF(a) + functools.partial(blend, a)(b) + max([Pair(a, 1), Pair(b, 2)], key=operator.attrgetter('x')).y",
    "a starred row": "return blend(*ROW[a:b]) + blend(1, *ROW[a:b - 1])",
    "transposing": "return sum(i * sum(c) + len(c) for i, c in enumerate(zip(*[ROW[i:] for i in range(a, b)])))",
    "a subclass's own methods": "return Capped(a).size + (a == ANY) + (b in DOUBLED)",
    "assert and raise": "assert a != 1\nif b == 1:\n    raise ValueError('no')\nreturn 0",
    "`%d` of a constant that is no integer": "try:\n    return len('%d %d' % (a, 2.5) if b else '%d %x' % (a, 'x'))\nexcept ValueError:\n    return -1",
}
REFUSED = {
    "the format": "return len('{} {0}'.format(a))",
    "__post_init__": "return Doubling(a).x",
    "`with`": "with ROW:\n    return 0",
    "`finally`": "try:\n    return a\nfinally:\n    b += 1",
    "float as text": "return len(str(a / 3))",
    "changing": "RAGGED[0].append(a)\nreturn 0",
    "a call to Wrapping": "return Wrapping(a, b)[3]",
    "a call to Sorted": "return Sorted(a, b).x",
    "type Key": "return bool(~(a | Key.RED))",
    "type Clock": "return a + ELEVEN",
    "type int8": "return int(BYTE + a)",
    "a call to __getitem__": "return RING[a]",
    "long to work out": "return 7 ** 10 ** 12 if a == 99 else 0",
}


@pytest.mark.parametrize("name", CASES)
def test_the_rewrite_agrees_with_python(name):
    function = defined(CASES[name])
    native = compiled(function)
    inputs = list(itertools.product(range(-4, 8), repeat=2))
    assert [native(*pair) for pair in inputs] == [interpreted(function, *pair) for pair in inputs]


def test_an_obstacle_inside_a_library_is_named_by_the_users_line():
    function = defined("return len(textwrap.wrap('ab', a))")
    function.__globals__["textwrap"] = textwrap
    with pytest.raises(Unsupported, match=r"<translated \d+>, line"):
        compiled(function)(1, 1)


@pytest.mark.parametrize("words", REFUSED)
def test_a_construct_with_no_compiled_form_is_named_with_its_line(words):
    with pytest.raises(Unsupported, match=rf"{words}.*line \d+"):
        compiled(defined(REFUSED[words]))(1, 1)


def test_one_run_names_every_obstacle():
    body = (
        "x = numpy.zeros(a)\nif x.any():\n    print(a)\nfor n in x:\n    b += len(str(n / 3)) + id(b)\nreturn x[0] + b"
    )
    with pytest.raises(Unsupported) as refusal:
        compiled(defined(body))(1, 1)
    assert re.findall(r"a call to (\w+)\(\) \(<translated \d+>, line (\d)\)", str(refusal.value)) == [
        ("zeros", "2"),
        ("print", "4"),
        ("id", "6"),
    ]
