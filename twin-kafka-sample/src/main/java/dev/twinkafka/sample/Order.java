package dev.twinkafka.sample;

/** What a customer asks for. It is JSON on the primary cluster, and Avro on the secondary. */
record Order(String id, String item, int quantity) {}
