from hypothesis import settings

from igarape.workspace import switch_off_telemetry

switch_off_telemetry()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=30)
settings.load_profile("seeded")
