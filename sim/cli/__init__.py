"""The `simulate` command: parse, call the public API, print."""
