import os

from hypothesis import settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("RESTRIDE_TEST_ROUNDS", "100")),
)
settings.load_profile("seeded")
