"""Choosing the verb, and turning each error into a line and an exit status."""

import difflib
import traceback
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any

import typer

import sim
from sim.cli import authoring
from sim.errors import BadInput, PlaytesterError
from sim.system.registry import study_module
from sim.text import names
from sim.text.terminal import note

_MODULES = {name: authoring if name in vars(authoring) else study_module(name, "cli") for name in sim.__all__}
_DECLARED = {name: getattr(module, name) for name, module in _MODULES.items() if module}
VERBS = list(_DECLARED)  # The first is the default.
BAD_INPUT = 2
MOST_VERBS_NAMED = 4
BARE_FLAGS = {"--each": "*"}  # Typer has no flag whose value may be left out, so these are filled in for it.


def dispatch(arguments: Sequence[str]) -> int:
    """Carry out a command line, and give its exit status."""
    verb = ""
    try:
        verb, arguments = _with_verb(list(arguments))
        command = _command([verb] if verb else VERBS)
        with command.make_context("simulate", _with_bare_flags_filled(arguments)) as context:
            command.invoke(context)
    except typer.Exit as stop:
        return stop.exit_code
    except BrokenPipeError:
        return 0
    except typer.Abort:
        raise KeyboardInterrupt from None
    except (PlaytesterError, typer.TyperException, OSError) as error:
        if "--debug" in arguments:
            traceback.print_exc()
        note(f"error: {_message(error, verb)}")
        return BAD_INPUT
    return 0


def _with_verb(arguments: list[str]) -> tuple[str, list[str]]:
    """The verb, which is empty for the program's own help and version, and the arguments with it first."""
    first = arguments[0] if arguments else ""
    if first in ("--help", "-h", "--version"):
        return "", arguments
    if first == "help":
        return _with_verb([*arguments[1:2], "--help"])
    if verb := names.find(first, VERBS):
        return verb, [verb, *arguments[1:]]
    if first.isalpha() and (near := difflib.get_close_matches(first.lower(), VERBS, n=1, cutoff=0.75)):
        if not _is_game(first):
            raise BadInput(
                f"there is no verb or game {first!r}. Did you mean {near[0]!r}? See: simulate --help"
            )
    for before, word in pairwise(arguments):
        if word in VERBS and not before.startswith("-"):
            raise BadInput(f"the verb comes first, as in: simulate {word} [GAME] [FLAGS]")
    return VERBS[0], [VERBS[0], *arguments]


def _with_bare_flags_filled(arguments: list[str]) -> list[str]:
    """A flag has no value if another flag follows it, or if it stands between the verb and a game."""
    filled = list(arguments)
    for place, (word, following) in enumerate(pairwise([*arguments, "-"])):
        if word in BARE_FLAGS and (following.startswith("-") or (place == 1 and _is_game(following))):
            filled[place] = f"{word}={BARE_FLAGS[word]}"
    return filled


def _is_game(word: str) -> bool:
    from sim.loading.game import game_names

    return word.lower().endswith(".py") or bool(names.find(word, game_names()))


def _command(verbs: Sequence[str]) -> Any:
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 110}
    app = typer.Typer(
        options_metavar="", add_completion=False, rich_markup_mode=None, context_settings=settings
    )
    app.callback(subcommand_metavar="[VERB] [GAME] [FLAGS]")(_program)
    for verb in verbs:
        app.command(verb, options_metavar="[FLAGS]")(_DECLARED[verb])
    return typer.main.get_command(app)


def _version(wanted: bool) -> None:
    if wanted:
        print(f"playtester {sim.__version__}")
        raise typer.Exit


def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Play a tabletop game a great many times, to learn whether it is fair, how long it lasts and which
    of its rules matter. The verb defaults to run, and the game to bejeweled.

    \b
      simulate --games 1e6 --players 4
      simulate forest -s planner -s eager --seed 7 --report forest.html
      simulate sweep pig --vary goal=50:150:25 --format csv
      simulate run --help
    """


def _message(error: Exception, verb: str) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'the output'} cannot be used: {error.strerror or error}."
    if not hasattr(error, "format_message"):
        return str(error)
    text = " ".join(error.format_message().split())
    see = " ".join(filter(None, ("simulate", verb, "--help")))
    unknown = getattr(error, "option_name", "") if text.lower().startswith("no such option") else ""
    if verb and unknown and (takers := _verbs_that_take(unknown)):
        others = names.listed(takers, "and") if len(takers) <= MOST_VERBS_NAMED else "other verbs"
        text = f"{verb} does not take {unknown}, which is for {others}"
    return f"{text[:1].lower()}{text[1:]}{'' if text.endswith(('.', '?')) else '.'} See: {see}"


def _verbs_that_take(flag: str) -> list[str]:
    commands = _command(VERBS).commands
    return [
        verb
        for verb in VERBS
        if any(flag in (*option.opts, *option.secondary_opts) for option in commands[verb].params)
    ]
