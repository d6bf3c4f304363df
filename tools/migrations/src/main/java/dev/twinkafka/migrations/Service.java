package dev.twinkafka.migrations;

import dev.twinkafka.migrations.services.ServiceMain;
import dev.twinkafka.migrations.witness.Reader;
import java.util.List;

/** The applications that have one switchover name. */
record Service(String name, int instances, ServiceMain.Kind kind, List<Reader> readers, List<String> settings) {

    boolean writesOrders() {
        return kind != ServiceMain.Kind.STREAMS;
    }
}
