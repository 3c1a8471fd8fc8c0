"""Fits the cost model to timings."""
