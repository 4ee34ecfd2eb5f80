"""How games end, which is the least that any sums need beside them."""

from typing import Any

from sim import kit
from sim.engine.match import Match
from sim.engine.observer import NUMBERS, Observer
from sim.observers.statistic import Statistic
from sim.results.tally import ENDINGS


class EndingObserver(Observer):
    endings: Any = NUMBERS
    examples: kit.Array = kit.array(len(ENDINGS))  # The first game that ended in each way, if any did.
    met: kit.Array = kit.array(len(ENDINGS), of=bool)

    def end(self, match: Match, number: int) -> None:
        ending = match.state.ending - 1
        self.endings[match.group * len(ENDINGS) + ending] += 1
        if not self.met[ending]:
            self.examples[ending], self.met[ending] = match.index, True


class EndingCounts(Statistic):
    observer = EndingObserver

    @property
    def columns(self) -> dict[str, tuple[int, ...]]:
        return {"endings": (len(ENDINGS),)}

    def examples(self, observer: EndingObserver) -> dict[str, int]:
        return {name: observer.examples[place] for place, name in enumerate(ENDINGS) if observer.met[place]}
