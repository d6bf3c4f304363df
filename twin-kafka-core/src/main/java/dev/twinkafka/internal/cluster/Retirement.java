package dev.twinkafka.internal.cluster;

import dev.twinkafka.internal.cluster.settings.ClusterName;
import dev.twinkafka.internal.support.Printable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * That a cluster is retired, or that this was undone.
 *
 * @param identity null if the cluster was dead, and nobody knew it
 * @param addresses those by which it is known, since a dead cluster tells no identity
 */
public record Retirement(
        @Nullable ClusterIdentity identity,
        List<String> addresses,
        String alias,
        Instant time,
        String by,
        boolean undone) {

    public Retirement {
        addresses = addresses.stream()
                .map(address -> address.toLowerCase(Locale.ROOT))
                .distinct()
                .sorted()
                .toList();
        time = time.truncatedTo(ChronoUnit.MILLIS);
    }

    /** The same for all records about one cluster. */
    public String key() {
        return identity != null ? identity.format() : String.join(",", addresses);
    }

    /** @param known the identity of the cluster that has answered at those addresses, if one has */
    public boolean isAbout(@Nullable ClusterIdentity known, List<String> at) {
        return identity != null && known != null
                ? identity.id().equals(known.id()) && identity.matches(known)
                : at.stream().anyMatch(address -> addresses.contains(address.toLowerCase(Locale.ROOT)));
    }

    public Retirement alsoAt(List<String> more) {
        return new Retirement(
                identity, Stream.concat(addresses.stream(), more.stream()).toList(), alias, time, by, undone);
    }

    /** The later of two with one key, with the addresses of both. */
    public Retirement merge(Retirement other) {
        return (other.time.isAfter(time) ? other : this).alsoAt(addresses).alsoAt(other.addresses);
    }

    /** Why a cluster that is called so cannot be used. */
    public String reason(ClusterName name) {
        return "The " + name + " cluster was retired at " + time.truncatedTo(ChronoUnit.SECONDS) + " by "
                + Printable.quoted(by) + ". To use it again, run: retire " + name + " --undo";
    }
}
