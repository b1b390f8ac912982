"""The exported module against the run's own `encode`."""

import numpy as np
import pytest
import torch
from scipy.spatial.transform import Rotation

import engine
from tests.support.encoder_exports import (
    BOXES,
    ION_COUNT,
    MOLECULE_CASES,
    fit_molecule_case,
    fit_periodic_case,
    fit_published_case,
    load_exported_module,
)
from tests.support.input_files import wrap_atoms


@pytest.fixture(scope="module", params=[*MOLECULE_CASES, "published"])
def case(request):
    return fit_published_case() if request.param == "published" else fit_molecule_case(request.param)


@pytest.fixture(scope="module")
def module(case, tmp_path_factory):
    return load_exported_module(case.run, tmp_path_factory.mktemp("torchscript"))


@pytest.fixture(params=["input atoms", "model atoms"])
def positions(request, case):
    if request.param == "model atoms" and case.run.data.input_atom_mask is not None:
        return torch.tensor(case.positions[:, ION_COUNT:])
    return torch.tensor(case.positions)


def apply_rigid_motion(positions):
    return positions.double() @ torch.tensor(Rotation.random(rng=1).as_matrix()) + 2.5


def test_batch_matches_encode(case, module, positions):
    np.testing.assert_allclose(module(positions), case.expected, atol=1e-5)


def test_single_frame_matches_encode(case, module, positions):
    np.testing.assert_allclose(module(positions[0]), case.expected[0], atol=1e-5)


def test_output_is_invariant_under_rigid_motion(case, module, positions):
    np.testing.assert_allclose(module(apply_rigid_motion(positions)), case.expected, atol=1e-5)


def test_gradient_matches_finite_differences(module, positions):
    assert torch.autograd.gradcheck(module, apply_rigid_motion(positions)[0].requires_grad_(), fast_mode=True)


def test_wrong_atom_count_is_rejected(module):
    with pytest.raises(torch.jit.Error, match="must have the shape"):
        module(torch.zeros(5, 3))


def test_wrapped_molecule_is_made_whole(case, module):
    box = BOXES["triclinic"]
    values = module(torch.tensor(wrap_atoms(case.positions, box)), box=torch.tensor(box))
    np.testing.assert_allclose(values, case.expected, atol=1e-5)


@pytest.mark.parametrize("has_box_argument", [True, False], ids=["given box", "training box"])
@pytest.mark.parametrize("box_name", BOXES)
def test_periodic_molecules_match_encode(box_name, has_box_argument, tmp_path):
    run, positions, expected = fit_periodic_case(box_name)
    options = {"box": torch.tensor(BOXES[box_name])} if has_box_argument else {}
    values = load_exported_module(run, tmp_path)(torch.tensor(positions), **options)
    np.testing.assert_allclose(values, expected, atol=1e-4)


def test_coordinate_encoder_matches_encode(tmp_path, rng):
    training = engine.train("double-well", model="potential")
    next(training)
    run = training.result()
    points = rng.standard_normal((5, 2))
    np.testing.assert_allclose(load_exported_module(run, tmp_path)(torch.tensor(points)), run.encode(points), atol=1e-5)
