# Only what the argument parsers of vLLM and SGLang import. PyTorch comes from the torch recipe.
pip_install --no-compile --target "$OUT" transformers==5.19.0 llguidance==1.7.6 aiohttp blake3 cachetools cbor2 \
	cloudpickle einops fastapi gguf ijson ipython jsonschema loguru mistral_common model-hosting-container-standards \
	msgspec openai orjson oss-harmony partial-json-parser prometheus-fastapi-instrumentator psutil py-cpuinfo \
	pybase64 python-multipart pyzmq regex requests sentencepiece setproctitle uvicorn uvloop watchfiles
# The dependencies of these would bring CUDA.
pip_install --no-compile --target "$OUT" --no-deps apache-tvm-ffi==0.1.11 compressed-tensors==0.18.0 triton xgrammar==0.2.8
