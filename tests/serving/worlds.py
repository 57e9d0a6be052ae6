"""Made-up ratings for the serving tests."""

import numpy as np
import pandas as pd

import firstrate

ODD_TITLES = {2: "=1+1", 4: "[bold]Loud[/bold] \x1b[31mred", 6: "7 (1999)", 8: "Café, Le (2001)"}
START = 1_600_000_000
SPACE_FAN = {"10": 10, "12": 9, "14": 10, "11": 2, "13": 0, "15": 3}


def film_items(count=40):
    """The even films are in space, and the odd ones are about love."""
    rows = []
    for item in range(count):
        genres = ["Love" if item % 2 else "Space", ["Long", "Short", "Old"][item % 3]]
        genres += ["Space"] * (item == 39) + ["Long"] * (item == 37)
        rows.append([str(item), ODD_TITLES.get(item, f"Film {item} (2000)"), "|".join(genres)])
    return pd.DataFrame(rows, columns=["item", "title", "genres"])


def film_ratings(users=120, items=40):
    """Half the users watch and like the even films. One user arrives each day."""
    random, rows = np.random.default_rng(0), []
    for user in range(users):
        for minute, item in enumerate(random.permutation(items)):
            own = item % 2 == user % 2
            if random.random() < (0.9 if own else 0.25) * (1 - item / items / 2):
                rating = random.integers(0, 3) + (8 if own else 2)
                rows.append(
                    [f"user-{user}", str(item), rating, START + 86_400 * user + 60 * minute]
                )
    return pd.DataFrame(rows, columns=["user", "item", "rating", "timestamp"])


def load_films(ratings=None, is_events=False, items=None, **keys):
    ratings = film_ratings() if ratings is None else ratings
    items = film_items() if items is None else items
    if is_events:
        events = ratings[ratings["rating"] > 3].drop(columns="rating")
        return firstrate.load(format="events", events=events, items=items, **keys)
    return firstrate.load(format="table", ratings=ratings, items=items, scale=(0, 10, 1), **keys)
