package dev.twinkafka.cluster;

/** Which of the two clusters that every application has is meant. Further clusters go by their names. */
public enum Side {

    /** The cluster that Spring Boot configures under {@code spring.kafka.*}. */
    PRIMARY,

    /** The cluster configured under {@code secondary.kafka.*}. */
    SECONDARY
}
