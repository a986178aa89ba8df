"""A program written against this release of the package. It prints a few results."""

import cellreel

movie = cellreel.open("movie.tif", None, pixel_size=0.5, interval="10min", slices_as=None, sequence=False, pattern="")
print(movie.shape, movie.dtype, movie.pixel_size_um, movie.frame_interval_s, movie.positions)

smooth = cellreel.apply("gaussian", movie[0, 0, 0], sigma=2, axes="yx", backend="cpu", threads=1, progress=False)
labels = cellreel.apply("label", cellreel.apply("threshold", smooth), holds="mask")
print(labels.dtype, labels.max())

result = cellreel.run(
    movie, "nuclei-tracking", {"track.gap": 1}, channel=0, frames=(0, 4), fit=(0, 4), all_pixels=False, memory="1G"
)
print(result.frames.shape, result.by_frame["count"].tolist(), len(result.cells["area_um2"]), list(result.tables))
print(len(result.tracks["label"]), "count_doubling_time_s" in result.rates, result.backend in ("cpu", "gpu"))
print(cellreel.run(movie[:, 0, 0], labels=result.frames).by_frame["count"].tolist())
print("nuclei" in cellreel.recipes(), "median" in cellreel.stages(), "radius" in cellreel.stage_help("median"))
