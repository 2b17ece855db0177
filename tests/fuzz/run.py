"""Fuzzing our parsers with atheris: `python -m tests.fuzz.run TARGET -max_total_time=300`.

Any outcome but a result, a finding or a UsageError is a crash, whose input libFuzzer saves.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

with atheris.instrument_imports(include=["lineagec"]):
    # These load on first use, which would be too late to instrument them.
    import lineagec.cli.importing.dbt
    import lineagec.cli.importing.manta
    import lineagec.cli.importing.openlineage
    import lineagec.cli.importing.sheet
    import lineagec.inputs.dbt.reader
    import lineagec.inputs.openlineage.reader
    import lineagec.syntax.grammar.reader
    import lineagec.syntax.schema_errors  # noqa: F401
    from tests.fuzz.targets import TARGETS


def main():
    target = TARGETS[sys.argv[1]]
    with TemporaryDirectory() as corpus:
        for number, seed in enumerate(target.seeds()):
            Path(corpus, str(number)).write_bytes(seed)
        atheris.Setup([sys.argv[0], corpus, "-max_len=3000", "-timeout=10", *sys.argv[2:]], target.run)
        atheris.Fuzz()


if __name__ == "__main__":
    main()
