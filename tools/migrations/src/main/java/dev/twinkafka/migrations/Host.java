package dev.twinkafka.migrations;

import dev.twinkafka.faults.lab.Child;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** The place of one instance or runner, with a loopback address of its own. Its process has one life after another. */
final class Host implements AutoCloseable {

    /** Starts a life, and does not wait. */
    interface Program {
        Child start(String life, List<String> jvmOptions);
    }

    private static final AtomicInteger LIVES = new AtomicInteger();

    private final String service;
    private final String readyText;
    private final Program program;
    private final List<String> jvmOptions = new ArrayList<>(Child.LIGHT);
    private final List<Link> links;
    private final Lock process = new ReentrantLock();
    private volatile String life = "";
    private volatile Child child;

    Host(String service, int number, List<Site> sites, Path folder, String readyText, Program program) {
        String address = "127.0.1." + number;
        this.service = service;
        this.readyText = readyText;
        this.program = program;
        this.links = sites.stream().map(site -> Link.of(site, address)).toList();
        try {
            jvmOptions.add("-Djdk.net.hosts.file="
                    + Files.writeString(folder.resolve(address + ".hosts"), address + " " + Site.HOST + "\n"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        child = launch();
    }

    private Child launch() {
        life = service + "-" + LIVES.incrementAndGet();
        return program.start(life, jvmOptions);
    }

    String service() {
        return service;
    }

    String life() {
        return life;
    }

    /** To the old cluster, and to the new one. */
    List<Link> links() {
        return links;
    }

    void awaitReady() {
        child.awaitOutput(readyText);
    }

    /** Returns false, and does nothing, while another fault has the process. */
    boolean ifFree(Runnable fault) {
        return Fault.ifFree(process, fault);
    }

    void freeze(Duration length) {
        child.freezeFor(length);
    }

    void kill() {
        child.requireAlive();
        child.close();
    }

    /** Says whether SIGTERM was enough. */
    boolean stop() {
        child.requireAlive();
        return child.stop(Duration.ofSeconds(60));
    }

    void startAgain() {
        child = launch();
        awaitReady();
    }

    @Override
    public void close() {
        child.close();
        links.forEach(Link::close);
    }
}
