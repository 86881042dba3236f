"""A newcomer can find a thing by its file's name."""

from collections import Counter

from oracles import ROOT


def test_no_two_source_files_share_a_name():
    names = Counter(path.name for path in (ROOT / "src").rglob("*.py") if path.name != "__init__.py")
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
