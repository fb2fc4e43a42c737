# The files that an engine needs of the Hugging Face model $1.
pip_install --target "$SCRATCH/site" huggingface_hub
HF_HOME=$SCRATCH/hub PYTHONPATH=$SCRATCH/site "$TOOLS/bin/python" -m huggingface_hub.cli.hf download --quiet --local-dir "$OUT" \
	"$1" config.json generation_config.json model.safetensors tokenizer.json tokenizer_config.json
rm -r "$OUT/.cache"
