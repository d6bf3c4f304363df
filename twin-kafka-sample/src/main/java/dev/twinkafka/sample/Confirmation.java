package dev.twinkafka.sample;

/** The system of record's answer. */
record Confirmation(String orderId, String status) {}
