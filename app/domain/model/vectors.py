"""These types describe embeddings, and what makes two of them comparable."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

type Vector = NDArray[np.float32]


class EmbedderIdentity(Protocol):
    """This is recorded with each group, because vectors of different embedders cannot be compared."""

    name: str
    dimension: int
