package dev.twinkafka.test;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;
import java.util.Collections;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The command line of {@link LocalClusters}. A port of 0 means a free one. */
record ProgramOptions(
        Map<String, Integer> ports,
        @Nullable String only,
        @Nullable Path dataDirectory,
        boolean verbose,
        boolean help) {

    static final String PRIMARY_PORT = "--primary-port";

    static final String SECONDARY_PORT = "--secondary-port";

    static final String PRIMARY_REGISTRY_PORT = "--primary-registry-port";

    static final String SECONDARY_REGISTRY_PORT = "--secondary-registry-port";

    /** In {@link #ports}, a further cluster's name follows this. */
    static final String CLUSTER = "--cluster ";

    static final String USAGE = """
            Starts two Kafka clusters and two schema registries on 127.0.0.1, until Ctrl-C.

              --primary-port N              default 9092; 0 picks a free port
              --secondary-port N            default 8092
              --primary-registry-port N     default 9081
              --secondary-registry-port N   default 8081
              --cluster NAME:PORT           one more cluster, with its registry on a free port; repeatable
              --only primary|secondary      start just that one, so that it can be stopped alone
              --no-registries               start the clusters alone
              --data-dir DIR                keep the data in DIR/primary and DIR/secondary (default: deleted on exit)
              --verbose                     show the brokers' logs
              --help
            """;

    static ProgramOptions parse(String... args) {
        Map<String, Integer> ports = new LinkedHashMap<>();
        ports.put(PRIMARY_PORT, 9092);
        ports.put(SECONDARY_PORT, 8092);
        ports.put(PRIMARY_REGISTRY_PORT, 9081);
        ports.put(SECONDARY_REGISTRY_PORT, 8081);
        boolean registries = true;
        String only = null;
        Path dataDirectory = null;
        boolean verbose = false;
        boolean help = false;
        for (Iterator<String> words = List.of(args).iterator(); words.hasNext(); ) {
            String[] option = words.next().split("=", 2);
            switch (option[0]) {
                case "--verbose" -> verbose = true;
                case "--no-registries" -> registries = false;
                case "--help", "-h" -> help = true;
                case "--cluster" -> {
                    String[] cluster = value(option, words).split(":", 2);
                    if (cluster.length < 2 || !cluster[0].matches("(?!primary$|secondary$)[a-z][a-z0-9-]*")) {
                        throw new IllegalArgumentException(
                                "--cluster takes a new name and a port, as in analytics:7092.");
                    }
                    ports.put(CLUSTER + cluster[0], port(option[0], cluster[1]));
                }
                case "--only" -> only = value(option, words);
                case "--data-dir" -> dataDirectory = Path.of(value(option, words));
                default -> {
                    if (!ports.containsKey(option[0])) {
                        throw new IllegalArgumentException("Unknown option '" + option[0] + "'.");
                    }
                    ports.put(option[0], port(option[0], value(option, words)));
                }
            }
        }
        if (only != null) {
            if (!Set.of("primary", "secondary").contains(only)
                    || ports.keySet().stream().anyMatch(flag -> flag.startsWith(CLUSTER))) {
                throw new IllegalArgumentException(
                        "--only is '" + only + "': it takes primary or secondary, and does not go with --cluster.");
            }
            ports.keySet().retainAll(Set.of("--" + only + "-port", "--" + only + "-registry-port"));
        }
        if (!registries) {
            ports.keySet().removeAll(Set.of(PRIMARY_REGISTRY_PORT, SECONDARY_REGISTRY_PORT));
        }
        ports.forEach((flag, port) -> {
            if (port != 0 && Collections.frequency(ports.values(), port) > 1) {
                throw new IllegalArgumentException(flag + " is " + port + ", and so is another port.");
            }
        });
        return new ProgramOptions(ports, only, dataDirectory, verbose, help);
    }

    List<String> namedClusters() {
        return ports.keySet().stream()
                .filter(flag -> flag.startsWith(CLUSTER))
                .map(flag -> flag.substring(CLUSTER.length()))
                .toList();
    }

    boolean registries() {
        return ports.containsKey(PRIMARY_REGISTRY_PORT) || ports.containsKey(SECONDARY_REGISTRY_PORT);
    }

    int port(String flag) {
        return requireNonNull(ports.get(flag));
    }

    String flagOf(int port) {
        return ports.keySet().stream()
                .filter(flag -> port(flag) == port)
                .findFirst()
                .orElse("the port options");
    }

    private static String value(String[] option, Iterator<String> words) {
        String value = option.length == 2 ? option[1] : words.hasNext() ? words.next() : "";
        if (value.isEmpty() || value.startsWith("--")) {
            throw new IllegalArgumentException(option[0] + " needs a value.");
        }
        return value;
    }

    private static int port(String flag, String value) {
        if (!value.matches("\\d{1,5}") || Integer.parseInt(value) > 65_535) {
            throw new IllegalArgumentException(flag + " is '" + value + "': a port is a number from 0 to 65535.");
        }
        return Integer.parseInt(value);
    }
}
