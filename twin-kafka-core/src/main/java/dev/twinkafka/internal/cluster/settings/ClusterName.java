package dev.twinkafka.internal.cluster.settings;

import dev.twinkafka.internal.support.Printable;
import java.util.Locale;
import java.util.regex.Pattern;

/** The name of one of the application's clusters, and the keys, files and bean names that follow from it. */
public record ClusterName(String label) {

    public static final ClusterName PRIMARY = new ClusterName("primary");
    public static final ClusterName SECONDARY = new ClusterName("secondary");

    /** Where the further clusters are declared. */
    public static final String MAP = "twin-kafka.clusters";

    public boolean isPrimary() {
        return equals(PRIMARY);
    }

    /** Whether it is one of the two that every application has. */
    public boolean isBuiltIn() {
        return isPrimary() || equals(SECONDARY);
    }

    /** This cluster's spelling of a key, given as the primary spells it. */
    public String key(String primaryKey) {
        return isPrimary() ? primaryKey : (isBuiltIn() ? label : MAP + "." + label) + "." + primaryKey;
    }

    /** Where Boot's own Kafka properties are. */
    public String kafkaPrefix() {
        return isPrimary() ? "spring.kafka" : key("kafka");
    }

    /** The name of one of its health components, given as the primary's. */
    public String component(String primaryName) {
        return isPrimary() ? primaryName : label + "." + primaryName;
    }

    /** Where a file is looked for if no key names one. */
    public String defaultLocation(String primaryFile) {
        return "classpath:/" + (isPrimary() ? "" : label + "-") + primaryFile;
    }

    /** As in {@code dataLakeKafkaTemplate} for the cluster {@code data-lake}. */
    public String beanName(String suffix) {
        return Pattern.compile("-(.)")
                        .matcher(label)
                        .replaceAll(word -> word.group(1).toUpperCase(Locale.ROOT))
                + Printable.capitalized(suffix);
    }

    @Override
    public String toString() {
        return label;
    }
}
