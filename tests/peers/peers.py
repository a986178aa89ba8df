"""How each other program does the work of `cases`.

A method takes resident input and returns the call to be timed. `unlike` says where a program computes something else,
and how far it must agree all the same.
"""

import ctypes
import importlib
import sys

import numpy as np
from cases import DISK, SPACING, SPECTRA, STRENGTH, H


def repeated(step, image, times):
    for _ in range(times):
        image = step(image)
    return image


def as_bytes(image):
    return (image * (255 / image.max())).astype("u1")


class Library:
    backend = "cpu"
    wait = None
    upload = download = staticmethod(np.ascontiguousarray)

    def __init__(self, name, **unlike):
        self.name, self.unlike = name, unlike
        # The values that Cellreel took from the movie for the case at hand.
        self.derived = {}
        self.strokes = None

    def on_cupy(self):
        self.cupy = importlib.import_module("cupy")
        self.backend, self.wait = "gpu", self.cupy.cuda.Device().synchronize
        self.upload, self.download = self.cupy.asarray, self.cupy.asnumpy
        return self


class NdImage(Library):
    def __init__(self, name, module):
        super().__init__(name)
        self.nd = importlib.import_module(module)

    def median_xyt(self, movie):
        """A slab of three frames gives three results, so each takes a third of this time."""
        return lambda: self.nd.median_filter(movie[1:4], 3, mode="nearest")[1]

    def baseline(self, movie):
        """The seven weights for the middle of five frames, with the outermost folded back in."""
        taps = importlib.import_module("scipy.signal").firwin(7, 2 / 3)
        weights = self.upload(np.float32([0, 0, 1, 0, 0] - taps[1:6] - taps[0] * np.array([2, -1, 0, -1, 2])))
        return lambda: (weights @ movie.reshape(5, -1).astype("f4")).reshape(movie.shape[1:])

    def unmix(self, channels):
        weights = self.upload(np.linalg.pinv(SPECTRA.T)[0].astype("f4"))
        return lambda: (weights @ channels.reshape(4, -1).astype("f4")).reshape(channels.shape[1:])

    def median_3(self, image):
        return lambda: repeated(lambda given: self.nd.median_filter(given, 3, mode="nearest"), image, 20)

    def median_15(self, image):
        return lambda: self.nd.median_filter(image, 15, mode="nearest")

    def gaussian(self, image):
        return lambda: self.nd.gaussian_filter(image, 4, output="f4", mode="nearest")

    def erode(self, image):
        disk = self.upload(DISK)
        return lambda: self.nd.grey_erosion(image, footprint=disk, mode="nearest")

    def label(self, mask):
        return lambda: self.nd.label(mask, np.ones((3,) * mask.ndim))[0]

    def distance(self, mask):
        return lambda: self.nd.distance_transform_edt(mask)

    def fill_holes(self, mask):
        return lambda: self.nd.binary_fill_holes(mask)

    label_3d = label

    def gaussian_3d(self, volume):
        return lambda: self.nd.gaussian_filter(volume, (2, 4, 4), output="f4", mode="nearest")

    def median_3d(self, volume):
        return lambda: self.nd.median_filter(volume, 3, mode="nearest")

    def wide_median_3d(self, volume):
        return lambda: self.nd.median_filter(volume, (3, 5, 5), mode="nearest")

    def distance_3d(self, mask):
        return lambda: self.nd.distance_transform_edt(mask, SPACING)


