"""Learning from an energy alone: toy systems, and peptides compared with molecular dynamics."""

import time
from typing import cast

import mdtraj as md
import numpy as np
from scipy import integrate

import engine
from benchmarks import scores
from benchmarks.common import measure_time, parse_data_directory, print_header, print_row
from benchmarks.inputs import load_ala2_reference
from engine.models.learn.coordinate_model import MixtureModel
from engine.models.learn.force_field_estimator import ForceFieldEstimator
from engine.simulation.alanine import build_capped_alanine
from engine.simulation.dynamics import DynamicsParameters, get_positions, start_simulation

DOUBLE_WELL_SEED_COUNT = 10
DOUBLE_WELL_SAMPLE_COUNT = 100_000
QUADRATURE_LIMIT = 9
MIXTURE_SEED_COUNT = 20
EXPECTED_MIXTURE_WEIGHT = 0.5
EXPECTED_MIXTURE_MEANS = [[-0.5, 0.5], [0.5, -0.5]]
PEPTIDE_SEED_COUNT = 3
PEPTIDE_SAMPLE_COUNT = 10_000
STEPS_PER_FRAME = 250
CHAIN_RESIDUE_COUNTS = (2, 4)


def report_double_well() -> None:
    def compute_boltzmann_factor(x: float) -> float:
        return np.exp(3 * x**2 - x**4 / 4 - x)

    left_mass, _ = integrate.quad(compute_boltzmann_factor, -QUADRATURE_LIMIT, 0)
    right_mass, _ = integrate.quad(compute_boltzmann_factor, 0, QUADRATURE_LIMIT)
    print_header(
        "Double well, seed",
        "minor population / exact",
        "ΔF error (kT)",
        "rank correlations",
        "relative ESS",
        "time (s)",
    )
    for seed in range(DOUBLE_WELL_SEED_COUNT):
        with measure_time() as timing:
            run = engine.learn("double-well", seed=seed)
        summary = run.info()
        right_population = np.mean(run.sample(DOUBLE_WELL_SAMPLE_COUNT)[:, 0] > 0)
        print_row(
            seed,
            right_population * (left_mass + right_mass) / right_mass,
            summary["free_energy_of_right_well_kt"] - np.log(left_mass / right_mass),
            np.round(np.asarray(summary["rank_correlation_with_x1_in_each_well"]), 3),
            summary["effective_sample_share"],
            timing.seconds,
        )


def report_two_gaussians() -> None:
    rows = []
    for seed in range(MIXTURE_SEED_COUNT):
        with measure_time() as timing:
            run = engine.learn("two-gaussians", seed=seed)
        mixture = cast(MixtureModel, run.model).mixture
        weight_error = np.abs(mixture.weights - EXPECTED_MIXTURE_WEIGHT).max()
        mean_error = np.abs(mixture.means - EXPECTED_MIXTURE_MEANS).max()
        rows.append((weight_error, mean_error, timing.seconds))
    print_header("Two Gaussians", "error of the weights", "error of the means", "time (s)")
    print_row(f"maximum of {MIXTURE_SEED_COUNT} seeds", *np.max(rows, axis=0))


def score_ala2_samples(samples: md.Trajectory, reference: md.Trajectory) -> list[float]:
    """rama_js, the valid fraction, the population of the α basin, and the fraction with the reference's chirality."""
    _, phi = md.compute_phi(samples)
    _, psi = md.compute_psi(samples)
    is_alpha = (np.degrees(phi) < 0) & (np.degrees(psi) > -120) & (np.degrees(psi) < 50)
    improper_atoms = [samples.topology.select(f"resname ALA and name {name}")[0] for name in ("N", "C", "CA", "CB")]
    reference_sign = np.sign(md.compute_dihedrals(reference[0], [improper_atoms]))
    is_l_form = np.sign(md.compute_dihedrals(samples, [improper_atoms])) == reference_sign
    structural_scores = scores.compute_structural_scores(samples, reference)
    return [structural_scores["rama_js"], structural_scores["valid"], is_alpha.mean(), is_l_form.mean()]


def simulate_for_wall_time(start: md.Trajectory, seconds: float, seed: int) -> md.Trajectory:
    """On one core, with a frame every picosecond."""
    simulation = start_simulation(start, DynamicsParameters(), seed)
    frames = []
    deadline = time.perf_counter() + seconds
    while time.perf_counter() < deadline:
        simulation.integrator.step(STEPS_PER_FRAME)
        frames.append(get_positions(simulation.context.getState(positions=True)))
    return md.Trajectory(np.array(frames), start.topology)


def report_ala2(structure: md.Trajectory, reference: md.Trajectory) -> None:
    print_header("ALA-2", "rama_js", "valid", "α", "L form", "relative ESS", "energy evaluations", "time (s)")
    for seed in range(PEPTIDE_SEED_COUNT):
        with measure_time() as timing:
            run = engine.learn(structure, seed=seed)
        summary = run.info()
        sample_scores = score_ala2_samples(run.sample(PEPTIDE_SAMPLE_COUNT), reference)
        relative_ess = summary["effective_sample_share"]
        print_row("learned", *sample_scores, relative_ess, summary["energy_evaluations"], timing.seconds)
        frames = simulate_for_wall_time(structure, timing.seconds, seed)
        frame_scores = score_ala2_samples(frames, reference)
        print_row("molecular dynamics", *frame_scores, "", STEPS_PER_FRAME * len(frames), timing.seconds)


def report_alanine_chains() -> None:
    print_header("Alanines", "atoms", "latent dimensions", "relative ESS", "time (s)")
    for residue_count in CHAIN_RESIDUE_COUNTS:
        structure = build_capped_alanine(residue_count)
        with measure_time() as timing:
            run = engine.learn(structure)
        dimensions = cast(ForceFieldEstimator, run.estimator).dimensions
        print_row(residue_count, structure.n_atoms, dimensions, run.info()["effective_sample_share"], timing.seconds)


def main() -> None:
    data_directory = parse_data_directory(__doc__)
    reference = load_ala2_reference(data_directory)
    structure = reference[0] if data_directory is None else md.load(data_directory / "ala2.pdb")
    report_double_well()
    report_two_gaussians()
    report_ala2(structure, reference)
    report_alanine_chains()


if __name__ == "__main__":
    main()
