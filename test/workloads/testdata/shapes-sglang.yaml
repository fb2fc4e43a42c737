# Every combination of the settings that change SGLang's command line.
apiVersion: mlplat/v1
name: shapes
defaults:
  image: lmsysorg/sglang:v0.5.23 # There is a default only for NVIDIA.
llms:
  one: {engine: sglang, model: org/model, accelerators: 1, servedName: chat, port: 9000}
  split: {engine: sglang, model: org/model, accelerators: 8, parallelism: {tensor: 4, data: 2}, weights: {claim: weights}}
  pods: {engine: sglang, model: org/model, accelerators: 8, pods: 2}
  pods-pipeline: {engine: sglang, model: org/model, accelerators: 8, pods: 2, parallelism: {pipeline: 2}}
  apart:
    engine: sglang
    model: org/model
    prefill: {accelerators: 4}
    decode: {accelerators: 8, pods: 2}
