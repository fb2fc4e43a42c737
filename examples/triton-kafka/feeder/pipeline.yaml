input:
  kafka_franz:
    seed_brokers: ["${EVENTS_ENDPOINT}"]
    topics: [requests]
    consumer_group: feeder

pipeline:
  processors:
    - try:
        - mapping: |
            root.inputs = [{"name": "FEATURES", "datatype": "FP32", "shape": [1, 3], "data": this.features}]
        - http:
            url: http://${TRITON_ENDPOINT}/v2/models/score/infer
            verb: POST
        - mapping: root.score = this.outputs.0.data.0
    - catch:
        - mapping: root.error = error()

output:
  kafka_franz:
    seed_brokers: ["${EVENTS_ENDPOINT}"]
    topic: scores
    key: ${! @kafka_key }
