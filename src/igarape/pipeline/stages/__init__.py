"""One module per stage. Each `run` reads its inputs from the desk, computes, and writes its outputs there."""
