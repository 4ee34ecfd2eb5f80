"""A game as a PettingZoo environment, of the kind in which the agents take turns (AEC)."""

import operator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from sim.errors import BadInput
from sim.results.wording import some
from sim.stepping.dealer import MOST_LISTED
from sim.stepping.position import Position, SharedGame
from sim.stepping.spaces import spaces_of
from sim.stepping.vectors import LARGEST
from sim.text import names
from sim.text.values import LARGEST as LARGEST_SEED
from sim.text.values import Domain

RENDER_MODES = ["ansi", "human"]


class Environment(AECEnv):
    """An action stands for one move in every position, but for the spare ones that follow `action_names`."""

    def __init__(self, table: SharedGame, spare_actions: int | None, render_mode: str | None) -> None:
        super().__init__()
        self._table, self._game = table, table.planner.game
        met = spaces_of(table)
        self.metadata = {"name": self._game.name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = render_mode and names.match(render_mode, RENDER_MODES, "there is no render_mode")
        self.action_names, self.feature_names = list(met.actions.values()), met.vectoriser.names
        self._actions, self._vectoriser = (
            {code: place for place, code in enumerate(met.actions)},
            met.vectoriser,
        )
        self._size = max(
            1, len(met.actions) + (met.spare_actions if spare_actions is None else spare_actions)
        )
        self.possible_agents = [f"seat_{seat + 1}" for seat in range(table.dealer.experiment.players)]
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self.action_spaces = {agent: spaces.Discrete(self._size) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}
        self._seed, self._next_index = table.seed, 0
        self._position: Position | None = None
        self._legal: dict[int, int] = {}  # The code of each legal move, by its action.

    def _new_observation_space(self) -> spaces.Dict:
        seen = spaces.Box(-LARGEST, LARGEST, (len(self.feature_names),), np.float32)
        return spaces.Dict({"observation": seen, "action_mask": spaces.Box(0, 1, (self._size,), np.int8)})

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete:
        return self.action_spaces[agent]

    @property
    def position(self) -> Position:
        """The game in play, as `sim.start` gives one. It shows everything, so keep it from the agents."""
        if self._position is None:
            raise BadInput("there is no game in play yet. Call reset() first.")
        return self._position

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """With a `seed`, deal the first game of a run with that seed. With none, deal the next."""
        if seed is not None:
            self._seed, self._next_index = int(Domain(int, 0, LARGEST_SEED).read(seed, "seed")), 0
        self._position = Position(self._table, self._seed, self._next_index)
        self._next_index += 1
        self.agents = list(self.possible_agents)
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None
        self._arrive()

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        state, seat, mask = self.position.state, self._seats[agent], np.zeros(self._size, np.int8)
        if seat == state.seat:
            for action in self._legal:
                mask[action] = 1
        return {"observation": self._vectoriser.vector(state, seat), "action_mask": mask}

    def step(self, action: Any) -> None:
        position = self.position
        if position.over:
            self._was_dead_step(action)
            return
        position._make(self._code_of(action))
        self._arrive()
        if self.render_mode == "human":
            self.render()

    def action_for(self, move: Any) -> int:
        """The action that makes one of `position.legal` just now."""
        wanted = self.position._code_of(move)
        return next(action for action, code in self._legal.items() if code == wanted)

    def render(self) -> str | None:
        """What the seat to move sees, or at the end everything."""
        text = self.position.show(None if self.position.over else self.position.seat)
        if self.render_mode != "human":
            return text
        print(text)
        return None

    def close(self) -> None:
        """It holds nothing that needs closing."""

    def _code_of(self, action: Any) -> int:
        try:
            return self._legal[operator.index(action)]
        except (KeyError, TypeError):
            legal = some([str(action) for action in sorted(self._legal)], MOST_LISTED)
            raise BadInput(
                f"the action {action!r} is not legal for {self.agent_selection}. Its mask allows {legal}."
            ) from None

    def _arrive(self) -> None:
        position, spare, self._legal = self.position, len(self._actions), {}
        for code in dict.fromkeys(self._table.dealer.codes(position.state)):
            action = self._actions.get(code, spare)
            self._legal[action], spare = code, spare + (action == spare)
        if spare > self._size:
            raise BadInput(
                f"this position has {spare - len(self._actions)} moves that random play did not meet, and "
                f"there is room for {self._size - len(self._actions)}. Give sim.env more spare_actions."
            )
        if not position.over:
            self.agent_selection = self.possible_agents[position.seat]
            return
        self.agent_selection = self.agents[0]
        self.rewards = dict(zip(self.agents, self._rewards(), strict=True))
        ended = self.truncations if position.ending == "timeout" else self.terminations
        ended.update(dict.fromkeys(self.agents, True))
        self._accumulate_rewards()

    def _rewards(self) -> list[float]:
        position, seats = self.position, self._seats.values()
        if self._game.for_score:
            return position.scores
        if position.ending not in ("win", "loss"):
            return [0.0 for _ in seats]
        return [1.0 if seat in position.winners else -1.0 for seat in seats]
