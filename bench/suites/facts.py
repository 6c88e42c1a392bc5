"""Fact discovery. No package does this job, so the baseline only reads the triples."""

import pickle
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

import tallynet as tn
from harness import Baseline, Settings, Size, best_time, command, python, report
from suites._planted import pairwise, synonyms


def _discover(name, path, entities):
    reading, table = best_time(lambda: pd.read_csv(path, sep="\t").value_counts())
    baseline, size = Baseline("pandas counts the rows", reading), Size(table.sum(), "triples")
    for evidence in ("structure", "spelling", "both"):
        seconds, found = best_time(partial(tn.discover_facts, path, evidence=evidence, threads=1))
        assert found.support.sum() == size.amount
        scores = pairwise(found.entities, entities)
        note = "precision {:.3f}, recall {:.3f}, F1 {:.3f}".format(*scores)
        report(f"discover_facts {name}, {evidence}", seconds, baseline, size, note)
    start_up, _ = best_time(lambda: python("-c", "import numpy"))
    baseline = Baseline("import numpy, the call", start_up + seconds)
    seconds, printed = best_time(lambda: command("facts", path, "--threads", 1))
    assert f"{len(found.entities):,} entities" in printed
    report(f"tallynet facts {name}", seconds, baseline, size)
    return found


def _present(name, found, path):
    named, size = found.named(), Size(len(found.support), "facts")
    pickling, _ = best_time(lambda: path.write_bytes(pickle.dumps(named)))
    unpickling, _ = best_time(lambda: pickle.loads(path.read_bytes()))
    seconds, _ = best_time(lambda: found.save(path))
    report(f"Facts.save {name}", seconds, Baseline("pickling the rows", pickling), size)
    seconds, loaded = best_time(lambda: tn.load_facts(path))
    assert loaded.named() == named
    report(f"load_facts {name}", seconds, Baseline("unpickling the rows", unpickling), size)
    ready, expected = best_time(lambda: pd.DataFrame(named))
    seconds, frame = best_time(found.to_frame)
    assert (frame.to_numpy() == expected.to_numpy()).all()
    report(f"Facts.to_frame {name}", seconds, Baseline("a frame of ready rows", ready), size)


def _run_in(folder, settings):
    for name, count in (("small", 100 * settings.scale), ("large", 1000 * settings.scale)):
        if settings.only in name:
            triples, entities, _ = synonyms(settings.seed, count, 30, 3 * count)
            table = pd.DataFrame(triples, columns=["subject", "relation", "object"])
            table.to_csv(folder / "triples.tsv", sep="\t", index=False)
            _present(name, _discover(name, folder / "triples.tsv", entities), folder / "facts.npz")
    for path in settings.data("tensors/reverb45k.clusters.tsv.gz"):
        if settings.only in "reverb45k":
            gold = pd.read_csv(path, sep="\t", keep_default_na=False).groupby("gold_cluster")
            entities = gold.noun_phrase.agg(list).tolist()
            _discover("reverb45k", path.with_name("reverb45k.tsv.gz"), entities)


def run(settings: Settings) -> None:
    with tempfile.TemporaryDirectory() as folder:
        _run_in(Path(folder), settings)
