"""A seeded microscope for training and tests, which returns the truth with its images.

`shapes` and `looks` give single pictures of many kinds of cells. `cultures` lets cells move, divide and die, `camera`
photographs them, `plates` draws whole experiments, and `instruments` writes these as microscopes do.
"""
