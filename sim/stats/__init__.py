"""Tallies to estimates with intervals. docs/statistics.md explains the method."""
