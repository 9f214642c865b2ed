"""Prefect flows: order and retries. No rule of the product lives here."""
