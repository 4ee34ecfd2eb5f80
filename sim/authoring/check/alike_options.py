"""Options of two classes that compiled play takes for one move.

A frozen dataclass is known by its fields alone, so `Buy(1)` and `Sell(1)` have one code. Play is still right,
since options that are offered together are numbered. But counts, bans and learned players go by the code.
"""

from collections.abc import Iterable, Iterator

from sim.authoring.check.faults import Fault
from sim.kit import asking
from sim.kit.codes import code_of, is_frozen
from sim.kit.object_options import has_objects
from sim.replaying.playthrough import Moment


def alike_options(moments: Iterable[Moment]) -> Iterator[Fault]:
    """A warning for each question that offered equal fields in two classes, together or at two moments."""
    first_options: dict[tuple[str, int], object] = {}
    warned: set[str] = set()
    for paused in filter(None, (asking.waiting(moment.state) for moment in moments)):
        for option in paused.options:
            if not is_frozen(type(option)) or has_objects(option) or paused.question in warned:
                continue
            first = first_options.setdefault((paused.question, code_of(option)), option)
            if type(first) is not type(option):
                warned.add(paused.question)
                yield Fault(
                    "alike_options",
                    f"The question {paused.question!r} offers {first!r} and {option!r}, which differ only in "
                    "their classes, so `moves`, bans and learned players cannot tell them apart. Give each "
                    f'class a field that names it, such as kind: str = "{type(option).__name__.lower()}".',
                )
