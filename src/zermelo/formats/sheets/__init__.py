"""Spreadsheets and their like: tables, match-up charts, match logs and usage shares."""
