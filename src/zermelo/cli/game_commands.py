"""`solve`, `cost`, `balance`, `playtest`, `sweep` and `check`."""

from argparse import Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

from zermelo import api
from zermelo.cli import FAULTY, STOPPED
from zermelo.cli.output import complain, say, show
from zermelo.cli.streams import ReaderLeft
from zermelo.formats.contest import read_positions
from zermelo.formats.files import ensure_folder, write_whole
from zermelo.formats.loading import load
from zermelo.formats.settings import assignments
from zermelo.model.enforcing import enforced, enforced_everywhere
from zermelo.model.errors import InputError, Interrupted, LimitError
from zermelo.model.game import DataGame, Game
from zermelo.model.limits import Limits
from zermelo.model.results import Detail, GameSolution
from zermelo.model.table import Table
from zermelo.pictures import require_a_picture, write_picture
from zermelo.report import data
from zermelo.report.game_solutions import one_line

MAX_SAVED = 1_000_000  # positions in strategy.csv
_OF_A_SHEET = ("cells", "out_of", "columns", "sheet", "encoding", "min_games")
_OF_A_SOLVE = (
    "moves",
    "value_only",
    "all",
    "steps",
    "each",
    "fastest",
    "whole",
    "save",
    "saved",
    "concept",
    "gap",
    "rationality",
)
_ON_ONE_CLOCK = ("solve", "cost", "balance", "check", "convert")  # the others have a clock for each point or move
_A_MOMENT = 0.25  # seconds of reading, which are not worth taking off the clock
Files = Callable[[Any], dict[str, str | None]]


def loaded(options: Namespace, name: str | None = None) -> Game | Table:
    settings = None if name else assignments(options.set, "--set")
    flags = _picked(options, *_OF_A_SHEET)
    flags["columns"] = _roles(options) or None
    own = Limits.of(**limits(options))
    with enforced_everywhere(own, f"{name or options.game} could not be read within the limits."):
        game = load(name or options.game, set=settings, **flags)
    if options.command in _ON_ONE_CLOCK and not getattr(options, "positions", None) and own.seconds:
        if own.left() < own.seconds - _A_MOMENT:
            options.seconds = max(own.left(), own.seconds / 10)
    return game


def _roles(options: Namespace) -> dict[str, str]:
    if not options.columns:
        return {}
    from zermelo.formats.sheets.roles import asked_roles

    return {role: name for text in options.columns for role, name in asked_roles(text).items()}


def tell_reading(game: Game | Table) -> None:
    """For a command that has no report to say it in."""
    if isinstance(game, Table | DataGame):
        for note in game.source.notes if isinstance(game, Table) else game.notes:
            complain(note)


def limits(options: Namespace) -> dict[str, Any]:
    return _picked(options, "seconds", "budget", "seed", "threads", "memory")


def _picked(options: Namespace, *names: str) -> dict[str, Any]:
    return {name: getattr(options, name) for name in names}


def _deliver(options: Namespace, answer: Callable[[], Any], files: Files) -> int:
    """Print the answer, or what was known at Ctrl-C; then write the files of --out, even if the printing failed."""
    if options.out:
        ensure_folder(Path(options.out))
    try:
        result = answer()
    except Interrupted as stop:
        show(stop.result, options)
        return STOPPED
    try:
        show(result, options)
    except (InputError, ReaderLeft):
        _write(options.out, files, result)
        raise
    _write(options.out, files, result)
    return 0


def _write(folder: str | None, files: Files, result: Any) -> None:
    if folder:
        write_whole({Path(folder) / name: text for name, text in files(result).items() if text is not None})


def _json(result: Any) -> str:
    return data.json_text(result) + "\n"


def solve(options: Namespace) -> int:
    game = loaded(options)
    if options.positions:
        own = api.limits_for(options.concept, Limits.of(**limits(options), gap=options.gap))
        with enforced(own):
            return _positions(game, options, own)
    if options.draw is not None:
        require_a_picture(options.draw)
    solutions = []

    def solved() -> Any:
        solutions.append(api.solve(game, **_picked(options, *_OF_A_SOLVE), **limits(options)))
        return solutions[0]

    def files(result: Any) -> dict[str, str | None]:
        return {"solution.json": _json(result), "strategy.csv": _strategy(result)}

    status = _deliver(options, solved, files)
    if options.draw is not None and solutions:  # only now, so that a failed write never loses the answer
        write_picture(options.draw, solutions[0], game, Limits.of(**limits(options)))
    return status


