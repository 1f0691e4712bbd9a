import pytest


@pytest.fixture
def tianshou_compiles_on_demand(monkeypatch):
    """It would first compile its kernels for every type, which takes ten seconds."""
    monkeypatch.setattr("tianshou.algorithm.algorithm_base.Policy._compile", lambda self: None)
    monkeypatch.setattr("tianshou.data.buffer.manager.ReplayBufferManager._compile", lambda self: None)
