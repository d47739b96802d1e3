import inspect
from pathlib import Path

import pytest

from passerby.core import source_digest
from passerby.sim import step
from passerby.tracks import paths, summary


def digest_with_a_change_in(module, monkeypatch):
    changed, source = module and Path(inspect.getfile(module)), source_digest._source
    with monkeypatch.context() as patch:
        patch.setattr(source_digest, "_source", lambda file: source(file) + b"\nMAX_GAP = 9" * (file == changed))
        return source_digest.source_digest.__wrapped__(Path(inspect.getfile(step)))


@pytest.mark.parametrize(("module", "recompiles"), [(paths, True), (step, True), (summary, False)])
def test_the_kernel_cache_follows_every_source_that_a_kernel_imports(monkeypatch, module, recompiles):
    assert (digest_with_a_change_in(module, monkeypatch) != digest_with_a_change_in(None, monkeypatch)) == recompiles
