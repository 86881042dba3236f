"""A seeded writer of whole Python programs, to hold the compiler to CPython.

Each is the body of `f(a, b)`, over the classes of `translating.PRELUDE`. It ends by folding all its variables into one
number, so that any difference shows. Programs may raise, and some use what does not compile; none runs for long.
"""

import itertools
import random
import re

from program_topics import NO_TOPIC, TOPICS
from translating import compiled, defined, interpreted

from zermelo.compiler.kernel import Fault
from zermelo.compiler.shapes import Unsupported

INPUTS = list(itertools.product((-2, 0, 1, 2, 3, 5), repeat=2))

# A capital in angle brackets is an expression of a kind; a small letter is a variable of that kind.
VARIABLES = {"i": ("a", "b", "n"), "t": ("t",), "l": ("x", "y"), "g": ("grid",), "o": ("o",), "v": ("v",), "w": ("w",)}
OPENING = "n, t, x, o, v, w = 1, (a, b, 2), [b, 1, a], None, Vec(a, b), 'c'\ny = [0, 3]\ngrid = [x, [2, a]]"
CLOSING = """total = 0
for part in [a, b, n, v.x, v.y, len(w), -7 if o is None else o, len(t), *t, len(x), *x, len(y), *y]:
    total = (total * 31 + part) % 1000003
for line in grid:
    total = (total * 37 + len(line) + sum(line)) % 1000003
return total"""
LEAVES = {
    "I": ["<i>", "<i>", "<i>", "0", "1", "2", "-1", "3", "v.x", "len(<l>)"],
    "B": ["<i> > 0", "<i> == <i>", "o is None", "True", "bool(<l>)"],
    "T": ["t", "t", "ROW", "()", "(<i>,)", "(<i>, <i>)"],
    "L": ["<l>", "<l>", "<l>", "[<i>]", "[]", "[<i>, <i>, 1]"],
    "S": ["<l>", "<l>", "t", "range(3)", "ROW[:3]"],
    "V": ["v", "Vec(<i>, 1)"],
    "W": ["w", "'ab'", "'def'"],
    "O": ["o", "None", "<i>"],
}
FORMS = {
    "I": [
        "(<I> + <I>)", "(<I> - <I>)", "(<I> * <I>)", "(<I> // (<I> or 2))", "(<I> % 3)", "(<I> & <I>)", "(<I> ^ <I>)",
        "(<I> << 2)", "(-<I>)", "(~<I>)", "abs(<I>)", "(<I> if <B> else <I>)", "(<I> or <I>)", "(<I> and <I>)", "int(<B>)",
        "((<B>) + (<B>))", "sum(<S>)", "len(<T>)", "len(<L>)", "<T>[<I> % 2]", "(<L> or [4])[-1]", "<L>[<I>]",
        "max(<S>, default=<I>)", "min(<I>, <I>)", "min(<S>, key=lambda e: <E>, default=0)", "<L>.count(<I>)",
        "(*<T>, 1).index(1)", "next((e for e in <S> if <E>), <I>)", "(<l>.pop() if <l> else 0)", "<V>.y", "<V>[<I> % 2]",
        "Pair(<I>).total()", "Box(<I>).double", "COSTS[<W>]", "len(<W>)", "(<O> or 0)", "twice(<I>, by=<I>)",
        "{1: 4, 2: 6}.get(<I>, <I>)", "TALLY[<I>]", "(Rank.HIGH + <I>)", "len(set(<S>))", "divmod(<I>, 3)[<I> % 2]",
        "(lambda e: <E>)(<I>)", "sum(map(len, grid))", "(<I>).bit_length()", "math.gcd(<I>, <I>)", "(n := <I> % 9)",
        "functools.reduce(operator.sub, <S>, <I>)", "functools.reduce(lambda e, q: <E> + q, (1, *<S>))", "math.prod(<S>)",
        "math.comb(<I> % 9, <I> % 4)", "math.lcm(<I>, <I>)", "math.isqrt(abs(<I>))", "blend(*<L>[:2])", "HALF(<I>)", "SECOND(<V>)",
    ],
    "B": [
        "<I> < <I>", "<I> <= <I> < <I>", "<I> != <I>", "<I> in <S>", "<I> not in <T>", "<I> in <V>", "<I> in {1, <I>}",
        "(<B> and <B>)", "(<B> or <B>)", "(not <L>)", "any(<E> for e in <S>)", "all(<S>)", "<T> < <T>", "<L> == <L>",
        "<L> >= <L>", "<T> == <L>", "<V> == <T>", "<O> == <O>", "<W> < <W>", "<W> in COSTS", "<L> in grid",
        "isinstance(<O>, type(None))", "Box(<I>) == Box(<I>)", "<I> in range(<I>, 4, 2)",
    ],
    "T": [
        "tuple(<S>)", "(<T> + <T>)", "<T>[<I>:]", "<T>[:<I>]", "<T>[::-1]", "<T>[<I>:<I>:2]", "(<I>, *<S>)", "(<T> * 2)",
        "(<T> if <B> else <T>)", "tuple(<V>)", "(<I>, <I>, <I>)", "max((<T>, <T>))",
    ],
    "L": [
        "list(<S>)", "[<E> for e in <S>]", "[e for e in <S> if <E>]", "(<L> + <L>)", "<L>[<I>:]", "<L>[::-1]", "<L>.copy()",
        "sorted(<S>)", "sorted(<S>, key=lambda e: <E>, reverse=True)", "([<I>] * 2)", "[*<S>, <I>]", "grid[<I> % 2]",
        "(<L> if <B> else <L>)", "(<L> or <L>)", "[e + q for e in <S> for q in <S>]", "sorted({<E> for e in <S>})",
        "max(grid)", "min(grid, key=len)",
    ],
    "S": [
        "<L>", "<T>", "range(<I> % 4)", "(<E> for e in <S>)", "(e for e in <S> if <E>)", "reversed(<L>)", "reversed(<T>)",
        "map(lambda e: <E>, <S>)", "filter(None, <S>)", "(e + q for e, q in zip(<S>, <L>))", "(e - q for e, q in zip(<T>, <S>))",
        "(e * q for q, e in enumerate(<S>, <I>))", "(e + q for e, q in itertools.product(<L>, <S>))", "evens(<I> % 6)",
        "map(max, <L>, <S>)", "itertools.chain(<S>, <S>)", "itertools.chain.from_iterable(grid)", "itertools.accumulate(<S>)",
        "itertools.islice(<S>, <I> % 3, <I> % 5)", "itertools.takewhile(lambda e: <E>, <S>)", "itertools.dropwhile(lambda e: <E>, <S>)",
        "(e - q for e, q in itertools.pairwise(<S>))", "map(sum, itertools.combinations(<L>[:4], <I> % 3))",
        "(e - q for e, q in itertools.permutations(<T>[:3], 2))", "map(sum, zip(*grid))", "itertools.repeat(<I>, <I> % 3)",
    ],
    "V": ["(<V> + <V>)", "(-<V>)", "(<I> % 3 * <V>)", "<V>._replace(y=<I>)", "Vec(<I>, <I>)", "(<V> if <B> else <V>)"],
    "W": ["WORDS[<I> % 3]", "(<W> if <B> else <W>)", "max(<W>, <W>)"],
    "O": ["(<I> if <B> else None)", "max(<S>, default=None)", "{1: 4}.get(<I>)"],
    "E": ["e", "-e", "(e + <I>)", "(e * <I> % 5)", "(e in <L>)", "<L>.count(e)", "(e > <I>)", "len(<L>) - e", "(6 // e)"],
}  # fmt: skip
STATEMENTS = [
    "<i> = <I> % 97", "<i> = <I> % 97", "<i> += <I> % 7", "t = <T>[:8]", "<l> = <L>", "<l> = <l>", "o = <O>", "v = <V>", "w = <W>",
    "<i>, <i> = <I> % 9, <I> % 9", "x, y = y, x", "<i>, *<l> = (0, *<S>)", "<i>, <i> = <V>", "grid = [<L>, <L>]", "grid = [<L>] * 2",
    "grid[<I> % 2] = <L>", "t = t[:6] + (<I>,)", "v += <V>", "if len(<l1>) < 9:\n    <l1>.append(<I>)",
    "if len(<l1>) < 9:\n    <l1>.extend(e for e in <S> if len(<l1>) < 12 and <E>)", "if len(<l1>) < 9:\n    <l1> += <T>",
    "if <l1>:\n    <l1>[<I> % len(<l1>)] = <I>", "if <l1>:\n    <l1>[-1] += <I>", "if <l1>:\n    del <l1>[0]",
    "if 1 in <l1>:\n    <l1>.remove(1)", "<L>.reverse()", "<L>.sort()", "<l>.sort(key=lambda e: <E>)", "grid.sort(key=len)",
    "if grid[0]:\n    grid[0][0] = <I>", "if <B>:\n<BLOCK>", "if <B>:\n<BLOCK>\nelse:\n<BLOCK>", "for <i> in <S>:\n<LOOP>",
    "for <i> in <S>:\n<LOOP>\nelse:\n<BLOCK>", "for <i>, <i> in zip(<S>, <S>):\n<LOOP>", "for <i>, <i> in enumerate(<S>):\n<LOOP>",
    "for <l> in grid:\n<LOOP>", "<K> = 0\nwhile <K> < 3 and <B>:\n    <K> += 1\n<LOOP>",
    "match (<I>, <I>):\n    case (<i1>, 1):\n    <BLOCK>\n    case (0 | 2, <i1>) if <B>:\n    <BLOCK>",
    "match <L>:\n    case []:\n        n = 5\n    case [<i>, _]:\n    <BLOCK>", "match <O>:\n    case None:\n    <BLOCK>\n    case <i>:\n        pass",
    "<K> = (<E> for e in <S>)\n<STATEMENT>\nn = sum(<K>) % 97", "<K> = lambda e, q=<I>: q + <E>\n<STATEMENT>\nn = <K>(<I>) % 97",
    "def <K>(z):\n    for e in z[:4]:\n        yield <E>\n    yield <I>\nfor <i> in <K>(<L>):\n<LOOP>",
    "def <K>(z, e):\n    if len(z) < 9:\n        z.append(<E>)\n    return len(z)\nn = <K>(<L>, <I>) + <K>(<L>, 1)",
    "try:\n<BLOCK>\nexcept (IndexError, ZeroDivisionError):\n<BLOCK>", "try:\n<BLOCK>\nexcept (KeyError, ValueError):\n    n = 7\nelse:\n<BLOCK>",
    "if <B> and <B>:\n    return <I> % 97", "if <B> and <B>:\n    raise ValueError", "assert <B> or <B>",
]  # fmt: skip
UNUSUAL = [
    "n = Wrapping(<I>, <I>)[<I>]", "n = Sorted(<I>, <I>).x",
    "n = Capped(<I>).size", "n = int(~(<I> % 4 | Key.RED))", "n = <I> + ELEVEN", "n = RING[<I>] + (<I> in RING)",
    "n = (<I> in DOUBLED) + DOUBLED[<I> % 2 + 1]", "n = int(<I> == ANY)", "n = int(<I> / 2)", "n = len(f'{a}{w}')",
    "n = sum({e: <E> for e in <S>}.values())", "n = len(set(<S>) - set(<S>))", "n = next(iter(set(<S>)), 0)",
    "n = len(list(reversed(<S>)))", "n = len({<L>})", "n = len(set(<S>)[1:])", "n = {(1,): 2}.get(<L>, 0)", "n = len(range(0, 3, <I>))",
]  # fmt: skip


