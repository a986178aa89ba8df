"""The types of pictures."""

import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float32]
Labels = NDArray[np.int32]
Counts = NDArray[np.uint16]
