from igarape.data.sources.portals import Portal


class Counting(Portal):
    """A file of the first whole numbers."""

    key = "counting"
    up_to: int

    def fetch(self, web):
        content = "x\n" + "".join(f"{number}\n" for number in range(1, self.up_to + 1))
        return [web.raw.keep_bytes([content.encode()], "numbers.csv", "counting:")]
