# Every combination of the settings that change vLLM's command line.
apiVersion: mlplat/v1
name: shapes
llms:
  cpu: {model: org/model, accelerators: 0}
  one: {model: org/model, accelerators: 1, servedName: chat, port: 9000, shutdownTimeout: 0s}
  split: {model: org/model, accelerators: 8, parallelism: {tensor: 2, pipeline: 2, data: 2}, weights: {claim: weights}}
  pods: {model: org/model, accelerators: 8, pods: 2}
  pods-data: {model: org/model, accelerators: 8, pods: 2, parallelism: {tensor: 4, data: 4}}
  apart:
    model: org/model
    prefill: {accelerators: 4}
    decode: {accelerators: 4, parallelism: {tensor: 2, data: 2}}
  apart-pods:
    model: org/model
    prefill: {accelerators: 8, pods: 2}
    decode: {accelerators: 8, pods: 2, parallelism: {tensor: 4, data: 4}}
