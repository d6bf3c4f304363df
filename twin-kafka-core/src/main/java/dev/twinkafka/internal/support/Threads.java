package dev.twinkafka.internal.support;

import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;

/** Names the library's threads. */
public final class Threads {

    private Threads() {}

    public static ThreadFactory daemons(String namePrefix) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(task, namePrefix + count.incrementAndGet());
            thread.setDaemon(true);
            return thread;
        };
    }

    /** One that keeps the JVM alive, as do the threads that it starts. */
    public static Thread startKeepingAlive(String name, Runnable task) {
        Thread thread = new Thread(task, name);
        thread.setDaemon(false);
        thread.start();
        return thread;
    }
}
