"""What `programs.py` adds to some of its programs: variables of one more family of types, and forms that use them."""

from typing import NamedTuple


class Topic(NamedTuple):
    opening: list
    closing: list
    variables: dict
    leaves: dict
    forms: dict
    statements: list


NO_TOPIC = Topic([], [], {}, {}, {}, [])
SETS = Topic(
    ["s, u = {a, 8, 16 * b}, frozenset(range(0, 9 * a, 8))"],
    ["n = seen(s, u, [n])"],
    {"s": ("s", "s", "u")},
    {"Z": ["<s>", "<s>", "{<I>}", "{<I>, 8, <I>}", "{32, 1, 16}", "LINES[<I> % 7]"]},
    {
        "Z": ["(<Z> | <Z>)", "(<Z> & <Z>)", "(<Z> - <Z>)", "(<Z> ^ <Z>)", "set(<S>)", "frozenset(<Z>)", "{8 * <E> for e in <S>}",
              "<Z>.union(<S>)", "<Z>.difference(<S>)", "<Z>.intersection(<S>)", "<Z>.symmetric_difference(<S>)", "copy.copy(<Z>)",
              "copy.deepcopy(<Z>)", "(<Z> if <B> else <Z>)", "set(spread(a, b))", "{*<S>, <I>}"],
        "S": ["<Z>"], "I": ["len(<Z>)", "next(iter(<Z>), 0)", "hash(frozenset(<Z>)) % 9"],
        "B": ["<I> in <Z>", "<Z> <= <Z>", "<Z> == <Z>", "<Z> > <Z>", "<Z>.isdisjoint(<S>)", "(not <Z>)"],
    },
    ["s = set(<Z>)", "u = <Z>", "u = s", "s.add(8 * <I>)", "s.discard(<I>)", "s.remove(<I>)", "<s> |= <Z>", "<s> -= <Z>", "<s> &= <Z>",
     "<s> ^= <Z>", "s.update(<S>)", "s.difference_update(<S>)", "n = s.pop() if s else 0", "s.clear()", "for <i> in <Z>:\n<LOOP>"],
)  # fmt: skip
DICTS = Topic(
    ["d, c = {a: 1, 2: b}, Counter([a, b, 2])"],
    ["n = seen(d.items(), c.items(), [n])"],
    {"d": ("d", "c")},
    {"D": ["<d>", "<d>", "{<I>: <I>}", "TALLY", "{}"], "C": ["c", "c", "Counter(<S>)"]},
    {
        "D": ["{e: <E> for e in <S>}", "dict(<D>)", "{**<D>, <I>: <I>}", "<D>.copy()", "dict(zip(<S>, <S>))", "<C>", "copy.deepcopy(<d>)",
              "dict.fromkeys(spread(a, b), <I>)", "defaultdict(int, <D>)", "(<D> if <B> else <D>)", "(dict(<D>) | dict(<D>))"],
        "C": ["(<C> + <C>)", "(<C> - <C>)", "(<C> | <C>)", "(<C> & <C>)", "(+<C>)", "(-<C>)", "Counter(<D>)"],
        "S": ["<D>", "<D>.values()", "reversed(<D>)", "<C>.elements()", "(e * q for e, q in <D>.items())", "(<D>.keys() - <S>)",
              "(e for e, _ in <C>.most_common(<I>))"],
        "I": ["<D>[<I>]", "<D>.get(<I>, <I>)", "len(<D>)", "<C>.total()", "<d>.pop(<I>, 0)", "<d>.setdefault(<I>, <I>)",
              "max(<d>, key=d.get, default=0)"],
        "B": ["<I> in <D>", "<D> == <D>", "<C> <= <C>", "(not <D>)", "<d> is <d>"],
    },
    ["d = <D>", "c = <C>", "<d>[<I>] = <I>", "<d>[<I>] += 1", "del <d>[<I>]", "<d>.update(<D>)", "c.update(<S>)", "c.subtract(<S>)", "c += <C>",
     "c -= <C>", "c |= <C>", "c &= <C>", "<d>.clear()", "if <d>:\n    <d>.popitem()", "for <i>, <i> in <D>.items():\n<LOOP>"],
)  # fmt: skip
TEXT = Topic(
    ["z = 'x.o,.' + w"],
    ["n = hash((z, w, n))"],
    {},
    {"X": ["z", "z", "w", "'.'", "'o'", "''", "'x.'"]},
    {
        "X": ["(<X> + <X>)", "<X>[<I>:]", "<X>[:<I>]", "<X>[::-1]", "<X>[<I>]", "(<X> * (<I> % 3))", "str(<I>)", "f'{<I>}{w}{z[:2]:>3}'",
              "<X>.join(map(str, <S>))", "<X>.replace(<X>, <X>)", "<X>.upper()", "<X>.strip(<X>)", "<X>.split(<X>)[<I> % 2]", "<W>",
              "''.join(sorted(<X>))", "<X>.partition(<X>)[<I> % 3]", "max(<X>, <X>)", "(<X> or <X>)", "chr(97 + <I> % 5)", "str(<T>)",
              "<X>.swapcase()", "<X>.removesuffix(<X>)", "<X>.zfill(<I>)", "str(<B>)", "str(<O>)", "''.join(set(<X>))"],
        "I": ["len(<X>)", "<X>.count(<X>)", "<X>.find(<X>, <I>)", "<X>.rfind(<X>)", "<X>.index(<X>)", "int(<X>)", "COSTS.get(<X>, 0)",
              "<X>.count(<X>, <I>, <I>)", "len(re.findall('o|[.]+', <X>))"],
        "B": ["<X> == <X>", "<X> < <X>", "<X> in <X>", "<X>.startswith(<X>)", "<X>.endswith(<X>)", "<X>.isdigit()", "<X> in WORDS", "<X> == <O>"],
        "S": ["map(ord, <X>)", "map(len, <X>.split(','))"],
    },
    ["z = <X>[:12]", "z += <X>[:3]", "w = <X>[:3]", "for w in <X>:\n<LOOP>", "z, w = w, z"],
)  # fmt: skip
NUMBERS = Topic(
    ["r = a / 4"],
    ["n = hash((r, n, type(r) is float))"],
    {},
    {"N": ["r", "r", "<I>", "0.1", "2.5", "Fraction(1, 3)"]},
    {
        "N": ["(<N> + <N>)", "(<N> - <N>)", "(<N> * <N>)", "(<N> / <N>)", "(<N> // <N>)", "(<N> % <N>)", "(<N> ** 2)", "(-<N>)", "abs(<N>)",
              "Fraction(<I>, <I>)", "float(<N>)", "max(<N>, <N>)", "sum((e / 3 for e in <S>), <N>)", "(<N> if <B> else <N>)", "(<N> or <N>)",
              "round(<N> + 0.0, 1)", "math.fsum([<N>, <N>, 1e16])", "((1 << 70) * <I> // (<I> or 3))"],
        "I": ["int(<N>) % 97", "round(<N>) % 97", "math.floor(<N>) % 97", "math.ceil(<N>) % 97"],
        "B": ["<N> < <N>", "<N> == <N>", "<N> in <S>", "(not <N>)", "<N> in {1, 0.5}"],
    },
    ["r = <N>", "r += <N>", "r *= <N>", "r /= <N>"],
)  # fmt: skip
OBJECTS = Topic(
    ["p, h = Piece(a), Hand(x)", "k = p"],
    ["n = seen(p.seen, k.seen, h.cards, [p.at, k.worth, h.size, p is k, h.cards is x, n])"],
    {"p": ("p", "k")},
    {"P": ["<p>", "<p>", "Piece(<I>)", "King(<I>, <I>)"], "H": ["h", "h", "Hand(<L>)"]},
    {
        "P": ["<P>.moved(<I>)", "copy.copy(<P>)", "copy.deepcopy(<P>)", "(<P> if <B> else <P>)", "[<P>, <P>][<I> % 2]", "<P>.home()",
              "max([<P>, <P>], key=lambda one: one.at)"],
        "H": ["copy.deepcopy(<H>)", "copy.copy(<H>)", "dataclasses.replace(<H>, cards=<L>)"],
        "I": ["<P>.at", "<P>.worth", "<H>.points", "<H>.size", "getattr(<P>, 'crowns', 0)", "Grid(<S>)[<I>]", "checked(<I> % 9)"],
        "L": ["<H>.cards", "copy.deepcopy(grid)[<I> % 2]"], "S": ["<P>.seen", "Grid(<S>)"],
        "B": ["<P> is <P>", "<P> == <P>", "<H> == <H>", "isinstance(<P>, King)", "Grid(<S>) <= Grid(<S>)", "<L> is <L>", "<P> in [<P>]"],
    },
    ["<p> = <P>", "h = <H>", "<P>.at = <I> % 97", "<P>.at += 1", "<P>.worth = <I>", "<H>.cards = <L>", "<P>.moved(<I> % 9)",
     "grid = copy.deepcopy(grid)", "p, k = copy.deepcopy((p, k))"],
)  # fmt: skip
MIXTURES = Topic(
    ["m, q = None, deque(x)"],
    ["n = seen(q, [str(m), n])"],
    {},
    {"M": ["m", "m", "<I>", "<W>", "<T>", "<L>", "None", "<B>"], "R": ["iter(<L>)", "evens(<I> % 9)"]},
    {
        "M": ["(<M>, <M>)", "[<M>, <M>]", "(<M> if <B> else <M>)", "(<M> or <M>)", "(m + m)", "m[<I>]", "m[:1]", "{'k': <M>, 1: <M>}.get(<M>)",
              "copy.deepcopy(<M>)", "max(m)", "tuple(m)", "(m * 2)"],
        "R": ["(<E> for e in <S>)", "map(lambda e: <E>, <S>)", "reversed(<L>)", "filter(None, <R>)", "(<R> if <B> else <R>)", "iter(q)"],
        "I": ["len(str(<M>))", "len(m)", "(m if isinstance(m, int) else 0)", "(q.popleft() if q else 0)", "ways(<I> % 9, (1, 2))"],
        "B": ["<M> == <M>", "m is None", "bool(<M>)", "<M> in [m, 1]", "isinstance(m, (list, str))", "m < m", "m is True"],
        "S": ["<R>", "q", "(e + r for e, r in zip(<R>, <R>))", "map(len, parts(<I> % 5, 3))", "(e for e, _ in itertools.groupby(<S>))"],
    },
    ["m = <M>", "m = <M>", "m += <M>", "m[0] = <I>", "for m in m:\n<LOOP>", "q.append(<I>)", "q.rotate(<I>)", "q.extendleft(<L>[:3])",
     "<K> = <R>\nn = next(<K>, 0)\n<STATEMENT>\nn += sum(<K>) % 97", "<l>[<I>:<I>] = <S>", "del <l>[<I>::2]", "<l>.insert(<I>, <I>)",
     "def <K>(e):\n    nonlocal n\n    n = (n + <E>) % 97\n    return e if e <= 0 else <K>(e - 1) + n\nb = <K>(<I> % 5) % 97",
     "<K> = [lambda e: <E>, abs][<I> % 2]\n<STATEMENT>\nn = <K>(<I>) % 97"],
)  # fmt: skip
TOPICS = [SETS, DICTS, TEXT, NUMBERS, OBJECTS, MIXTURES]
