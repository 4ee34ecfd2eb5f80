"""The table as text and as a picture, and each move in words."""

from typing import Any

from sim import kit
from sim.games.catan.figures import pips, point_cards, score
from sim.games.catan.island import CENTRES, CORNERS, CORNERS_OF, EDGES, HARBOURS, HEXES, HEXES_AT, POINTS
from sim.games.catan.pieces import BRICK, DESERT, GRAIN, LUMBER, ORE, WOOL, Resource, Rules, State
from sim.games.catan.trading import bank_rate

ACTION_WORDS = {
    "end": "end the turn",
    "road": "buy a road",
    "settlement": "buy a settlement",
    "city": "buy a city",
    "card": "buy a development card",
    "play": "play a development card",
    "bank": "trade with the bank",
    "offer": "offer a trade",
}
RESOURCE_VERBS = {"discard": "discard 1", "plenty": "take 1", "monopoly": "claim all the"}
MAP_KEY = "S1 is seat 1's settlement, C1 its city and (1) its road. An empty corner shows its number."
TERRAIN_COLOURS = {
    BRICK: "#dd9977",
    LUMBER: "#6aa87a",
    WOOL: "#c5e0a0",
    GRAIN: "#f2d675",
    ORE: "#b4b8c4",
    DESERT: "#eadfc6",
}
SEAT_COLOURS = ("#b3261e", "#0b4f9e", "#6a2c91", "#222222")
SEA_COLOUR, MARK_COLOUR = "#cfe8f5", "#ffffff"


def hex_name(state: State, tile: int) -> str:
    terrain = state.terrain[tile]
    return "desert" if terrain is DESERT else f"{terrain.value} {state.numbers[tile]}"


def harbour_name(piece: Resource | None) -> str:
    return f"{piece.value} 2:1" if piece else "3:1"


def corner_name(state: State, corner: int) -> str:
    beside = [hex_name(state, tile) for tile in HEXES_AT[corner]]
    if corner in state.harbours:
        beside.append(f"harbour {harbour_name(state.harbours[corner])}")
    return f"corner {corner} ({', '.join(beside)})"


def show_move(state: State, rules: Rules, move: tuple[str, Any]) -> str:
    match move:
        case "do", action:
            return ACTION_WORDS[action]
        case "start" | "settlement", corner:
            return f"build a settlement at {corner_name(state, corner)}"
        case "city", corner:
            return f"build a city at {corner_name(state, corner)}"
        case "start_road" | "road", (one, other):
            return f"build a road from corner {one} to {other}"
        case "play" | "play_first", card:
            return f"play {card.value}" if card else "roll without playing a card"
        case "robber", tile:
            return f"move the robber to hex {tile} ({hex_name(state, tile)})"
        case "rob", victim:
            return f"rob seat {victim + 1}"
        case "bank", (give, get):
            return f"give the bank {bank_rate(state.people[state.seat], give)} {give.value} for 1 {get.value}"
        case "offer", (give, get):
            return f"offer 1 {give.value} for 1 {get.value}"
        case "accept", accepts:
            return "accept the offer" if accepts else "decline the offer"
    question, resource = move
    return f"{RESOURCE_VERBS[question]} {resource.value}"


def show_state(state: State, rules: Rules, seat: int | None) -> str:
    """A replay has the map only when something on it has changed. A player always has it."""
    lines = island_text(state) if seat is not None or kit.marked() else []
    lines += [player_text(state, rules, owner, seat in (None, owner)) for owner in range(state.players)]
    if state.offer:
        lines.append(f"On offer: 1 {state.offer[0].value}, for 1 {state.offer[1].value}")
    if seat is not None:
        lines.append(f"Bank: {counted(state.bank)}, and {len(state.deck)} development cards")
    return "\n".join(lines)


def counted(cards: Any) -> str:
    return ", ".join(f"{cards[each]} {each.value}" for each in Resource if cards[each]) or "no resources"


def player_text(state: State, rules: Rules, seat: int, is_seen: bool) -> str:
    return f"Seat {seat + 1}: {'; '.join(player_parts(state, rules, seat, is_seen))}"


def player_parts(state: State, rules: Rules, seat: int, is_seen: bool) -> list[str]:
    player = state.people[seat]
    cards = [*player.cards, *player.new_cards]
    points = score(state, rules, seat) - (0 if is_seen else point_cards(state, rules, seat))
    parts = [
        f"points {points}",
        counted(player.hand) if is_seen else f"resources {player.hand_size}",
        ", ".join(card.value for card in cards) if is_seen else f"development cards {len(cards)}",
        f"road {player.road_length}" + " (longest)" * (state.longest_road == seat),
        f"knights {player.knights}" + " (largest army)" * (state.largest_army == seat),
    ]
    return list(filter(None, parts))


