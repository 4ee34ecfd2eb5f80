"""The names, in a kernel's IR, of the functions that read its settings. This file imports no Numba."""

SETTING = "setting."


def setting_name(record: type, field: str) -> str:
    return f"{SETTING}{record.__name__}.{field}"
