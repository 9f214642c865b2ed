"""A tool traced by hand with the OpenTelemetry SDK. docs/traces.md has the environment to run it in."""

import json

from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
tracer = provider.get_tracer("weekly-review")


def send_email(to: str, body: str) -> None:
    attributes = {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": "send_email",
        "gen_ai.tool.call.arguments": json.dumps({"to": to, "body": body}),
    }
    with tracer.start_as_current_span("execute_tool send_email", attributes=attributes):
        print(json.dumps({"to": to, "body": body}))


facts = {"calls": 41, "booked": 9}
with tracer.start_as_current_span("weekly review", attributes={"gradeloop.facts": json.dumps(facts)}):
    send_email(
        "ana@example.com", f"Hi Ana,\n\nYou had {facts['calls']} calls and {facts['booked']} bookings."
    )
provider.shutdown()
