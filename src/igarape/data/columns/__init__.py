"""What a table's columns hold, which of them are features, and how their labels are spelt."""
