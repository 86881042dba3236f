"""`stones`, `pirates` and `bargain`."""

from argparse import Namespace

from zermelo import classics
from zermelo.classics.pirate_gold import least_under_half
from zermelo.classics.stone_merging import MAX_PILES
from zermelo.cli.output import say, show
from zermelo.formats.contest import read_pirate_cases, read_stones
from zermelo.model.errors import InputError

_PIRATE_RULES = {
    "quorum": "half",
    "no_proposer_vote": False,
    "peaceful": False,
    "savings": "0",
    "whole_pot": False,
    "ties": "known",
    "number_from": "first",
    "steps": False,
    "all": False,
}


def stones(options: Namespace) -> None:
    result = classics.stones(*read_stones(options.file, MAX_PILES), steps=options.steps)
    if options.json or options.steps:
        show(result, options)
    else:
        say(str(result.value))


def pirates(options: Namespace) -> None:
    rules = {name: getattr(options, name) for name in _PIRATE_RULES}
    if options.judge is None:
        if len(options.numbers) != 2:
            raise InputError("Give the number of pirates and the number of coins, as in `zermelo pirates 5 100`.")
        show(classics.pirates(*options.numbers, **rules), options)
        return

    files = options.numbers if options.judge == "-" else [options.judge, *options.numbers]
    if rules != _PIRATE_RULES or len(files) > 1:
        raise InputError("--judge follows the contest's own rules, so it takes a file and no other options.")
    answers = [least_under_half(*case) for case in read_pirate_cases(files[0] if files else "-")]
    if options.json:
        show({"status": "exact", "least": [None if answer is None else str(answer) for answer in answers]}, options)
    elif answers:
        say("\n".join("Thrown" if answer is None else str(answer) for answer in answers))


def bargain(options: Namespace) -> None:
    given = {name: getattr(options, name) for name in ("second_discount", "units", "rounds", "steps")}
    show(classics.bargain(options.discount, **given), options)