def _strategy(result: Any) -> str | None:
    try:
        if isinstance(result, GameSolution):
            if result.policy is None:
                raise LimitError("The game was not solved in full.")
            if len(result.policy) > MAX_SAVED:
                raise LimitError(f"The limit is {MAX_SAVED:,} positions.")
        return data.csv_text(data.strategy_rows(result))
    except LimitError as limit:
        complain(f"strategy.csv was not written. {limit}")
        return None


def _positions(game: Game | Table, options: Namespace, own: Limits) -> int:
    if isinstance(game, Table):
        raise InputError("--positions needs rules to play them by, but this game is a table.")
    if options.all or options.steps or options.draw or options.rationality:
        raise InputError(
            "--positions prints one line a position, so it cannot take --all, --steps, --draw or --rationality."
        )
    if options.whole or options.save:
        raise InputError("--positions cannot take --whole or --save. Save the game first, then give --saved.")
    from zermelo.solving.batches import solve_each
    from zermelo.solving.questions import Question

    solver = api.solver_for(game, own, options.saved)
    walks = []
    for place, moves in read_positions(options.positions):
        try:
            walks.append(solver.walk(f"{options.moves} {moves}"))
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    if options.out:
        ensure_folder(Path(options.out))

    lines = []
    told: set[str] = set()
    for found in solve_each(solver, walks, Question(_detail(options), each=options.each, fastest=options.fastest)):
        solution = api.as_asked(found, game, options.concept)
        if options.out:
            lines.append(_json(solution))
        if options.json:
            show(solution, options)
        else:
            say(one_line(solution))
            _tell_once(solution.notes, told)
    if options.out:
        write_whole({Path(options.out) / "solutions.jsonl": "".join(lines)})
    return 0


def _detail(options: Namespace) -> Detail:
    """Only JSON has room for each position's line."""
    if options.value_only:
        return Detail.VALUE
    return Detail.LINE if options.json or options.out else Detail.MOVES


def _tell_once(notes: tuple[str, ...], told: set[str]) -> None:
    for note in notes:
        if note not in told:
            told.add(note)
            complain(note)


def _charted(stem: str, rows: Callable[[Any], data.Rows]) -> Files:
    def files(result: Any) -> dict[str, str | None]:
        from zermelo.report.charts import svg

        return {f"{stem}.json": _json(result), f"{stem}.csv": data.csv_text(rows(result)), f"{stem}.svg": svg(result)}

    return files


def cost(options: Namespace) -> int:
    matrix: Any = options.matrix and loaded(options, options.matrix)
    if matrix:
        vars(options).update(dict.fromkeys(_OF_A_SHEET))
    if options.set and not options.game:
        raise InputError("--set changes the parameters of a game, but none is given.")
    game = loaded(options) if options.game else None
    given = _picked(options, "branching", "depth", "config")
    return _deliver(
        options, lambda: api.cost(game, matrix=matrix, **given, **limits(options)), _charted("cost", data.cost_rows)
    )


def balance(options: Namespace) -> int:
    def files(result: Any) -> dict[str, str | None]:
        from zermelo.report.html import page

        html = page(result, f"Balance of {Path(options.game).name}")
        return {
            "balance.json": _json(result),
            "balance.csv": data.csv_text(data.balance_rows(result)),
            "balance.html": html,
        }

    roles = _roles(options)
    of_field = {"share": roles.pop("share")} if "share" in roles else None
    options.columns = [roles] if roles else []
    game = loaded(options)
    given = _picked(options, "slack", "rationality", "field", "moves", "saved")
    return _deliver(options, lambda: api.balance(game, columns=of_field, **given, **limits(options)), files)


def playtest(options: Namespace) -> int:
    def files(result: Any) -> dict[str, str | None]:
        from zermelo.report.html import page

        return {
            "playtest.json": _json(result),
            "playtest.csv": data.csv_text(data.seat_rows(result)),
            "moves.csv": data.csv_text(data.move_rows(result)),
            "playtest.html": page(result, f"Playtest of {Path(options.game).name}"),
        }

    game: Any = loaded(options)
    given = _picked(options, "player", "games", "ladder", "scheduler")
    return _deliver(options, lambda: api.playtest(game, **given, **limits(options)), files)


def sweep(options: Namespace) -> int:
    game = loaded(options)
    vary = assignments(options.vary, "--vary")
    if twice := set(vary) & set(assignments(options.set, "--set")):
        raise InputError(f"{min(twice)} is given to both --set and --vary.")
    given = _picked(options, "target", "player", "games", "scheduler", "out")
    return _deliver(
        options, lambda: api.sweep(game, vary=vary, **given, **limits(options)), _charted("sweep", data.sweep_rows)
    )


def check(options: Namespace) -> int:
    from zermelo.analysis.check import checked

    result = checked(loaded(options), Limits.of(**limits(options)))
    show(result, options)
    return FAULTY if result.faults else 0
