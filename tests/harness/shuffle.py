"""Writes a query with its FROM lists in another order."""

import random
import re

BRACKETS = re.compile(r"\(([^()]*)\)")
FROM_LIST = re.compile(r"(?<=\bFROM\s).*?(?=\b(?:WHERE|GROUP|HAVING|ORDER|LIMIT|UNION|INTERSECT|EXCEPT)\b|;|\Z)",
                       re.IGNORECASE | re.DOTALL)


def shuffle_from_lists(query: str, seed: int) -> str:
    """Brackets are done from the inside out. Each then stands as <number>, so that its commas are out of sight."""
    dice = random.Random(seed)
    hidden: list[str] = []

    def shuffled(match: re.Match[str]) -> str:
        items = match[0].split(",")
        return ",".join(dice.sample(items, len(items))) + " "

    def finish(text: str) -> str:
        return re.sub(r"<(\d+)>", lambda match: hidden[int(match[1])], FROM_LIST.sub(shuffled, text))

    def hide(match: re.Match[str]) -> str:
        hidden.append(f"({finish(match[1])})")
        return f"<{len(hidden) - 1}>"

    while BRACKETS.search(query):
        query = BRACKETS.sub(hide, query)
    return finish(query)
