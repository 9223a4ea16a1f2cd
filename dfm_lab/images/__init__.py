"""Translating pictures from one domain to another: data sets, codecs, UNets, training and checkpoints.

A picture is a (side, side, 3) array of bytes. The engine in `flow/` sees it as a flat vector.
"""
