package dev.twinkafka.runner;

/** A command's result. Its record components are its JSON. */
interface Report {

    String text();

    int exitCode();
}
