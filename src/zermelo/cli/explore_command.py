"""`explore`: start the server, and say where it is."""

import contextlib
import secrets
import sys
import threading
import webbrowser
from argparse import Namespace
from pathlib import Path

from zermelo.api.common_steps import need_rules
from zermelo.cli.game_commands import limits, loaded, tell_reading
from zermelo.cli.output import complain
from zermelo.cli.streams import put
from zermelo.explore.server import Page, address_of, listening, serve
from zermelo.model.limits import Limits
from zermelo.model.numbers import whole
from zermelo.model.oneshot import as_named_rules
from zermelo.model.table import Table


def explore(options: Namespace) -> None:
    options.seed = secrets.randbits(62) if options.seed is None else options.seed
    port = whole(options.port, "--port", 0, 65535)
    # What the rules print must not come before the address.
    with listening(port) as listener, contextlib.redirect_stdout(sys.stderr):
        with contextlib.closing(_page(options)) as page:
            put(f"{address_of(listener)}\n", options.stdout)
            complain("Ctrl-C stops the server.")
            if not options.no_browser:  # a browser in the terminal would not return
                threading.Thread(target=webbrowser.open, args=(address_of(listener),), daemon=True).start()
            serve(page, listener)
    raise KeyboardInterrupt


def _page(options: Namespace) -> Page:
    game, title, own = loaded(options), Path(options.game).name, Limits.of(**limits(options))
    if isinstance(game, Table):
        need_rules(saved=options.saved is not None)
    if isinstance(game, Table) and len(game.shape) == 2:
        from zermelo.explore.sheet_page import SheetPage

        return SheetPage(game, title, own, may_mirror=(options.out_of or "").lower() != "none")
    from zermelo.explore.rules_page import RulesPage

    rules = as_named_rules(game) if isinstance(game, Table) else game
    page = RulesPage(rules, title, own, options.saved, complain)
    tell_reading(game)
    return page
