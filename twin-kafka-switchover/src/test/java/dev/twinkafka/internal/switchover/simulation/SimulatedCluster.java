package dev.twinkafka.internal.switchover.simulation;

import dev.twinkafka.internal.control.ControlRecord;
import java.util.ArrayList;
import java.util.List;

/** One cluster: its two control topics, and the records of all names and of others, with the route that copies them away. */
final class SimulatedCluster {

    record Entry(ControlRecord record, long time) {}

    /** A deleted topic is replaced by another list. */
    List<Entry> facts = new ArrayList<>();

    List<Entry> heartbeats = new ArrayList<>();

    /** How many records it has acknowledged. */
    long end;

    long copied;
}
