import pytest

import engine
from engine import InputError


@pytest.fixture(scope="module")
def base_run(training):
    return engine.fit(training[:100], dimensions=1)


def test_overlapping_frames_count_once(base_run, training):
    assert engine.train(training[:150], add_to=base_run).result().data.frame_indices.tolist() == list(range(150))


def test_no_new_frame_raises_input_error(base_run, training):
    with pytest.raises(InputError, match="already holds"):
        engine.train(training[:50], add_to=base_run)


def test_other_atoms_raise_input_error(base_run, training):
    with pytest.raises(InputError, match="other atoms"):
        engine.train(training[100:120].atom_slice(range(16)), add_to=base_run)
