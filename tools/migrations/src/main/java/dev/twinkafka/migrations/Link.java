package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Proxy;
import dev.twinkafka.faults.lab.Time;
import dev.twinkafka.faults.lab.Wire;
import java.time.Duration;
import java.util.List;

/** The network between one process and one cluster. */
record Link(Wire requests, Wire answers, List<Proxy> proxies) implements AutoCloseable {

    static Link of(Site site, String loopbackAddress) {
        Wire requests = new Wire();
        Wire answers = new Wire();
        return new Link(requests, answers, site.brokers().proxiesAt(loopbackAddress, requests, answers));
    }

    void cut() {
        proxies.forEach(Proxy::cut);
    }

    /** Writes succeed, and are not acknowledged. */
    void swallowAnswers(Duration length) {
        answers.swallowDuring(() -> Time.pause(length));
        cut();
    }

    void deliverLate(Duration length) {
        requests.holdFor(length);
        Time.pause(length);
    }

    void swallowAllDuring(Runnable action) {
        requests.swallowDuring(() -> answers.swallowDuring(action));
        cut();
    }

    @Override
    public void close() {
        proxies.forEach(Proxy::close);
    }
}
