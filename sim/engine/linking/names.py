"""The symbols at which a kernel and its linker meet."""

SETTING = "setting."


def setting_name(record: type, field: str) -> str:
    return f"{SETTING}{record.__name__}.{field}"