class SkImage(Library):
    def __init__(self, name, module):
        super().__init__(name, canny=("interpolates across edges", 0.8), local_equalize=("8-bit", 0.9))
        self.unlike["flow"] = self.unlike["elastic"] = ("another method", 0.7)
        self.unlike["forest"] = ("its own features, with scikit-learn", 0.9)
        for part in ("feature", "filters", "measure", "morphology", "registration", "transform"):
            setattr(self, part, importlib.import_module(f"{module}.{part}"))
        if not hasattr(self.filters, "rank"):
            self.local_equalize = None
        if module != "skimage":
            self.forest = None
        else:
            self.distance_3d = None

    def local_equalize(self, image):
        levels = as_bytes(image)
        square = self.upload(np.ones((63, 63), bool))
        return lambda: self.filters.rank.equalize(levels, square)

    def flow(self, movie):
        pair = movie[2:4].astype("f4")
        return lambda: self.registration.optical_flow_ilk(*pair, radius=12, num_warp=3)[1]

    def elastic(self, movie):
        first, moved = movie[0:3:2].astype("f4")
        places = self.upload(np.indices(first.shape, "f4"))

        def work():
            shifts = self.registration.optical_flow_ilk(first, moved, radius=12, num_warp=3)
            return self.transform.warp(moved, places + shifts, mode="edge", order=1, clip=False)

        return work

    def forest(self, image):
        def features():
            return self.feature.multiscale_basic_features(image, sigma_min=0.7, sigma_max=28, num_sigma=6)

        trees = importlib.import_module("sklearn.ensemble").RandomForestClassifier(48, n_jobs=-1, random_state=1)
        trees.fit(features()[self.strokes > 0], self.strokes[self.strokes > 0])
        return lambda: trees.predict(features().reshape(image.size, -1)).reshape(image.shape) == 2

    def otsu(self, image):
        return lambda: image > self.filters.threshold_otsu(image)

    def canny(self, image):
        values = image.astype("f4")
        return lambda: self.feature.canny(values, 2, 8 * 10, 8 * 25, mode="nearest")

    def label(self, mask):
        return lambda: self.measure.label(mask)

    label_3d = label

    def gaussian_3d(self, volume):
        values = volume.astype("f4")
        return lambda: self.filters.gaussian(values, (2, 4, 4), mode="nearest", preserve_range=True)

    def median_3d(self, volume, shape=(3, 3, 3)):
        box = self.upload(np.ones(shape, bool))
        return lambda: self.filters.median(volume, box, mode="nearest")

    def wide_median_3d(self, volume):
        return self.median_3d(volume, (3, 5, 5))

    def distance_3d(self, mask):
        transform = importlib.import_module("cucim.core.operations.morphology").distance_transform_edt
        return lambda: transform(mask, SPACING)

    def reconstruct(self, image):
        marker = image.clip(H) - H
        return lambda: self.morphology.reconstruction(marker, image)


class OpenCv(Library):
    def __init__(self):
        super().__init__(
            "OpenCV", nlm=("8-bit", 0.95), canny=("16-bit gradients", 0.8), chain=("8-bit, with scikit-image", 0.8)
        )
        self.unlike["flow"] = self.unlike["elastic"] = ("DIS, medium, 8-bit", 0.7)
        self.cv = importlib.import_module("cv2")
        self.edge = {"borderType": self.cv.BORDER_REPLICATE}

    def nlm(self, image, strength=STRENGTH):
        levels = as_bytes(image)
        return lambda: self.cv.fastNlMeansDenoising(levels, None, strength * 255 / float(image.max()), 7, 21)

    def median_3(self, image):
        return lambda: repeated(lambda given: self.cv.medianBlur(given, 3), image, 20)

    def otsu(self, image):
        return lambda: self.cv.threshold(image, 0, 255, self.cv.THRESH_OTSU)[1]

    def gaussian(self, image):
        kernel = self.cv.getGaussianKernel(33, 4, self.cv.CV_32F)
        return lambda: self.cv.sepFilter2D(image, self.cv.CV_32F, kernel, kernel, **self.edge)

    def flow(self, movie):
        pair, search = as_bytes(movie[2:4]), self.cv.DISOpticalFlow_create(self.cv.DISOPTICAL_FLOW_PRESET_MEDIUM)
        return lambda: search.calc(*pair, None)[..., 0]

    def elastic(self, movie):
        pair, search = as_bytes(movie[0:3:2]), self.cv.DISOpticalFlow_create(self.cv.DISOPTICAL_FLOW_PRESET_MEDIUM)
        places = np.dstack(np.indices(movie.shape[1:], "f4")[::-1])
        edge = {"borderMode": self.cv.BORDER_REPLICATE}
        return lambda: self.cv.remap(movie[2], places + search.calc(*pair, None), None, self.cv.INTER_LINEAR, **edge)

    def weighted(self, image):
        kernel = np.float32([0.25, 0.5, 0.25])
        return lambda: self.cv.sepFilter2D(image, self.cv.CV_32F, kernel, kernel, **self.edge)

    def erode(self, image):
        return lambda: self.cv.erode(image, DISK, **self.edge)

    def canny(self, image):
        def work():
            smooth = self.cv.GaussianBlur(image, (17, 17), 2, **self.edge).view("i2")
            slopes = [self.cv.Sobel(smooth, self.cv.CV_16S, *axis, **self.edge) for axis in ((1, 0), (0, 1))]
            return self.cv.Canny(*slopes, 8 * 10, 8 * 25, L2gradient=True)

        return work

    def label(self, mask):
        return lambda: self.cv.connectedComponents(mask)[1]

    def distance(self, mask):
        return lambda: self.cv.distanceTransform(mask, self.cv.DIST_L2, self.cv.DIST_MASK_PRECISE)

    def chain(self, image):
        denoise = self.nlm(image, self.derived["nlm.h"])
        rank = importlib.import_module("skimage.filters.rank")
        return lambda: self.otsu(self.median_3(rank.equalize(denoise(), np.ones((63, 63), bool)))())()


