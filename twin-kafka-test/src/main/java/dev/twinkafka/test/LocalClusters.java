package dev.twinkafka.test;

import static java.util.Objects.requireNonNullElse;

import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import org.springframework.core.NestedExceptionUtils;

/** The program: two clusters on twin-kafka's default addresses, for local development. */
final class LocalClusters {

    private LocalClusters() {}

    public static void main(String[] args) throws InterruptedException {
        System.exit(run(args));
    }

    private static int run(String[] args) throws InterruptedException {
        ProgramOptions options;
        try {
            options = ProgramOptions.parse(args);
        } catch (IllegalArgumentException ex) {
            System.err.println(ex.getMessage() + "\n\n" + ProgramOptions.USAGE);
            return 2;
        }
        if (options.help()) {
            System.out.print(ProgramOptions.USAGE);
            return 0;
        }
        System.setProperty("logback.configurationFile", "dev/twinkafka/test/program-logback.xml");
        System.setProperty("LOG_LEVEL", options.verbose() ? "INFO" : "ERROR");
        try {
            start(options);
        } catch (PortInUseException ex) {
            System.err.println(ex.getMessage() + " Stop what is listening there, or choose another port with "
                    + options.flagOf(ex.port()) + ".");
            return 1;
        } catch (RuntimeException ex) {
            System.err.println("The clusters did not start: "
                    + NestedExceptionUtils.getMostSpecificCause(ex).getMessage());
            return 1;
        }
        new CountDownLatch(1).await();
        return 0;
    }

    private static void start(ProgramOptions options) {
        options.ports().values().forEach(Ports::requireFree);
        String only = options.only();
        if (only == null) {
            startAll(options);
        } else {
            startOne(options, only);
        }
        System.out.println("Data:               " + requireNonNullElse(options.dataDirectory(), "deleted on exit"));
        System.out.println("Ready. Press Ctrl-C to stop.");
    }

    private static void startOne(ProgramOptions options, String name) {
        LocalCluster cluster = cluster(options, "--" + name + "-port", name).start();
        Runtime.getRuntime().addShutdownHook(new Thread(cluster::close, "twin-clusters-shutdown"));
        System.out.println("Cluster:            " + cluster.bootstrapServers());
        if (options.registries()) {
            int firstId = name.equals("primary") ? 1 : TwinClusters.FIRST_SECONDARY_ID;
            System.out.println("Registry:           "
                    + registry(options, options.port("--" + name + "-registry-port"), name, firstId)
                            .url());
        }
    }

    private static void startAll(ProgramOptions options) {
        TwinClusters clusters = TwinClusters.start(
                cluster(options, ProgramOptions.PRIMARY_PORT, "primary"),
                cluster(options, ProgramOptions.SECONDARY_PORT, "secondary"));
        Runtime.getRuntime().addShutdownHook(new Thread(clusters::close, "twin-clusters-shutdown"));
        System.out.println("Primary cluster:    " + clusters.primary().bootstrapServers());
        System.out.println("Secondary cluster:  " + clusters.secondary().bootstrapServers());
        if (options.registries()) {
            System.out.println("Primary registry:   "
                    + registry(options, options.port(ProgramOptions.PRIMARY_REGISTRY_PORT), "primary", 1)
                            .url());
            System.out.println("Secondary registry: "
                    + registry(
                                    options,
                                    options.port(ProgramOptions.SECONDARY_REGISTRY_PORT),
                                    "secondary",
                                    TwinClusters.FIRST_SECONDARY_ID)
                            .url());
        }
        for (String name : options.namedClusters()) {
            clusters.add(name, cluster(options, ProgramOptions.CLUSTER + name, name));
            int firstId = TwinClusters.firstId(2 + options.namedClusters().indexOf(name));
            System.out.println("Cluster " + name + ": " + clusters.cluster(name).bootstrapServers()
                    + (options.registries()
                            ? ", with the registry "
                                    + registry(options, 0, name, firstId).url()
                            : ""));
        }
    }

    private static LocalRegistry registry(ProgramOptions options, int port, String folder, int firstId) {
        LocalRegistry.Builder builder = LocalRegistry.builder().port(port).firstId(firstId);
        Path data = options.dataDirectory();
        return (data == null ? builder : builder.dataFile(data.resolve(folder).resolve("schemas.json"))).start();
    }

    private static LocalCluster.Builder cluster(ProgramOptions options, String portFlag, String folder) {
        LocalCluster.Builder builder = LocalCluster.builder().port(options.port(portFlag));
        Path data = options.dataDirectory();
        return data == null ? builder : builder.dataDirectory(data.resolve(folder));
    }
}
