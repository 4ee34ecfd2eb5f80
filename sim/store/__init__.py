"""Saved studies. See docs/saving.md."""

from sim.store.loading import SavedExperiment, SavedResult, load

__all__ = ["SavedExperiment", "SavedResult", "load"]
