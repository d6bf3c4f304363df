package dev.twinkafka.test;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggerContextListener;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Has Logback show only the brokers' errors, unless their loggers have a level of their own. */
final class BrokerLogs implements LoggerContextListener {

    private static final List<String> LOGGERS = Stream.concat(
                    Stream.of("kafka", "state.change.logger"),
                    Stream.of(
                                    "controller",
                                    "coordinator",
                                    "deferred",
                                    "image",
                                    "metadata",
                                    "network",
                                    "queue",
                                    "raft",
                                    "server",
                                    "snapshot",
                                    "storage",
                                    "timeline")
                            .map(name -> "org.apache.kafka." + name))
            .toList();

    static synchronized void quiet() {
        if (LoggerFactory.getILoggerFactory() instanceof LoggerContext logback
                && logback.getCopyOfListenerList().stream().noneMatch(BrokerLogs.class::isInstance)) {
            BrokerLogs listener = new BrokerLogs();
            logback.addListener(listener);
            listener.onReset(logback);
        }
    }

    /** Spring Boot resets Logback when an application starts, and sets the user's own levels afterwards. */
    @Override
    public void onReset(LoggerContext logback) {
        for (String name : LOGGERS) {
            Logger logger = logback.getLogger(name);
            Logger parent = logback.getLogger(name.startsWith("org.") ? "org.apache.kafka" : name);
            if (logger.getLevel() == null && parent.getLevel() == null) {
                logger.setLevel(Level.ERROR);
            }
        }
    }

    @Override
    public boolean isResetResistant() {
        return true;
    }

    @Override
    public void onStart(LoggerContext logback) {}

    @Override
    public void onStop(LoggerContext logback) {}

    @Override
    public void onLevelChange(Logger logger, Level level) {}
}
