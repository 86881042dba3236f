"""Ties a saved solution to the rules that it was saved from."""

from fractions import Fraction
from typing import Any, Protocol

from zermelo.engine.signature import Signature
from zermelo.model.errors import InputError
from zermelo.model.game import parameters
from zermelo.model.numbers import clipped
from zermelo.model.rules import Rules

_UNSEALED = "These rules can read outside themselves, as from a file. Only a few games were checked for a change there."
_REORDERED = "A dict of the rules is in another order than when it was saved. If that changes the game, solve it again."


class File(Protocol):
    path: Any
    header: dict[str, Any]

    def row(self, key: int) -> tuple[dict[str, Any], int]: ...

    def arrays(self) -> dict[str, Any]: ...

    def fractions(self, texts: list[str]) -> list[Fraction]: ...


def identity(rules: Rules, signature: Signature) -> dict[str, Any]:
    """A header's part."""
    shown = {name: [signature.parameters[name], _shown(rules, name)] for name in signature.parameters}
    return {"game": rules.name, "rules": signature.rules, "order": signature.order, "parameters": shown}


def _shown(rules: Rules, name: str) -> str:
    return clipped(str(parameters(rules.game)[name]))


def require_same_rules(file: File, rules: Rules, signature: Signature) -> tuple[str, ...]:
    """Gives the notes of an answer from the file."""
    header = file.header
    has_same_names = header["parameters"].keys() == signature.parameters.keys()
    is_same = header["rules"] == signature.rules and has_same_names
    if not is_same or rules.hidden != ("arrays" in header):
        if header["game"] == rules.name and has_same_names:  # other parameters are the likelier cause
            _require_same_parameters(file, rules, signature)
        whose = f"{header['game']}, whose rules" if header["game"] != rules.name else "rules that"
        raise InputError(f"{file.path} was saved from {whose} differ from these. Solve them again with --save.")
    _require_same_parameters(file, rules, signature)

    notes = [f"The answer was read from {file.path}."]
    if header["order"] != signature.order:
        notes.append(_REORDERED)
    if not rules.reach.sealed:
        notes.append(_UNSEALED)
    return tuple(notes)


def require_same_play(file: File, digest: str | None) -> None:
    if digest != file.header["play"]:
        raise InputError(
            f"{file.path} was saved from rules that played otherwise than these. If something that they read has "
            "changed, solve them again with --save."
        )


def _require_same_parameters(file: File, rules: Rules, signature: Signature) -> None:
    saved = file.header["parameters"]
    if names := [name for name, (digest, _) in saved.items() if digest != signature.parameters[name]]:
        then = ", ".join(f"{name}={saved[name][1]}" for name in names)
        now = ", ".join(f"{name}={_shown(rules, name)}" for name in names)
        raise InputError(f"{file.path} was saved with other parameters: {then}, and not {now}. Give those with --set.")
