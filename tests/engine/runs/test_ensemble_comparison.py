import engine
from tests.support.structures import is_alpha_basin


def test_samples_of_one_ensemble_have_overlapping_bands(run, reference):
    comparison = engine.compare(run, engine.fit(reference, frames=300))
    assert comparison["differences"]["frames"] == [200, 300]
    assert comparison["bands_overlap"]["psi"] > 0.85


def test_different_ensembles_have_disjoint_bands(run, reference):
    comparison = engine.compare(run, engine.fit(reference[is_alpha_basin(reference)], frames=300))
    assert comparison["bands_overlap"]["psi"] < 0.3
