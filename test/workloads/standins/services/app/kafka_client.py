"""A Kafka client that the test drives over HTTP. It knows nothing of the cluster but EVENTS_ENDPOINT."""

import os
import signal
import time
from functools import cache

from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaError, KafkaException, Producer, TopicPartition
from confluent_kafka.admin import AdminClient, ConfigResource, NewTopic
from serving import serve

BOOTSTRAP = {"bootstrap.servers": os.environ["EVENTS_ENDPOINT"]}
TIMEOUT = 90


def brokers() -> list[str]:
    """The advertised addresses, in the order of the brokers' ids."""
    known = AdminClient(BOOTSTRAP).list_topics(timeout=TIMEOUT).brokers
    return [f"{broker.host}:{broker.port}" for _, broker in sorted(known.items())]


def create(topic: str, partitions: str) -> None:
    """Leaves the replication factor to the brokers' default."""
    admin = AdminClient(BOOTSTRAP)
    admin.create_topics([NewTopic(topic, int(partitions))], request_timeout=TIMEOUT)[topic].result()


def partitions(topic: str) -> list[dict[str, int]]:
    found = AdminClient(BOOTSTRAP).list_topics(timeout=TIMEOUT).topics[topic].partitions
    return [{"leader": p.leader, "inSync": len(p.isrs)} for _, p in sorted(found.items())]


def settings(topic: str) -> dict[str, str]:
    admin, resource = AdminClient(BOOTSTRAP), ConfigResource("topic", topic)
    return {name: entry.value for name, entry in admin.describe_configs([resource])[resource].result(TIMEOUT).items()}


@cache
def first_topics() -> list[str]:
    """The topics that existed when this program started."""
    return list(AdminClient(BOOTSTRAP).list_topics(timeout=TIMEOUT).topics)


@cache
def producer() -> Producer:
    return Producer(BOOTSTRAP | {"acks": "all", "message.timeout.ms": TIMEOUT * 1000})


def produce(topic: str, partition: str, value: str) -> None:
    """Returns once the message is acknowledged."""
    outcome: list[KafkaError | None] = []
    producer().produce(topic, value, partition=int(partition), on_delivery=lambda error, _: outcome.append(error))
    while not outcome:
        producer().poll(0.1)
    if outcome[0]:
        raise KafkaException(outcome[0])


def consume(topic: str) -> list[str]:
    """Reads every partition to its end, then commits, which needs the offsets topic and so its replication factor."""
    unread = set(range(len(partitions(topic))))
    consumer = Consumer(BOOTSTRAP | {"group.id": "test", "enable.partition.eof": True, "enable.auto.commit": False})
    consumer.assign([TopicPartition(topic, partition, OFFSET_BEGINNING) for partition in unread])
    values, deadline = [], time.monotonic() + TIMEOUT
    try:
        while unread:
            if time.monotonic() > deadline:
                raise TimeoutError(f"partitions {unread} did not reach their end")
            if (message := consumer.poll(1)) is None:
                continue
            if message.error() is None:
                values.append(message.value().decode())
            elif message.error().code() == KafkaError._PARTITION_EOF:
                unread.discard(message.partition())
        consumer.commit(asynchronous=False)
        return values
    finally:
        consumer.close()


signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
first_topics()
routes = (brokers, create, partitions, settings, first_topics, produce, consume)
serve({f"/{route.__name__}": route for route in routes})
