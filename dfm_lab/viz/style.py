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
