package dev.twinkafka;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one page of the user docs sets as code. */
record DocPage(String code) {

    private static final Pattern CODE = Pattern.compile("(?s)```.*?```|`[^`]+`");

    static DocPage of(String markdown) {
        return new DocPage(
                CODE.matcher(markdown).results().map(MatchResult::group).collect(Collectors.joining("\n")));
    }

    /** The README and every page below {@code docs}. */
    static List<DocPage> in(Path project) throws IOException {
        List<DocPage> pages = new ArrayList<>(List.of(of(Files.readString(project.resolve("README.md")))));
        try (Stream<Path> files = Files.walk(project.resolve("docs"))) {
            for (Path file :
                    files.filter(each -> each.toString().endsWith(".md")).toList()) {
                pages.add(of(Files.readString(file)));
            }
        }
        return pages;
    }

    boolean shows(String name) {
        return Pattern.compile("(?<![\\w-])" + Pattern.quote(name) + "(?![\\w-])")
                .matcher(code)
                .find();
    }

    /** The docs give an annotation's {@code dlqTopic} as the key {@code dlq-topic}. */
    boolean showsAttribute(String name) {
        return Pattern.compile("(?i)\\b" + name.replaceAll("(?=[A-Z])", "[.-]?") + "\\b")
                .matcher(code)
                .find();
    }

    /** The docs give a route's keys without their prefix, and a cluster's for the primary alone. */
    boolean showsKey(String key) {
        return shows(key.replaceFirst("^twin-kafka\\.\\w+\\.\\*\\.|secondary\\.", ""));
    }
}
