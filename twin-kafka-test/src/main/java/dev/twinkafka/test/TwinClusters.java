package dev.twinkafka.test;

import static java.util.Objects.requireNonNull;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A primary, a secondary and any named clusters in this JVM, each with a schema registry that starts on first use. */
public final class TwinClusters implements AutoCloseable {

    /** Far from the primary's ids, so that an id which crossed untranslated is unknown and not misread. */
    static final int FIRST_SECONDARY_ID = 100_001;

    private static @Nullable TwinClusters shared;

    private final LocalCluster primary;

    private final LocalCluster secondary;
    private final Map<String, LocalCluster> named = new LinkedHashMap<>();

    /** By the id of their first schema. */
    private final Map<Integer, LocalRegistry> registries = new ConcurrentHashMap<>();

    private TwinClusters(LocalCluster primary, LocalCluster secondary) {
        this.primary = primary;
        this.secondary = secondary;
    }

    /** Starts two one-broker clusters on free ports. The caller closes them. */
    public static TwinClusters start() {
        return start(LocalCluster.builder(), LocalCluster.builder());
    }

    /** Starts two clusters as described. The caller closes them. */
    public static TwinClusters start(LocalCluster.Builder primary, LocalCluster.Builder secondary) {
        LocalCluster first = primary.start();
        try {
            return new TwinClusters(first, secondary.start());
        } catch (RuntimeException ex) {
            first.close();
            throw ex;
        }
    }

    /**
     * One pair for the whole JVM, closed when it exits. Give each test topics and groups of its own.
     * A cluster that an earlier test left stopped is started again.
     */
    public static synchronized TwinClusters shared() {
        if (shared == null) {
            shared = start();
            Runtime.getRuntime().addShutdownHook(new Thread(shared::closeAll, "twin-clusters-shutdown"));
        }
        shared.primary.start();
        shared.secondary.start();
        return shared;
    }

    /** Starts one more cluster, which an application knows as {@code twin-kafka.clusters.<name>}. It closes with the others. */
    public TwinClusters add(String name) {
        return add(name, LocalCluster.builder());
    }

    /** Starts one more cluster as described. */
    public TwinClusters add(String name, LocalCluster.Builder builder) {
        if (names().contains(name)) {
            throw new IllegalArgumentException("There is a cluster named '" + name + "' already.");
        }
        named.put(name, builder.start());
        return this;
    }

    /** Any of the clusters: {@code primary}, {@code secondary} or one that was added. */
    public LocalCluster cluster(String name) {
        int index = indexOf(name);
        return index == 0 ? primary : index == 1 ? secondary : requireNonNull(named.get(name));
    }

    /** That cluster's registry. Its ids begin 100000 after those of the cluster before it. */
    public LocalRegistry registry(String name) {
        return registry(firstId(indexOf(name)));
    }

    static int firstId(int index) {
        return 1 + index * (FIRST_SECONDARY_ID - 1);
    }

    private List<String> names() {
        return Stream.concat(Stream.of("primary", "secondary"), named.keySet().stream())
                .toList();
    }

    private int indexOf(String name) {
        if (!names().contains(name)) {
            throw new IllegalArgumentException("There is no cluster named '" + name + "'; there are " + names() + ".");
        }
        return names().indexOf(name);
    }

    private Map<String, String> propertyOfEach(String primaryKey, String key, Function<String, String> value) {
        return names().stream()
                .collect(Collectors.toUnmodifiableMap(
                        name -> name.equals("primary")
                                ? primaryKey
                                : (named.containsKey(name) ? "twin-kafka.clusters." : "") + name + "." + key,
                        value));
    }

    public LocalCluster primary() {
        return primary;
    }

    public LocalCluster secondary() {
        return secondary;
    }

    /** The Spring properties that point an application at the clusters. */
    public Map<String, String> properties() {
        return propertyOfEach(
                "spring.kafka.bootstrap-servers",
                "kafka.bootstrap-servers",
                name -> cluster(name).bootstrapServers());
    }

    /** The primary's registry, whose ids count from 1. */
    public LocalRegistry primaryRegistry() {
        return registry(1);
    }

    /** The secondary's registry, whose ids count from 100001. */
    public LocalRegistry secondaryRegistry() {
        return registry(FIRST_SECONDARY_ID);
    }

    /** The Spring properties that point an application at the registries. */
    public Map<String, String> registryProperties() {
        return propertyOfEach(
                "schema.registry.url",
                "schema.registry.url",
                name -> registry(name).url());
    }

    /** Closes the clusters. The {@link #shared()} pair stays, since other tests need it. */
    @Override
    public void close() {
        if (!isShared(this)) {
            closeAll();
        }
    }

    private static synchronized boolean isShared(TwinClusters clusters) {
        return clusters == shared;
    }

    private LocalRegistry registry(int firstId) {
        return registries.computeIfAbsent(
                firstId, id -> LocalRegistry.builder().firstId(id).start());
    }

    private void closeAll() {
        registries.values().forEach(LocalRegistry::close);
        CompletableFuture<Void> first = CompletableFuture.runAsync(primary::close, task -> new Thread(task).start());
        secondary.close();
        named.values().forEach(LocalCluster::close);
        first.join();
    }
}
