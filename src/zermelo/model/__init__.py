"""Games, tables, results and errors. Imports nothing else of ours."""
