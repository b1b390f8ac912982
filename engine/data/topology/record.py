"""A topology as plain JSON, in the layout of mdtraj's HDF5 files."""

from typing import NotRequired, TypedDict

import mdtraj as md

from engine.data.topology.attributes import (
    CustomMassElement,
    create_element,
    create_residue_number,
    get_insertion_code,
)


class AtomRecord(TypedDict):
    index: int
    name: str
    element: str | None
    mass: NotRequired[float]


class ResidueRecord(TypedDict):
    index: int
    name: str
    resSeq: NotRequired[int]
    atoms: list[AtomRecord]
    segmentID: NotRequired[str]
    insertion_code: NotRequired[str]


class ChainRecord(TypedDict):
    index: int
    chain_id: NotRequired[str | None]
    residues: list[ResidueRecord]


class TopologyRecord(TypedDict):
    chains: list[ChainRecord]
    bonds: list[list[int]]


def encode_topology(topology: md.Topology) -> TopologyRecord:
    chains: list[ChainRecord] = [
        {"index": chain.index, "chain_id": chain.chain_id, "residues": list(map(_encode_residue, chain.residues))}
        for chain in topology.chains
    ]
    return {"chains": chains, "bonds": [[first.index, second.index] for first, second in topology.bonds]}


def decode_topology(record: TopologyRecord) -> md.Topology:
    topology = md.Topology()
    for chain_record in record["chains"]:
        chain = topology.add_chain(chain_record.get("chain_id"))
        for residue_record in chain_record["residues"]:
            number = residue_record.get("resSeq")
            if number is not None:
                number = create_residue_number(number, residue_record.get("insertion_code", ""))
            residue = topology.add_residue(residue_record["name"], chain, number, residue_record.get("segmentID", ""))
            for atom in residue_record["atoms"]:
                topology.add_atom(atom["name"], create_element(atom["element"] or "VS", atom.get("mass")), residue)
    for first, second in record["bonds"]:
        topology.add_bond(topology.atom(first), topology.atom(second))
    return topology


def _encode_residue(residue: md.core.topology.Residue) -> ResidueRecord:
    atoms = list(map(_encode_atom, residue.atoms))
    record: ResidueRecord = {
        "index": residue.index,
        "name": residue.name,
        "resSeq": int(residue.resSeq),
        "atoms": atoms,
    }
    if residue.segment_id:
        record["segmentID"] = residue.segment_id
    if insertion_code := get_insertion_code(residue):
        record["insertion_code"] = insertion_code
    return record


def _encode_atom(atom: md.core.topology.Atom) -> AtomRecord:
    record: AtomRecord = {"index": atom.index, "name": atom.name, "element": atom.element.symbol}
    if isinstance(atom.element, CustomMassElement):
        record["mass"] = atom.element.mass
    return record
