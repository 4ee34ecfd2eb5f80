"""Connect Four: drop discs into columns, and be the first to make a line."""

from sim import kit

PLAYERS = kit.players(2)
STRATEGY = "random"
LARGEST, EMPTY = 12, 0
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))


class Rules(kit.Rules):
    columns: int = kit.option(7, "The board's width", low=1, high=LARGEST)
    rows: int = kit.option(6, "The board's height", low=1, high=LARGEST)
    line: int = kit.option(4, "Discs in a line that win", low=2, high=LARGEST)


class State(kit.State):
    # A disc is its seat + 1. Columns and rows count from 1, so that empty cells ring the board.
    board: kit.Array = kit.array(LARGEST + 2, LARGEST + 2)
    height: kit.Array = kit.array(LARGEST + 1)


def moves(state: State, rules: Rules, legal: kit.Legal) -> None:
    for column in range(1, rules.columns + 1):
        if state.height[column] < rules.rows:
            legal.add(column)


def would_win(state: State, rules: Rules, column: int, seat: int) -> bool:
    row = state.height[column] + 1
    for across, up in DIRECTIONS:
        discs = 1
        for way in (1, -1):
            x, y = column + way * across, row + way * up
            while state.board[x, y] == seat + 1:
                discs += 1
                x, y = x + way * across, y + way * up
        if discs >= rules.line:
            return True
    return False


def play(state: State, rules: Rules, column: int, dice: kit.Dice) -> None:
    if would_win(state, rules, column, state.seat):
        state.win(state.seat)
    elif state.turn + 1 == rules.columns * rules.rows:
        state.end_in_draw()
    state.height[column] += 1
    state.board[column, state.height[column]] = state.seat + 1
    state.end_turn()


def show_state(state: State, rules: Rules, seat: int | None) -> str:
    columns = range(1, rules.columns + 1)
    lines = [[".XO"[state.board[x, y]] for x in columns] for y in range(rules.rows, 0, -1)]
    return "\n".join("".join(f"{cell:>3}" for cell in line) for line in (*lines, columns))


def show_move(state: State, rules: Rules, column: int) -> str:
    return f"column {column}"


def draw_state(state: State, rules: Rules, canvas: kit.Canvas) -> None:
    canvas.size(40 * rules.columns, 40 * rules.rows)
    canvas.rect(0, 0, canvas.width, canvas.height, "#0072b2")
    for column in range(1, rules.columns + 1):
        for row in range(1, rules.rows + 1):
            x, y, disc = 40 * column - 20, canvas.height + 20 - 40 * row, state.board[column, row]
            canvas.circle(x, y, 16, ("white", "#d55e00", "#f0e442")[disc])
            if disc != EMPTY:
                canvas.text(x, y + 5, disc, 14)


@kit.strategy
def wary(state: State, rules: Rules, legal: kit.Legal, dice: kit.Dice) -> int:
    """Wins if it can, else blocks a win, else drops at random."""
    for seat in (state.seat, 1 - state.seat):
        for column in legal:
            if would_win(state, rules, column, seat):
                return column
    return dice.choice(legal)
