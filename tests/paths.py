"""Where the tests find their files."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
CASES = ROOT / "tests" / "cases"
PUBLIC_DATA = Path(os.environ.get("IGARAPE_TEST_DATA", ROOT.parent / "shared" / "data"))

needs_public_data = pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="the public data files are not at hand")
