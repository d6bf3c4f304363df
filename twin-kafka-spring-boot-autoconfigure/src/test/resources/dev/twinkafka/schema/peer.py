"""Confluent's Python client as an independent writer and reader.

Usage: peer.py write|read BOOTSTRAP_SERVERS REGISTRY_URL KIND=TOPIC...
Reading exits with an error unless each topic holds what writing sends for its kind.
"""

import json
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from uuid import UUID

from confluent_kafka import OFFSET_BEGINNING, Consumer, Producer, TopicPartition
from confluent_kafka.schema_registry import Schema, SchemaReference, SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer, AvroSerializer
from confluent_kafka.schema_registry.json_schema import JSONDeserializer, JSONSerializer
from confluent_kafka.schema_registry.protobuf import ProtobufDeserializer, ProtobufSerializer
from confluent_kafka.serialization import MessageField, SerializationContext
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

MONEY = {
    "type": "record",
    "name": "twin.test.Money",
    "fields": [{"name": "amount", "type": {"type": "bytes", "logicalType": "decimal", "precision": 20, "scale": 2}}],
}
PAYMENT = {
    "type": "record",
    "name": "twin.test.Payment",
    "fields": [
        {"name": "ref", "type": {"type": "string", "logicalType": "uuid"}},
        {"name": "total", "type": "twin.test.Money"},
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
        {"name": "at", "type": ["null", {"type": "long", "logicalType": "timestamp-millis"}]},
    ],
}
CUSTOMER = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "title": "Customer",
    "type": "object",
    "properties": {"name": {"type": "string"}, "age": {"type": "integer"}},
}
SHIPMENT = """
    name: "shipment.proto" package: "twin.test" syntax: "proto3"
    message_type { name: "Label" }
    message_type {
      name: "Shipment"
      nested_type { name: "Parcel" field { name: "grams" number: 1 type: TYPE_INT32 label: LABEL_OPTIONAL } }
    }
"""


def parcel_class():
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(SHIPMENT, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("twin.test.Shipment.Parcel"))


Parcel = parcel_class()
VALUES = {
    "avro": {
        "ref": UUID("123e4567-e89b-42d3-a456-426614174000"),
        "total": {"amount": Decimal("-123456789012345678.91")},
        "day": date(2024, 2, 29),
        "at": datetime(2024, 2, 29, 12, 0, 0, 123000, timezone.utc),
    },
    "json": {"name": "Zoë", "age": 41},
    "protobuf": Parcel(grams=300),
}


def serializer(kind, registry):
    if kind == "avro":
        registry.register_schema("money", Schema(json.dumps(MONEY), "AVRO"))
        money = SchemaReference("twin.test.Money", "money", 1)
        return AvroSerializer(registry, Schema(json.dumps(PAYMENT), "AVRO", [money]))
    if kind == "json":
        return JSONSerializer(json.dumps(CUSTOMER), registry)
    return ProtobufSerializer(Parcel, registry)


def deserializer(kind, registry):
    if kind == "avro":
        return AvroDeserializer(registry)
    if kind == "json":
        return JSONDeserializer(None, schema_registry_client=registry)
    return ProtobufDeserializer(Parcel, schema_registry_client=registry)


def write(servers, registry, kind, topic):
    producer = Producer({"bootstrap.servers": servers})
    key = AvroSerializer(registry, '"string"')("key-1", SerializationContext(topic, MessageField.KEY))
    value = serializer(kind, registry)(VALUES[kind], SerializationContext(topic, MessageField.VALUE))
    producer.produce(topic, value, key)
    producer.produce(topic, None, key)
    assert producer.flush(30) == 0, f"{topic}: not delivered"


def read(servers, registry, kind, topic):
    consumer = Consumer({"bootstrap.servers": servers, "group.id": "peer", "enable.auto.commit": False})
    consumer.assign([TopicPartition(topic, 0, OFFSET_BEGINNING)])
    found = [
        (
            AvroDeserializer(registry)(record.key(), SerializationContext(topic, MessageField.KEY)),
            deserializer(kind, registry)(record.value(), SerializationContext(topic, MessageField.VALUE)),
        )
        for record in consumer.consume(2, 30)
    ]
    consumer.close()
    assert found == [("key-1", VALUES[kind]), ("key-1", None)], f"{topic}: {found}"
    print(f"{topic}: equal")


if __name__ == "__main__":
    action, bootstrap_servers, url, *topics = sys.argv[1:]
    client = SchemaRegistryClient({"url": url})
    for pair in topics:
        {"write": write, "read": read}[action](bootstrap_servers, client, *pair.split("="))
