"""The typed configuration, and the only place for its defaults."""

from firstrate.config.datasets import Dataset

__all__ = ["Dataset"]
