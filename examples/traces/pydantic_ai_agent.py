"""A pydantic-ai agent with its own tracing switched on. docs/traces.md has the environment to run it in."""

import json
import os

from opentelemetry import trace
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor
from pydantic_ai import Agent

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
trace.set_tracer_provider(provider)
Agent.instrument_all()

agent = Agent(f"openai-chat:{os.environ['MODEL']}", instructions="Email the owner a short weekly review.")


@agent.tool_plain
def send_email(to: str, body: str) -> str:
    """Sends an email."""
    print(json.dumps({"to": to, "body": body}))
    return "sent"


facts = json.dumps({"calls": 41, "booked": 9})
with trace.get_tracer(__name__).start_as_current_span("weekly review", attributes={"gradeloop.facts": facts}):
    agent.run_sync(f"Write to ana@example.com about this week: {facts}")
provider.shutdown()