class Writer:
    """One program in three also has a topic, such as sets, which gives it more variables and forms."""

    def __init__(self, seed):
        self.chooser, self.names = random.Random(seed), itertools.count()
        self.topic = self.chooser.choice(TOPICS) if seed % 3 == 0 else NO_TOPIC
        self.variables, self.leaves = VARIABLES | self.topic.variables, LEAVES | self.topic.leaves

    def program(self):
        body = [self.statement(2, False) for _ in range(self.chooser.randint(1, 4))]
        return "\n".join([OPENING, *self.topic.opening, *body, *self.topic.closing, CLOSING])

    def statement(self, depth, in_loop):
        chooser = self.chooser
        if in_loop and chooser.random() < 0.15:
            form = f"if <B>:\n    {chooser.choice(['break', 'continue'])}"
        else:
            forms = UNUSUAL if chooser.random() < 0.03 else STATEMENTS
            forms = self.topic.statements if self.topic.statements and chooser.random() < 0.7 else forms
            form = chooser.choice([one for one in forms if depth or not re.search("<(BLOCK|LOOP|STATEMENT)>", one)])
        same = {"K": f"k{next(self.names)}", "l1": chooser.choice(VARIABLES["l"]), "i1": chooser.choice(VARIABLES["i"])}

        def filled(hole):
            indent, name = hole[1], hole[2]
            if name == "STATEMENT":
                return self.statement(depth - 1, in_loop)
            if name in ("BLOCK", "LOOP"):
                block = (self.statement(depth - 1, in_loop or name == "LOOP") for _ in range(chooser.randint(1, 2)))
                return "\n".join(f"{indent}    {line}" for line in "\n".join(block).splitlines())
            return indent + (same.get(name) or self.expression(name, chooser.randint(0, 2)))

        return re.sub(r"( *)<(\w+)>", filled, form)

    def expression(self, kind, depth):
        if kind in self.variables:
            return self.chooser.choice(self.variables[kind])
        topical = kind in self.topic.forms and (kind not in FORMS or self.chooser.random() < 0.4)
        forms = self.topic.forms if topical else FORMS
        form = self.chooser.choice(forms[kind] if depth or kind == "E" else self.leaves[kind])
        return re.sub(r"<(\w)>", lambda hole: self.expression(hole[1], self.chooser.randrange(max(depth, 1))), form)


def written(seed):
    """A program and its function. The rare draft that is no Python, such as `:=` in a comprehension's source, is redone."""
    writer = Writer(seed)
    while True:
        text = writer.program()
        try:
            return text, defined(text)
        except SyntaxError:
            continue


def tried(seed, quick=True):
    """How many inputs compiled code answered, or None if it does not compile. It may fault, but never differ."""
    text, function = written(seed)
    native = compiled(function, quick, long="1 << 70" in text)
    try:
        answers = {pair: native(*pair) for pair in INPUTS}
    except Unsupported:
        return None
    answers = {pair: answer for pair, answer in answers.items() if answer is not Fault}
    for pair, answer in answers.items():
        expected = interpreted(function, *pair)
        assert answer == expected, f"seed {seed} gives {answer} and not {expected} for {pair}:\n{text}"
    return len(answers)
