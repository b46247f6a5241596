"""Data for the old programs, the same under every release of numpy and pandas."""

import numpy as np
import pandas as pd


def garden(rows=1500):
    """rain -> wet <- hose, and wet -> mud."""
    draw = np.random.RandomState(7).rand
    rain, hose = draw(rows) < 0.35, draw(rows) < 0.55
    wet = draw(rows) < 0.05 + 0.55 * rain + 0.35 * hose
    mud = draw(rows) < 0.15 + 0.65 * wet
    return pd.DataFrame({"rain": rain, "hose": hose, "wet": wet, "mud": mud}).astype(int)


def harvest(rows=800):
    """sun -> crop <- feed, and crop -> price."""
    noise = np.random.RandomState(11).randn
    sun, feed = noise(rows), noise(rows)
    crop = 0.9 * sun + 0.7 * feed + noise(rows)
    return pd.DataFrame({"sun": sun, "feed": feed, "crop": crop, "price": noise(rows) - 0.8 * crop})


def show(table):
    print(np.round(np.asarray(table, dtype=float), 5).tolist())
