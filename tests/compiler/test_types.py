"""One case for each part of a built-in type or of the language. `seen` hashes collections in their own order."""

import contextlib
import itertools

import pytest
from translating import compiled, defined, interpreted

from zermelo.compiler.kernel import Fault
from zermelo.compiler.runtime import sets
from zermelo.compiler.shapes import Unsupported

CASES = {
    "a set's order": "return seen(set(spread(a, b)), frozenset(spread(b, a)), {(n, a) for n in spread(a, b)})",
    "set displays": "return seen({a, 8, 16 * b}, {24, 8, 16, 0}, {*spread(a, b), 5}, [n for n in {24, 8, 16, 0}])",
    "set operators": "s, t = set(spread(a, b)), frozenset(spread(b, a))\nreturn seen(s | t, s & t, s - t, s ^ t, t - s, t | {1})",
    "set methods": "s, t = set(spread(a, b)), spread(b, a)\nreturn seen(s.union(t, ROW), s.intersection(t), s.difference(t), s.symmetric_difference(t), s.copy())",
    "sets changed in place": "s, t = set(spread(a, b)), set(spread(b, a))\ns -= t\ns.add(b)\ns ^= {a, 9}\nt &= {*ROW, *range(30)}\nt |= s\nt.update(ROW)\nreturn seen(s, t)",
    "a set's deletions": "s = set(spread(a, b))\nfor n in spread(b, a):\n    s.discard(n)\n    s.add(n + 8)\ns.remove(b + 8)\nreturn seen([s.pop(), s.pop()], s, set(s), copy.deepcopy(s))",
    "set comparisons": "s, t = set(range(a)), frozenset(range(b))\nreturn seen([s == t, s < t, s <= t, s > t, s >= t, s.isdisjoint(ROW), s.issubset(ROW), t.issuperset([1])])",
    "sets of strings and sets": "return seen({WORDS[a % 3] + str(n) for n in range(b)}, {frozenset(range(n)) for n in range(a)}, {None, Side.LEFT, a, 'c'})",
    "constant sets": "mine = set(spread(a, b))\nreturn seen([line <= mine for line in LINES], LINES[a] | mine, mine - LINES[b], LINES[b])",
    "dicts": "d = {n: n * b for n in spread(a, b)}\nd[a] = d.get(b, 5) + d.setdefault(3, 4)\ndel d[3]\nreturn seen(d, d.values(), d.items(), [d.pop(b, 0), len(d), a in d, d.popitem()], reversed(d))",
    "dict displays": "d = {'x': a, **{'y': b, 'x': 2}, a: b}\ne = dict(d, z=1) | dict.fromkeys(ROW[a:], 2) | dict(zip('pq', ROW))\ne.update([(1, 2)], y=7)\nreturn seen(e.items(), [d == e, d == dict(reversed(d.items()))])",
    "a missing key": "return {1: a, 2: b}[b]",
    "views": "d = dict.fromkeys(spread(a, b), 1)\nreturn seen(d.keys() - set(ROW), d.keys() | {1}, d.keys() & set(spread(b, a)), [(a, 1) in d.items(), 1 in d.values()])",
    "a dict of many kinds": "s = {'rows': [[a], [b, 1]], 'who': 'c', 'last': None, 'n': a, 'up': {1}}\nt = copy.deepcopy(s)\nt['rows'][1][0] += t['n']\nt['last'] = (t['who'], t['last'], b)\nt['up'].add(b)\nreturn seen(t['rows'][1], t['last'], t['up'], s['rows'][1], [s == t])",
    "constant dicts": "spell = SPELLS[('bolt', 'ward', 'mend')[a]]\nreturn int(spell['cost'] * 4) + spell.get('hurts', 0) + ('lasts' in spell) + NAMES['c' + str(b)]",
    "a template": "s = copy.deepcopy(TEMPLATE)\ns['rows'][a][b] = 9\nreturn sum(map(sum, s['rows']))",
    "defaultdict": "d, e = defaultdict(list), defaultdict(lambda: b)\nfor n in spread(a, b):\n    d[n % 4].append(n)\n    e[n % 3] += 1\nreturn seen(d, d[1], e.items())",
    "Counter": "c = Counter(n % 5 for n in spread(a, b))\nc[b] -= 2\nc.update(ROW)\nc.subtract([1, 1])\nreturn seen(c.items(), c.most_common(), c.most_common(2), c.elements(), [c.total(), c[77]])",
    "Counter operators": "c, d = Counter(ROW[a:]), Counter({3: b, 7: a})\nfound = seen((c + d).items(), (c - d).items(), (c | d).items(), (c & d).items(), (+d).items(), (-d).items(), [c == d, c <= d, c > d])\nc -= d\nd += c\nreturn found ^ seen(c.items(), d.items())",
    "deque": "q = deque(ROW[a:])\nq.rotate(b)\nq.appendleft(a)\nq.extend(ROW[:b])\nr = deque(q, maxlen=3)\nr.append(q.popleft())\nreturn seen(q, r, reversed(r), [q[-1], q.pop(), 3 in q, q == r])",
    "a dict display that changes what it has spread": "c = {1: a, 2: b}\nreturn seen({**c, 7: c.pop(1)}.items())",
    "list slices": "x = list(ROW)\nx[a:b] = [7, 7]\nx.insert(b, a)\ndel x[::3]\nx[::2] = x[::2][::-1]\nx *= 2\nreturn seen(x, ROW[::a], [ROW.index(3, b)])",
    "sorting both ways": "return seen(sorted(ROW, reverse=a > 0), sorted(ROW, key=lambda n: n % 3, reverse=b > 0), sorted(WORDS[n % 3] for n in ROW[a:]))",
    "heaps and halving": "h = spread(a, b) + [0]\nheapq.heapify(h)\nheapq.heappush(h, b)\nx = sorted(ROW)\nbisect.insort(x, a)\nreturn seen([heapq.heappop(h), bisect.bisect_left(x, b)], h, x, heapq.nlargest(2, x))",
    "text as a board": "s = 'x.o..xo.'\ns = s[:a] + 'XO'[b % 2] + s[a + 1:]\nreturn seen([s, s[::-1], s.count('.'), s.find('o.'), s.rfind('x'), 'xo' in s, s < 'x.p', s[b], s * a, s.index('X')])",
    "text methods": "s = f' {WORDS[a % 3]},b{b} ,,A '\nreturn seen(s.split(','), s.split(), s.partition('b'), [s.strip(), s.upper(), s.swapcase(), s.replace(',', '--', a), s.startswith((' c', 'z')), s.endswith('A '), s[1].isalpha(), s.translate(str.maketrans('ab', 'ba', ' '))])",
    "formats": "return seen([f'{a:03d}|{b:>4}|{a:04b}|{WORDS[b % 3]:*<4}|{a > b}|{(a, WORDS[b % 3])}|{[a]}', '%d-%s' % (a, b), '{}{x}'.format(a, x=b), bin(a), str(None if a else Side.LEFT)])",
    "text and numbers": "return int(str(a * 37)) + int(bin(abs(b))[2:], 2) + ord(chr(70 + a)) + int('12x'[:b])",
    "wide letters": "s = 'é♔𝄞ab'[a:b]\nreturn seen([s, s + '♔', '-'.join(s), len(s)])",
    "floats": "x = a / 7 + 0.1 * b\nreturn seen([x, -x, x // 0.3, x % 0.3, abs(x) ** 0.5, int(x * 9), round(x * 2.5), round(x, 2), math.floor(x), math.ceil(x), x < b, x == a / 7, 3 / b])",
    "floats among integers": "best = -math.inf\nfor n in ROW[a:]:\n    best = max(best, n / 2 if n > b else n)\nreturn seen([best, math.sqrt(a + 4), math.log(b + 5), float(a).is_integer()])",
    "fractions": "x = Fraction(a, 6) + Fraction(1, 4) * b\nreturn seen([x, 1 - x, x**2, x // 2, x % 1, round(x * 2), int(x), x < 0.5, x == 0.25, x * 0.5, x.numerator, sum(Fraction(1, n) for n in ROW[:b]), 2 / x])",
    "objects": "p = King(a, 2) if b > 0 else Piece.home()\nq = copy.copy(p).moved(b)\nr = copy.deepcopy(q).moved(1)\nreturn seen(p.seen, r.seen, [p.at, q.worth, p is q, p == p, isinstance(p, King), getattr(p, 'crowns', 0), type(r) is Piece])",
    "mutable dataclasses": "h, g = Hand(list(ROW[a:])), Hand(owner='south')\nbefore = h.points\nh.cards.append(b)\ng.cards += h.cards\nk = changed(g, owner='north')\nreturn seen([before, h.points, h.size, k.size, k == h, g == h, k.cards is g.cards])",
    "ordered dataclasses": "cards = sorted(Card(n * a % 3, WORDS[n % 3]) for n in ROW)\nreturn seen(cards, set(cards), [max(cards) > Card(b, 'c')])",
    "a class's own operators": "g = Grid(ROW[a:])\ng += b\ng[0] = 1\nreturn seen(g, [len(g), g >= Grid(ROW), g != Grid([1]), 3 in g, not g, g, str(g)], {g: 1, Grid(g): 2}.values())",
    "namespaces": "s = types.SimpleNamespace(n=a)\nsetattr(s, ('n', 'm')[b > 0], b)\nreturn s.n + getattr(s, 'm', 50) + hasattr(s, 'm')",
    "a chain of objects": "chain = None\nfor n in ROW[a:]:\n    chain = Link(n, chain)\ntwin = copy.deepcopy(chain)\nchain.head += b\nreturn (twin == chain) + 2 * twin.rest.head",
    "a value that nests": "t = ()\nfor n in ROW[a:]:\n    t = (t, n) if n > b else (n, t, 'c')\nreturn hash(t)",
    "a variable of many types": "x = a\nfor n in ROW[b:]:\n    x = [x] if n == 3 else (x,) if n > 3 else str(n) if n else len(x)\nreturn len(str(x))",
    "keywords": "name = ('size', 'tag')[a > 0]\nreturn hash(dataclasses.replace(Box(1), **{name: b})) ^ blend(**dict(p=a, q=b)) ^ hash(Pair(**Pair(a, b)._asdict()))",
    "recursion": "return ways(a + 4, (1, 2, b % 3 + 1)) + (1 if a <= 0 else f(a - 1, b))",
    "a flood fill": "grid, count = [[(r * a + c * b) % 3 for c in range(4)] for r in range(4)], 0\ndef fill(r, c):\n    nonlocal count\n    if 0 <= r < 4 and 0 <= c < 4 and grid[r][c] < 2:\n        grid[r][c] = 5\n        count += 1\n        for step in (1, -1):\n            fill(r + step, c)\n            fill(r, c + step)\nfill(0, 0)\nreturn count * 100 + sum(map(sum, grid))",
    "a recursive generator": "return seen(parts(a, b), [next(parts(a + 5, 3))])",
    "iterators as values": "it = iter(ROW[a:])\nfirst = next(it, 0)\nreturn seen([first], zip(it, it), zip(evens(a), (n for n in ROW[b:])))",
    "iterators along two paths": "def side(n):\n    if n > 0:\n        return (m * n for m in ROW)\n    return reversed(ROW[n:])\nreturn seen(side(a), evens(b) if a else [1])",
    "try": "n = 0\nfor m in ROW:\n    try:\n        n += checked(m + a) + ROW[m + b]\n    except Illegal:\n        n += 100\n    except (IndexError, KeyError) as error:\n        continue\n    else:\n        n += 1\nreturn n",
    "try around a generator": "def safe():\n    try:\n        yield from (6 // n for n in ROW)\n    except ZeroDivisionError:\n        yield -1\nreturn sum(12 // (n + a) for n in safe())",
    "patterns": "match [Card(a, 'c'), (b, 1, 2), {'n': a}, 'end', b][a % 5]:\n    case Card(0, suit):\n        return len(suit)\n    case (first, *rest):\n        return first + len(rest)\n    case {'n': n}:\n        return n\n    case str(word):\n        return len(word)\nreturn -1",
    "a name set in a comprehension": "found = [m for n in ROW if (m := n + a) > b]\nreturn seen(found, [m])",
    "more of itertools": "return seen(((k, len(list(g))) for k, g in itertools.groupby(sorted(ROW[a:]))), itertools.zip_longest(ROW[a:], ROW[b:]), itertools.product(*[range(n) for n in ROW[:b % 3]]), itertools.product((0, 1), repeat=a % 4), itertools.starmap(blend, zip(ROW, ROW[a:])))",
    "complex numbers": "z = complex(a, b) * 1j + 2\nreturn seen([z, 1 - z, -z.conjugate(), abs(z), z == 2, z.real], {z, z + 1j, 2})",
    "sums of floats": "xs = [0.1 * n + 1e16 * (n == a) for n in range(b)] + [-1e16, 1]\nreturn seen([sum(xs), math.fsum(xs), math.isclose(sum(xs[:3]), 0.3)])",
    "functions as values": "p = King(a)\nacts = {'on': p.moved, 'by': lambda n: n * b, 'abs': abs}\nb += 1\ngetattr(p, 'mo' + 'vedx'[:3 + (a > 5)])(1)\nreturn acts['by'](acts['abs'](a)) + acts['on'](2).at",
    "stars of any length": "row = ROW[a:b]\nreturn seen([max(*row, 0), math.lcm(*row)], range(*row), set().union(*[range(n) for n in row]), [twice(*row[:2])])",
    "a cached table": "return sum(tally(a % 3)[n] for n in ROW) + tally(b % 3)[2] + ways(6 * a + 30, (1, 2)) % 1000",
    "a dataclass's fields": "h = Hand([a, b])\ntwin = Hand.__new__(Hand)\ntwin.__dict__.update(h.__dict__)\nreturn seen(dataclasses.astuple(Box(a)), dataclasses.asdict(h)['cards'], vars(Box(b)).items(), [twin.cards is h.cards, len(dataclasses.fields(h))])",
    "regular expressions": "s = 'ab..aab,b12 abb'[a:b] + 'a'\nm = re.search(r'(?P<run>a+)(b)?|(\\d)\\3', s)\nreturn seen(m.groups(), [m['run'], m.span(), re.sub('b*?[.,]', '-', s), bool(re.fullmatch('.{2,4}$', s))], re.findall(r'(?<=a)b(?!b)|\\w*', s), [one.start() for one in re.compile(r'(.)\\1').finditer(s)])",
    "bytes": "board = bytearray(ROW[:4])\nboard[a] = b\nkept = bytes(board)\nreturn seen(board, kept[1:], [kept, kept.find(3), board.count(b), kept == board, kept < b'\\x05\\x04', 8 in kept, kept + b'a'])",
    "suppress": "n = 0\nwith contextlib.suppress(ZeroDivisionError, IndexError):\n    n = ROW[a]\n    n //= b\nreturn n",
    "partials that are kept": "steps = [functools.partial(blend, a), functools.partial(blend, q=b), abs]\nreturn functools.reduce(lambda n, step: step(n), steps, 1)",
    "attributes as keywords": "def but(old, **changes):\n    return types.SimpleNamespace(**{**vars(old), **changes})\nnew = but(types.SimpleNamespace(n=a, m=1), m=b)\nreturn seen([new.n, new.m, '%+d %02x' % (a, b)], range(a, 9)[b::2])",
    "closures that share a comprehension's variable": "late = [lambda: n for n in range(a)]\nrows = [(m * n for m in ROW) for n in range(b)]\nreturn seen([late[0]()], rows[0])",
    "a long sort": "x = [n * (a + 7) % 101 for n in range(40 * b)]\nreturn seen(sorted(x), sorted(x, key=lambda n: n % 7, reverse=True), sorted([{a}, {b, a}, set()]) [0])",
    "rarer functions": "s, h = f' ab  c{a}d e ', sorted(ROW)\nreturn seen(s.split(None, b), s.rsplit(None, b), s.rsplit(' ', a), [s.title(), s.center(a + 9, '*'), int(f' {a} '), pow(a, b + 4, 11), '%-4s|%3s' % (a, b), heapq.heappushpop(h, a), heapq.heapreplace(h, b)], h)",
    "floats from a sheet": "return int(100 * float(('0.5', '0.25', '1e1', 'x', 3)[a]))",
    "an iterator starts when it is made": "p = Snapshot(a)\nrows = (n for n in p), itertools.accumulate(p), itertools.islice(p, 3), itertools.groupby(p)\np.moved(b)\nreturn seen(rows[0], rows[1], rows[2], (n for n, _ in rows[3]))",
    "the kinds of iterators and functions": "kept = [map(abs, ROW), evens(a)], [lambda: a, functools.partial(blend, a)]\nit, g = kept[0][b % 2], kept[1][b % 2]\nreturn seen([isinstance(it, collections.abc.Iterator), isinstance(it, list), isinstance(g, functools.partial), isinstance(g, collections.abc.Callable), hasattr(it, 'keys')])",
    "patterns that capture in each option": "match (a, b):\n    case (0, n) | (n, 0) | (1, (2 | 3) as n):\n        return n\nreturn 99",
    "an order that a subclass inherits": "row = [Ranked(a), Higher(b), Ranked(2)]\nreturn seen([one.at for one in sorted(row)], [max(row).at, row[0] > row[1]])",
    "a range as a value": "r = range(a, 9, 2) if b else range(b)\nreturn seen(r, [len(r), r.start, 5 in r, r.count(3)])",
}
MAY_FAULT = {
    "a set that is laid out again under a loop": "s = {a, 8, 16 * b}\nfor n in s:\n    s |= {a, 8} | {8}\nreturn n",
    "a deep copy of one list in two places": "rows = [[a]] * 2 if b else [[a], [a]]\ntwin = copy.deepcopy(rows)\ntwin[0][0] = 9\nreturn twin[1][0]",
    "a bool among integers": "x = [a > 0, b]\nreturn len(str(x[0])) + len(str(x[1])) if a else 0",
    "a comparison that gives no bool": "return len(str(Vague(a - 1) < Vague(b))) if a else 0",
    "a dict that changes before a loop over it starts": "d = {1: 2}\nkeys = (key for key in d)\nd[a] = b\nreturn sum(keys)",
    "a set that changes before a loop over it starts": "s = {1}\nmembers = map(abs, s)\ns.add(a)\nreturn sum(members)",
    "a deque that changes before a loop over it starts": "q = deque([1, 2])\nitems = itertools.dropwhile(abs, q)\nif a:\n    q.popleft()\nreturn sum(items)",
    "sorting sets": "return hash(tuple(map(frozenset, sorted([{a, 1}, {2}, {b}, {1}]))))",
    "an object that is not equal to itself": "p = Odd(a)\nreturn (p in [p]) + [p].count(p)",
    "a change to a cached result": "if a:\n    tally(a - a)[0] += 0\nreturn 1",
}
LONG = {
    "a board of 100 bits": "board = 1 << 95 + a | 1 << 70 + b | 5\nboard = (board | board << 9 | board >> 11) & (1 << 100) - 1\nreturn seen([board, board.bit_count(), (board & -board).bit_length(), board > 1 << 96, ~board >> 90])",
    "long division": "n = 3 ** (60 + a) * b\nreturn seen([n // (10**12 + a), n % 7, n % -(1 << 70), str(n // 10**25)])",
}


