"""The local page: a server, and what it shows of a game. `static/` has the page itself."""
