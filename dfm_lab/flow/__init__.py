"""The mathematics. Equation numbers are the paper's.

Batches have shape (Q, n, d): Q conditions, n samples of each, d coordinates. Times are (Q, n, 1).
"""
