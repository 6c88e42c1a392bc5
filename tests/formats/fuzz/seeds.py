"""Writes the fuzzer's first inputs into the folder named on the command line."""

import sys
from pathlib import Path

from formats import (
    test_bif,
    test_decisions,
    test_names,
    test_net,
    test_netica_and_dsc,
    test_notes,
    test_other_writers,
    test_temporal,
    test_uai,
)
from formats.networks import gate_network, markov_network, random_network
from tallynet.formats import dumps, loads

PARSERS = ["bif", "net", "uai", "tnet", "dne", "dsc", "noisy-max", "evidence"]  # As in parsers.cpp.


def main(folder):
    seeds = [
        ("bif", test_bif.TEXT.replace("(no, 5-12)", 'property "a"; default').encode()),
        ("net", test_net.TEXT.encode()),
        ("uai", test_uai.TEXT.encode()),
        ("bif", test_names.bare_bif(test_names.pump("a (b)", test_names.STATES[1])).encode()),
        ("net", test_notes.HUGIN.encode()),
        ("net", test_decisions.FILES["net"].encode()),
        ("uai", test_other_writers.PYAGRUM_MARKOV.encode()),
        ("dne", test_netica_and_dsc.DNE.encode()),
        ("dne", test_decisions.FILES["dne"].encode()),
        ("dsc", test_netica_and_dsc.DSC.encode()),
        ("tnet", dumps(gate_network())),
        ("tnet", dumps(loads(test_decisions.FILES["net"], "net"))),
        ("tnet", dumps(loads(test_temporal.TEXT, "xdsl"))),
        ("noisy-max", b"2 0 1;.5 .5 .25 .75 0 1 .1 .9"),
        ("evidence", b"1 2 4 1 0 2"),
        *((format, dumps(random_network(0, size=3), format)) for format in PARSERS[:4]),
        *((format, dumps(markov_network(), format)) for format in ("uai", "tnet")),
    ]
    folder.mkdir(parents=True, exist_ok=True)
    for number, (parser, text) in enumerate(seeds):
        (folder / f"{parser}-{number}").write_bytes(bytes([PARSERS.index(parser)]) + text)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