def island_text(state: State) -> list[str]:
    corner_rows = sorted({row for row, _ in POINTS})
    grid = [[" "] * 72 for _ in range(2 * len(corner_rows) - 1)]

    def write(text: str, corners: Any, down: int = 0) -> None:
        """Centre the text among some corners."""
        row = sum(2 * corner_rows.index(POINTS[corner][0]) for corner in corners) // len(corners)
        column = 32 + 6 * sum(POINTS[corner][1] for corner in corners) // len(corners) - len(text) // 2
        grid[row + down][column : column + len(text)] = text

    for tile in HEXES:
        write(hex_name(state, tile), CORNERS_OF[tile])
        write("ROBBER" if tile == state.robber else "", CORNERS_OF[tile], 1)
    for edge in EDGES:
        stroke = "/|\\"[POINTS[edge[1]][1] - POINTS[edge[0]][1] + 1]
        write(f"({state.roads[edge] + 1})" if edge in state.roads else stroke, edge)
    for corner in CORNERS:
        seat = state.buildings.get(corner)
        write(
            str(corner) if seat is None else f"{'SC'[corner in state.people[seat].cities]}{seat + 1}",
            [corner],
        )
    harbours = (f"{one}-{other} {harbour_name(state.harbours[one])}" for one, other in sorted(HARBOURS))
    return [*("".join(row).rstrip() for row in grid), MAP_KEY, f"Harbours: {', '.join(harbours)}"]


def on_canvas(point: tuple[float, float]) -> tuple[float, float]:
    row, column = point
    return 250 + 36 * column, 215 + 21 * row


def draw_state(state: State, rules: Rules, canvas: kit.Canvas) -> None:
    canvas.size(500, 438 + 32 * state.players)
    canvas.rect(0, 0, canvas.width, canvas.height, "white")
    canvas.rect(0, 0, canvas.width, 430, SEA_COLOUR)
    for seat in range(state.players):
        points, hand, *rest = player_parts(state, rules, seat, True)
        for top, text in ((448, f"Seat {seat + 1}: {points}; {hand}"), (461, "; ".join(rest))):
            canvas.text(8, top + 32 * seat, text, 11, SEAT_COLOURS[seat], "start")
    for one, other in HARBOURS:
        middle = [(start + end) / 2 for start, end in zip(POINTS[one], POINTS[other], strict=True)]
        x, y = on_canvas((1.22 * middle[0], 1.22 * middle[1]))
        for corner in (one, other):
            canvas.line([on_canvas(POINTS[corner]), (x, y)], "#8a6d3b", 2)
        canvas.rect(x - 27, y - 8, 54, 16, "white", "#8a6d3b")
        canvas.text(x, y + 3, harbour_name(state.harbours[one]), 9)
    for tile in HEXES:
        draw_hex(state, tile, canvas)
    for edge, seat in state.roads.items():
        ends = [on_canvas(POINTS[corner]) for corner in edge]
        if edge in kit.marked():
            canvas.line(ends, MARK_COLOUR, 12)
        canvas.line(ends, SEAT_COLOURS[seat], 6)
    for corner, seat in state.buildings.items():
        x, y = on_canvas(POINTS[corner])
        if corner in kit.marked():
            canvas.circle(x, y, 17, MARK_COLOUR)
        if corner in state.people[seat].cities:
            canvas.rect(x - 11, y - 11, 22, 22, SEAT_COLOURS[seat], "white")
        else:
            canvas.circle(x, y, 9, SEAT_COLOURS[seat], "white")
        canvas.text(x, y + 4, seat + 1, 11, "white")


def draw_hex(state: State, tile: int, canvas: kit.Canvas) -> None:
    terrain, number, (x, y) = state.terrain[tile], state.numbers[tile], on_canvas(CENTRES[tile])
    canvas.polygon(
        [on_canvas(POINTS[corner]) for corner in CORNERS_OF[tile]], TERRAIN_COLOURS[terrain], "white"
    )
    canvas.text(x, y - 16, terrain.value if terrain else "desert", 10)
    if number:
        canvas.circle(x, y, 12, "#fffaf0")
        canvas.text(x, y + 5, number, 13, "#b3261e" if pips(number) == 5 else "black")
    if tile == state.robber:
        canvas.rect(x - 19, y + 13, 38, 13, "black")
        canvas.text(x, y + 23, "robber", 10, "white")
