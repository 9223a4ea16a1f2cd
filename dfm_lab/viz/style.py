"""How conditions and time look, in figures and in the page."""

COLOURS = ("#1683CC", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#A39A00", "#808080")
"""Okabe and Ito's colour-blind-safe set, with its blue, yellow and black toned to show on light and dark."""

MARKERS = ("circle", "diamond", "square", "cross", "circle-open", "x", "square-open", "diamond-open")
"""The eight symbols that Plotly can draw in both 2D and 3D."""

TIME_COLOURS = ("#8446B5", "#4668C0", "#21918C", "#5EC962", "#E8C91C")
"""From t = 0 to 1: the hues of viridis, toned to show on light and dark."""

GROUND_COLOURS = ("#4A5548", "#7D8672", "#B3B29E", "#E0DDD0", "#FFFFFF")
"""From shadowed valley to sunlit snow, muted so that the swarms stand out."""

ZONE_COLOUR = "#C2255C"

_ROLES = ("paper", "ink", "soft", "line", "grid", "wash", "accent", "good", "mixed", "poor")
THEMES = {
    name: dict(zip(_ROLES, colours.split(), strict=True))
    for name, colours in {
        "light": "#ffffff #1e293b #5b687c #dbe1ea #edf0f5 #f5f7fa #1d5fd1 #0b7a54 #9a6200 #b93a14",
        "dark": "#111a2c #e6ebf3 #9aa8bd #2f3c54 #1c273c #1a2438 #3b76e0 #4fd6a3 #f0b84a #ff8f6b",
    }.items()
}

ANGLES = {"blobs": (-1.15, 0.6), "terrain": (-1.5, 0.8), "front": (-1.5708, 0.03)}
"""The usual views of a 3D scene: azimuth and elevation, in radians."""
