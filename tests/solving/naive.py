"""A solver of the mazes and the signals, by brute force. It shares only their rules with the product."""

from itertools import product
from types import SimpleNamespace

import numpy as np

from tests.solving.games import maze, signals

ENDINGS = (maze.FIRST_WINS, maze.SECOND_WINS, maze.DRAW)


class Maze:
    def __init__(self, number, rooms=5, faces=3, loops=True):
        self.settings = {"number": number, "rooms": rooms, "faces": faces, "loops": loops}
        rules, self.rooms = SimpleNamespace(**self.settings), range(rooms)
        self.owners = [maze.owner(rules, room) for room in self.rooms]
        self.doors = []  # For each room and door, the places that it leads to, each with its chance.
        for room in self.rooms:
            self.doors.append([])
            for door in range(maze.doors(rules, room)):
                count = maze.faces(rules, room, door)
                chances = [0.7, 0.3] if count == 2 else [1 / count] * count
                self.doors[room].append(
                    [(maze.beyond(rules, room, door, face), chances[face]) for face in range(count)]
                )
        self.every_door = [range(len(doors)) for doors in self.doors]
        self.stuck = set(self.rooms) - self.can_end(self.every_door)

    def next_to(self, room, policy):
        return {place for door in policy[room] for place, _ in self.doors[room][door]}

    def can_end(self, policy):
        able = set(ENDINGS)
        for _ in self.rooms:
            able |= {room for room in self.rooms if self.next_to(room, policy) & able}
        return able

    def turns_to_get_stuck(self):
        """The fewest, or None."""
        reached = {0}
        for turns in self.rooms:
            if reached & self.stuck:
                return turns
            reached |= {
                place for room in reached if room >= 0 for place in self.next_to(room, self.every_door)
            }
        return None

    def figures(self, policy):
        """The figures of players who pick at random among each room's doors in `policy`."""
        able, size = self.can_end(policy), len(self.rooms)
        onward, stops = np.zeros((size, size)), np.zeros((size, 6))
        for room in self.rooms:
            if room not in able and room not in self.stuck and not self._may_get_stuck(room, policy):
                stops[room, 4] = 1
            elif room in self.stuck:
                stops[room, 3] = 1
            else:
                stops[room, 5] = 1
                for door in policy[room]:
                    for place, chance in self.doors[room][door]:
                        row, column = (stops, -1 - place) if place < 0 else (onward, place)
                        row[room, column] += chance / len(policy[room])
        names = ("win.seat1", "win.seat2", "end.draw", "end.deadlock", "end.timeout", "turns.mean")
        return dict(zip(names, np.linalg.solve(np.eye(size) - onward, stops)[0], strict=True))

    def _may_get_stuck(self, room, policy):
        reached = {room}
        for _ in self.rooms:
            reached |= {place for other in reached if other >= 0 for place in self.next_to(other, policy)}
        return bool(reached & self.stuck)

    def share(self, policy):
        """Seat 1's share of the win, where a game that nobody wins counts as half."""
        figures = self.figures(policy)
        return (1 + figures["win.seat1"] - figures["win.seat2"]) / 2

    def plans(self, seat):
        """Every way in which a seat can pick one door in each of its rooms."""
        own = [room for room in self.rooms if self.owners[room] == seat]
        for doors in product(*(self.every_door[room] for room in own)):
            yield {room: [door] for room, door in zip(own, doors, strict=True)}

    def value(self):
        return max(min(self.share(ours | theirs) for theirs in self.plans(1)) for ours in self.plans(0))

    def best_reply_to_random(self):
        random = dict(enumerate(self.every_door))
        first = max(self.share(random | plan) for plan in self.plans(0))
        return (first + 1 - min(self.share(random | plan) for plan in self.plans(1))) / 2

    def values_without_loops(self):
        """Seat 1's share from each room, and from each ending, by backward induction."""
        values = {maze.FIRST_WINS: 1, maze.SECOND_WINS: 0, maze.DRAW: 0.5}
        for room in reversed(self.rooms):
            worths = [sum(values[place] * chance for place, chance in door) for door in self.doors[room]]
            values[room] = min(worths) if self.owners[room] else max(worths)
        return values


def payoffs_of_signals(number):
    """By card, signal and reply."""
    cells = product(range(signals.CARDS), range(2), range(2))
    return np.reshape([signals.payoff(number, *cell) for cell in cells], (signals.CARDS, 2, 2))


def value_of_signals(number, whisper):
    """Seat 2's chance of the second reply to each signal is searched for on a grid, of steps of 1/400."""
    payoffs, grid = payoffs_of_signals(number), np.linspace(0, 1, 401)
    chances = (grid, grid) if whisper else np.meshgrid(grid, grid)
    best = [
        np.maximum(
            *(
                card[signal, 0] * (1 - chances[signal]) + card[signal, 1] * chances[signal]
                for signal in range(2)
            )
        )
        for card in payoffs
    ]
    return float(np.mean(best, axis=0).min())
