# The Hugging Face model $1 as model.gguf.
pip_install --target "$SCRATCH/site" gguf==0.19.0 huggingface_hub ml_dtypes safetensors
HF_HOME=$SCRATCH/hub PYTHONPATH=$SCRATCH/site "$TOOLS/bin/python" "$RECIPES/model.py" "$1" "$OUT/model.gguf"
