"""Seeded choices."""

import random
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def some(self, options: Sequence[T], least: int, most: int) -> list[T]:
        """Different ones in any order, or all if there are too few."""
        return self.sample(options, min(len(options), self.randint(least, most)))

    def make(self, *makers: tuple[float, Callable[[], T]]) -> T:
        """Calls one of the makers, by their weights."""
        weights, calls = zip(*makers)
        maker: Callable[[], T] = self.choices(calls, weights)[0]
        return maker()
