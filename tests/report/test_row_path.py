from igarape.core.findings import RowCount
from igarape.core.text import text
from igarape.report.row_path import row_path


def test_each_line_says_what_was_dropped_and_what_was_left():
    stored = [
        RowCount(text("Read from the source"), 5600),
        RowCount(text("Passed the checks"), 5574),
        RowCount(text("Dropped rows: {reason}", reason="repeats"), 5171),
        RowCount(text("Summarised in periods of {period}", period="1 day"), 100),
        RowCount(text("With a known outcome"), 99),
        RowCount(text("Used for training"), 76),
        RowCount(text("Held out for the test"), 20),
    ]
    lines = [(line.dropped, line.left) for line in row_path(stored)]
    assert lines == [(None, 5600), (26, 5574), (403, 5171), (None, 100), (1, 99), (3, 96), (None, 76), (None, 20)]
    assert [line.dropped for line in row_path([stored[0], RowCount(text("Used for training"), 5600)])] == [None] * 2
