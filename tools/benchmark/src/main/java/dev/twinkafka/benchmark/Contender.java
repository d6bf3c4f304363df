package dev.twinkafka.benchmark;

/** A way to copy a topic. Each copies with one thread or task. */
enum Contender {
    TWIN("twin-kafka"),
    TWIN_BATCHES("twin-kafka, copy: batches"),
    TWIN_JAR("twin-kafka, with no class archive"),
    TWIN_BASELINE("An earlier twin-kafka, with no class archive"),
    TWIN_EXACTLY_ONCE("twin-kafka, exactly once"),
    TWIN_LISTENER("twin-kafka, @BridgeListener"),
    TWIN_TRANSLATE("twin-kafka, schema.translate"),
    MM2_DEFAULT("MirrorMaker 2, defaults"),
    MM2_TUNED("MirrorMaker 2, tuned"),
    MM2_EXACTLY_ONCE("MirrorMaker 2, tuned, exactly once"),
    WAITING_LISTENER("@KafkaListener that waits for each send"),
    BARE_LOOP("Bare kafka-clients loop");

    final String label;

    Contender(String label) {
        this.label = label;
    }

    boolean isOurs() {
        return name().startsWith("TWIN");
    }

    boolean isMirrorMaker() {
        return name().startsWith("MM2");
    }

    boolean isTransactional() {
        return this == TWIN_EXACTLY_ONCE || this == MM2_EXACTLY_ONCE;
    }
}
