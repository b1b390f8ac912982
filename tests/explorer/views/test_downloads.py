from contextlib import closing
from functools import partial

import mdtraj as md
import numpy as np
import pytest

from explorer.session.session import Session
from explorer.views.downloads import download_structures
from tests.support.sessions import receive_download, tick_until


@pytest.mark.parametrize(("frame_count", "is_background_task"), [(10, False), (1_000, True)])
def test_only_large_downloads_use_background_task(training, tmp_path, frame_count, is_background_task):
    create_frames = partial(training.slice, slice(frame_count))
    with closing(Session()) as session:
        download_structures(session, "frames.pdb", create_frames, position_count=frame_count * training.n_atoms)
        assert bool(session.activity) == is_background_task
        if is_background_task:
            session.tick()
            assert session.downloads.chunk is None
        tick_until(session, lambda: session.downloads.chunk)
        (tmp_path / session.downloads.chunk.file_name).write_bytes(receive_download(session.downloads))
    np.testing.assert_allclose(md.load(tmp_path / "frames.pdb").xyz, training.xyz[:frame_count], atol=1e-4)
