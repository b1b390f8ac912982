"""Calibrations of the bundled krypton table."""

import engine

KRYPTON_MOLAR_MASS = 83.798
KRYPTON_OPTIONS = {"property": "viscosity", "molar_mass": KRYPTON_MOLAR_MASS}


def calibrate_krypton(**options):
    return engine.calibrate(engine.example("krypton"), **KRYPTON_OPTIONS | options)


def start_krypton_training(**options):
    return engine.train(engine.example("krypton"), model="calibration", **KRYPTON_OPTIONS | options)
