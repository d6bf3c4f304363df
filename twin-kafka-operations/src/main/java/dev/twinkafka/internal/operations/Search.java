package dev.twinkafka.internal.operations;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the console's search has found.
 *
 * @param count of all hits, of which only the first are listed
 * @param complete false while some of what it searches is not known
 */
public record Search(List<Hit> hits, int count, boolean complete) {

    private static final int SHOWN = 30;

    public enum Kind {
        NAME,
        ROUTE,
        TOPIC,
        GROUP
    }

    /**
     * @param route for a topic, one that copies it
     * @param lag of that route in that topic
     */
    public record Hit(
            Kind kind,
            String id,
            @Nullable String route,
            @Nullable Long lag) {}

    /** It does no I/O. */
    static Search of(String text, Snapshot look, Names names, @Nullable Survey survey) {
        String wanted = text.strip().toLowerCase(Locale.ROOT);
        List<Hit> all = new ArrayList<>();
        names.all().forEach(name -> all.add(new Hit(Kind.NAME, name.name(), null, null)));
        look.routes().forEach(facts -> all.add(new Hit(Kind.ROUTE, facts.route().id(), null, null)));
        look.routes().stream()
                .flatMap(facts -> Stream.ofNullable(facts.fleet()))
                .map(FleetRoute::backlog)
                .forEach(backlog -> {
                    Map<String, Long> lags = backlog.byTopic();
                    backlog.view()
                            .topics()
                            .keySet()
                            .forEach(topic -> all.add(
                                    new Hit(Kind.TOPIC, topic, backlog.route().id(), lags.getOrDefault(topic, 0L))));
                });
        Stream.concat(
                        names.all().stream().flatMap(name -> name.uses().groups().keySet().stream()),
                        Stream.ofNullable(survey)
                                .flatMap(known -> known.groups().stream())
                                .map(Survey.Group::group))
                .distinct()
                .forEach(group -> all.add(new Hit(Kind.GROUP, group, null, null)));
        List<Hit> hits = all.stream()
                .filter(hit -> hit.id().toLowerCase(Locale.ROOT).contains(wanted))
                .sorted(Comparator.comparing((Hit hit) -> !hit.id().equalsIgnoreCase(wanted))
                        .thenComparing(Hit::kind)
                        .thenComparing(Hit::id))
                .toList();
        return new Search(
                hits.stream().limit(SHOWN).toList(),
                hits.size(),
                survey != null && look.routes().stream().allMatch(facts -> facts.fleet() != null));
    }
}
