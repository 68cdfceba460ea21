"""Randomness without state: every draw is a hash of the row, the seed, the epoch, the step and the copy."""

from typing import NamedTuple

import numpy as np

from .compiled import Array, helper, kernel
from .hashing import below, hash_bytes, mix

# What `pick` may be told about a token. A plain mask holds just the first two.
INELIGIBLE, ELIGIBLE, UNUSABLE, UNKNOWN = range(4)


class Draws(NamedTuple):
    """The random numbers of one step. Only `active` rows may be edited.

    The copy number is kept apart from the keys, so that a row's copies can take turns and not collide.
    """

    keys: Array
    active: Array
    copy: int

    @classmethod
    def of(cls, data: Array, bounds: Array, copy: int, epoch: int) -> "Draws":
        """Draws for rows that are identified by these strings."""
        return cls(*_row_keys(data, bounds, epoch), copy)

    def fork(self, salt: int) -> "Draws":
        """Draws that are independent of these."""
        return Draws(_mixed(self.keys, salt), self.active, self.copy)

    def only(self, rows: Array) -> "Draws":
        return Draws(self.keys, self.active & rows, self.copy)

    def uniform(self, salt: int) -> Array:
        """A number in [0, 1) for each row, another for each copy."""
        return _mixed(_mixed(self.keys, salt), self.copy) / 2.0**63

    def turns(self, rows: Array, salts: Array, counts: Array) -> Array:
        """For each of `rows`, one of `counts` options; a row's next copy gets the next option."""
        return _turns(self.keys, self.copy, rows, salts, counts)

    def row_turns(self, count: int) -> Array:
        """`turns` for every row, among the same options."""
        return (_mixed(self.keys, count) % count + self.copy) % count

    def pick(self, first: Array, state: Array, rate: float, totals: Array) -> Array:
        """`rate * totals` of each row's eligible tokens, and at least one; see `pick`."""
        return pick(first, state.view(np.uint8), self.keys, self.copy, rate, totals, 1)[0]


@kernel
def _row_keys(data: Array, bounds: Array, epoch: int) -> tuple[Array, Array]:
    keys = np.empty(len(bounds) - 1, np.int64)
    for row in range(len(keys)):
        keys[row] = mix(hash_bytes(data, bounds[row], bounds[row + 1]), epoch)
    return keys, np.ones(len(keys), np.bool_)


@kernel
def _mixed(keys: Array, salt: int) -> Array:
    out = np.empty_like(keys)
    for i in range(len(keys)):
        out[i] = mix(keys[i], salt)
    return out


@helper
def turn(key: int, salt: int, copy: int, count: int) -> int:
    return (below(mix(key, salt), count) + copy) % count


@kernel
def _turns(keys: Array, copy: int, rows: Array, salts: Array, counts: Array) -> Array:
    out = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        out[i] = turn(keys[rows[i]], salts[i], copy, max(counts[i], 1))
    return out


@kernel
def pick(
    first: Array, state: Array, keys: Array, copy: int, rate: float, totals: Array, group: int
) -> tuple[Array, Array, Array]:
    """Choose tokens in each row, `group` at a time. Returns them, their rows, and the UNKNOWN tokens met.

    A row's tokens are shuffled, and each copy takes the next stretch, so copies differ while tokens last.
    A UNUSABLE is shuffled with the others and then passed over. So finding out about UNKNOWN tokens and picking
    again ends in the same choice as knowing everything from the start.
    """
    picks, rows = np.empty(len(state), np.int64), np.empty(len(state), np.int64)
    unknown, pool = np.empty(len(state), np.int64), np.empty(len(state), np.int64)
    picked = unknowns = 0
    for row in range(len(keys)):
        n = 0
        for t in range(first[row], first[row + 1]):
            pool[n] = t
            n += state[t] != INELIGIBLE
        if n < group or rate == 0:
            continue
        count = group * min(n // group, max(1, int(rate * totals[row] / group + 0.5)))
        cycle, stretch = divmod(copy, n // count) if copy else (0, 0)
        key = mix(keys[row], cycle)
        usable = 0
        for i in range(n):
            j = i + below(mix(key, i), n - i)
            t, pool[j] = pool[j], pool[i]
            if state[t] == UNKNOWN:
                unknown[unknowns] = t
                unknowns += 1
            if state[t] != UNUSABLE:
                pool[usable] = t
                usable += 1
                if usable == (stretch + 1) * count:
                    break
        for i in range(stretch * count, stretch * count + min(count, usable)):
            picks[picked], rows[picked] = pool[i if i < usable else i % usable], row
            picked += 1
    return picks[:picked], rows[:picked], unknown[:unknowns]
