package dev.twinkafka.migrations.witness;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.kafka.common.header.Headers;

/** What one client has done, in a file that outlasts a kill. A record's id is its writer and its number, as in {@code a1:17}. */
public final class Journal {

    public enum Kind {
        /** A topic, an id and when that was. The time is when the send, or its transaction, began. */
        ACKNOWLEDGED,
        /** A topic, an id, and "send" or "transaction" with the error. */
        FAILED,
        /** A topic and an id, whose transaction the writer is about to abort. */
        ABORTED,
        /** A group, an id, and {@link #COPY} or {@link #ORIGINAL}. */
        PROCESSED,
        /** The application's status, and that of its switchover. The time is when they were asked for. */
        HEALTH
    }

    public static final String COPY = "copy";
    public static final String ORIGINAL = "original";

    /** @param life one run of one client, from its start to its end */
    public record Entry(String life, long time, Kind kind, String subject, String value, String detail) {}

    private final Path file;

    public Journal(Path folder, String life) {
        file = folder.resolve(life + ".journal");
    }

    public void write(long time, Kind kind, String subject, String value, String detail) {
        String line = time + " " + kind + " " + subject + " " + value + " " + detail.replace('\n', ' ') + "\n";
        // A stream, since an interrupt of the caller would close a channel.
        try (OutputStream out = new FileOutputStream(file.toFile(), true)) {
            out.write(line.getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What all lives have written so far, in the order of time. */
    public static List<Entry> readAll(Path folder) {
        return read(folder, "*");
    }

    public static List<Entry> read(Path folder, String lives) {
        List<Entry> entries = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(folder, lives + ".journal")) {
            for (Path each : files) {
                String life = each.getFileName().toString().replace(".journal", "");
                String text = Files.readString(each);
                text.substring(0, text.lastIndexOf('\n') + 1)
                        .lines()
                        .map(line -> line.split(" ", 5))
                        .forEach(words -> entries.add(new Entry(
                                life, Long.parseLong(words[0]), Kind.valueOf(words[1]), words[2], words[3], words[4])));
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        entries.sort(Comparator.comparingLong(Entry::time));
        return entries;
    }

    /** By the header that the docs give a route's copies. */
    public static String markOf(Headers headers) {
        return headers.lastHeader("twin.provenance") == null ? ORIGINAL : COPY;
    }

    /** The life that wrote a record. */
    public static String writerOf(String id) {
        return id.substring(0, id.indexOf(':'));
    }

    public static int numberOf(String id) {
        return Integer.parseInt(id.substring(id.indexOf(':') + 1));
    }

    /** A life is called after its service, as in {@code billing-2}. */
    public static String serviceOf(String life) {
        return life.substring(0, life.indexOf('-'));
    }
}
