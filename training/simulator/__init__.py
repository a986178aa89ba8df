"""A seeded microscope for training and tests, which returns the truth with its images.

`pictures` gives single pictures of many kinds of cells. `shapes`, `rods` and `volumes` arrange them, `anatomy` fills
them, `stains` and `optics` make them visible, and `litter` adds what is no cell.

`cultures` lets cells move, divide and die, `camera` photographs them, `plates` draws whole experiments, and
`instruments` writes these as microscopes do. `reporters` makes cells signal.

`lineages` grows families of many kinds, `films` turns them into movies, and `scoring` counts a linker's errors.
"""
