"""Retrain the page classifier on a corpus, and write its weights into the package."""

import argparse
import json
from pathlib import Path

from benchmarks.corpus import read_corpus
from benchmarks.training.examples import example_of
from benchmarks.training.fitting import fit
from benchmarks.training.small_pages import small_pages
from benchmarks.training.validation import best_temperature, held_out_models, report, scores_of
from siteinsight.reader import classifier


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder with labels.jsonl.gz and pages/")
    corpus = [example_of(page) for page in read_corpus(parser.parse_args().corpus)]
    generated = [example_of(page) for page in small_pages()]
    held_out = held_out_models(corpus, generated)
    print(*report(held_out, corpus), sep="\n")
    model = fit(corpus + generated)
    model["temperature"] = best_temperature(scores_of(held_out, corpus), corpus)
    target = Path(classifier.__file__).with_name("weights.json")
    target.write_text(json.dumps(model, separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"Wrote {target}")


if __name__ == "__main__":
    main()
