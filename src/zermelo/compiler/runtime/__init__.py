"""Python's built-in types and library, written in plain Python for the compiler to translate with the rules.

Each does at once what the original does at once, and is as lazy as the original in the rest. An `assert` is a fault,
which sends the position to the interpreter. A generator has one `yield`, since its consumer is compiled for each.
Methods whose names end in `_of` or `_from` run in Python itself, on the real type.
"""