class DipLib(Library):
    def __init__(self):
        super().__init__("DIPlib", otsu=("256 bins", 0.95))
        self.dip = importlib.import_module("diplib")
        self.upload, self.download = self.dip.Image, np.asarray
        self.edge = {"boundaryCondition": ["zero order"]}

    def square(self, side):
        return self.dip.Kernel(side, "rectangular")

    def median_xyt(self, movie):
        slab = self.upload(np.asarray(movie)[1:4], None)
        return lambda: np.asarray(self.dip.MedianFilter(slab, self.square(3), **self.edge))[1]

    def median_3(self, image):
        return lambda: repeated(lambda given: self.dip.MedianFilter(given, self.square(3), **self.edge), image, 20)

    def median_15(self, image):
        return lambda: self.dip.MedianFilter(image, self.square(15), **self.edge)

    def otsu(self, image):
        return lambda: self.dip.OtsuThreshold(image)

    def gaussian(self, image):
        return lambda: self.dip.GaussFIR(image, [4], truncation=4, **self.edge)

    def erode(self, image):
        disk = self.dip.SE(self.upload(DISK > 0))
        return lambda: self.dip.Erosion(image, disk, **self.edge)

    def label(self, mask):
        inside = mask > 0
        return lambda: self.dip.Label(inside, 2)

    def distance(self, mask):
        inside = mask > 0
        return lambda: self.dip.EuclideanDistanceTransform(inside, "object")

    def fill_holes(self, mask):
        inside = mask > 0
        return lambda: self.dip.FillHoles(inside, 1)

    def reconstruct(self, image):
        marker = self.upload(np.asarray(image).clip(H) - H)
        return lambda: self.dip.MorphologicalReconstruction(marker, image, 2)