@pytest.mark.parametrize("name", CASES | LONG)
def test_compiled_code_gives_pythons_answer(name):
    function = defined((CASES | LONG)[name])
    native = compiled(function, quick=True, long=name in LONG)
    inputs = list(itertools.product(range(-4, 8), repeat=2))
    expected = [interpreted(function, *pair) for pair in inputs]
    assert [native(*pair) for pair in inputs] == expected
    assert sum(isinstance(answer, int) for answer in expected) >= 4


@pytest.mark.parametrize("name", MAY_FAULT)
def test_what_is_not_modelled_in_full_is_left_to_the_interpreter(name):
    function = defined(MAY_FAULT[name])
    native = compiled(function, quick=True)
    answers = {pair: native(*pair) for pair in itertools.product(range(-4, 8), repeat=2)}
    assert all(answer in (Fault, interpreted(function, *pair)) for pair, answer in answers.items())
    assert Fault in answers.values() and set(answers.values()) != {Fault}


@pytest.mark.parametrize(
    "question",
    [
        "type(map(abs, [a])) is map",
        "isinstance(iter([a]), types.GeneratorType)",
        "isinstance([zip([a]), evens(b)][a], zip)",
        "hasattr(iter([a]), 'send')",
        "isinstance([lambda: a, lambda: b][a], types.FunctionType)",
    ],
)
def test_the_exact_class_of_an_iterator_or_a_function_is_never_guessed(question):
    with contextlib.suppress(Unsupported):
        assert compiled(defined(f"return int({question})"), quick=True)(0, 0) is Fault


def test_no_set_compiles_under_a_python_whose_sets_have_not_been_checked(monkeypatch):
    monkeypatch.setattr(sets, "CHECKED_ON", ())
    with pytest.raises(Unsupported, match="have not been checked"):
        compiled(defined("return len({n * a for n in range(b)})"), quick=True)(1, 2)


def test_a_name_that_a_comprehension_reads_before_its_loop_is_not_the_outer_one():
    with pytest.raises(Unsupported, match="`q`, which a comprehension reads"):
        compiled(defined("q = [a]\nreturn sum([e + q for e in ROW[:b] for q in q])"), quick=True)(1, 1)
