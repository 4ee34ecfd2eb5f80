"""The flags that verbs share, declared once. Values stay as typed: the public API reads them."""

from typing import Annotated, Any

from typer import Argument, Option

Text = str | None
Texts = list[str] | None


def flag(name: str, metavar: str, help: str, *aliases: str) -> Any:
    """An option with a value, to go in `Annotated[Text, ...]`, or in `Annotated[Texts, ...]` to repeat."""
    return Option(name, *aliases, metavar=metavar, help=help, show_default=False)


def switch(name: str, help: str) -> Any:
    return Annotated[bool, Option(name, help=help)]


GameArgument = Annotated[str, Argument(metavar="GAME", help="A built-in game, or your own .py file.")]
DEFAULT_GAME = "bejeweled"
Vary = Annotated[
    Texts,
    flag(
        "--vary",
        "NAME=VALUES",
        "Values to try: A,B,C or LOW:HIGH:STEP, with HIGH included. NAME is an option, a ruling, players, "
        "playerK.PARAMETER or TABLE.ROW.COLUMN. Repeatable.",
    ),
]
PairsFlag = Annotated[
    Text, flag("--pairs", "N", "Also ban the N most missed two at a time. Default 6; 0 for none.")
]
Threshold = Annotated[
    Text, flag("--threshold", "P", "The least change in a share that matters. Default 0.01.")
]
LengthThreshold = Annotated[
    Text, flag("--length-threshold", "P", "The least change in mean length that matters. Default 2%.")
]

# The groups that `verb` adds. Keys are the public API's keywords, but for those of PRINTING and PAGE.
SETUP = {
    "players": Annotated[Text, flag("--players", "N", "Default: the game's usual number.")],
    "strategies": Annotated[
        Texts,
        flag(
            "--strategy",
            "NAME[:K=V,...]",
            "Once for each player; the last fills the other seats. Also FILE.py:NAME.",
            "-s",
        ),
    ],
    "fixed_seats": switch("--fixed-seats", "Player K keeps seat K. Otherwise the seatings take turns."),
    "same_deals": switch("--same-deals", "Play each deal in every seating, as a tournament does."),
    "rules": Annotated[Texts, flag("--set", "NAME=VALUE", "An option, a ruling or a table. Repeatable.")],
    "seed": Annotated[Text, flag("--seed", "S", "The same seed gives the same games. Default: a fresh one.")],
    "max_turns": Annotated[Text, flag("--max-turns", "N", "A longer game is a timeout. Default 10,000.")],
    "start": Annotated[
        Text,
        flag(
            "--start",
            "POSITION",
            "Play from the position that a function makes, as NAME or FILE.py:NAME; or from before a turn of "
            "one of this seed's games, as INDEX@TURN.",
        ),
    ],
    "jit": Annotated[
        bool | None,
        Option(
            "--jit/--no-jit",
            show_default=False,
            help="--no-jit plays as plain Python: very slow, but print and a debugger work. "
            "Default: --jit, unless NUMBA_DISABLE_JIT is set.",
        ),
    ],
}
PLAYING = {
    "games": Annotated[
        Text,
        flag("--games", "N", "Such as 5000, 250k or 1e6. Default 100,000, or fewer with search players."),
    ],
    "precision": Annotated[
        Text,
        flag(
            "--precision", "P", "Play until each win rate, or --metric, is within P. --games is then the cap."
        ),
    ],
    "metrics": Annotated[
        Texts, flag("--metric", "NAME", 'Only these; patterns such as "win.*". Repeatable.')
    ],
    "threads": Annotated[Text, flag("--threads", "N", "Default: NUMBA_NUM_THREADS, or else every core.")],
    "scheduler": Annotated[
        Text, flag("--scheduler", "ADDRESS", "Play on a Dask cluster; 'local' starts one.")
    ],
    "keep_games": switch("--keep-games", "With --out, also save a row for each game."),
}
SAVING = {
    "out": Annotated[Text, flag("--out", "DIR", "Save the results. The same command again resumes them.")],
    "report": Annotated[Text, flag("--report", "FILE.html", "Write a report, as one self-contained page.")],
}
PAGE = {
    "title": Annotated[Text, flag("--title", "TEXT", "The report's title.")],
    "author": Annotated[Text, flag("--author", "TEXT", "The report's author.")],
    "notes": Annotated[Text, flag("--notes", "TEXT", "Notes for the head of the report.")],
    "seconds_per_turn": Annotated[
        Text, flag("--seconds-per-turn", "S", "The report then gives lengths in minutes too.")
    ],
}
PRINTING = {
    "format": Annotated[Text, flag("--format", "table|json|csv", "Default table.")],
    "no_header": switch("--no-header", "Leave out the column names, to append CSV to a file."),
}
DEBUG = {"debug": switch("--debug", "Show an error's traceback, and the compiler's own text.")}

STUDY = PLAYING | SETUP | PRINTING | SAVING | PAGE
