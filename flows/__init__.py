"""Prefect flows: order and retries. No rule of the product lives here."""

import os

# Prefect reads these when it is imported. What the user has set wins.
for _name, _value in {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    # The first start makes Prefect's own database, and can outlast its default of 20 seconds.
    "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
    "PREFECT_LOGGING_LEVEL": "WARNING",
    # The temporary server is a second Python, which must not import a project's own `secrets.py`.
    "PYTHONSAFEPATH": "1",
}.items():
    os.environ.setdefault(_name, _value)
