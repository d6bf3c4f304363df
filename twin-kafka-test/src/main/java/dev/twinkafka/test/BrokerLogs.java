package dev.twinkafka.test;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.spi.LoggerContextListener;
import ch.qos.logback.classic.turbo.TurboFilter;
import ch.qos.logback.core.spi.FilterReply;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.Marker;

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
        logback.addTurboFilter(new SettingsDumpFilter(logback.getLogger("kafka")));
    }

    /** A broker lists its settings three times, in 400 lines each, through a logger that the application's clients share. */
    private static final class SettingsDumpFilter extends TurboFilter {

        private final Logger brokers;

        SettingsDumpFilter(Logger brokers) {
            this.brokers = brokers;
        }

        @Override
        public FilterReply decide(
                @Nullable Marker marker,
                Logger logger,
                Level level,
                @Nullable String format,
                Object @Nullable [] arguments,
                @Nullable Throwable error) {
            return format != null
                            && format.startsWith("KafkaConfig values")
                            && !level.isGreaterOrEqual(brokers.getEffectiveLevel())
                    ? FilterReply.DENY
                    : FilterReply.NEUTRAL;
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