class Npp(Library):
    class Pair(ctypes.Structure):
        _fields_ = [("x", ctypes.c_int), ("y", ctypes.c_int)]

    class Context(ctypes.Structure):
        _fields_ = [
            ("stream", ctypes.c_void_p),
            ("card", ctypes.c_int * 4),
            ("shared", ctypes.c_size_t),
            ("rest", ctypes.c_int * 4),
        ]

    def __init__(self):
        super().__init__("NPP")
        self.on_cupy()
        self.filters, self.morphology = ctypes.CDLL("libnppif.so"), ctypes.CDLL("libnppim.so")
        card = self.cupy.cuda.runtime.getDeviceProperties(0)
        sizes = (0, card["multiProcessorCount"], card["maxThreadsPerMultiProcessor"], card["maxThreadsPerBlock"])
        self.context = self.Context(None, sizes, card["sharedMemPerBlock"], (card["major"], card["minor"], 0, 0))

    def call(self, function, result, *arguments):
        given = [ctypes.c_void_p(each.data.ptr) if hasattr(each, "data") else each for each in arguments]

        def work():
            if (status := function(*given, self.context)) < 0:
                raise RuntimeError(f"status {status}")
            return result

        return work

    def neighbourhood(self, image, radius):
        """Source, result and size, with the border added beforehand."""
        padded, out = self.cupy.pad(image, radius, "edge"), self.cupy.empty_like(image)
        self.kept = padded
        return out, (padded[radius:, radius:], padded.strides[0], out, out.strides[0], self.Pair(*image.shape[::-1]))

    def median_15(self, image):
        out, images = self.neighbourhood(image, 7)
        size = ctypes.c_uint32()
        self.call(
            self.filters.nppiFilterMedianGetBufferSize_16u_C1R_Ctx,
            None,
            images[-1],
            self.Pair(15, 15),
            ctypes.byref(size),
        )()
        self.scratch = self.cupy.empty(size.value + 1, "u1")
        return self.call(
            self.filters.nppiFilterMedian_16u_C1R_Ctx, out, *images, self.Pair(15, 15), self.Pair(7, 7), self.scratch
        )

    def erode(self, image):
        out, images = self.neighbourhood(image, 7)
        self.scratch = self.upload(DISK)
        return self.call(
            self.morphology.nppiErode_16u_C1R_Ctx, out, *images, self.scratch, self.Pair(15, 15), self.Pair(7, 7)
        )

    def gaussian(self, image):
        out, images = self.neighbourhood(image.astype("f4"), 16)
        bell = np.exp(-((np.arange(-16, 17) / 4) ** 2) / 2)
        self.scratch = self.upload((bell / bell.sum()).astype("f4"))
        return self.call(self.filters.nppiFilterGaussAdvanced_32f_C1R_Ctx, out, *images, 33, self.scratch)


class Clesperanto(Library):
    backend = "gpu"

    def __init__(self):
        super().__init__("pyclesperanto")
        self.cle = importlib.import_module("pyclesperanto")
        self.cle.select_device(device_type="gpu")
        self.cle.wait_for_kernel_to_finish()
        self.upload, self.download, self.wait = self.cle.push, self.cle.pull, lambda: None

    def median_3(self, image):
        return lambda: repeated(lambda given: self.cle.median(given, radius_x=1, radius_y=1, radius_z=0), image, 20)

    def median_15(self, image):
        return lambda: self.cle.median(image, radius_x=7, radius_y=7, radius_z=0)

    def gaussian(self, image):
        return lambda: self.cle.gaussian_blur(image, sigma_x=4, sigma_y=4)

    def label(self, mask):
        return lambda: self.cle.connected_component_labeling(mask, connectivity="box")

    label_3d = label

    def gaussian_3d(self, volume):
        return lambda: self.cle.gaussian_blur(volume, sigma_x=4, sigma_y=4, sigma_z=2)

    def median_3d(self, volume, radius=1):
        return lambda: self.cle.median(volume, radius_x=radius, radius_y=radius, radius_z=1)

    def wide_median_3d(self, volume):
        return self.median_3d(volume, 2)


def load():
    makers = {
        "CuPy": lambda: NdImage("CuPy", "cupyx.scipy.ndimage").on_cupy(),
        "NPP": Npp,
        "cuCIM": lambda: SkImage("cuCIM", "cucim.skimage").on_cupy(),
        "pyclesperanto": Clesperanto,
        "OpenCV": OpenCv,
        "DIPlib": DipLib,
        "SciPy": lambda: NdImage("SciPy", "scipy.ndimage"),
        "scikit-image": lambda: SkImage("scikit-image", "skimage"),
    }
    libraries = []
    for name, make in makers.items():
        try:
            libraries.append(make())
        except Exception as error:
            print(f"{name} does not load: {error!r:.300}", file=sys.stderr)
    return libraries
