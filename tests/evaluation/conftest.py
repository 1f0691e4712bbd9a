import pytest

from commonground.evaluation.lab import running


def stop_at(share):
    """A `progress` that stands for Ctrl-C."""

    def progress(done, total):
        if done >= share * total:
            raise KeyboardInterrupt

    return progress


@pytest.fixture
def jobs(monkeypatch):
    """The arguments of each job that the lab really does in this process."""
    done = []
    monkeypatch.setattr(running, "call", lambda job: done.append(job.args) or job())
    return done
