"""The explorer's server without a socket."""

import time

import zermelo
from zermelo.explore.rules_page import RulesPage
from zermelo.explore.server import application
from zermelo.explore.sheet_page import SheetPage
from zermelo.model.limits import Limits

PORT = 8123
HOME = f"http://127.0.0.1:{PORT}"


class Visitor:
    def __init__(self, game, saved=None, **limits):
        game, self.told = zermelo.load(game) if not isinstance(game, zermelo.Game | zermelo.Table) else game, []
        if isinstance(game, zermelo.Table):
            self.page = SheetPage(game, "sheet.csv", Limits.of(**limits))
        else:
            self.page = RulesPage(game, "game", Limits.of(**limits), saved, self.told.append)
        self.client = application(self.page, PORT).test_client()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.page.close()

    def post(self, question, **body):
        return self.client.post(f"/api/{question}", json=body, base_url=HOME)

    def ask(self, question, **body):
        response = self.post(question, **body)
        assert response.status_code == 200, response.json
        return response.json

    def refusal(self, question, **body):
        response = self.post(question, **body)
        assert response.status_code == 400, response.json
        return response.json["error"]

    def until(self, is_reached, moves="", **body):
        view, deadline = self.ask("position", moves=moves.split(), urgent=True, **body), time.monotonic() + 120
        while not is_reached(view):
            assert time.monotonic() < deadline and view["work"]["state"] != "failed", view["work"]
            view = self.ask("position", moves=moves.split(), **body)
        return view

    def solved(self, moves="", **body):
        return self.until(lambda view: view["work"]["state"] == "done", moves, **body)


def rows(view, menu=0):
    return {row["label"]: row for row in view["menus"][menu]["rows"]}
