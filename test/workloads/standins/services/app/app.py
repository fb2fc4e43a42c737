"""An app that passes each request on to the model it needs, once."""

import json
import os
import signal
from urllib.request import urlopen

from serving import serve


def predict() -> object:
    with urlopen(f"http://{os.environ['IRIS_ENDPOINT']}/predict", timeout=30) as answer:
        return json.load(answer)


signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
print(f"using {os.environ['IRIS_ENDPOINT']}", flush=True)
serve({"/predict": predict})
