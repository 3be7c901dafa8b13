"""Set 19: policy gradients and their baselines, UCT, deep exploration and planning."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.random import Generator

from bandit_lessons.checks import Answer, Mistake, Numbers, close, exercise, expect_all, part, written
from bandit_lessons.checks.common import blaming

PLAIN_AVERAGE = Mistake(
    "averages the arms equally", "That treats the arms as equally likely. How often is each one pulled?"
)
NO_CHANCE_FACTOR = Mistake(
    "leaves the chance out of the gradient",
    "That is how far each arm beats the policy. Does a rarely pulled arm move as fast as a common one?",
)
AGAINST_THE_BEST = Mistake(
    "compares each arm with the best", "Then nothing could ever rise. What must an arm beat to gain ground?"
)
OWN_TERM_ONLY = Mistake(
    "forgets that the other chances fall",
    "Raising one preference also takes chance from the other arms, and you lose their rewards.",
)


def _a_policy(rng: Generator) -> dict[str, Any]:
    poor, best = rng.integers(30, 46), rng.integers(4, 11)
    means = rng.integers([1, 6, 9], [4, 9, 12])
    return {"chances": np.array([poor, 100 - poor - best, best]) / 100, "means": means}


@exercise(
    "Which way is up?",
    points=2,
    answers=["policy_mean", "slopes"],
    hints=[
        "The policy's mean reward weights each arm's mean by its chance.",
        "Theorem 19.1 gives each slope from the arm's chance, its mean and the policy's mean.",
    ],
    numbers=Numbers(
        "The three arms have the chances {chances} and the means {means}.",
        {"chances": [0.4, 0.5, 0.1], "means": [2, 8, 10]},
        _a_policy,
    ),
)
def uphill(mean: Answer, slopes: Answer, rng: Generator, chances: list[float], means: list[int]) -> None:
    p, mu = np.array(chances), np.array(means)
    with part(0.25):
        mean.read().expect(p @ mu, {PLAIN_AVERAGE: mu.mean()}, within=0.001)
    with part(0.75):
        known = {
            PLAIN_AVERAGE: p * (mu - mu.mean()),
            NO_CHANCE_FACTOR: mu - p @ mu,
            AGAINST_THE_BEST: p * (mu - mu.max()),
            OWN_TERM_ONLY: p * (1 - p) * mu,
        }
        slopes.read().expect(p * (mu - p @ mu), known, within=0.001)


MEAN_SQUARE = Mistake(
    "gives the mean square for the variance", "That is the mean of the square. What must be taken from it?"
)
SD_FOR_VARIANCE = Mistake("gives the sd for the variance", "That is the standard deviation.", cost=0.5)
VARIANCE_OF_REWARD = Mistake(
    "gives the reward's variance", "That is the variance of the reward. What is the reward multiplied by?"
)
MEAN_REWARD = Mistake(
    "takes the mean reward for the best baseline",
    "That is the lesson's baseline, which is good but not the best. Work out the two values of G with it.",
)
MIDPOINT = Mistake(
    "takes the midpoint for the best baseline", "That is right only when the arms are equally likely."
)


@exercise(
    "The quietest baseline",
    points=3,
    answers=["plain_variance", "best_baseline"],
    hints=[
        "G has only two values, one for each arm. Write both down, with their chances.",
        "A variance cannot be below 0. Is there a baseline that makes the two values equal?",
    ],
    numbers=Numbers(
        "Arm 0 has chance {chance} and always pays {first}. Arm 1 always pays {second}.",
        {"chance": 0.8, "first": 4, "second": 9},
        lambda rng: {
            "chance": rng.integers(65, 91) / 100,
            "first": rng.integers(2, 6),
            "second": rng.integers(7, 13),
        },
    ),
)
def quiet_baseline(
    variance: Answer, baseline: Answer, rng: Generator, chance: float, first: int, second: int
) -> None:
    p, rewards = np.array([chance, 1 - chance]), np.array([first, second])
    steps = rewards * ([1, 0] - p[0])
    right = p @ steps**2 - (p @ steps) ** 2
    with part(1 / 3):
        known = {
            MEAN_SQUARE: p @ steps**2,
            SD_FOR_VARIANCE: right**0.5,
            VARIANCE_OF_REWARD: p.prod() * (first - second) ** 2,
        }
        variance.read().expect(right, known, within=0.001)
    with part(2 / 3):
        known = {MEAN_REWARD: p @ rewards, MIDPOINT: rewards.mean()}
        baseline.read().expect(p[::-1] @ rewards, known, within=0.001)


OWN_REWARD = Mistake(
    "includes a pull's own reward in its baseline",
    "That compares each reward with the average of the whole group. Which reward should be left out?",
    cost=0.5,
)
NO_BASELINE = Mistake("uses no baseline", "That is the step with b = 0. What is each reward compared with?")
PULLED_ONLY = Mistake(
    "moves only the pulled arm", "Each pull changes every preference. What happens to the arms not pulled?"
)
SUMS_THE_GROUP = Mistake(
    "adds the group's steps", "That is the sum of the steps, and we want their average.", cost=0.5
)
FORGETS_THE_PAST = Mistake(
    "takes the change for the preferences",
    "That is the softmax of the change alone. What should the change be added to?",
    cost=0.25,
)
NO_SOFTMAX = Mistake(
    "returns preferences for chances", "Those are the new preferences. What chances do they give?", cost=0.5
)
OVERFLOW = Mistake(
    "lets the softmax overflow",
    "The exponential of a large preference overflows. What can you subtract without changing any chance?",
)


def _softmax(h: np.ndarray) -> np.ndarray:
    weights = np.exp(h - h.max())
    return np.asarray(weights / weights.sum())


def _group_step(
    h: np.ndarray, arms: np.ndarray, rewards: np.ndarray, step: float, slip: Mistake | None = None
) -> np.ndarray:
    pulled = np.eye(len(h))[arms]
    others = (rewards.sum() - rewards) / (len(arms) - 1)
    baseline = 0 if slip is NO_BASELINE else rewards.mean() if slip is OWN_REWARD else others
    directions = (pulled - _softmax(h)) * (pulled if slip is PULLED_ONLY else 1)
    change = step * (rewards - baseline) @ directions / (1 if slip is SUMS_THE_GROUP else len(arms))
    return h + change if slip is NO_SOFTMAX else _softmax(change if slip is FORGETS_THE_PAST else h + change)


@exercise(
    "A baseline from the rest of the group",
    points=3,
    hints=[
        "The average of the other rewards is `(rewards.sum() - rewards) / (len(rewards) - 1)`.",
        "Work out the chances once. Add up equation (19.1)'s changes over the pulls, and divide at the end.",
    ],
)
def group_step(answer: Answer, rng: Generator) -> None:
    cases = []
    for arms, step in [([2, 0, 1], 0.5), ([3, 1, 3, 0, 1], 0.2)]:
        h, rewards = rng.uniform(-1, 1, max(arms) + 1).round(1), 2.0 + rng.permutation(len(arms)) ** 2
        given = h, np.array(arms), rewards, step
        slips = OWN_REWARD, NO_BASELINE, PULLED_ONLY, SUMS_THE_GROUP, FORGETS_THE_PAST, NO_SOFTMAX
        cases.append((answer(*given), _group_step(*given), {s: _group_step(*given, s) for s in slips}))
    expect_all(cases, within=1e-4)
    with part(1 / 6):
        given = np.array([800.0, 801.0]), np.array([0, 1]), np.array([1.0, 4.0]), 0.5
        seen = answer(*given)
        if not close(seen.value, _group_step(*given), 1e-4):
            raise seen.wrong(OVERFLOW)


HELPFUL_OPPONENT = Mistake(
    "lets O play for X", "That is the move that looks best for X. What is a score of X's worth to O?"
)
PESSIMISTIC_OPPONENT = Mistake(
    "minimises X's index for O",
    "That makes the bonus count against a move that O has seldom tried. Turn over the average alone.",
)
NO_BONUS = Mistake("leaves out the bonus", "That is the move with the best average. Where is the optimism?")
NO_TWO = Mistake(
    "leaves the 2 out of the bonus", "That is the choice with a smaller bonus. Check what is under the root."
)
IGNORES_SCALE = Mistake("ignores the scale", "That is the choice for a scale of 1, whatever `scale` is.")
MISCOUNTS_T = Mistake(
    "miscounts t", "That is the choice with another t. Does the node's count include this visit?"
)

Node = tuple[np.ndarray, np.ndarray, str, float]  # the arguments of `tree_move`


def _indices(
    totals: np.ndarray, visits: np.ndarray, player: str, scale: float, slip: Mistake | None = None
) -> np.ndarray:
    scale = 0 if slip is NO_BONUS else 1 if slip is IGNORES_SCALE else scale
    bonus = scale * np.sqrt((1 if slip is NO_TWO else 2) * np.log(visits.sum() + 1) / visits)
    if player == "X" or slip is HELPFUL_OPPONENT:
        return np.asarray(totals / visits + bonus)
    return np.asarray(1 - totals / visits + (-bonus if slip is PESSIMISTIC_OPPONENT else bonus))


def _telling_node(rng: Generator, player: str, slip: Mistake) -> Node:
    """A node with a clear best move, at which this mistake chooses another."""
    while True:
        visits = rng.integers(2, 40, 4)
        node = rng.binomial(2 * visits, rng.uniform(0.2, 0.8, 4)) / 2, visits, player, 0.5
        right, slipped = _indices(*node), _indices(*node, slip)
        leads = [np.diff(np.sort(indices))[-1] for indices in (right, slipped)]
        if right.argmax() != slipped.argmax() and min(leads) > 0.02:
            return node


def _close_calls() -> Iterator[Node]:
    """Two nodes whose moves would tie if t were half a visit smaller, or half a visit larger."""
    visits = np.array([3, 1])
    for t in visits.sum() + np.array([0.5, 1.5]):
        bonus = 0.5 * np.sqrt(2 * np.log(t) / visits)
        yield (visits * [0.5 + bonus[1] - bonus[0], 0.5]).round(3), visits, "X", 0.5


@exercise(
    "Whose turn is it?",
    points=3,
    hints=[
        "If X averages 0.8 after a move, then O averages 0.2. Both players add the bonus to their own.",
        "Look for an untried move before you divide by the visits.",
    ],
)
def tree_move(answer: Answer, rng: Generator) -> None:
    def attempt(player: str, *slips: Mistake) -> None:
        nodes = [_telling_node(rng, player, slip) for slip in slips * 5]
        chosen = [{slip: int(_indices(*node, slip).argmax()) for slip in slips} for node in nodes]
        expect_all([(answer(*n), int(_indices(*n).argmax()), known) for n, known in zip(nodes, chosen)])

    attempt("X", NO_BONUS, NO_TWO, IGNORES_SCALE)
    with part(1 / 2):
        attempt("O", HELPFUL_OPPONENT, PESSIMISTIC_OPPONENT)
    with part(1 / 12), blaming(MISCOUNTS_T):
        for node in _close_calls():
            answer(*node).expect(int(_indices(*node).argmax()), otherwise="It is a close call.")
    with part(1 / 6):
        for player, untried in zip("XO", rng.permutation(3).tolist()):
            totals, visits = np.roll([0.0, 4.0, 0.0], untried), np.roll([0, 4, 1], untried)
            answer(totals, visits, player, 0.5).expect(untried, otherwise="An untried move comes first.")


EXPLORING_GOES_RIGHT = Mistake(
    "takes every random door to be the right one", "A door chosen at random is the left one half of the time."
)
STILL_A_TIE = Mistake(
    "treats each door as a coin toss", "That is Theorem 19.2's wait, when every choice was a tie. Is it now?"
)
CHANCE_FOR_WAIT = Mistake(
    "gives the chance for the wait", "That is the chance of success in one night. How long is the wait?"
)
LAST_NIGHT = Mistake("leaves out the successful night", "Count the night that succeeds too.", cost=0.5)


@exercise(
    "A consolation prize",
    points=2,
    answers=["dithering_wait", "committed_wait"],
    hints=[
        "The plan says left. With what chance does the learner go right at one door, all the same?",
        "If each night succeeds with chance q, independently, the mean wait is 1 / q.",
    ],
    numbers=Numbers(
        "The corridor has {rooms} rooms, and ε = {epsilon}.",
        {"rooms": 6, "epsilon": 0.2},
        lambda rng: {"rooms": rng.integers(4, 9), "epsilon": rng.integers(10, 46) / 100},
    ),
)
def consolation(dithering: Answer, committed: Answer, rng: Generator, rooms: int, epsilon: float) -> None:
    for answer, tosses in [(dithering, rooms), (committed, 1)]:
        wait = (2 / epsilon) ** tosses
        slips = {EXPLORING_GOES_RIGHT: epsilon**-tosses, STILL_A_TIE: 2**rooms, CHANCE_FOR_WAIT: 1 / wait}
        slips[LAST_NIGHT] = wait - 1
        with part(0.5):
            seen = answer.read()
            got = seen.number()
            if abs(got / wait - 1) > 0.005:
                named = [slip for slip, value in slips.items() if abs(got / value - 1) <= 0.005]
                raise seen.wrong(named[0] if named else "What is the chance that one night succeeds?")


ONE_STEP_MORE = Mistake("plans one step too many", "That is the value with one more step than you have.")
ONE_STEP_FEWER = Mistake("plans one step too few", "That is the value with one step fewer than you have.")
RANDOM_DOORS = Mistake(
    "averages over the doors", "That is the value of choosing doors at random. You get to pick."
)
LIKELIEST_ROOM = Mistake(
    "assumes the likeliest room", "That takes each door to lead to its likeliest room. Where else may it go?"
)
SHORT_SIGHTED = Mistake(
    "picks the door that pays most now", "That chooses by the immediate reward. What else is a door worth?"
)
IN_PLACE = Mistake(
    "overwrites values that are still needed",
    "Later rooms then see values with one step too many. Keep the old values until the new are complete.",
)


def _values(means: np.ndarray, leads: np.ndarray, steps: int, slip: Mistake | None = None) -> np.ndarray:
    value = np.zeros(len(means))
    if slip is LIKELIEST_ROOM:
        leads = np.eye(len(means))[leads.argmax(axis=2)]
    for _ in range(steps + (slip is ONE_STEP_MORE) - (slip is ONE_STEP_FEWER)):
        later = value if slip is IN_PLACE else value.copy()
        for room, now in enumerate(means):
            q = now + leads[room] @ later
            door = (now if slip is SHORT_SIGHTED else q).argmax()
            value[room] = q.mean() if slip is RANDOM_DOORS else q[door]
    return value


@exercise(
    "Unreliable doors",
    points=3,
    hints=[
        "Start with a value of 0 for every room, and apply Bellman's equation `steps` times.",
        "`leads @ value` has a row for each room and a column for each door: the mean value of what follows.",
    ],
)
def room_values(answer: Answer, rng: Generator) -> None:
    cases = []
    for rooms, steps in [(3, 5), (4, 7)]:
        works = rng.integers(75, 91) / 100
        ends = np.eye(rooms)[np.clip(np.arange(rooms)[:, None] + [-1, 1], 0, rooms - 1)]
        leads, means = (works * ends + (1 - works) * ends[:, ::-1]).round(2), np.zeros((rooms, 2))
        means[:, 0], means[-1, 1] = rng.integers(2, 9, rooms) / 100, 1
        slips = ONE_STEP_MORE, ONE_STEP_FEWER, RANDOM_DOORS, LIKELIEST_ROOM, SHORT_SIGHTED, IN_PLACE
        known = {slip: _values(means, leads, steps, slip) for slip in slips}
        cases.append((answer(means, leads, steps), _values(means, leads, steps), known))
    expect_all(cases, within=1e-4)
    with part(1 / 3):
        given = rng.random((2, 3)).round(2), rng.multinomial(10, [0.5, 0.5], (2, 3)) / 10, 2
        answer(*given).expect(_values(*given), within=1e-4, otherwise="A room may have more than two doors.")


peeking_baselines = written(
    "Baselines that peek",
    rubric=[
        (2, "Shows that X − b shrinks by exactly 1 − 1/t, and applies Theorem 19.1 to the earlier average."),
        (2, "Shows that the mean step is 0 when each arm's baseline is its mean, and says that it stalls."),
        (1, "Conditions on the context, so that the baseline is a constant when the arm is drawn."),
    ],
    hints=[
        "For part 1, write the average of t rewards in terms of the newest and the average of the others.",
        "For part 2, condition on the arm. What is the mean of X − b then?",
    ],
)
