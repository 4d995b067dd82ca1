"""The suites of run.py. Each module has a function suite(size: Size) -> Suite."""
