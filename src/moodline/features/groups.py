"""Deals a corpus's people into groups. A person stays in their first, and newcomers form new ones."""

from collections.abc import Mapping, Sequence

from moodline.corpora.rows import Row

# Large enough to repay loading a model, small enough to spread over cores.
GROUP_RECORDINGS = 128
GROUP_BYTES = 256 * 2**20
MOST_GROUPS = 200  # about: past that, groups grow, so that a million clips are not a million jobs


def regroup(earlier: Sequence[Sequence[str]], people: Mapping[str, list[Row]]) -> list[list[str]]:
    groups = [[person for person in group if person in people] for group in earlier]
    placed = {person for group in groups for person in group}
    weights = {person: _weight(rows) for person, rows in people.items()}
    full = max(1, sum(weights.values()) / MOST_GROUPS)
    load = full
    for person in people:
        if person not in placed:
            if load >= full:
                groups.append([])
                load = 0
            groups[-1].append(person)
            load += weights[person]
    return [group for group in groups if group]


def _weight(rows: Sequence[Row]) -> float:
    size = sum(file["size"] or 0 for row in rows for file in row["files"].values())
    return max(len(rows) / GROUP_RECORDINGS, size / GROUP_BYTES)
