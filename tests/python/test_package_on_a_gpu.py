"""CuPy and PyTorch arrays stay on their GPU. These skip without one, and fail instead with CELLREEL_REQUIRE_GPU=1."""

import importlib
import os

import numpy as np
import pytest

import cellreel


class CuPy:
    def __init__(self):
        self.xp = importlib.import_module("cupy")

    def upload(self, array):
        return self.xp.asarray(array)

    def download(self, array):
        assert isinstance(array, self.xp.ndarray)
        return array.get()

    def own_stream(self):
        return self.xp.cuda.Stream(non_blocking=True)


class PyTorch:
    def __init__(self):
        self.xp = importlib.import_module("torch")

    def upload(self, array):
        return self.xp.from_numpy(array).cuda()

    def download(self, array):
        assert array.is_cuda
        return array.cpu().numpy()

    def own_stream(self):
        return self.xp.cuda.stream(self.xp.cuda.Stream())


@pytest.fixture(params=[CuPy, PyTorch])
def gpu(request):
    try:
        library = request.param()
        library.upload(np.zeros(1))
    except (ImportError, RuntimeError, AssertionError) as error:
        if os.environ.get("CELLREEL_REQUIRE_GPU") == "1":
            raise
        pytest.skip(f"No {request.param.__name__} with a GPU: {error}")
    return library


@pytest.mark.parametrize("dtype", ["?", "u1", "u2", "i2", "i4", "i8", "f2", "f4", "f8"])
def test_any_type_and_stride_gives_the_cpus_result(gpu, dtype):
    pixels = np.random.default_rng(0).integers(0, 2 if dtype == "?" else 100, (3, 41, 51)).astype(dtype)
    if dtype.startswith("f"):
        pixels[1, 5:15, 5:15] = np.nan
    for part in np.s_[1, :, (slice(None), slice(1, None, 2), slice(3, None, 3))]:
        expected = cellreel.apply("median", pixels[part], radius=2, backend="cpu")
        found = gpu.download(cellreel.apply("median", gpu.upload(pixels)[part], radius=2))
        assert found.dtype == expected.dtype and np.array_equal(found, expected)


def test_stages_follow_each_other_and_a_recipe_takes_the_array(gpu):
    pixels = cellreel.open("demo:nuclei")[:4, 0, 0]
    found, expected = gpu.upload(pixels), pixels
    for stage in ("median", "threshold", "fill_holes", "watershed", "filter_cells", "track"):
        found, expected = cellreel.apply(stage, found), cellreel.apply(stage, expected, backend="cpu")
        assert np.array_equal(gpu.download(found), expected), stage
    result = cellreel.run(gpu.upload(pixels), "nuclei")
    assert result.backend == "gpu" and np.array_equal(result.frames, cellreel.run(pixels, "nuclei").frames)


def test_work_that_is_still_queued_on_the_callers_stream_comes_first(gpu):
    ones = gpu.upload(np.ones((4096, 4096), "f4"))
    gpu.download(cellreel.apply("median", ones))
    for level in range(1, 4):
        with gpu.own_stream():
            slow = ones * level
            for _ in range(30):
                slow = slow @ ones / 4096
            assert (gpu.download(cellreel.apply("median", slow)) == level).all()


def test_the_cpu_refuses_an_array_on_a_gpu(gpu):
    with pytest.raises(cellreel.Error, match="lies on a GPU"):
        cellreel.apply("median", gpu.upload(np.ones((5, 5))), backend="cpu")


@pytest.mark.parametrize("dtype", ["u1", "u2", "i4", "f4"])
def test_labels_are_told_from_grey_images(gpu, dtype):
    labels = np.kron(np.arange(9).reshape(3, 3), np.ones((10, 10))).astype(dtype)
    assert np.array_equal(gpu.download(cellreel.apply("filter_cells", gpu.upload(labels), min_area=1)), labels)
    with pytest.raises(cellreel.Error, match="gets grey"):
        cellreel.apply("label", gpu.upload(np.random.default_rng(0).integers(1, 99, (30, 30)).astype(dtype)))


def test_pixels_that_are_not_finite_are_left_out_of_the_measures(gpu):
    pixels = np.full((20, 20), 5, "f4")
    pixels[0, 0], pixels[10, 10] = 1, np.nan
    labels = np.pad(np.ones((10, 10), "u1"), 5)
    assert cellreel.run(gpu.upload(pixels), labels=labels).cells["mean_ch0"].tolist() == [5]
