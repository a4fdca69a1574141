import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

for name in list(os.environ):
    if name.startswith(("ANTHROPIC_", "GOOGLE_", "ONETAKE_", "ELEVENLABS_", "PEXELS_", "AWS_")):
        del os.environ[name]

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """Outside data and footage, kept beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("../shared is absent")
    return folder
