apiVersion: mlplat/v1
name: shop
kafka:
  events:
    brokers: 3
    external: {nodePorts: [31090, 31091, 31092]}
    topics:
      audit.log: {partitions: 2, config: {cleanup.policy: "compact,delete", retention.ms: 86400000}}
    env:
      # Seven JVMs share the machine.
      KAFKA_JVM_PERFORMANCE_OPTS: -XX:+UseSerialGC -XX:TieredStopAtLevel=1
apps:
  client:
    image: mlplat.test/kafka-client:1
    nodePort: 30081
    needs: [events]
