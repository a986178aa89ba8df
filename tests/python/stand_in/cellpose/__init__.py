"""Stands in for Cellpose in the tests, with the interface of the version that STAND_IN_VERSION names."""

import os

version = os.environ.get("STAND_IN_VERSION", "3.1.0")
