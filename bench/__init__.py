"""Dwindle timed beside its peers. Run with `make bench`."""
