package dev.twinkafka.internal.support;

import java.util.concurrent.ThreadFactory;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Names the library's threads. */
public final class Threads {

    private Threads() {}

    public static ThreadFactory daemons(String namePrefix) {
        CustomizableThreadFactory threads = new CustomizableThreadFactory(namePrefix);
        threads.setDaemon(true);
        return threads;
    }
}
