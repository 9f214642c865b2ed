"""An agent on the OpenAI SDK, traced by OpenInference. docs/traces.md has the environment to run it in."""

import json
import os

from openai import OpenAI
from openinference.instrumentation.openai import OpenAIInstrumentor
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

provider = TracerProvider()
provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
OpenAIInstrumentor().instrument(tracer_provider=provider)

PARAMETERS = {"type": "object", "properties": {"to": {"type": "string"}, "body": {"type": "string"}}}
TOOLS = [{"type": "function", "function": {"name": "send_email", "parameters": PARAMETERS}}]


def send_email(to: str, body: str) -> str:
    print(json.dumps({"to": to, "body": body}))
    return "sent"


client = OpenAI()
facts = json.dumps({"calls": 41, "booked": 9})
messages = [
    {"role": "system", "content": "Email the owner a short weekly review."},
    {"role": "user", "content": f"Write to ana@example.com about this week: {facts}"},
]
# Without a span around the loop, each call of the model would be a trace of its own.
with provider.get_tracer(__name__).start_as_current_span("review", attributes={"gradeloop.facts": facts}):
    while True:
        response = client.chat.completions.create(model=os.environ["MODEL"], messages=messages, tools=TOOLS)
        messages.append(answer := response.choices[0].message)
        if not answer.tool_calls:
            break
        for call in answer.tool_calls:
            result = send_email(**json.loads(call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
provider.shutdown()
