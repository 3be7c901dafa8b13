UPHILL = "p, mu = np.array([0.4, 0.5, 0.1]), np.array([2, 8, 10])\npolicy_mean, slopes = {}, {}"
QUIET = "plain_variance, best_baseline = {}, {}"
GROUP = """
def group_step(preferences, arms, rewards, step):
    p = np.exp(preferences - {shift})
    p, change = p / p.sum(), np.zeros(len(p))
    for k, arm in enumerate(arms):
        pulled = np.arange(len(p)) == arm
        change += step * (rewards[k] - {baseline}) * {direction}
    h = {result}
    return {chances}
"""
STEP = {
    "shift": "max(preferences)",
    "baseline": "np.delete(rewards, k).mean()",
    "direction": "(pulled - p)",
    "result": "preferences + change / len(arms)",
    "chances": "np.exp(h - max(h)) / np.exp(h - max(h)).sum()",
}
WITHOUT_CHANCES = """
def group_step(preferences, arms, rewards, step):
    gains = np.bincount(arms, rewards - rewards.mean(), len(preferences))
    h = preferences + step * gains / (len(arms) - 1)
    return list(np.exp(h - np.logaddexp.reduce(h)))
"""
TREE = """
def tree_move(totals, visits, player, scale):
    if {untried}:
        return list(visits).index(0)
    mean = totals / np.maximum(visits, 1)
    bonus = {scale} * np.sqrt({two} * np.log({t}) / np.maximum(visits, 1))
    return np.argmax(mean + bonus) if player == "X" else {for_o}
"""
UCT = {
    "untried": "0 in visits",
    "scale": "scale",
    "two": 2,
    "t": "visits.sum() + 1",
    "for_o": "np.argmin(mean - bonus)",
}
WAITS = "dithering_wait, committed_wait = {}, {}"
VALUES = """
def room_values(means, leads, steps):
    value = np.zeros(len(means))
    for _ in range({steps}):
        Q = means + {later}
        value = {best}
    return value
"""
BELLMAN = {"steps": "steps", "later": "leads @ value", "best": "Q.max(axis=1)"}
BY_ROOM = """
def room_values(means, leads, steps):
    value = [0] * len(means)
    for _ in range(steps):
        old = {}
        for s in range(len(means)):
            value[s] = max(means[s][a] + np.dot(leads[s][a], old) for a in range({}))
    return value
"""

RIGHT = [
    ("uphill", UPHILL.format(5.8, [-1.52, 1.1, 0.42])),
    ("uphill", UPHILL.format("p @ mu", "p * (mu - p @ mu)")),
    ("quiet_baseline", QUIET.format(10.24, 8)),
    ("quiet_baseline", QUIET.format("0.16 * 8**2", "0.2 * 4 + 0.8 * 9")),
    ("group_step", GROUP.format(**STEP)),
    ("group_step", WITHOUT_CHANCES),
    ("tree_move", TREE.format(**UCT)),
    ("tree_move", TREE.format(**UCT | {"for_o": "int(np.argmax(1 - mean + bonus))"})),
    ("consolation", WAITS.format(1_000_000, 10)),
    ("consolation", WAITS.format("1 / 0.1**6", "2 / 0.2")),
    ("room_values", VALUES.format(**BELLMAN)),
    ("room_values", BY_ROOM.format("list(value)", "len(means[s])")),
]

WRONG = [
    ("uphill", UPHILL.format("mu.mean()", "p * (mu - p @ mu)"), "equally likely"),
    ("uphill", UPHILL.format(5.8, "mu - 5.8"), "rarely pulled"),
    ("uphill", UPHILL.format(5.8, "p * (mu - 10)"), "could ever rise"),
    ("uphill", UPHILL.format(5.8, "p * (1 - p) * mu"), "takes chance from"),
    ("quiet_baseline", QUIET.format(10.88, 8), "mean of the square"),
    ("quiet_baseline", QUIET.format(3.2, 8), "standard deviation"),
    ("quiet_baseline", QUIET.format(4, 8), "variance of the reward"),
    ("quiet_baseline", QUIET.format(10.24, 5), "not the best"),
    ("quiet_baseline", QUIET.format(10.24, 6.5), "equally likely"),
    ("group_step", GROUP.format(**STEP | {"baseline": "rewards.mean()"}), "whole group"),
    ("group_step", GROUP.format(**STEP | {"baseline": 0}), "b = 0"),
    ("group_step", GROUP.format(**STEP | {"direction": "pulled * (1 - p)"}), "not pulled"),
    ("group_step", GROUP.format(**STEP | {"result": "preferences + change"}), "their average"),
    ("group_step", GROUP.format(**STEP | {"result": "change / len(arms)"}), "change alone"),
    ("group_step", GROUP.format(**STEP | {"chances": "h"}), "new preferences"),
    ("group_step", GROUP.format(**STEP | {"chances": "np.exp(h) / np.exp(h).sum()"}), "overflows"),
    ("group_step", GROUP.format(**STEP | {"shift": 0}), "overflows"),
    ("tree_move", TREE.format(**UCT | {"for_o": "np.argmax(mean + bonus)"}), "best for X"),
    ("tree_move", TREE.format(**UCT | {"for_o": "np.argmin(mean + bonus)"}), "count against"),
    ("tree_move", TREE.format(**UCT | {"scale": 0}), "optimism"),
    ("tree_move", TREE.format(**UCT | {"scale": 1}), "scale of 1"),
    ("tree_move", TREE.format(**UCT | {"two": 1}), "under the root"),
    ("tree_move", TREE.format(**UCT | {"t": "visits.sum()"}), "miscounts t"),
    ("tree_move", TREE.format(**UCT | {"t": "visits.sum() + 2"}), "miscounts t"),
    ("tree_move", TREE.format(**UCT | {"untried": False}), "untried move"),
    ("consolation", WAITS.format("5**6", 10), "half of the time"),
    ("consolation", WAITS.format(64, 10), "was a tie"),
    ("consolation", WAITS.format(1e-6, 10), "How long is the wait"),
    ("consolation", WAITS.format(1e6, 5), "half of the time"),
    ("room_values", VALUES.format(**BELLMAN | {"steps": "steps + 1"}), "one more step"),
    ("room_values", VALUES.format(**BELLMAN | {"steps": "steps - 1"}), "one step fewer"),
    ("room_values", VALUES.format(**BELLMAN | {"best": "Q.mean(axis=1)"}), "at random"),
    ("room_values", VALUES.format(**BELLMAN | {"later": "value[leads.argmax(axis=2)]"}), "likeliest"),
    ("room_values", VALUES.format(**BELLMAN | {"best": "Q[range(len(Q)), means.argmax(1)]"}), "immediate"),
    ("room_values", BY_ROOM.format("value", "len(means[s])"), "old values"),
]
