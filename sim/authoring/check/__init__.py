"""The conformance test of a game. `inspection.Inspection` is the way in."""
