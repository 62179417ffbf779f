"""Checks that the JSON Schema, the reader and docs/config.md agree.

Usage: check_schema.py CONFIG_VERDICTS SOURCE_DIR
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import jsonschema
import yaml

# Keys that exclude or need others, or that only some equations or wall types have.
INTRUDERS = {"bogus": 1, "x": 1, "to": 1, "dt": 1, "frames": 2, "index": 2, "h": 1, "column": 2}


def mutations(node):
    """Yields copies of a document, each changed in one place."""
    yield from ([[1]], {"bogus": 1})
    if isinstance(node, list):
        for i, item in enumerate(node):
            for changed in mutations(item):
                yield [*node[:i], changed, *node[i + 1 :]]
    elif isinstance(node, dict):
        yield from ({**node, key: value} for key, value in INTRUDERS.items())
        for key, value in node.items():
            yield {other: node[other] for other in node if other != key}
            for changed in mutations(value):
                yield {**node, key: changed}


def is_beyond_schema(verdict):
    """Whether a refusal rests on something that JSON Schema cannot state."""
    return "given twice" in verdict or "could not use this name" in verdict


def main():
    program, root = sys.argv[1], Path(sys.argv[2])
    manual = (root / "docs/config.md").read_text(encoding="utf-8")
    seeds = [yaml.safe_load(f.read_bytes()) for f in root.glob("tests/fuzz/seeds/config/*.yaml")]
    sound = seeds + [yaml.safe_load(f.read_bytes()) for f in root.glob("configs/**/*.yaml")]
    sound += [yaml.safe_load(text) for text in re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL)]
    documents = list(sound)
    for seed in seeds:
        # One section at a time, since validation is slow.
        required = {key: seed[key] for key in ("equation", "weights") if key in seed}
        for key in seed.keys() - required.keys():
            documents += [{**required, key: changed} for changed in mutations(seed[key])]
            documents += [{"equation": other["equation"], key: seed[key]} for other in seeds]

    lines = "".join(json.dumps(document) + "\n" for document in documents)
    result = subprocess.run([program], input=lines, capture_output=True, check=True, text=True)
    *verdicts, schema_text = result.stdout.split("\n", len(documents))
    schema = json.loads(schema_text)
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)

    faults = [f"a sound config is refused: {v}" for v in verdicts[: len(sound)] if v != "ok"]
    for document, verdict in zip(documents, verdicts, strict=True):
        if validator.is_valid(document) != (verdict == "ok") and not is_beyond_schema(verdict):
            faults.append(f"the schema disagrees with '{verdict}' on {json.dumps(document)}")
    documented = set(re.findall(r"\w+", " ".join(re.findall(r"`([^`\n]+)`", manual))))
    keys = {key for entry in schema["definitions"].values() for key in entry["properties"]}
    faults += [f"docs/config.md lacks the key {key}" for key in sorted(keys - documented)]
    print(f"{len(documents)} configs, {verdicts.count('ok')} accepted", *faults[:20], sep="\n")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
