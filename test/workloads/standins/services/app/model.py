"""A model server with no graceful shutdown, so that only the rendered pod can keep a rollout from dropping requests."""

import os
import signal
import sys
import time
from pathlib import Path

from serving import serve

signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
version = os.environ["MODEL_VERSION"]
path = Path(os.environ["MODEL_DIR"], version)
if not path.exists():
    sys.exit(f"no weights at {path}")
weights = path.read_text()
time.sleep(2)
print(f"loaded {version}", flush=True)


def predict() -> dict[str, object]:
    time.sleep(0.05)
    return {"weights": weights, "readOnly": bool(os.statvfs(path).f_flag & os.ST_RDONLY)}


serve({"/health": lambda: "ok", "/ready": lambda: "ok", "/predict": predict})
