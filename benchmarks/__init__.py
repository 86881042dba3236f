"""Races zermelo against its peers. Run `python run.py --group bench python -m benchmarks [NAME ...]`."""
