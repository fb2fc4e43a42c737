"""A logistic regression with made-up weights, for Triton's Python backend."""

import numpy as np
import triton_python_backend_utils as triton

WEIGHTS = np.array([[0.8], [-0.4], [0.1]], dtype=np.float32)


class TritonPythonModel:
    """Triton looks for a class of this name."""

    def execute(self, requests: list) -> list:
        """Answer each request with a score for each of its rows."""
        responses = []
        for request in requests:
            features = triton.get_input_tensor_by_name(request, "FEATURES").as_numpy()
            scores = 1 / (1 + np.exp(-features @ WEIGHTS))
            responses.append(triton.InferenceResponse([triton.Tensor("SCORE", scores)]))
        return responses
