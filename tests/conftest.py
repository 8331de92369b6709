import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_data_folder(tmp_path, monkeypatch):
    """No test reads or writes the campaigns of whoever runs it."""
    monkeypatch.setenv("DWINDLE_HOME", str(tmp_path / "home"))
    monkeypatch.delenv("DWINDLE_CAMPAIGN", raising=False)
