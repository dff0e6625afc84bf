import pytest


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    """The narrow model with 6 motion modules for its 20: every kind of layer, far sooner."""
    from tests.small_model import NARROW, write_model

    unet = NARROW["unet"] | {"block_out_channels": [32, 64], "layers_per_block": 1}
    unet["down_block_types"] = ["CrossAttnDownBlock2D", "DownBlock2D"]
    unet["up_block_types"] = ["UpBlock2D", "CrossAttnUpBlock2D"]
    return write_model(tmp_path_factory.mktemp("shallow"), NARROW | {"unet": unet})
