"""What reports call the actions, states and opponents that we name. Studies and output files keep the keys."""

from igarape.core.text import Text, joined, text

_MOVES = {
    "up": text("up"),
    "down": text("down"),
    "left": text("left"),
    "right": text("right"),
    "north": text("north"),
    "south": text("south"),
    "east": text("east"),
    "west": text("west"),
    "pick up": text("pick up"),
    "drop off": text("drop off"),
    "coast": text("coast"),
    "stick": text("stick"),
    "hit": text("hit"),
    "negative torque": text("negative torque"),
    "no torque": text("no torque"),
    "positive torque": text("positive torque"),
    "cooperate": text("cooperate"),
    "defect": text("defect"),
    "start": text("first round"),
}
STATE_PARTS = {
    "row": text("Row"),
    "column": text("Column"),
    "state": text("State number"),
    "own_last": text("Own last move"),
    "opponent_last": text("Opponent's last move"),
}
OPPONENTS = {
    "random": text("an opponent who moves at random"),
    "always_cooperate": text("an opponent who always cooperates"),
    "always_defect": text("an opponent who always defects"),
    "tit_for_tat": text("an opponent who repeats the agent's last move (tit for tat)"),
    "grudger": text("an opponent who never forgives"),
}


def move_name(move: str) -> Text:
    """Return an action, or a state's value, in words. One that has none, such as a number, stays as it is."""
    return _MOVES.get(move) or joined(move)
