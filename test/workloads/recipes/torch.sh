# Python with PyTorch for the CPU, which the engines' parsers import. PyPI's build would bring gigabytes of CUDA.
conda_env "$OUT" python=3.11 pip 'pytorch=2.13=cpu*' 'torchvision=0.28=cpu*'
