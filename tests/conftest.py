import pytest


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu"):
        import torch

        if not torch.cuda.is_available():
            pytest.skip("needs a CUDA device")


def pytest_collection_modifyitems(items):
    # The slowest files start first, so that no worker is left alone with one at the end.
    items.sort(key=lambda item: item.path.parent.name != "pipeline")
