"""The street map of an invented city (lesson 13): thirty junctions, a river and three bridges."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from .._engine.validation import Floats, Ints, positive

COLUMNS, ROWS = 6, 5
BRIDGE_ROWS = (0, 2, 4)  # the river runs between columns 2 and 3


class City:
    """What anyone can read from the map. Junctions are numbered row by row from the south-west.

    junctions    (junctions, 2) positions in kilometres
    roads        (roads, 2) the junctions at the two ends of each two-way road
    map_minutes  how long the map says that each road takes
    central      which roads touch the middle of the city
    """

    kitchen, customer = 0, COLUMNS * ROWS - 1
    stands = (1, 7, 13, 19, 10, 16)  # where the drivers wait
    zones = (6, 24, 20, 27, 17, 4)  # the centres of the zones that they serve

    def __init__(self) -> None:
        row, column = np.divmod(np.arange(COLUMNS * ROWS), COLUMNS)
        bends = 0.1 * np.array([np.sin(2.1 * row + 1.3 * column), np.cos(1.7 * column + 0.9 * row)])
        self.junctions = (np.array([column, row]) + bends).T

        dry = (column != 2) | np.isin(row, BRIDGE_ROWS)
        east = [(j, j + 1) for j in np.flatnonzero((column < COLUMNS - 1) & dry)]
        north = [(j, j + COLUMNS) for j in np.flatnonzero(row < ROWS - 1)]
        self.roads = np.array(east + north)

        one_end, other_end = self.junctions[self.roads.T]
        self.map_minutes = 3 * np.linalg.norm(one_end - other_end, axis=1)  # 20 km/h
        self.central = ((row == 2) & (column >= 1) & (column <= 4))[self.roads].any(axis=1)
        # _road_between[j, j] is the spare last column that `shortest_route` drops.
        self._road_between = np.full((len(row), len(row)), len(self.roads))
        for ends in (self.roads, self.roads[:, ::-1]):
            self._road_between[tuple(ends.T)] = np.arange(len(self.roads))
        # Both directions of every road, in the order in which a sparse matrix stores them.
        starts, self._leads_to = np.nonzero(self._road_between < len(self.roads))
        self._along = self._road_between[starts, self._leads_to]
        self._exits = np.bincount(starts)

    def graph(self, minutes: ArrayLike) -> csr_array:
        """The roads as SciPy's solvers take them. Each row of minutes gets its own copy of the city."""
        times = positive("minutes", minutes)
        if times.ndim not in (1, 2) or times.shape[-1] != len(self.roads):
            raise ValueError(f"minutes must give a time for each of the {len(self.roads)} roads.")
        copies = times.size // len(self.roads)
        size = len(self.junctions) * copies
        ends = self._leads_to + np.arange(0, size, len(self.junctions))[:, None]
        firsts = np.append(0, np.tile(self._exits, copies).cumsum())
        return csr_array(
            (times[..., self._along].ravel(), ends.ravel().astype(np.int32), firsts.astype(np.int32)),
            shape=(size, size),
        )

    def shortest_route(self, minutes: ArrayLike) -> Ints:
        """1 for each road on the quickest route from the kitchen to the customer, and 0 for the others."""
        graph, size = self.graph(minutes), len(self.junctions)
        # One search from every copy's kitchen is far quicker than a call to SciPy for each run.
        copies = np.arange(0, graph.shape[0], size)
        _, previous, _ = dijkstra(
            graph, indices=copies + self.kitchen, min_only=True, return_predecessors=True
        )
        previous[copies + self.kitchen] = copies + self.kitchen
        route = np.zeros((len(copies), len(self.roads) + 1), np.intp)
        here = copies + self.customer
        while (previous[here] != here).any():
            route[copies // size, self._road_between[here % size, previous[here] % size]] = 1
            here = previous[here]
        return route[:, :-1].reshape(np.shape(minutes))

    def is_route(self, pulls: Ints) -> Ints:
        """Whether these roads can be ridden, once each, in one trip from the kitchen to the customer."""
        # A set of junctions is a number with a bit for each, so that `|` is a union. Roads go first.
        ends = ((pulls == 1) * (1 << self.roads).sum(axis=1)).T.astype(np.int32, order="C")
        both = 1 << self.kitchen | 1 << self.customer
        reached, before = np.int32(both), 0
        while np.any(reached != before):
            reached, before = both | np.bitwise_or.reduce(ends * ((ends & reached) != 0)), reached
        # Such a trip exists just when the roads hang together and only its two ends meet an odd number.
        together, odd = reached == np.bitwise_or.reduce(ends), np.bitwise_xor.reduce(ends)
        return together & (odd == both) & (np.count_nonzero(ends, axis=0) == pulls.sum(axis=-1))

    def map_waits(self) -> Floats:
        """The map's guess at the wait, drivers by zones: two minutes to set off, and then the drive."""
        drives = dijkstra(self.graph(self.map_minutes), indices=self.stands)
        return 2 + drives[:, self.zones]
