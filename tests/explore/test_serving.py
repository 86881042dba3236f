import socket

import pytest
from exploring import HOME, PORT, Visitor
from hypothesis import given
from hypothesis import strategies as st


@pytest.fixture(scope="module")
def visitor():
    with Visitor("tic-tac-toe") as one:
        yield one


@pytest.mark.parametrize(
    "headers",
    [{"Host": host} for host in ("example.test", f"example.test:{PORT}", f"localhost:{PORT}", "127.0.0.1:1", "")]
    + [
        {"Origin": origin}
        for origin in ("http://example.test", "null", "http://127.0.0.1:1", f"https://127.0.0.1:{PORT}")
    ],
    ids=str,
)
def test_no_other_host_or_origin_is_answered(visitor, headers):
    assert visitor.client.get("/", base_url=HOME, headers=headers).status_code == 403
    assert visitor.client.post("/api/game", json={}, base_url=HOME, headers=headers).status_code == 403


def test_only_its_own_files_are_served(visitor):
    page = visitor.client.get("/", base_url=HOME, headers={"Origin": HOME})
    assert page.status_code == 200 and "default-src 'none'" in page.headers["Content-Security-Policy"]
    assert visitor.client.get("/static/main.js", base_url=HOME).mimetype == "text/javascript"
    for path in "/static/../server.py", "/static/..%2Fserver.py", "/server.py", "/static/", "/api/game":
        assert visitor.client.get(path, base_url=HOME).status_code in (404, 405)


def test_a_form_cannot_ask_and_broken_json_gets_a_message(visitor):
    assert visitor.client.post("/api/stop", data="{}", content_type="text/plain", base_url=HOME).status_code == 415
    for body in "{", "[]", "[" * 100_000:
        response = visitor.client.post("/api/position", data=body, content_type="application/json", base_url=HOME)
        assert response.status_code == 400 and response.json["error"]


SCALARS = st.sampled_from([None, True, -1, 0, 3, 10**30, 0.5, "", "5", "cell", "ban", "best", "\ud800"])
VALUES = st.recursive(
    SCALARS, lambda parts: st.lists(parts, max_size=4) | st.dictionaries(st.sampled_from("01x"), parts), max_leaves=6
)
EDITS = st.lists(st.tuples(st.sampled_from(["cell", "buff", "ban"]), SCALARS, SCALARS, SCALARS), max_size=3)


@given(
    st.dictionaries(
        st.sampled_from(["moves", "set", "picks", "players", "urgent", "edits"]), VALUES | EDITS, min_size=1
    )
)
def test_any_request_gets_an_answer_or_one_message(visitor, body):
    sheet = Visitor("chicken")
    for one, question in (
        (visitor, "position"),
        (visitor, "reply"),
        (visitor, "tree"),
        (sheet, "sheet"),
        (sheet, "download"),
    ):
        response = one.post(question, **body)
        assert response.status_code == 200 or (response.status_code == 400 and response.json["error"])


def test_a_port_in_use_and_other_bad_starts_get_one_message(run, write):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} cannot be used" in run("explore", "nim", "--port", port).refusal
    assert "--port" in run("explore", "nim", "--port", "70000").refusal
    assert "is a table" in run("explore", "chicken", "--saved", "x").refusal
    assert "missing" in run("explore", "tic-tac-toe", "--saved", "missing").refusal
    wide = write("wide.csv", "\n".join(",".join(str(row * column % 7) for column in range(121)) for row in range(3)))
    assert "120 at most" in run("explore", wide).refusal


def test_too_many_moves_or_edits_are_refused(visitor):
    assert "2,000 moves" in visitor.refusal("position", moves=["1"] * 2001)
    assert "5,000 edits" in Visitor("chicken").refusal("sheet", edits=[["ban", 0, 0, ""]] * 5001)
