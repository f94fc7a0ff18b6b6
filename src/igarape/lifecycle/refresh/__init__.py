"""What changed in the data since the last run, and whether the new model should replace the champion."""
